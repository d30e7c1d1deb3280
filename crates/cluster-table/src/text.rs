//! Small rules about text that reading and writing share.

use caseless::Caseless;
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

/// Removes the spaces around a cell, and the invisible characters that exports leave there.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| {
        c.is_whitespace() || matches!(c, '\0' | '\u{1a}' | '\u{feff}' | '\u{200b}'..='\u{200f}')
    })
}

/// The form in which two spellings of a level or a column name are compared.
///
/// It is trimmed, case-folded and normalised to NFKC, with single spaces between words. Use it to
/// match the levels of one table with those of another.
///
/// ```
/// assert_eq!(cluster_table::fold(" Große  Ｓtraße"), cluster_table::fold("GROSSE STRASSE"));
/// ```
pub fn fold(text: &str) -> String {
    let text = trim(text);
    let folded = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        // The Unicode Standard's compatibility caseless match (D146), recomposed.
        text.nfd().default_case_fold().nfkd().default_case_fold().nfkc().collect()
    };
    if folded.contains(char::is_whitespace) {
        folded.split_whitespace().collect::<Vec<_>>().join(" ")
    } else {
        folded
    }
}

/// Whether a spreadsheet would take this text for a formula. A sign on its own is safe.
pub(crate) fn is_formula(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@']) && !matches!(text, "+" | "-")
}

/// The start of a text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

/// The option that makes these cells missing.
pub(crate) fn missing_option(cells: &[&str]) -> String {
    let marks = Vec::from_iter(cells.iter().map(|cell| excerpt(cell).replace(',', r"\,")));
    format!("--missing={:?}", marks.join(","))
}

/// The line, counting from 1, that holds the byte at `offset`.
pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + line_ends(text, offset)
}

/// The lines that end before `offset`.
pub(crate) fn line_ends(text: &[u8], offset: usize) -> usize {
    let is_lone = |&at: &usize| text.get(at + 1) != Some(&b'\n');
    memchr::memchr_iter(b'\n', &text[..offset]).count()
        + memchr::memchr_iter(b'\r', &text[..offset]).filter(is_lone).count()
}

/// The offset of the first match in a long text, which is searched on all threads.
pub(crate) fn search(text: &[u8], find: impl Fn(&[u8]) -> Option<usize> + Sync) -> Option<usize> {
    const PIECE: usize = 1 << 20;
    let pieces = text.par_chunks(PIECE).enumerate().by_exponential_blocks();
    pieces.find_map_first(|(index, piece)| Some(index * PIECE + find(piece)?))
}

/// `1 row`, `2 rows`.
pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}
