//! Writes a table's rows back, with new columns.

#[cfg(any(feature = "parquet", feature = "workbooks"))]
mod data;
mod delimited;
mod edits;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "workbooks")]
mod xlsx;

pub use self::edits::{Cell, Edits, Fill, NewColumn};
use self::{delimited::Delimited, edits::Slot};
use crate::{Destination, Error, Table, destination::OutputFormat, output::Output};

/// A file of one format that has its header.
trait Sink: Send {
    fn write(&mut self, table: &Table, slots: &[Slot]) -> Result<(), Error>;
    fn finish(self: Box<Self>) -> Result<(), Error>;
}

/// Writes batches of rows to one file, which takes its name only at [`finish`](Self::finish).
///
/// Dropped before that, it leaves an earlier file whole and nothing of its own.
pub struct Writer {
    to: Destination,
    state: State,
}

enum State {
    Opened(Output),
    /// With the names of the columns.
    Started(Box<dyn Sink>, Vec<String>),
    /// Rows were lost, so the file must never take its name.
    Failed,
}

impl Writer {
    /// Opens the output. Its format follows the extension.
    pub fn create(to: &Destination) -> Result<Self, Error> {
        to.format()?;
        Ok(Self { to: to.clone(), state: State::Opened(to.open()?) })
    }

    /// Writes every row of a batch, in order, and before the first batch a header. `edits` counts
    /// rows within the batch. Every batch must come to the same columns.
    ///
    /// In text, cells are as they were typed and the decimal mark is the input's; where it is a
    /// comma, CSV is separated by semicolons. Text that a spreadsheet would run as a formula gets a
    /// leading apostrophe, which reading removes.
    pub fn write(&mut self, table: &Table, edits: &Edits) -> Result<(), Error> {
        let slots = edits.slots(table);
        let names = edits::header(table, &slots);
        let mut sink = match std::mem::replace(&mut self.state, State::Failed) {
            State::Opened(output) => self.start(output, table, &names)?,
            State::Started(sink, first) if first == names => sink,
            State::Started(..) => {
                return Err(self.refuse("a batch has other columns than the first"));
            }
            State::Failed => return Err(self.refuse("an earlier batch failed")),
        };
        sink.write(table, &slots)?;
        self.state = State::Started(sink, names);
        Ok(())
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<(), Error> {
        match self.state {
            State::Started(sink, _) => sink.finish(),
            State::Opened(_) => Err(self.refuse("there are no rows")),
            State::Failed => Err(self.refuse("an earlier batch failed")),
        }
    }

    fn start(
        &self,
        output: Output,
        first: &Table,
        names: &[String],
    ) -> Result<Box<dyn Sink>, Error> {
        Ok(match self.to.format()? {
            OutputFormat::Delimited { tabs, gzip } => {
                Box::new(Delimited::start(&self.to, output, (tabs, gzip), first, names)?)
            }
            #[cfg(feature = "parquet")]
            OutputFormat::Parquet => Box::new(parquet::Parquet::start(&self.to, output, names)),
            #[cfg(feature = "workbooks")]
            OutputFormat::Xlsx => Box::new(xlsx::Xlsx::start(&self.to, output, first, names)?),
        })
    }

    fn refuse(&self, why: &str) -> Error {
        self.to.failed(std::io::Error::other(why))
    }
}

impl Destination {
    /// Refuses a table that the format cannot hold with `added` more columns. Call it before the work
    /// whose results would be lost; only a workbook has such limits.
    #[cfg_attr(not(feature = "workbooks"), expect(unused_variables))]
    pub fn check_room(&self, table: &Table, added: usize) -> Result<(), Error> {
        match self.format()? {
            #[cfg(feature = "workbooks")]
            OutputFormat::Xlsx => xlsx::check(self, table, 0, added),
            _ => Ok(()),
        }
    }
}

impl Table {
    /// Writes the table as the only batch of a [`Writer`].
    pub fn write(&self, to: &Destination, edits: &Edits) -> Result<(), Error> {
        let mut writer = Writer::create(to)?;
        writer.write(self, edits)?;
        writer.finish()
    }
}
