//! Powers in plain arithmetic, which vectorises where a call of `powf` cannot.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use super::Line;
use crate::Float;

/// `2⁵²`: adding it to a smaller positive number leaves the nearest integer in the low bits.
const ROUNDER: f64 = (1_u64 << 52) as f64;

/// Raises each value, which is 0 or more, to a `power` above 0. Call it inside
/// [`vectorize`](super::vectorize).
///
/// The relative error is a few roundings times `1 + |ln result|`. What is too small to be a normal
/// `f64`, before or after, becomes 0.
#[inline(always)]
pub fn raise<T: Float>(line: &mut Line<T>, power: f64) {
    // Two loops, since each is then short enough for the processor to overlap its rounds.
    let mut exponents = [0.0; super::STRIP];
    for (exponent, value) in exponents.iter_mut().zip(&*line) {
        let scaled = power * log2(value.widen());
        *exponent = if value.widen() < f64::MIN_POSITIVE { f64::MIN } else { scaled };
    }
    for (value, exponent) in line.iter_mut().zip(exponents) {
        *value = T::narrow(exp2(exponent));
    }
}

/// With `x = 2ᵉ m` and `m` within `√2` of 1: `ln m = 2 Σ sⁱ / i` over odd `i`, for `s = (m − 1) / (m + 1)`.
#[inline(always)]
fn log2(x: f64) -> f64 {
    const TERMS: [f64; 10] = {
        let (mut terms, mut index) = ([0.0; 10], 0);
        while index < terms.len() {
            terms[index] = 2.0 / LN_2 / (2 * index + 1) as f64;
            index += 1;
        }
        terms
    };
    let shifted = x.to_bits().wrapping_add(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64::from_bits(ROUNDER.to_bits() | shifted >> 52) - (ROUNDER + 1023.0);
    let m = f64::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    let s = (m - 1.0) / (m + 1.0);
    exponent + s * polynomial(&TERMS, s * s)
}

/// With `n` the integer nearest to `y`: `2ʸ = 2ⁿ Σ ((y − n) ln 2)ⁱ / i!`.
#[inline(always)]
fn exp2(y: f64) -> f64 {
    const TERMS: [f64; 14] = {
        let (mut terms, mut index) = ([1.0; 14], 1);
        while index < terms.len() {
            terms[index] = terms[index - 1] * LN_2 / index as f64;
            index += 1;
        }
        terms
    };
    // At either end the exponent's bits are those of 0 and of infinity.
    let y = if y < -1023.0 { -1023.0 } else { y };
    let y = if y > 1024.0 { 1024.0 } else { y };
    let biased = y + (ROUNDER + 1023.0);
    f64::from_bits(biased.to_bits() << 52) * polynomial(&TERMS, y - (biased - (ROUNDER + 1023.0)))
}

/// `Σ termsᵢ xⁱ`, two terms at a time, which halves the chain of dependent operations.
#[inline(always)]
fn polynomial<const N: usize>(terms: &[f64; N], x: f64) -> f64 {
    let (square, mut sum) = (x * x, terms[N - 2] + terms[N - 1] * x);
    for pair in (0..N / 2 - 1).rev() {
        sum = sum * square + (terms[2 * pair] + terms[2 * pair + 1] * x);
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_agree_with_the_standard_library() {
        for power in [1e-3, 0.1, 0.7, 1.0 / 0.7, 3.0, 97.3, 1e4] {
            for step in [1e-9_f64, 0.013, 0.9, 17.0] {
                let values: Line<f64> =
                    std::array::from_fn(|lane| (step * (lane as f64 - 40.0)).exp());
                let mut raised = values;
                raise(&mut raised, power);
                for (found, expected) in
                    raised.into_iter().zip(values.map(|value| value.powf(power)))
                {
                    let tolerance = 4.0 * f64::EPSILON * (1.0 + expected.ln().abs()) * expected;
                    let is_tiny = expected < 2.0 * f64::MIN_POSITIVE && found <= 2.0 * expected;
                    assert!(
                        found == expected || is_tiny || (found - expected).abs() <= tolerance,
                        "{found} {expected}"
                    );
                }
            }
        }
    }

    #[test]
    fn zero_and_one_are_exact() {
        let mut line: Line<f32> = std::array::from_fn(|lane| (lane % 2) as f32);
        let before = line;
        raise(&mut line, 0.01);
        assert_eq!(line, before);
    }
}
