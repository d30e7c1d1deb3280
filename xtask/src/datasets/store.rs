//! The cache. A file enters it whole and with the right checksum, or not at all.

use std::{
    fs,
    io::{Cursor, Read},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use super::{
    download::{Downloader, MAX_BYTES},
    manifest::Entry,
};

/// Where the sets come from, and where they are kept.
#[derive(clap::Args)]
pub(crate) struct Places {
    /// Read `ID/FILE` from this folder or URL, instead of from each set's publisher
    #[arg(long, value_name = "DIR|URL")]
    pub(super) mirror: Option<String>,
    /// Keep the sets here [default: datasets/cache]
    #[arg(long, value_name = "DIR")]
    pub(super) cache: Option<PathBuf>,
}

pub(crate) struct Store {
    pub(super) mirror: Option<String>,
    pub(super) cache: PathBuf,
    pub(super) downloader: Downloader,
}

impl Store {
    pub(crate) fn new(places: &Places) -> Result<Self> {
        let (patience, first_pause) = (Duration::from_secs(20), Duration::from_millis(300));
        Ok(Self {
            mirror: places.mirror.clone(),
            cache: places
                .cache
                .clone()
                .unwrap_or_else(|| crate::workspace().join("datasets/cache")),
            downloader: Downloader::new(ureq::Proxy::try_from_env(), patience, first_pause)?,
        })
    }

    /// Fetches whichever of a set's files are absent or damaged, and gives their folder.
    pub(crate) fn fetch(&self, entry: &Entry) -> Result<PathBuf> {
        let folder = self.cache.join(&entry.id);
        let mut archive = None;
        for file in &entry.files {
            let path = folder.join(&file.name);
            if fs::read(&path).is_ok_and(|bytes| sha256(&bytes) == file.sha256) {
                continue;
            }
            let (origin, bytes) = self.obtain(entry, &file.name, &mut archive)?;
            let (expected, found) = (&file.sha256, sha256(&bytes));
            ensure!(
                found == *expected,
                "{origin} is not the file in the manifest: its SHA-256 is {found}, and should be {expected}"
            );
            crate::write_file(&path, &bytes)?;
        }
        Ok(folder)
    }

    /// Where a file came from, and its bytes. `archive` keeps a set's zip for its next file.
    fn obtain(
        &self,
        entry: &Entry,
        name: &str,
        archive: &mut Option<Vec<u8>>,
    ) -> Result<(String, Vec<u8>)> {
        let url = match &self.mirror {
            Some(mirror) if mirror.contains("://") => {
                format!("{}/{}/{name}", mirror.trim_end_matches('/'), entry.id)
            }
            Some(mirror) => {
                let path = Path::new(mirror).join(&entry.id).join(name);
                let bytes = fs::read(&path)
                    .with_context(|| format!("could not read {}", path.display()))?;
                return Ok((path.display().to_string(), bytes));
            }
            None if entry.url.ends_with(".zip") => {
                let zip = archive.take().map_or_else(|| self.downloader.get(&entry.url), Ok)?;
                let origin = format!("{name} in {}", entry.url);
                let bytes = unzip(archive.insert(zip), name)
                    .with_context(|| format!("could not unpack {origin}"))?;
                return Ok((origin, bytes));
            }
            None => format!("{}{name}", entry.url),
        };
        self.downloader.get(&url).map(|bytes| (url, bytes))
    }
}

/// The member of this name, in whatever folder of the archive.
fn unzip(archive: &[u8], name: &str) -> Result<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(archive))?;
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        if member.enclosed_name().is_some_and(|path| path.ends_with(name)) {
            let mut bytes = Vec::new();
            member.take(MAX_BYTES).read_to_end(&mut bytes)?;
            return Ok(bytes);
        }
    }
    anyhow::bail!("the archive has no such file")
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
