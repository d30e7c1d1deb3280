//! Where output goes, and in what format.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use same_file::Handle;

use crate::{
    Error, Source,
    output::{Output, folder},
};

/// Where a table is written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    /// A file, whose extension gives the format.
    Path(PathBuf),
    /// Standard output, as CSV. The path `-` converts to it.
    Stdout,
}

impl From<PathBuf> for Destination {
    fn from(path: PathBuf) -> Self {
        if path.as_os_str() == "-" || path == Path::new("/dev/stdout") {
            Self::Stdout
        } else {
            Self::Path(path)
        }
    }
}

impl From<&Path> for Destination {
    fn from(path: &Path) -> Self {
        path.to_path_buf().into()
    }
}

/// What an extension asks for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OutputFormat {
    Delimited {
        tabs: bool,
        gzip: bool,
    },
    #[cfg(feature = "parquet")]
    Parquet,
    #[cfg(feature = "workbooks")]
    Xlsx,
}

impl Destination {
    /// Refuses, before any work is done, what [`check_path`](Self::check_path) does and an
    /// extension that a table cannot be written under.
    pub fn check(&self, inputs: &[Source]) -> Result<(), Error> {
        self.check_path(inputs)?;
        self.format().map(drop)
    }

    /// Refuses a path that is one of the inputs, by any name or link, is read-only, or has no folder.
    pub fn check_path(&self, inputs: &[Source]) -> Result<(), Error> {
        let Self::Path(path) = self else { return Ok(()) };
        // Only regular files are opened to compare them: opening a named pipe would wait.
        let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        if let Some(output) = handle(path)
            && inputs.iter().any(|input| match input {
                Source::Path(input) => handle(input).is_some_and(|input| input == output),
                Source::Stdin => Handle::stdin().is_ok_and(|input| input == output),
            })
        {
            return Err(Error::OutputIsInput { file: self.name() });
        }
        let refuse = |kind, why: String| Err(self.failed(io::Error::new(kind, why)));
        if path.is_dir() {
            refuse(io::ErrorKind::IsADirectory, "it is a folder; name a file in it".into())
        } else if path.metadata().is_ok_and(|file| file.is_file() && file.permissions().readonly())
        {
            refuse(io::ErrorKind::PermissionDenied, "it is read-only; name another file".into())
        } else if !folder(path).is_dir() {
            let why = format!("there is no folder {}; create it first", folder(path).display());
            refuse(io::ErrorKind::NotFound, why)
        } else {
            Ok(())
        }
    }

    /// Writes anything with the care that a table gets: a file takes its name only once `write`
    /// has succeeded. Devices and pipes are written to directly. The writer has no buffer.
    pub fn write_with(
        &self,
        write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<(), Error> {
        let mut output = self.open()?;
        write(&mut output).and_then(|()| output.commit()).map_err(|cause| self.failed(cause))
    }

    pub(crate) fn open(&self) -> Result<Output, Error> {
        match self {
            Self::Stdout => Ok(Output::Stream(Box::new(io::stdout()))),
            Self::Path(path) => Output::open(path).map_err(|cause| self.failed(cause)),
        }
    }

    pub(crate) fn format(&self) -> Result<OutputFormat, Error> {
        let name = match self {
            Self::Path(path) => {
                path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
            }
            Self::Stdout => String::new(),
        };
        let unpacked = name.strip_suffix(".gz");
        let gzip = unpacked.is_some();
        match Path::new(unpacked.unwrap_or(&name)).extension().and_then(|e| e.to_str()) {
            None | Some("csv") => Ok(OutputFormat::Delimited { tabs: false, gzip }),
            Some("tsv" | "tab" | "txt") => Ok(OutputFormat::Delimited { tabs: true, gzip }),
            #[cfg(feature = "parquet")]
            Some("parquet" | "pq") if !gzip => Ok(OutputFormat::Parquet),
            #[cfg(feature = "workbooks")]
            Some("xlsx") if !gzip => Ok(OutputFormat::Xlsx),
            Some(_) => Err(Error::UnknownFormat { file: self.name() }),
        }
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Stdout => "standard output".into(),
        }
    }

    pub(crate) fn failed(&self, cause: io::Error) -> Error {
        Error::Write { file: self.name(), cause }
    }
}
