//! Fetching from a server on the loopback interface, and loading.

use std::{
    fs,
    io::{BufRead, BufReader, Cursor, Write},
    net::TcpListener,
    thread::JoinHandle,
    time::Duration,
};

use tempfile::TempDir;

use super::{
    Entry, Set, Store,
    download::Downloader,
    manifest::{File, Label},
};

/// The SHA-256 of `abc`, from FIPS 180, and that of no bytes.
const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const EMPTY: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

/// A reply that promises `length` bytes, whatever it has.
fn reply(status: u16, length: usize, body: &[u8]) -> Option<Vec<u8>> {
    let head =
        format!("HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n");
    Some([head.as_bytes(), body].concat())
}

/// A server's URL, and then the paths that it was asked for. It gives each reply to one request, and
/// for `None` it stays silent.
fn serve(replies: Vec<Option<Vec<u8>>>) -> (String, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let (mut paths, mut silent) = (Vec::new(), Vec::new());
        for reply in replies {
            let mut stream = listener.accept().unwrap().0;
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            paths.push(head[0].split(' ').nth(1).unwrap().to_owned());
            match reply {
                Some(bytes) => stream.write_all(&bytes).unwrap(),
                None => silent.push(stream),
            }
        }
        paths
    });
    (url, server)
}

fn entry(url: &str, files: &[(&str, &str)]) -> Entry {
    let file = |&(name, sha256): &(&str, &str)| File { name: name.into(), sha256: sha256.into() };
    Entry {
        id: "toy".into(),
        url: url.into(),
        files: files.iter().map(file).collect(),
        ..Entry::default()
    }
}

fn store(mirror: Option<&str>) -> (Store, TempDir) {
    let cache = TempDir::new().unwrap();
    let downloader = Downloader::new(None, Duration::from_secs(2), Duration::ZERO).unwrap();
    (Store { mirror: mirror.map(Into::into), cache: cache.path().into(), downloader }, cache)
}

#[test]
fn a_download_outlasts_an_error_a_silence_and_a_cut() {
    let (url, server) =
        serve(vec![reply(503, 0, b""), None, reply(200, 3, b"a"), reply(200, 3, b"abc")]);
    let (store, _cache) = store(None);
    let folder = store.fetch(&entry(&url, &[("a.csv", ABC)])).unwrap();
    assert_eq!(fs::read(folder.join("a.csv")).unwrap(), b"abc");
    assert_eq!(server.join().unwrap(), ["/a.csv"; 4]);
}

#[test]
fn a_failed_download_says_why_and_leaves_no_file() {
    let wrong_sum = format!("its SHA-256 is {EMPTY}, and should be {ABC}");
    // One more try would find the server gone, and give another message.
    for (replies, why) in [
        (vec![reply(404, 0, b"")], "404"),
        (vec![reply(500, 0, b""); 4], "500"),
        (vec![reply(200, 3, b"ab"); 4], "could not download"),
        (vec![reply(200, 0, b"")], &wrong_sum),
    ] {
        let ((url, _), (store, cache)) = (serve(replies), store(None));
        let error = format!("{:#}", store.fetch(&entry(&url, &[("a.csv", ABC)])).unwrap_err());
        assert!(error.contains(&url) && error.replace(&url, "").contains(why), "{error}");
        assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);
    }
}

#[test]
fn an_archive_is_downloaded_once_and_unpacked() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [("not-a.csv", "no"), ("inner/a.csv", "abc"), ("b.csv", "")] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    let zip = zip.finish().unwrap().into_inner();
    let ((url, server), (store, cache)) = (serve(vec![reply(200, zip.len(), &zip)]), store(None));
    let set = entry(&format!("{url}set.zip"), &[("a.csv", ABC), ("b.csv", EMPTY), ("c.csv", ABC)]);
    let error = format!("{:#}", store.fetch(&set).unwrap_err());
    assert!(error.contains("c.csv in") && error.contains("no such file"), "{error}");
    assert_eq!(fs::read(cache.path().join("toy/a.csv")).unwrap(), b"abc");
    assert_eq!(server.join().unwrap(), ["/set.zip"]);
}

#[test]
fn the_cache_spares_the_mirror_until_a_file_is_damaged() {
    let (url, server) = serve(vec![reply(200, 3, b"abc"); 2]);
    let ((store, _cache), set) = (store(Some(&url)), entry("unused.zip", &[("a.csv", ABC)]));
    let path = store.fetch(&set).unwrap().join("a.csv");
    store.fetch(&set).unwrap();
    fs::write(&path, "abd").unwrap();
    store.fetch(&set).unwrap();
    assert_eq!(fs::read(path).unwrap(), b"abc");
    assert_eq!(server.join().unwrap(), ["/toy/a.csv"; 2]);
}

#[test]
fn a_set_from_a_mirror_folder_is_checked() {
    let mirror = TempDir::new().unwrap();
    crate::write_file(&mirror.path().join("toy/a.csv"), b"abc").unwrap();
    let (store, _cache) = store(mirror.path().to_str());
    assert!(store.fetch(&entry("", &[("a.csv", EMPTY)])).unwrap_err().to_string().contains(ABC));
    assert!(store.fetch(&entry("", &[("a.csv", ABC)])).unwrap().join("a.csv").is_file());
}

#[test]
fn columns_take_the_roles_in_the_manifest() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.data"), "7,1.5,3.0,0\n8,?,6.0,2\n9,2.5,3.0,1\n").unwrap();
    let label = Label { column: 4, against_rest: Some("0".into()), ..Label::default() };
    let files = entry("", &[("a.data", "")]);
    let entry =
        Entry { rows: 3, classes: 2, features: [2, 3], categorical: vec![3], label, ..files };
    let set = Set::load(&entry, folder.path()).unwrap();
    assert_eq!((&set.truth[..], set.levels.as_slice().unwrap()), (&[0, 1, 1][..], &[0, 1, 0][..]));
    assert_eq!(set.complete_rows().numbers, ndarray::array![[1.5], [2.5]]);

    let error = Set::load(&Entry { rows: 4, ..entry }, folder.path()).err().unwrap();
    assert!(error.to_string().contains("the manifest says 4 rows"));
}
