//! The commands, run as a user runs them. No test lets them reach beyond this machine.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::Path,
    process::{Command, Output},
};

use tempfile::TempDir;

/// `xtask` with an empty cache in `folder`, and no proxy.
fn xtask(folder: &Path, mirror: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command
        .env_clear()
        .current_dir(folder)
        .args(arguments)
        .args(["--cache", "cache", "--mirror", mirror]);
    command
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

#[test]
fn the_tutorial_needs_no_data_and_its_rand_index_is_wrong() {
    let folder = TempDir::new().unwrap();
    let output =
        xtask(folder.path(), "none", &["reproduce", "metrics", "--out", "out"]).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let read =
        |name: &str| fs::read_to_string(folder.path().join("out/metrics").join(name)).unwrap();
    // The values of scikit-learn.
    for value in ["0.666667", "0.242424", "0.42062", "0.515804", "0.230662", "43.875"] {
        assert!(read("table-a.csv").contains(&format!(",{value}\n")), "{value}");
    }
    assert!(
        read("claims.md")
            .contains("1/5. | does not hold | Of the 15 pairs, 4 are together in both and 6 apart")
    );
    assert!(read("claims.md").contains("holds (3), does not hold (1)"));
}

#[test]
fn without_its_sets_it_runs_the_rest_the_same_twice_and_fails() {
    let folder = TempDir::new().unwrap();
    let pages = ["first", "second"].map(|out| {
        let output =
            xtask(folder.path(), "<no>", &["reproduce", "--quick", "--out", out]).output().unwrap();
        assert!(!output.status.success());
        assert!(
            stderr(&output)
                .contains("skipped every result on breast-cancer-wisconsin, credit-approval")
        );
        fs::read_to_string(folder.path().join(out).join("index.html")).unwrap()
    });
    assert_eq!(pages[0], pages[1]);
    assert!(
        pages[0].contains("Skipped iris: could not read &lt;no&gt;") && !pages[0].contains("<no>")
    );
    assert_eq!(pages[0].matches("A set was skipped.").count(), 3);
    let exists = |name: &str| folder.path().join("first").join(name).exists();
    assert!(
        exists("wfkp/figure-6-synthetic.svg")
            && exists("di-wifcm/table-20.csv")
            && exists("report.md")
    );
    assert!(!exists("wfkp/table-2.csv") && !exists("di-wifcm/table-3.csv"));
}

#[test]
fn an_unknown_set_is_answered_with_the_known_ones() {
    let folder = TempDir::new().unwrap();
    let output = xtask(folder.path(), "none", &["datasets", "irs"]).output().unwrap();
    assert!(!output.status.success() && stderr(&output).contains("choose from iris, "));
}

#[test]
fn downloads_go_through_the_proxy_of_the_environment() {
    let [proxy, mirror] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [proxy_at, mirror_at] = [&proxy, &mirror].map(|listener| listener.local_addr().unwrap());
    let (asked, requests) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut stream = proxy.accept().unwrap().0;
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        asked.send(Vec::from_iter(lines.take_while(|line| !line.is_empty()))).unwrap();
        stream.write_all(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n").unwrap();
    });
    let folder = TempDir::new().unwrap();
    let mut command = xtask(folder.path(), &format!("http://{mirror_at}"), &["datasets", "iris"]);
    let output = command.env("HTTP_PROXY", format!("http://{proxy_at}")).output().unwrap();
    assert!(requests.try_recv().unwrap()[0].contains(&mirror_at.to_string()));
    assert!(!output.status.success() && stderr(&output).contains("could not fetch iris"));
}
