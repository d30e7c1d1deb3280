//! The colour and marker of each series.

/// The palette of Okabe and Ito (2008), "Color Universal Design", with the faintest colour last.
const COLORS: [&str; 8] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#333333", "#d9c919"];

/// The corners of each marker but the circle, for a radius of 1. With the circle there are seven
/// shapes to eight colours, so a pair repeats only after 56 series.
const POLYGONS: [&[[f64; 2]]; 6] = [
    &[[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
    &[[0.0, -1.4], [1.2, 0.7], [-1.2, 0.7]],
    &[[0.0, -1.3], [1.3, 0.0], [0.0, 1.3], [-1.3, 0.0]],
    &[[0.0, 1.4], [-1.2, -0.7], [1.2, -0.7]],
    &[[1.4, 0.0], [-0.7, 1.2], [-0.7, -1.2]],
    &[[-1.4, 0.0], [0.7, -1.2], [0.7, 1.2]],
];

/// The colour of text and of marks that belong to no series.
pub(super) const INK: &str = "#222222";

pub(crate) fn color(series: usize) -> &'static str {
    COLORS[series % COLORS.len()]
}

/// A position to a tenth of a unit, which prints short.
pub(super) fn tenth(value: f64) -> f64 {
    (value * 10.0).round() / 10.0 + 0.0
}

/// The markers of a series at `places`, as one path: an element for each would be four times as long.
pub(super) fn markers(
    series: usize,
    radius: f64,
    paint: &str,
    places: impl IntoIterator<Item = [f64; 2]>,
) -> String {
    let (start, outline) = match (series % (POLYGONS.len() + 1)).checked_sub(1) {
        None => ([0.0, -1.0], format!("a{radius} {radius} 0 1 0 .1 0")),
        Some(shape) => {
            let side = |ends: &[[f64; 2]]| {
                let [x, y] = [0, 1].map(|axis| tenth(radius * (ends[1][axis] - ends[0][axis])));
                match (x, y) {
                    (_, 0.0) => format!("h{x}"),
                    (0.0, _) => format!("v{y}"),
                    _ => format!("l{x} {y}"),
                }
            };
            (POLYGONS[shape][0], POLYGONS[shape].windows(2).map(side).collect())
        }
    };
    let marker = |[x, y]: [f64; 2]| {
        format!("M{} {}{outline}z", tenth(x + radius * start[0]), tenth(y + radius * start[1]))
    };
    path(paint, &places.into_iter().map(marker).collect::<String>())
}

pub(super) fn path(paint: &str, data: &str) -> String {
    if data.is_empty() { String::new() } else { format!("<path {paint} d=\"{data}\"/>") }
}

/// A line through `places`.
pub(super) fn polyline(places: impl IntoIterator<Item = [f64; 2]>) -> String {
    let step = |(index, [x, y]): (usize, [f64; 2])| {
        format!("{}{} {}", if index == 0 { 'M' } else { 'L' }, tenth(x), tenth(y))
    };
    places.into_iter().enumerate().map(step).collect()
}

pub(super) fn filled(color: &str) -> String {
    format!("fill=\"{color}\"")
}

pub(super) fn stroked(color: &str, width: f64) -> String {
    format!("fill=\"none\" stroke=\"{color}\" stroke-width=\"{width}\"")
}

pub(super) fn dashed() -> String {
    stroked(INK, 1.2) + " stroke-dasharray=\"4 3\""
}
