//! Line charts.

use super::{
    Figure,
    axis::Axis,
    canvas::{Canvas, Key, PLOT_HEIGHT},
    style::{color, filled, markers, path, stroked},
};

/// The most markers on a line: more would hide it.
const MARKERS: usize = 40;

/// One line of a line chart.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Curve {
    /// The entry in the legend.
    pub name: String,
    /// The points, in the order in which they are joined.
    pub points: Vec<[f64; 2]>,
    /// How far a shaded band reaches above and below each point. Empty for no band.
    pub spread: Vec<f64>,
}

impl Curve {
    /// A line with no band.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self { name: name.into(), points: points.into_iter().collect(), spread: Vec::new() }
    }

    /// The same line, with a band.
    pub fn with_spread(self, spread: impl IntoIterator<Item = f64>) -> Self {
        Self { spread: spread.into_iter().collect(), ..self }
    }

    /// The outline of the band: out along the top, and back along the bottom.
    fn band(&self) -> impl Iterator<Item = [f64; 2]> {
        let edge = |side: f64| {
            let points = self.points.iter().zip(&self.spread);
            points.map(move |(&[x, y], spread)| [x, y + side * spread])
        };
        edge(1.0).chain(edge(-1.0).rev())
    }
}

impl Figure<'_> {
    /// A line chart. `mark` is an x to single out with a dashed line, and its name in the legend.
    pub fn lines(&self, curves: &[Curve], mark: Option<(f64, &str)>) -> String {
        let points = || curves.iter().flat_map(|curve| curve.band().chain(curve.points.clone()));
        let x = Axis::covering(points().map(|point| point[0]).chain(mark.map(|mark| mark.0)));
        let y = Axis::covering(points().map(|point| point[1]));
        let mut canvas = Canvas::new(self, x, y, PLOT_HEIGHT);
        for (index, curve) in curves.iter().enumerate() {
            let faint = filled(color(index)) + " fill-opacity=\".13\"";
            canvas.add(&path(&faint, &canvas.trace(curve.band())));
        }
        if let Some((x, _)) = mark {
            canvas.mark(x);
        }
        for (index, curve) in curves.iter().enumerate() {
            let points = curve.points.iter().copied();
            canvas.add(&path(&stroked(color(index), 1.8), &canvas.trace(points.clone())));
            let spaced = points.step_by(curve.points.len().div_ceil(MARKERS).max(1));
            let places = spaced.filter_map(|point| canvas.place(point));
            canvas.add(&markers(index, 3.2, &filled(color(index)), places));
        }
        let names = curves.iter().map(|curve| &curve.name);
        canvas.finish(Key::Marker, names, mark.map(|mark| (Key::Dashes, mark.1)))
    }
}
