//! From a path or standard input to bytes, all at once or as a stream.

use std::{
    fs::{self, File},
    io::{self, BufReader, Cursor, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use flate2::bufread::MultiGzDecoder;
use rayon::prelude::*;

use crate::Error;

const GZIP: [u8; 2] = [0x1f, 0x8b];
/// Enough of a file to tell its format.
const HEAD_BYTES: usize = 1 << 16;

/// Where a table comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A file.
    Path(PathBuf),
    /// Standard input, which the path `-` converts to.
    Stdin,
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        if path.as_os_str() == "-" { Self::Stdin } else { Self::Path(path) }
    }
}

impl From<&Path> for Source {
    fn from(path: &Path) -> Self {
        path.to_path_buf().into()
    }
}

impl Source {
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Stdin => "standard input".into(),
        }
    }
}

/// A file's bytes, unpacked.
pub(crate) struct Input {
    pub(crate) name: String,
    /// What has been read and not yet taken.
    pub(crate) bytes: Vec<u8>,
    /// The bytes after those, until they run out.
    rest: Option<Box<dyn Read + Send>>,
    pub(crate) gzip: bool,
    /// Where a stream can be opened a second time.
    pub(crate) path: Option<PathBuf>,
}

impl Input {
    pub(crate) fn whole(source: &Source, budget: u64) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let read = match source {
            Source::Path(path) => read_file(path),
            Source::Stdin => io::stdin().read_to_end(&mut bytes).map(|_| bytes),
        };
        let bytes = read.map_err(|cause| Error::Read { file: source.name(), cause })?;
        Self::from_bytes(&source.name(), bytes, budget)
    }

    pub(crate) fn from_bytes(name: &str, bytes: Vec<u8>, budget: u64) -> Result<Self, Error> {
        let gzip = bytes.starts_with(&GZIP);
        let bytes = if gzip { unpack(name, &bytes, budget)? } else { bytes };
        Ok(Self { name: name.into(), bytes, rest: None, gzip, path: None })
    }

    /// Reads only the head of the file.
    pub(crate) fn stream(source: &Source) -> Result<Self, Error> {
        let name = source.name();
        let (rest, path): (Box<dyn Read + Send>, _) = match source {
            Source::Stdin => (Box::new(io::stdin()), None),
            Source::Path(path) => match File::open(path) {
                Ok(file) => (Box::new(file), path.is_file().then(|| path.clone())),
                Err(cause) => return Err(Error::Read { file: name, cause }),
            },
        };
        let mut input = Self { name, bytes: Vec::new(), rest: Some(rest), gzip: false, path };
        input.read(HEAD_BYTES)?;
        if input.bytes.starts_with(&GZIP) {
            let head = Cursor::new(std::mem::take(&mut input.bytes));
            let packed = head.chain(input.rest.take().unwrap_or_else(|| Box::new(io::empty())));
            input.rest = Some(Box::new(MultiGzDecoder::new(BufReader::new(packed))));
            input.gzip = true;
            input.read(HEAD_BYTES)?;
        }
        Ok(input)
    }

    /// Whether nothing comes after [`bytes`](Self::bytes).
    pub(crate) fn ended(&self) -> bool {
        self.rest.is_none()
    }

    /// Adds `more` bytes, or all that are left.
    pub(crate) fn read(&mut self, more: usize) -> Result<(), Error> {
        let Some(rest) = &mut self.rest else { return Ok(()) };
        match rest.take(more as u64).read_to_end(&mut self.bytes) {
            Ok(read) if read < more => self.rest = None,
            Ok(_) => {}
            Err(cause) if self.gzip => return Err(unpacking_failed(&self.name, &cause)),
            Err(cause) => return Err(Error::Read { file: self.name.clone(), cause }),
        }
        Ok(())
    }

    /// All the bytes, for a format that cannot be read from a stream.
    #[cfg(any(feature = "parquet", feature = "workbooks"))]
    pub(crate) fn into_bytes(mut self, budget: u64) -> Result<Vec<u8>, Error> {
        self.read(usize::try_from(budget).unwrap_or(usize::MAX))?;
        if self.ended() {
            Ok(self.bytes)
        } else {
            Err(Error::OverBudget { file: self.name, budget })
        }
    }
}

/// Reads a large file on all threads: most of the cost is touching fresh memory, which divides well.
fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    const PIECE: usize = 4 << 20;
    let metadata = fs::metadata(path)?;
    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    if !metadata.is_file() || size <= PIECE {
        return fs::read(path);
    }
    // `vec!` aborts where memory is refused, so ask first.
    Vec::<u8>::new().try_reserve_exact(size)?;
    let mut bytes = vec![0; size];
    bytes.par_chunks_mut(PIECE).enumerate().try_for_each(|(index, piece)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * PIECE) as u64))?;
        file.read_exact(piece)
    })?;
    Ok(bytes)
}

fn unpacking_failed(file: &str, cause: &io::Error) -> Error {
    let why = format!("the gzip data is damaged or cut short ({cause}); copy the file again");
    Error::Read { file: file.into(), cause: io::Error::new(cause.kind(), why) }
}

fn unpack(file: &str, packed: &[u8], budget: u64) -> Result<Vec<u8>, Error> {
    let failed = |cause| unpacking_failed(file, &cause);
    let up_to = |limit: u64| MultiGzDecoder::new(packed).take(limit.saturating_add(1));
    // What unpacks further than tables usually do is measured before any more of it is kept.
    let usual = budget.min((packed.len() as u64 * 20).max(16 << 20));
    let mut bytes = Vec::new();
    if up_to(usual).read_to_end(&mut bytes).map_err(failed)? as u64 > usual {
        if usual == budget
            || io::copy(&mut up_to(budget), &mut io::sink()).map_err(failed)? > budget
        {
            return Err(Error::OverBudget { file: file.into(), budget });
        }
        bytes.clear();
        up_to(budget).read_to_end(&mut bytes).map_err(failed)?;
    }
    Ok(bytes)
}
