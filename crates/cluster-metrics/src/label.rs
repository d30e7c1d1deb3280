//! What can name a group, and how names become dense codes.

use std::collections::HashMap;
use std::hash::Hash;

use rayon::prelude::*;

/// Rows in one parallel task: enough that short inputs never wake the thread pool.
pub(crate) const BLOCK: usize = 1 << 16;

/// A value that names a class or a cluster: any integer, `bool`, `char`, `&str` or `String`.
///
/// Values may be negative or far apart. None is special: `-1` is a group like any other.
pub trait Label: Ordinal + Ord + Hash + Sync {}

/// Not exported, which seals [`Label`]: lookups rely on ordinals that agree with `Ord`.
pub trait Ordinal {
    /// The value as a `u64` that sorts the same way, if it fits one.
    fn ordinal(&self) -> Option<u64>;
}

macro_rules! impl_label {
    ($($kind:ty),+ => $ordinal:expr) => {$(
        impl Label for $kind {}
        impl Ordinal for $kind {
            #[inline]
            fn ordinal(&self) -> Option<u64> {
                $ordinal(self)
            }
        }
    )+};
}

impl_label!(u8, u16, u32, u64, u128, usize, bool, char => unsigned_ordinal);
impl_label!(i8, i16, i32, i64, i128, isize => signed_ordinal);
impl_label!(&str, String => |_| None);

fn unsigned_ordinal<T: Copy + TryInto<u64>>(&value: &T) -> Option<u64> {
    value.try_into().ok()
}

fn signed_ordinal<T: Copy + TryInto<i64>>(&value: &T) -> Option<u64> {
    Some(value.try_into().ok()?.abs_diff(i64::MIN))
}

/// The run of consecutive ordinals that covers a labelling, so that labels can index an array.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    first: u64,
    pub(crate) len: usize,
}

impl Span {
    /// `None` if there are no labels, one has no ordinal, or the run is too long to index.
    pub(crate) fn of<L: Label>(labels: &[L]) -> Option<Self> {
        const EMPTY: (u64, u64) = (u64::MAX, 0);
        let join = |a: (u64, u64), b: (u64, u64)| Some((a.0.min(b.0), a.1.max(b.1)));
        let bounds = |block: &[L]| {
            block.iter().map(L::ordinal).try_fold(EMPTY, |seen, at| join(seen, (at?, at?)))
        };
        let (first, last) = labels.par_chunks(BLOCK).map(bounds).try_reduce(|| EMPTY, join)?;
        let len = usize::try_from(last.checked_sub(first)?).ok()?.checked_add(1)?;
        Some(Self { first, len })
    }

    /// The place in the run of one of the labels that it was made from.
    pub(crate) fn offset<L: Label>(self, label: &L) -> usize {
        label.ordinal().map_or(0, |ordinal| (ordinal - self.first) as usize)
    }
}

/// Each row's code, and the number of codes. Codes run from 0 in the labels' sorted order.
///
/// Codes repeat if that number passes 2³².
pub(crate) fn encode<L: Label>(labels: &[L]) -> (Vec<u32>, usize) {
    match Span::of(labels) {
        Some(span) if span.len / 2 <= labels.len() => encode_by_lookup(labels, span),
        _ => encode_by_hashing(labels),
    }
}

fn encode_by_lookup<L: Label>(labels: &[L], span: Span) -> (Vec<u32>, usize) {
    let mut codes = vec![0; span.len];
    labels.iter().for_each(|label| codes[span.offset(label)] = 1);
    let mut distinct = 0;
    for present in codes.iter_mut().filter(|mark| **mark == 1) {
        *present = distinct as u32;
        distinct += 1;
    }
    (labels.iter().map(|label| codes[span.offset(label)]).collect(), distinct)
}

fn encode_by_hashing<L: Label>(labels: &[L]) -> (Vec<u32>, usize) {
    let mut arrivals = HashMap::new();
    let mut codes = Vec::with_capacity(labels.len());
    for label in labels {
        let next = arrivals.len() as u32;
        codes.push(*arrivals.entry(label).or_insert(next));
    }
    // Sorting erases the hash order, and gives the codes that a lookup would.
    let mut sorted: Vec<_> = arrivals.into_iter().collect();
    sorted.sort_unstable();
    let mut ranks = vec![0; sorted.len()];
    for (rank, &(_, arrival)) in sorted.iter().enumerate() {
        ranks[arrival as usize] = rank as u32;
    }
    codes.iter_mut().for_each(|code| *code = ranks[*code as usize]);
    (codes, sorted.len())
}

#[cfg(test)]
mod tests {
    use super::encode;

    #[test]
    fn codes_follow_sorted_order_for_every_kind_of_label() {
        let expected = (vec![2, 0, 1, 2], 3);
        assert_eq!(encode(&[3_i8, -2, 0, 3]), expected);
        assert_eq!(encode(&[i64::MAX, i64::MIN, 0, i64::MAX]), expected);
        assert_eq!(encode(&[u64::MAX, u64::MAX - 3, u64::MAX - 1, u64::MAX]), expected);
        assert_eq!(encode(&[u128::MAX, 0, 1, u128::MAX]), expected);
        assert_eq!(encode(&[1, i128::MIN, 0, 1]), expected);
        assert_eq!(encode(&['d', 'a', 'b', 'd']), expected);
        assert_eq!(encode(&["z", "", "m", "z"].map(String::from)), expected);
        assert_eq!(encode(&[true, false]), (vec![1, 0], 2));
        assert_eq!(encode::<u8>(&[]), (vec![], 0));
    }
}
