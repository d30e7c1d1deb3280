//! Loading a saved model safely.
//!
//! Predictions index by a model's own sizes, so a model whose parts disagree must never come to
//! exist. Each model therefore checks itself as the last step of being deserialised.

/// What is wrong with a model that was read, if anything.
pub type Checked = Result<(), &'static str>;

/// Passes if `holds`, and otherwise names the `fault`.
pub fn require(holds: bool, fault: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(fault) }
}

/// Whether every value is small enough that a sum of its squares stays finite.
pub fn in_range<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().all(|value| value.abs() <= 1e150)
}

/// Defines a struct that derives `Serialize`, and whose `Deserialize` ends with its method
/// `check(&self) -> Checked`.
///
/// The fields are read into a private twin. Serde's `remote = "Self"` would leave a public
/// `deserialize` that skips the check.
#[macro_export]
#[doc(hidden)]
macro_rules! checked_serde {
    (
        $(#[$about:meta])*
        pub struct $name:ident { $($(#[$of_field:meta])* $seen:vis $field:ident: $type:ty,)+ }
    ) => {
        #[derive(serde::Serialize)]
        $(#[$about])*
        pub struct $name { $($(#[$of_field])* $seen $field: $type,)+ }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(
                from: D,
            ) -> std::result::Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                #[serde(deny_unknown_fields, expecting = "an object")]
                struct Unchecked { $($(#[$of_field])* $field: $type,)+ }

                let Unchecked { $($field),+ } = serde::Deserialize::deserialize(from)?;
                let read = Self { $($field),+ };
                read.check().map_err(serde::de::Error::custom)?;
                Ok(read)
            }
        }
    };
}

/// For `#[serde(with)]`: a matrix as a list of rows, with `null` for a missing cell.
pub mod matrix {
    use ndarray::Array2;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    /// Writes the rows.
    pub fn serialize<S: Serializer>(matrix: &Array2<f64>, to: S) -> Result<S::Ok, S::Error> {
        let cell = |cell: &f64| Some(*cell).filter(|cell| !cell.is_nan());
        to.collect_seq(matrix.rows().into_iter().map(|row| Vec::from_iter(row.iter().map(cell))))
    }

    /// Reads the rows, which must be equally long.
    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Array2<f64>, D::Error> {
        let rows = Vec::<Vec<Option<f64>>>::deserialize(from)?;
        let shape = (rows.len(), rows.first().map_or(0, Vec::len));
        if rows.iter().any(|row| row.len() != shape.1) {
            return Err(D::Error::custom("the rows of a matrix differ in length"));
        }
        Ok(Array2::from_shape_fn(shape, |(row, column)| rows[row][column].unwrap_or(f64::NAN)))
    }
}
