//! The HTML [`report`] on a clustering, SVG figures, and the projections that put a table on a plane.
//!
//! ```
//! use cluster_core::ndarray::array;
//! use cluster_report::{Dots, Figure, pca};
//!
//! let x = array![[0.0, 0.1, 1.0], [0.2, 0.0, 1.1], [5.0, 5.1, 0.0], [5.2, 4.9, 0.3]];
//! let plane = pca(x.view())?;
//! let clusters = Dots::by_label(&["low", "high"], &plane.points, &[0, 0, 1, 1], |row| row == 3);
//! let svg = Figure::new("Two groups", "first component", "second component")
//!     .scatter(&clusters, "boundary");
//! assert!(svg.starts_with("<svg"));
//! # Ok::<(), cluster_core::Error>(())
//! ```
//!
//! Every HTML page is a [MiniJinja](minijinja) template passed to [`fill_template`], which escapes
//! each value. Only a [`Figure`]'s SVG should be marked `| safe`.

mod figure;
mod markup;
mod page;
mod projection;

pub use figure::{Curve, Dots, Figure, Series};
pub use markup::fill_template;
pub use page::{cohort_report, report};
pub use projection::{MAX_TSNE_ROWS, Pca, pca, tsne};
