//! Reads files of any size as a run of small tables.

use std::sync::Arc;

use foldhash::HashSet;

use crate::{
    Error, ReadOptions, Source, Table,
    decode::named_encoding,
    format::{self, Pieces},
    names::Names,
    source::Input,
    table::name_of_all,
};

/// The rows of files with the same columns, as consecutive tables. Memory does not grow with the
/// size of a file, except for a workbook, which is read whole.
///
/// Every cell is read as [`Table::read`] would read it, or there is an error. A note comes once,
/// with the batch that gives rise to it. After an error there are no more batches.
///
/// [`Table::levels`] and [`Table::roles`] go by the rows of one batch; to match levels across
/// batches, use [`Table::levels_among`].
///
/// ```no_run
/// use std::path::Path;
/// use cluster_table::{Batches, Edits, ReadOptions, Writer};
///
/// let mut writer = Writer::create(&Path::new("copy.tsv").into())?;
/// for batch in Batches::open(&[Path::new("big.csv.gz").into()], &ReadOptions::default(), 8 << 20)? {
///     writer.write(&batch?, &Edits::default())?;
/// }
/// writer.finish()?;
/// # Ok::<(), cluster_table::Error>(())
/// ```
pub struct Batches {
    sources: Vec<Source>,
    /// How many of the sources have been opened.
    opened: usize,
    reader: Option<Box<dyn Pieces>>,
    options: ReadOptions,
    batch_bytes: usize,
    /// The columns of the first file, and its name.
    first: Option<(Arc<Names>, String)>,
    slices: Option<Slices>,
    /// Every note so far, and those that no batch has carried yet.
    noted: HashSet<String>,
    notes: Vec<String>,
    /// The error to end with, until there has been a row.
    no_rows: Option<Error>,
    has_rows: bool,
}

/// A piece that is much larger than a batch, because its reader can go no smaller.
struct Slices {
    table: Table,
    next: usize,
    rows: usize,
}

impl Batches {
    /// Opens the first file, and checks that the others exist. A batch holds about `batch_bytes` of
    /// text, and at least one row.
    pub fn open(
        sources: &[Source],
        options: &ReadOptions,
        batch_bytes: usize,
    ) -> Result<Self, Error> {
        named_encoding(options)?;
        let first = sources.first().ok_or(Error::NoSource)?;
        for source in sources {
            if let Source::Path(path) = source {
                path.metadata().map_err(|cause| Error::Read { file: source.name(), cause })?;
            }
        }
        Ok(Self {
            sources: sources.to_vec(),
            opened: 1,
            reader: Some(format::open(Input::stream(first)?, options)?),
            options: options.clone(),
            batch_bytes: batch_bytes.max(1),
            first: None,
            slices: None,
            noted: HashSet::default(),
            notes: Vec::new(),
            no_rows: None,
            has_rows: false,
        })
    }

    fn advance(&mut self) -> Result<Option<Table>, Error> {
        loop {
            if let Some(Slices { table, next, rows }) = &mut self.slices {
                let chosen: Vec<usize> = (*next..table.rows()).take(*rows).collect();
                *next += chosen.len();
                if !chosen.is_empty() {
                    return Ok(Some(table.select_rows(&chosen)));
                }
                self.slices = None;
            }
            let Some((table, bytes)) = self.next_piece()? else { return Ok(None) };
            if bytes / 2 <= self.batch_bytes {
                return Ok(Some(table));
            }
            let rows = (table.rows() / (bytes / self.batch_bytes)).max(1);
            self.slices = Some(Slices { table, next: 0, rows });
        }
    }

    /// The next piece that has rows, and its size.
    fn next_piece(&mut self) -> Result<Option<(Table, usize)>, Error> {
        while let Some(reader) = &mut self.reader {
            let Some(piece) = reader.next(self.batch_bytes)? else {
                let input = self.sources.get(self.opened).map(Input::stream).transpose()?;
                self.reader = input.map(|input| format::open(input, &self.options)).transpose()?;
                self.opened += 1;
                continue;
            };
            let bytes = piece.bytes;
            let mut table = Table::from_piece(piece);
            let (names, file) =
                self.first.get_or_insert_with(|| (table.names.clone(), table.source_name().into()));
            table.conform(names, file)?;
            let has_rows = table.rows() > 0;
            if has_rows {
                table = table.finish()?;
            } else {
                let files = name_of_all(self.sources.iter().map(Source::name).collect());
                self.no_rows = Some(Error::no_rows(files, table.dialect()));
            }
            self.notes.extend(table.notes.drain(..).filter(|note| self.noted.insert(note.clone())));
            if has_rows {
                self.has_rows = true;
                return Ok(Some((table, bytes)));
            }
        }
        self.no_rows.take().filter(|_| !self.has_rows).map_or(Ok(None), Err)
    }
}

impl Iterator for Batches {
    type Item = Result<Table, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut batch = self.advance().transpose()?;
        match &mut batch {
            Ok(table) => table.notes = std::mem::take(&mut self.notes),
            Err(_) => (self.reader, self.no_rows) = (None, None),
        }
        Some(batch)
    }
}
