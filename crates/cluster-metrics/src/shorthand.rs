//! Each score in one call, straight from two labellings.

use crate::{Contingency, Label, Result};

macro_rules! shorthand {
    ($($score:ident),+ => $value:ty, $wrap:expr) => {$(
        #[doc = concat!("[`Contingency::", stringify!($score), "`] of two labellings of the same rows.")]
        ///
        /// For several scores, build one [`Contingency`] instead.
        ///
        /// # Errors
        ///
        /// Those of [`Contingency::new`], and any that the method has.
        pub fn $score<A: Label, B: Label>(truth: &[A], labels: &[B]) -> Result<$value> {
            $wrap(Contingency::new(truth, labels)?.$score())
        }
    )+};
}

shorthand!(rand, adjusted_rand, fowlkes_mallows, purity => f64, Ok);
shorthand!(homogeneity, completeness, v_measure => f64, Ok);
shorthand!(mutual_information, normalized_mutual_information => f64, Ok);
shorthand!(adjusted_mutual_information, accuracy => f64, std::convert::identity);
shorthand!(misclassified => u64, std::convert::identity);
