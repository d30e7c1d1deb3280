//! Scatter plots.

use super::{
    Figure,
    axis::Axis,
    canvas::{Canvas, Key, PLOT_HEIGHT},
    style::{color, filled, markers, stroked},
};

/// The points of one series in a scatter plot.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dots {
    /// The entry in the legend.
    pub name: String,
    /// The points with a filled marker.
    pub solid: Vec<[f64; 2]>,
    /// The points with an outline only, such as boundary rows.
    pub hollow: Vec<[f64; 2]>,
}

impl Dots {
    /// One series for each name, holding the points whose label is its index. `hollow` is asked
    /// about each point's index.
    pub fn by_label(
        names: &[impl AsRef<str>],
        points: &[[f64; 2]],
        labels: &[usize],
        hollow: impl Fn(usize) -> bool,
    ) -> Vec<Self> {
        let named = |name: &str| Self { name: name.into(), ..Self::default() };
        let mut series: Vec<Self> = names.iter().map(|name| named(name.as_ref())).collect();
        for (index, (&point, &label)) in points.iter().zip(labels).enumerate() {
            if let Some(dots) = series.get_mut(label) {
                if hollow(index) { &mut dots.hollow } else { &mut dots.solid }.push(point);
            }
        }
        series
    }
}

impl Figure<'_> {
    /// A scatter plot, at about 30 bytes a point. If any point is hollow, the legend gives
    /// `hollow_name` as the meaning of that.
    pub fn scatter(&self, series: &[Dots], hollow_name: &str) -> String {
        let points = || series.iter().flat_map(|dots| dots.solid.iter().chain(&dots.hollow));
        let [x, y] = [0, 1].map(|axis| Axis::covering(points().map(|point| point[axis])));
        let mut canvas = Canvas::new(self, x, y, 1.2 * PLOT_HEIGHT);
        let radius = match points().count() {
            0..=200 => 3.5,
            201..=1000 => 2.5,
            _ => 2.0,
        };
        for (index, dots) in series.iter().enumerate() {
            let solid = filled(color(index)) + " fill-opacity=\".8\"";
            for (points, paint) in
                [(&dots.solid, solid), (&dots.hollow, stroked(color(index), 0.9))]
            {
                let places = points.iter().filter_map(|&point| canvas.place(point));
                canvas.add(&markers(index, radius, &paint, places));
            }
        }
        let any_hollow = series.iter().any(|dots| !dots.hollow.is_empty());
        let names = series.iter().map(|dots| &dots.name);
        canvas.finish(Key::Marker, names, any_hollow.then_some((Key::Hollow, hollow_name)))
    }
}
