//! Bar charts.

use super::{
    Figure, Series,
    axis::{Axis, drawable},
    canvas::{Canvas, Key, LINE, PLOT_HEIGHT},
    style::{color, filled, path},
};

/// The share of a group's room that its bars fill.
const FILLED: f64 = 0.8;

impl Figure<'_> {
    /// Upright bars from 0: in each group, one for each series.
    pub fn bars(&self, groups: &[impl AsRef<str>], series: &[Series]) -> String {
        let (names, values) = axes(groups, series);
        draw(Canvas::new(self, names, values, PLOT_HEIGHT), groups.len(), series, |point| point)
    }

    /// The same lying down, which leaves room for long names. The first group is at the top, and
    /// the chart grows with their number.
    pub fn horizontal_bars(&self, groups: &[impl AsRef<str>], series: &[Series]) -> String {
        let (names, values) = axes(groups, series);
        let group_height = (7.0 * series.len() as f64).clamp(LINE + 3.0, 120.0);
        let height = (groups.len() as f64 * group_height).max(4.0 * LINE);
        let canvas = Canvas::new(self, values, names.reversed(), height);
        draw(canvas, groups.len(), series, |[along, value]| [value, along])
    }
}

/// The axis of the groups, and that of the values.
fn axes(groups: &[impl AsRef<str>], series: &[Series]) -> (Axis, Axis) {
    let names = (groups.iter().enumerate()).map(|(i, name)| (i as f64 + 0.5, name.as_ref().into()));
    let values = series.iter().flat_map(|series| series.values.iter().take(groups.len()).copied());
    (Axis::named(groups.len() as f64, names.collect()), Axis::covering(values.chain([0.0])))
}

fn draw(
    mut canvas: Canvas,
    groups: usize,
    series: &[Series],
    orient: fn([f64; 2]) -> [f64; 2],
) -> String {
    let thickness = FILLED / series.len() as f64;
    for (index, bars) in series.iter().enumerate() {
        let bar = |(group, &value): (usize, &f64)| {
            let from = group as f64 + (1.0 - FILLED) / 2.0 + index as f64 * thickness;
            let to = from + 0.92 * thickness;
            canvas.trace([[from, 0.0], [from, value], [to, value], [to, 0.0]].map(orient))
        };
        let values = bars.values.iter().take(groups).enumerate();
        let outlines: String = values.filter(|(_, value)| drawable(**value)).map(bar).collect();
        canvas.add(&path(&filled(color(index)), &outlines));
    }
    canvas.finish(Key::Block, series.iter().map(|series| &series.name), None)
}
