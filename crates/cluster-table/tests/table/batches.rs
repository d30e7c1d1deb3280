//! A file read in batches, or cut down to some rows, reads as the whole file does.

use std::fs;

use cluster_table::{
    Batches, Edits, Error, Levels, MAX_CELL_BYTES, ReadOptions, RoleKind, RoleOptions, Source,
    Table, Values, Writer,
};
use tempfile::TempDir;

use crate::{assert_mentions, gzip, numbers, read, writing::written};

/// Enough for several pieces.
const ROWS: usize = 60_000;

pub(crate) fn saved(files: &[impl AsRef<[u8]>]) -> (TempDir, Vec<Source>) {
    let folder = tempfile::tempdir().unwrap();
    let save = |(index, bytes): (usize, &_)| {
        let path = folder.path().join(format!("file{index}"));
        fs::write(&path, bytes).unwrap();
        Source::from(path)
    };
    let sources = files.iter().enumerate().map(save).collect();
    (folder, sources)
}

pub(crate) fn in_batches(files: &[impl AsRef<[u8]>], bytes: usize) -> Result<Vec<Table>, Error> {
    let (_folder, sources) = saved(files);
    Batches::open(&sources, &ReadOptions::default(), bytes)?.collect()
}

/// Holds the batches to the whole: names, values, places, notes, and what is written back.
#[track_caller]
pub(crate) fn assert_batches_match_the_whole(files: &[impl AsRef<[u8]>], bytes: usize) {
    let (folder, sources) = saved(files);
    let whole = Table::read(&sources, &ReadOptions::default()).unwrap();
    let mut writer = Writer::create(&folder.path().join("out.csv").into()).unwrap();
    let (mut offset, mut count, mut notes) = (0, 0, Vec::new());
    for batch in Batches::open(&sources, &ReadOptions::default(), bytes).unwrap() {
        let batch = batch.unwrap();
        assert_eq!(batch.names(), whole.names());
        for column in 0..whole.names().len() {
            if let Ok(all) = whole.numbers(column) {
                let pairs = batch.numbers(column).unwrap().iter().zip(&all[offset..]);
                pairs.for_each(|(ours, theirs)| assert_eq!(ours.to_bits(), theirs.to_bits()));
            }
        }
        for row in [0, batch.rows() - 1] {
            assert_eq!(batch.place(row, 0), whole.place(offset + row, 0));
        }
        writer.write(&batch, &Edits::default()).unwrap();
        notes.extend_from_slice(batch.notes());
        (offset, count) = (offset + batch.rows(), count + 1);
    }
    writer.finish().unwrap();
    assert!(count > 2, "only {count} batches");
    assert_eq!((offset, notes.as_slice()), (whole.rows(), whole.notes()));
    let copy = fs::read(folder.path().join("out.csv")).unwrap();
    assert!(copy == written(&whole, "out.csv", &Edits::default()));
}

fn lines(line: impl Fn(usize) -> String) -> String {
    (0..ROWS).map(line).collect()
}

