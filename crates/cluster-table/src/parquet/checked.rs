//! Checks the sizes that a Parquet file states, before the library allocates on their word.

use std::{
    fs::File,
    io::{Cursor, Read},
    path::PathBuf,
};

use bytes::Bytes;
use parquet::{
    basic::Encoding,
    bloom_filter::Sbbf,
    column::page::{Page, PageMetadata, PageReader},
    errors::{ParquetError, Result},
    file::{
        metadata::RowGroupMetaData,
        reader::{ChunkReader, Length, RowGroupReader},
    },
    record::reader::RowIter,
    schema::types::Type,
};

use crate::{Error, source::Input};

#[derive(Debug, thiserror::Error)]
#[error("over the memory budget")]
pub(super) struct OverBudget;

pub(super) fn afford(bytes: u64, budget: u64) -> Result<()> {
    if bytes > budget { Err(ParquetError::External(Box::new(OverBudget))) } else { Ok(()) }
}

pub(super) fn fault<T>(what: &str) -> Result<T> {
    Err(ParquetError::General(what.into()))
}

/// The file's bytes, for many threads at once.
pub(super) struct Store {
    content: Content,
    budget: u64,
}

enum Content {
    Memory(Bytes),
    /// Opened for each read, since clones of one handle would share its position.
    File(PathBuf),
}

impl Store {
    pub(super) fn new(input: Input, budget: u64) -> Result<Self, Error> {
        let content = match input.path.clone().filter(|_| !input.gzip) {
            Some(path) => Content::File(path),
            None => Content::Memory(input.into_bytes(budget)?.into()),
        };
        Ok(Self { content, budget })
    }

    /// A page is unpacked into a buffer of the size that its header states.
    fn check_page(&self, header: &[u8]) -> Result<()> {
        /// Beyond what Snappy, LZ4 and gzip can reach; Zstandard can, on small pages of one value.
        const MOST_RATIO: u64 = 1100;
        const SMALL_PAGE: u64 = 32 << 20;
        // It opens with three integers: the page's type, its size and its packed size.
        let mut rest = header;
        let mut integer = || {
            rest = rest.strip_prefix(&[0x15])?;
            varint(&mut rest).map(|zigzag| zigzag >> 1)
        };
        match [integer(), integer(), integer()] {
            [Some(_), Some(size), Some(packed)]
                if size > SMALL_PAGE.max(packed.saturating_mul(MOST_RATIO)) =>
            {
                fault("a page is larger than it could unpack to")
            }
            [Some(_), Some(size), Some(_)] => afford(size, self.budget),
            _ => Ok(()),
        }
    }
}

impl Length for Store {
    fn len(&self) -> u64 {
        match &self.content {
            Content::Memory(bytes) => bytes.len() as u64,
            Content::File(path) => path.metadata().map_or(0, |metadata| metadata.len()),
        }
    }
}

impl ChunkReader for Store {
    type T = Box<dyn Read + Send>;

    /// The library asks for a reader at the start of each page, and at the file's last 8 bytes.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut rest: Self::T = match &self.content {
            Content::Memory(bytes) => Box::new(bytes.get_read(start)?),
            Content::File(path) => Box::new(File::open(path)?.get_read(start)?),
        };
        let mut header = Vec::new();
        rest.by_ref().take(18).read_to_end(&mut header)?;
        if header.len() > 8 {
            self.check_page(&header)?;
        }
        Ok(Box::new(Cursor::new(header).chain(rest)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        match &self.content {
            Content::Memory(bytes) => bytes.get_bytes(start, length),
            Content::File(path) => File::open(path)?.get_bytes(start, length),
        }
    }
}

/// A row group whose pages are held to the number of values that they can have.
pub(super) struct CheckedGroup<'a> {
    group: Box<dyn RowGroupReader + 'a>,
    budget: u64,
}

impl<'a> CheckedGroup<'a> {
    pub(super) fn new(group: Box<dyn RowGroupReader + 'a>, budget: u64) -> Self {
        Self { group, budget }
    }
}

impl RowGroupReader for CheckedGroup<'_> {
    fn metadata(&self) -> &RowGroupMetaData {
        self.group.metadata()
    }

    fn num_columns(&self) -> usize {
        self.group.num_columns()
    }

    fn get_column_page_reader(&self, column: usize) -> Result<Box<dyn PageReader>> {
        let pages = self.group.get_column_page_reader(column)?;
        let chunk = self.metadata().column(column);
        let depths = [chunk.column_descr().max_rep_level(), chunk.column_descr().max_def_level()];
        let (left, levels) =
            (chunk.num_values(), depths.iter().filter(|&&depth| depth > 0).count());
        Ok(Box::new(CheckedPages { pages, left, levels, budget: self.budget }))
    }

    fn get_column_bloom_filter(&self, _: usize) -> Option<&Sbbf> {
        None
    }

    fn get_row_iter(&self, projection: Option<Type>) -> Result<RowIter<'_>> {
        RowIter::from_row_group(projection, self)
    }
}

struct CheckedPages {
    pages: Box<dyn PageReader>,
    /// The values that the column has yet to give.
    left: i64,
    /// How many runs of levels come before the values of a page.
    levels: usize,
    budget: u64,
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(page) = self.pages.get_next_page()? else { return Ok(None) };
        let values = page.num_values();
        let possible = if page.is_dictionary_page() {
            values as usize <= page.buffer().len().max(2)
        } else {
            self.left -= i64::from(values);
            self.left >= 0 && check_lengths(&page, self.levels).is_some()
        };
        if !possible {
            return fault("a page states more values than it can have");
        }
        afford(u64::from(values) * 8, self.budget).map(|()| Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// Strings in a delta encoding open with one or two runs of lengths, each of which states its own
/// count. None if that is more than the page has values.
fn check_lengths(page: &Page, levels: usize) -> Option<()> {
    let runs = match page.encoding() {
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
        Encoding::DELTA_BYTE_ARRAY => 2,
        _ => return Some(()),
    };
    let mut rest = &page.buffer()[..];
    if let Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } = *page {
        rest.split_off(..def_levels_byte_len as usize + rep_levels_byte_len as usize)?;
    } else {
        for _ in 0..levels {
            let (length, after) = rest.split_first_chunk()?;
            rest = after.get(u32::from_le_bytes(*length) as usize..)?;
        }
    }
    for run in 1..=runs {
        // A page of nothing but nulls may leave its runs out.
        if rest.is_empty() {
            break;
        }
        let [block, parts, count, _first] = [(); 4].map(|()| varint(&mut rest));
        let count = count.filter(|&count| count <= page.num_values().into())?;
        let part = block?.checked_div(parts?).filter(|&part| part > 0)?;
        // Only a run that has another after it needs to be walked.
        let mut left = if run < runs { count.saturating_sub(1) } else { 0 };
        while left > 0 {
            varint(&mut rest)?;
            for &bits in rest.split_off(..usize::try_from(parts?).ok()?)? {
                if left > 0 {
                    rest.split_off(..usize::try_from(part.checked_mul(bits.into())? / 8).ok()?)?;
                    left = left.saturating_sub(part);
                }
            }
        }
    }
    Some(())
}

/// Takes an integer that is written seven bits to a byte.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
    Some(bytes.split_off(..length)?.iter().rfold(0, |n, byte| n << 7 | u64::from(byte & 0x7f)))
}
