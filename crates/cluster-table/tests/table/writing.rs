//! What is written, and what is left behind.

use std::{fs, io};

use cluster_table::{Cell, Destination, Edits, NewColumn, ReadOptions, Source, Table};

use crate::{assert_mentions, dataset, read};

fn new<'a>(name: &str, write: impl Fn(usize, &mut Cell) + Sync + 'a) -> NewColumn<'a> {
    NewColumn { name: name.into(), write: Box::new(write) }
}

pub(crate) fn written(table: &Table, name: &str, edits: &Edits) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    table.write(&path.clone().into(), edits).unwrap();
    fs::read(path).unwrap()
}

fn csv(table: &Table, edits: &Edits) -> String {
    String::from_utf8(written(table, "out.csv", edits)).unwrap()
}

#[test]
fn an_unedited_file_comes_back_byte_for_byte() {
    for text in [dataset("penguins_raw.csv"), "\u{feff}é,b\n 007 ,\"x\"\"\ny\"\n".into()] {
        assert_eq!(csv(&read(text.as_str()), &Edits::default()), text);
    }
}

#[test]
fn edits_fill_replace_and_append() {
    let table = read("Cluster,b,c\n1.50,NA,x\n?,2,y\n");
    let edits = Edits {
        fill: vec![(0, Box::new(|row| row as f64 + 0.25))],
        replace: vec![(
            1,
            vec![
                new("b_lo", |_, cell| cell.number(-3.0)),
                new("b_hi", |_, cell| cell.number(f64::NAN)),
            ],
        )],
        append: vec![new("cluster", |row, cell| {
            cell.integer(row);
            cell.text(",\"");
        })],
    };
    assert_eq!(table.free_name("cluster"), "cluster_2");
    assert_eq!(
        csv(&table, &edits),
        "Cluster,b_lo,b_hi,c,cluster_2\n1.50,-3,,x,\"0,\"\"\"\n1.25,-3,,y,\"1,\"\"\"\n"
    );
}

#[test]
fn new_numbers_take_the_decimal_mark_of_the_typed_ones() {
    let edits = Edits { append: vec![new("p", |_, cell| cell.number(0.5))], ..Default::default() };
    assert_eq!(csv(&read("a\tb\n1,5\tx\n"), &edits), "a;b;p\n1,5;x;0,5\n");

    let folder = tempfile::tempdir().unwrap();
    let sources = [("a", "x,y\n1.5,\"2,000\"\n"), ("b", "x;y\n2,5;3\n")].map(|(name, text)| {
        fs::write(folder.path().join(name), text).unwrap();
        Source::from(folder.path().join(name))
    });
    let table = Table::read(&sources, &ReadOptions::default()).unwrap();
    assert_eq!(csv(&table, &edits), "x;y;p\n1,5;2000;0,5\n2,5;3;0,5\n");
}

#[test]
fn formulas_are_disarmed_and_read_back_as_they_were() {
    let table = read("=a,n\n=1+1,-2\n @x,+3\n\"-b,c\",4\n-,5\nx;=1,6\n");
    let text = csv(&table, &Edits::default());
    assert_eq!(text, "'=a,n\n'=1+1,-2\n'@x,+3\n\"'-b,c\",4\n-,5\n\"x;=1\",6\n");
    let again = read(text.as_str());
    assert_eq!(again.names(), ["=a", "n"]);
    assert_eq!(again.levels(0).names, ["=1+1", "@x", "-b,c", "-", "x;=1"]);
    assert_eq!(csv(&again, &Edits::default()), text);
}

#[test]
fn many_rows_keep_their_order_through_packed_tabs() {
    let table = read((0..100_000).map(|row| format!("{row}.5 a\n")).collect::<String>());
    let edits =
        Edits { append: vec![new("row", |row, cell| cell.integer(row))], ..Default::default() };
    let again = read(written(&table, "OUT.TSV.gz", &edits));
    assert_eq!(again.dialect().to_string(), "tab-separated, a header, decimal point, UTF-8, gzip");
    assert!(
        again.numbers(0).unwrap().iter().copied().eq((0..100_000).map(|row| f64::from(row) + 0.5))
    );
    assert!(again.numbers(2).unwrap().iter().copied().eq((0..100_000).map(f64::from)));
}

#[test]
fn a_bad_destination_is_refused_before_any_work() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in.csv");
    fs::write(&input, "1\n").unwrap();
    fs::hard_link(&input, folder.path().join("link.csv")).unwrap();
    let check = |name| Destination::from(folder.path().join(name)).check(&[input.clone().into()]);
    check("out.csv").unwrap();
    for name in ["in.csv", "link.csv", "out.pdf"] {
        assert!(check(name).unwrap_err().is_usage(), "{name}");
    }
    assert_mentions(check("nowhere/out.csv").unwrap_err(), &["no folder", "nowhere"]);
}

#[test]
fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, "earlier").unwrap();
    let failure = Destination::from(path.clone()).write_with(|out| {
        out.write_all(b"half")?;
        Err(io::ErrorKind::BrokenPipe.into())
    });
    assert!(failure.unwrap_err().is_broken_pipe());
    assert_eq!(fs::read_to_string(path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_respected() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let mode = |name| fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
    let write = |name| read("a\n1\n").write(&path(name).into(), &Edits::default()).unwrap();

    fs::write(path("plain.csv"), "").unwrap();
    write("new.csv");
    assert_eq!(mode("new.csv"), mode("plain.csv"));

    fs::set_permissions(path("plain.csv"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink(path("plain.csv"), path("link.csv")).unwrap();
    write("link.csv");
    assert_eq!(
        (mode("plain.csv"), fs::read(path("plain.csv")).unwrap()),
        (0o640, b"a\n1\n".into())
    );
}
