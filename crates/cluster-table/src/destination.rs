//! Where output goes, and how it gets there whole or not at all.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use same_file::Handle;

use crate::{Error, Source};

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
        if path.as_os_str() == "-" { Self::Stdout } else { Self::Path(path) }
    }
}

impl From<&Path> for Destination {
    fn from(path: &Path) -> Self {
        path.to_path_buf().into()
    }
}

/// What an extension asks for.
#[derive(Default, Clone, Copy)]
pub(crate) struct Format {
    pub(crate) tabs: bool,
    pub(crate) gzip: bool,
}

impl Destination {
    /// Refuses, before any work is done, what [`check_path`](Self::check_path) does and an
    /// extension that a table cannot be written under.
    pub fn check(&self, inputs: &[Source]) -> Result<(), Error> {
        self.check_path(inputs)?;
        self.format().map(drop)
    }

    /// Refuses a path that is one of the inputs, by any name or link, or whose folder is missing.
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
        match self {
            Self::Stdout => write(&mut io::stdout()).and_then(|()| io::stdout().flush()),
            Self::Path(path) if is_stream(path) => {
                File::options().append(true).open(path).and_then(|mut file| write(&mut file))
            }
            Self::Path(path) => replace(path, write),
        }
        .map_err(|cause| self.failed(cause))
    }

    pub(crate) fn format(&self) -> Result<Format, Error> {
        let Self::Path(path) = self else { return Ok(Format::default()) };
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let unpacked = name.strip_suffix(".gz");
        let gzip = unpacked.is_some();
        match Path::new(unpacked.unwrap_or(&name)).extension().and_then(|e| e.to_str()) {
            None | Some("csv") => Ok(Format { tabs: false, gzip }),
            Some("tsv" | "tab" | "txt") => Ok(Format { tabs: true, gzip }),
            Some(_) => Err(Error::UnknownFormat { file: self.name() }),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Stdout => "standard output".into(),
        }
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::Write { file: self.name(), cause }
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a path is a device, a pipe or an open descriptor, none of which may be renamed over.
fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

fn replace(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> io::Result<()> {
    // A symbolic link stays one: it is the file behind it that changes.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let earlier = fs::metadata(&target).ok().map(|metadata| metadata.permissions());
    if earlier.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    // Opened as any new file is, since a temporary file would be private to its owner.
    let mut temporary =
        tempfile::Builder::new().make_in(folder(&target), |path| File::create_new(path))?;
    if let Some(permissions) = earlier {
        temporary.as_file().set_permissions(permissions)?;
    }
    write(temporary.as_file_mut())?;
    temporary.persist(&target).map(drop).map_err(|failure| failure.error)
}
