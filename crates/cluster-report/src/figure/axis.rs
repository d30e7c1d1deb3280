//! The range of an axis, and where its ticks go.

/// Whether a value can be drawn. Past this size, the width of a range could overflow.
pub(super) fn drawable(value: f64) -> bool {
    value.abs() <= 1e300
}

/// A range of values that is never empty, with labelled ticks.
pub(super) struct Axis {
    low: f64,
    high: f64,
    pub(super) ticks: Vec<(f64, String)>,
    /// Whether each tick gets a line across the plot.
    pub(super) grid: bool,
}

impl Axis {
    /// An axis that covers `values` with a little room. If all are whole, so are the ticks.
    pub(super) fn covering(values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high, mut whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
        for value in values.into_iter().filter(|&value| drawable(value)) {
            (low, high) = (low.min(value), high.max(value));
            whole &= value.fract() == 0.0;
        }
        if low > high {
            (low, high) = (0.0, 1.0);
        }
        let size = low.abs().max(high.abs());
        if high - low <= (size * 1e-12).max(1e-290) {
            let reach = (size * 0.1).max(1.0);
            (low, high) = (low - reach, high + reach);
        }
        let room = 0.04 * (high - low);
        let (low, high) = (low - room, high + room);
        Self { low, high, ticks: round_ticks(low, high, whole), grid: true }
    }

    /// An axis from 0 to `length`, with names at the given places.
    pub(super) fn named(length: f64, ticks: Vec<(f64, String)>) -> Self {
        Self { low: 0.0, high: length.max(1.0), ticks, grid: false }
    }

    /// The same axis, running the other way.
    pub(super) fn reversed(self) -> Self {
        Self { low: self.high, high: self.low, ..self }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }
}

/// At most eight ticks, at multiples of 1, 2 or 5 times a power of ten.
fn round_ticks(low: f64, high: f64, whole: bool) -> Vec<(f64, String)> {
    let least = ((high - low) / 7.0).max(if whole { 1.0 } else { 0.0 });
    let power = 10_f64.powf(least.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|m| m * power >= least).unwrap_or(10.0);
    let exponent = |value: f64| (value.log10() + 1e-9).floor() as i32;
    let (last_digit, first_digit) = (exponent(step), exponent(low.abs().max(high.abs())));
    let label = |value: f64| match first_digit {
        -4..=6 => format!("{value:.*}", (-last_digit).max(0) as usize),
        _ if value == 0.0 => "0".into(),
        _ => format!("{value:.*e}", (first_digit - last_digit).max(0) as usize),
    };
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    multiples.map(|multiple| multiple as f64 * step).map(|value| (value, label(value))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64]) -> Vec<String> {
        Axis::covering(values.iter().copied()).ticks.into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_and_distinct() {
        assert_eq!(labels(&[-0.21, 0.62]), ["-0.2", "0.0", "0.2", "0.4", "0.6"]);
        assert_eq!(labels(&[2.0, 4.0]), ["2", "3", "4"]);
        assert_eq!(
            labels(&[0.0, 3e12]),
            ["0", "5.0e11", "1.0e12", "1.5e12", "2.0e12", "2.5e12", "3.0e12"]
        );
        assert_eq!(labels(&[1e9, 1e9 + 1.0]), ["1.000000000e9", "1.000000001e9"]);
        assert_eq!(labels(&[5.0]), ["4", "5", "6"]);
    }
}
