//! A file that is written whole or not at all.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::TempPath;

/// Bytes on their way out. It has no buffer.
pub(crate) enum Output {
    /// Standard output, a device or a pipe.
    Stream(Box<dyn Write + Send>),
    /// A file that replaces `target` when committed.
    Pending {
        file: File,
        /// None for a file with no name, which goes with the process however that ends.
        temporary: Option<TempPath>,
        target: PathBuf,
    },
}

impl Output {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        if is_stream(path) {
            return Ok(Self::Stream(Box::new(File::options().append(true).open(path)?)));
        }
        // A symbolic link stays one: it is the file behind it that changes.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let earlier = fs::metadata(&target).ok().map(|metadata| metadata.permissions());
        if earlier.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        let (file, temporary) = match unnamed::create(folder(&target)) {
            Some(file) => (file, None),
            None => {
                // Opened as any new file is, since a temporary file would be private to its owner.
                let (file, path) = beside(&target, |path| File::create_new(path))?;
                (file, Some(path))
            }
        };
        if let Some(permissions) = earlier {
            file.set_permissions(permissions)?;
        }
        Ok(Self::Pending { file, temporary, target })
    }

    pub(crate) fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        let Self::Pending { file, temporary, target } = self else { return Ok(()) };
        let temporary = match temporary {
            Some(temporary) => temporary,
            None => beside(&target, |path| unnamed::link(&file, path))?.1,
        };
        drop(file);
        temporary.persist(&target).map_err(|failure| failure.error)
    }

    /// Where to keep other temporary files: beside the output, as `/tmp` is often memory.
    #[cfg(any(feature = "parquet", feature = "workbooks"))]
    pub(crate) fn scratch_folder(&self) -> PathBuf {
        match self {
            Self::Stream(_) => std::env::temp_dir(),
            Self::Pending { target, .. } => folder(target).into(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(stream) => stream,
            Self::Pending { file, .. } => file,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

pub(crate) fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a path is a device, a pipe or an open descriptor, none of which may be renamed over.
fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// Makes something under a free name in the target's folder.
fn beside<T>(target: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, TempPath)> {
    Ok(tempfile::Builder::new().make_in(folder(target), make)?.into_parts())
}

/// Linux can make a file first and name it later, on most file systems.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::{fs::File, io, os::fd::AsRawFd, path::Path};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    const DESCRIPTORS: &str = "/proc/self/fd";

    pub(super) fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?;
        Path::new(DESCRIPTORS).is_dir().then(|| file.into())
    }

    pub(super) fn link(file: &File, path: &Path) -> io::Result<()> {
        let descriptor = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, descriptor, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::{fs::File, io, path::Path};

    pub(super) fn create(_: &Path) -> Option<File> {
        None
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