#[test]
fn batches_read_as_the_whole_file_does() {
    let quoted = lines(|row| format!("{row},\"é\r\n{row},\"\"x\"\"\n\n\",{row}.5\r\n"));
    let titled = format!("Report\r\nn,note,x\r\n{quoted}Total,,1\r\nSource: a survey\r\n");
    let utf16 = format!("\u{feff}{titled}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let gaps =
        lines(|row| if row % 7 == 3 { ";;\n".into() } else { format!("{row};{row},5;Total\n") });
    let spaced = lines(|row| format!("  {row}.250   ${row} a\r"));
    let legacy = [b"n,name\n", &b"1,Fran\xe7ois M\xfcller\n".repeat(ROWS)[..]].concat();
    for file in [gzip(titled.as_bytes()), titled.into(), utf16, gaps.into(), spaced.into(), legacy]
    {
        for bytes in [50_000, 160_000] {
            assert_batches_match_the_whole(&[&file], bytes);
        }
    }
    assert_batches_match_the_whole(&["x,kind\n1.5,p\n2,q\n", "x,kind\n", "Kind\tX\nq\t2.5\n"], 1);
}

#[test]
fn what_comes_late_in_a_file_is_read_or_refused_but_never_misread() {
    let start = format!("n;x\n{}", lines(|row| format!("{row};{row}\n")));
    let end = [start.as_bytes(), b"1;0,5\nFran\xe7ois M\xfcller;1.250\n"].concat();
    let last = in_batches(&[end], 100_000).unwrap().pop().unwrap();
    assert_eq!(numbers(&last, "x")[last.rows() - 2..], [Some(0.5), Some(1250.0)]);
    assert_eq!(last.cell(last.rows() - 1, 0), "François Müller");

    let cases: [(String, &[&str]); 4] = [
        (
            format!("n\tx\n{}1\t0,5\n", lines(|row| format!("{row}\t1.250\n"))),
            &["line 2", "--decimal comma"],
        ),
        (
            format!("n,x\n{}1,\"0,5\"\n", lines(|row| format!("{row},1.250\n"))),
            &["--decimal comma"],
        ),
        (
            format!("n,,x\n{}1,late,2\n", lines(|row| format!("{row},,{row}\n"))),
            &["line 60002", "no name"],
        ),
        (
            format!("{start}1;\"{}", "x\n".repeat(2 * MAX_CELL_BYTES)),
            &["line 60002", "stray quote"],
        ),
    ];
    for (text, parts) in cases {
        assert_mentions(in_batches(&[text], 100_000).unwrap_err(), parts);
    }
    assert_mentions(in_batches(&["a,b\n"], 1).unwrap_err(), &["no rows"]);
    assert_mentions(in_batches(&["a\n1\n", "b\n1\n"], 1).unwrap_err(), &["\"a\"", "file1"]);
}

#[test]
fn a_known_level_is_found_whatever_else_the_batch_holds() {
    let known = ["01", "1.5", "North", "1"].map(String::from);
    let codes = |text: &str| read(text).levels_among(&[(1, &known)]).remove(0).codes;
    assert_eq!(codes("n,kind\n1,01\n1,1\n1,1.50\n1,7\n"), [0, 3, 1, 4]);
    assert_eq!(codes("n;kind\n1;01\n1;NORTH\n1;1,50\n1;NA\n"), [0, 2, 1, Levels::MISSING]);
}

#[test]
fn chosen_rows_keep_their_lines_and_get_their_own_roles() {
    let (_folder, sources) = saved(&["x,kind\n1,p\nlow,q\n\n3,p\n", "kind,x\nP,NA\n"]);
    let chosen = Table::read(&sources, &ReadOptions::default()).unwrap().select_rows(&[2, 3, 0]);
    assert_eq!(numbers(&chosen, "x"), [Some(3.0), None, Some(1.0)]);
    assert_eq!([0, 1, 2].map(|row| chosen.place(row, 0).line), [5, 2, 2]);
    assert_mentions(chosen.place(1, 0), &["file1"]);
    assert_eq!((chosen.missing(0), chosen.levels(1).codes), (1, vec![0, 0, 0]));
    let roles = chosen.roles(&RoleOptions::default()).unwrap();
    assert_eq!((roles[0].kind, roles[1].reason.as_str()), (RoleKind::Numeric, "constant"));
    assert_eq!(written(&chosen, "out.csv", &Edits::default()), b"x,kind\n3,p\nNA,P\n1,p\n");
}

#[test]
fn columns_keep_their_declared_types() {
    let columns = [
        ("x", Values::Numbers(vec![0.1, f64::NAN, 3.0])),
        ("single", Values::Singles(vec![5.1, 2.0, f32::NAN])),
        ("n", Values::Integers(vec![Some(i64::MAX), Some(1), None])),
        ("zip", Values::Text(vec![Some("01".into()), Some("1".into()), None])),
        (
            "kind",
            Values::Categories { levels: vec!["2".into(), "1,000".into()], codes: vec![1, 0, 1] },
        ),
        ("ok", Values::Booleans(vec![Some(true), None, Some(false)])),
        ("day", Values::Dates(vec![Some(0), Some(366), None])),
        (
            "at",
            Values::Timestamps { micros: vec![Some(1_500_000), None, Some(-1_000_000)], utc: true },
        ),
    ];
    let table =
        Table::from_columns("frame", columns.map(|(name, v)| (name.into(), v)).into()).unwrap();
    let kinds =
        table.roles(&RoleOptions::default()).unwrap().into_iter().map(|r| r.kind.to_string());
    assert_eq!(
        kinds.collect::<Vec<_>>().join(" "),
        "numeric numeric numeric categorical categorical categorical ignored ignored"
    );
    assert_eq!(table.levels(3).codes, [0, 1, Levels::MISSING]);
    assert_eq!(table.select_rows(&[2]).place(0, 0).to_string(), "frame, row 3, column \"x\"");
    assert_eq!(
        String::from_utf8(written(&table, "out.csv", &Edits::default())).unwrap(),
        "x,single,n,zip,kind,ok,day,at\n\
         0.1,5.1,9223372036854775807,01,\"1,000\",true,1970-01-01,1970-01-01 00:00:01.500Z\n\
         ,2,1,1,2,,1971-01-02,\n\
         3,,,,\"1,000\",false,,1969-12-31 23:59:59Z\n"
    );

    let refusal = |second| {
        let columns = vec![("a".into(), Values::Numbers(vec![1.0])), ("b".into(), second)];
        Table::from_columns("frame", columns).unwrap_err()
    };
    assert_mentions(refusal(Values::Numbers(vec![1.0, 2.0])), &["\"b\" has 2 rows"]);
    assert_mentions(refusal(Values::Categories { levels: vec![], codes: vec![0] }), &["code 0"]);
}

#[test]
fn a_writer_that_does_not_finish_leaves_the_earlier_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, "earlier").unwrap();
    let started = || {
        let mut writer = Writer::create(&path.clone().into()).unwrap();
        writer.write(&read("a\n1\n"), &Edits::default()).unwrap();
        writer
    };
    drop(started());
    let mut writer = started();
    assert_mentions(
        writer.write(&read("b\n1\n"), &Edits::default()).unwrap_err(),
        &["other columns"],
    );
    writer.finish().unwrap_err();
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
