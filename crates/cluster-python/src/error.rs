//! The libraries' errors as Python exceptions.

use std::io;

use pyo3::{create_exception, exceptions::PyValueError, prelude::*};

create_exception!(
    cluster_rs._native,
    TooFewRows,
    PyValueError,
    "There are fewer distinct rows than clusters. Its attribute `distinct` is their number."
);

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// An exception that any library error converts into, without the GIL.
pub(crate) enum Failure {
    Raised(PyErr),
    TooFewRows { message: String, distinct: usize },
}

impl Failure {
    pub(crate) fn value(message: impl ToString) -> Self {
        Self::Raised(PyValueError::new_err(message.to_string()))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Raised(error) => error,
            Failure::TooFewRows { message, distinct } => Python::attach(|py| {
                let error = TooFewRows::new_err(message);
                error.value(py).setattr("distinct", distinct).err().unwrap_or(error)
            }),
        }
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Raised(error)
    }
}

impl From<cluster_core::Error> for Failure {
    fn from(error: cluster_core::Error) -> Self {
        match error {
            cluster_core::Error::ImpossibleK { distinct, .. } => {
                Self::TooFewRows { message: error.to_string(), distinct }
            }
            _ => Self::value(error),
        }
    }
}

impl From<cluster_threeway::Error> for Failure {
    fn from(error: cluster_threeway::Error) -> Self {
        match error {
            cluster_threeway::Error::Core(error) => error.into(),
            _ => Self::value(error),
        }
    }
}

impl From<cluster_table::Error> for Failure {
    fn from(error: cluster_table::Error) -> Self {
        use cluster_table::Error::{Read, Write};
        match &error {
            // The kind picks the subclass of OSError.
            Read { cause, .. } | Write { cause, .. } => {
                Self::Raised(io::Error::new(cause.kind(), error.to_string()).into())
            }
            _ => Self::value(error),
        }
    }
}

impl From<cluster_pipeline::Error> for Failure {
    fn from(error: cluster_pipeline::Error) -> Self {
        match error {
            cluster_pipeline::Error::Table(error) => error.into(),
            _ => Self::value(error),
        }
    }
}

impl From<cluster_metrics::Error> for Failure {
    fn from(error: cluster_metrics::Error) -> Self {
        Self::value(error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::value(error)
    }
}
