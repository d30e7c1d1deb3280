//! Reads the commonest numbers, such as `-12.345`, eight bytes at a time and with few branches.

const POWERS: [u64; 8] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];

/// The number at the start of `text` and its length, if it has at most seven digits on each side of
/// the mark. Those make an exact `f64`, as does the power of ten, so one division rounds correctly.
#[inline(always)]
pub(super) fn short_number(text: &[u8; 24], mark: u8) -> Option<(f64, usize)> {
    let negative = text[0] == b'-';
    let start = usize::from(negative);
    let (whole, before) = digits(&text[start..])?;
    let point = start + before;
    let (fraction, after, end) = if text[point] == mark {
        let (fraction, after) = digits(&text[point + 1..])?;
        (fraction, after, point + 1 + after)
    } else {
        (0, 0, point)
    };
    let size = (whole * POWERS[after] + fraction).cast_signed() as f64
        / POWERS[after].cast_signed() as f64;
    Some((f64::from_bits(size.to_bits() | u64::from(negative) << 63), end))
}

/// The value of the one to seven digits that `text` starts with, and how many they are.
#[inline(always)]
fn digits(text: &[u8]) -> Option<(u64, usize)> {
    const EACH: u64 = u64::MAX / 0xff;
    let values = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH * u64::from(b'0'));
    // A byte over 9 has its top bit set, or gets it from adding 118.
    let others = (values.wrapping_add(EACH * 118) | values) & (EACH * 0x80);
    let count = others.trailing_zeros() as usize / 8;
    if !(1..8).contains(&count) {
        return None;
    }
    // With zeros in front, neighbours join into pairs, fours and then all eight.
    let ones = values << (64 - 8 * count);
    let pairs = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff, count))
}
