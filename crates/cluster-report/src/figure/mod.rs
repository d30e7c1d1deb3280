//! Charts as SVG text.

mod axis;
mod bars;
mod canvas;
mod lines;
mod scatter;
mod silhouette;
mod style;

pub use lines::Curve;
pub use scatter::Dots;
pub(crate) use style::color;

/// The title and axis labels of a chart. Each of its drawing methods returns an `<svg>` element.
///
/// The element works as a file and inline, any number of times in a page: it has no ids, styles or
/// scripts, and all its text is escaped. It fills the width of its container, and is legible from
/// about 320 pixels up. Long labels are shortened, and values that are not finite are left out.
///
/// Series take the colours of Okabe and Ito, which people with any common colour blindness can tell
/// apart, in the order given. With the marker shapes, the first 56 series all differ.
#[derive(Debug, Clone, Copy)]
pub struct Figure<'a> {
    title: &'a str,
    x_label: &'a str,
    y_label: &'a str,
}

impl<'a> Figure<'a> {
    /// A chart with this title, and these labels on its horizontal and vertical axes.
    pub fn new(title: &'a str, x_label: &'a str, y_label: &'a str) -> Self {
        Self { title, x_label, y_label }
    }
}

/// Named values: a bar in each group, or the silhouettes of one cluster's rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Series {
    /// The entry in the legend.
    pub name: String,
    /// The values.
    pub values: Vec<f64>,
}

impl Series {
    /// A series of these values.
    pub fn new(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { name: name.into(), values: values.into_iter().collect() }
    }
}
