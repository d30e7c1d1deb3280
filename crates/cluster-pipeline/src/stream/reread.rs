//! Where a streamed table's rows can be read again as they were typed.

use std::{fs::File, io};

use cluster_table::{Decimal, Edits, ReadOptions, Separator, Source, Table, Writer};
use tempfile::TempPath;

use crate::Result;

pub(crate) struct Reread {
    pub(super) sources: Vec<Source>,
    pub(super) reading: ReadOptions,
    /// The copy of an input that can be read only once: while it is written, its name, and once it has
    /// none, what keeps it alive.
    writer: Option<Writer>,
    #[cfg_attr(not(unix), allow(dead_code))]
    path: Option<TempPath>,
    #[cfg_attr(not(unix), allow(dead_code))]
    nameless: Option<File>,
}

fn failed(cause: io::Error) -> cluster_table::Error {
    cluster_table::Error::Write { file: "a temporary copy of the input".into(), cause }
}

impl Reread {
    /// The files themselves.
    pub(crate) fn files(sources: &[Source], reading: &ReadOptions) -> Self {
        Self {
            sources: sources.into(),
            reading: reading.clone(),
            writer: None,
            path: None,
            nameless: None,
        }
    }

    /// A temporary copy of the batches.
    pub(crate) fn copy(reading: &ReadOptions) -> Result<Self> {
        let path =
            tempfile::Builder::new().suffix(".csv").tempfile().map_err(failed)?.into_temp_path();
        let reading =
            ReadOptions { header: Some(true), memory: reading.memory, ..ReadOptions::default() };
        let files = Self::files(&[Source::Path(path.to_path_buf())], &reading);
        Ok(Self {
            writer: Some(Writer::create(&path.to_path_buf().into())?),
            path: Some(path),
            ..files
        })
    }

    pub(super) fn add(&mut self, batch: &Table) -> Result<()> {
        if self.writer.is_some() && self.reading.decimal.is_none() {
            // The copy is spelled as the first batch is, so nothing about it needs guessing again.
            let decimal = batch.dialect().decimal;
            let separator =
                if decimal == Decimal::Comma { Separator::Semicolon } else { Separator::Comma };
            (self.reading.decimal, self.reading.separator) = (Some(decimal), Some(separator));
        }
        Ok(self.writer.iter_mut().try_for_each(|writer| writer.write(batch, &Edits::default()))?)
    }

    pub(super) fn finish(&mut self) -> Result<()> {
        self.writer.take().map(Writer::finish).transpose()?;
        // Without a name, the user's rows cannot outlast a process that is interrupted.
        #[cfg(unix)]
        if let Some(path) = self.path.take() {
            let file = self.nameless.insert(File::open(&path).map_err(failed)?);
            self.sources = vec![Source::Path(
                format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into(),
            )];
        }
        Ok(())
    }
}
