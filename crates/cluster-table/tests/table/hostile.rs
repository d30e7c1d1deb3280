//! Damaged files, and small files that ask for a lot of memory, in every format but delimited text.

use std::io::{Cursor, Read, Write};

use cluster_table::{Edits, Error, Levels, ReadOptions, RoleOptions};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{assert_mentions, fixture, formats::PENGUINS, read, read_with, writing::written};

const BUDGET: u64 = 4 << 20;

fn budgeted(bytes: impl Into<Vec<u8>>) -> Result<cluster_table::Table, Error> {
    read_with(bytes, &ReadOptions { memory: Some(BUDGET), ..Default::default() })
}

fn members(archive: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = ZipArchive::new(Cursor::new(archive)).unwrap();
    let count = archive.len();
    let member = |index| {
        let (mut member, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        (member.name().unwrap().to_string(), bytes)
    };
    (0..count).map(member).collect()
}

fn zipped(members: &[(String, Vec<u8>)], method: CompressionMethod) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A fixture with the first `from` in each of its members replaced.
fn edited(name: &str, from: &str, to: &str) -> Vec<u8> {
    let mut members = members(&fixture(name));
    for (_, bytes) in &mut members {
        *bytes = String::from_utf8_lossy(bytes).replacen(from, to, 1).into();
    }
    zipped(&members, CompressionMethod::Deflated)
}

fn damage(bytes: &mut Vec<u8>, rng: &mut Xoshiro256PlusPlus) {
    const SCRAPS: [&[u8]; 14] = [
        b"\0",
        b"\xff",
        b"\xff\xff\xff\x7f",
        b"\xfe\xff\xff\xff\x0f",
        b"\x01",
        b"9",
        b"4000000000",
        b"\"",
        b"'",
        b"{",
        b"}",
        b",",
        b"\n",
        b"\\",
    ];
    for _ in 0..rng.random_range(1..4) {
        let (at, scrap) = (rng.random_range(0..=bytes.len()), SCRAPS.choose(rng).unwrap());
        match rng.random_range(0..20) {
            0 => bytes.truncate(at),
            1..4 => drop(bytes.splice(at..at, scrap.to_vec())),
            4..10 => bytes[at..].iter_mut().take(1).for_each(|byte| *byte = rng.random()),
            _ => bytes[at..].iter_mut().zip(*scrap).for_each(|(byte, new)| *byte = *new),
        }
    }
}

#[test]
fn damaged_input_is_an_error_or_a_sound_table() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let others = ["types.parquet", "survey.xlsx", "merged.ods"].map(String::from);
    for name in PENGUINS.map(|ending| format!("penguins{ending}")).into_iter().chain(others) {
        let (original, mut tables) = (fixture(&name), 0);
        let rounds = if original.starts_with(b"PK") { 60 } else { 300 };
        for _ in 0..rounds {
            let mut bytes = original.clone();
            // A checksum catches damage to an archive, so most goes inside it.
            if bytes.starts_with(b"PK") && rng.random_bool(0.9) {
                let mut members = members(&bytes);
                let mut sizes = members.iter().map(|member| member.1.len());
                let mut left = rng.random_range(0..sizes.clone().sum());
                let hit = sizes.position(|size| left.checked_sub(size).map(|l| left = l).is_none());
                damage(&mut members[hit.unwrap()].1, &mut rng);
                bytes = zipped(&members, CompressionMethod::Stored);
            } else {
                damage(&mut bytes, &mut rng);
            }
            let table = match budgeted(bytes) {
                Ok(table) => table,
                Err(error) => {
                    assert!(
                        error.to_string().contains("data.csv") && !error.is_usage(),
                        "{name}: {error}"
                    );
                    continue;
                }
            };
            tables += 1;
            for column in 0..table.names().len() {
                let codes = table.levels(column).codes;
                let missing = codes.iter().filter(|&&code| code == Levels::MISSING).count();
                assert_eq!((codes.len(), missing), (table.rows(), table.missing(column)), "{name}");
            }
            if table.roles(&RoleOptions::default()).is_ok() && tables % 10 == 0 {
                assert_eq!(
                    read(written(&table, "out.parquet", &Edits::default())).rows(),
                    table.rows()
                );
            }
        }
        assert!(tables > 0 && tables < rounds, "{name}: {tables} of {rounds} got past the reader");
    }
}

#[test]
fn a_small_file_cannot_ask_for_more_than_the_budget() {
    let attributes: String = (0..2000).map(|n| format!("@attribute a{n} numeric\n")).collect();
    let (row, cell) = ("<table:table-row", "<table:table-cell");
    let wide = format!(
        "{row}>{cell} table:number-columns-repeated=\"16000\" office:value=\"1\"/></table:table-row>"
    );
    let padding = " ".repeat(BUDGET as usize);
    let files = [
        ("a far corner", fixture("corner.xlsx")),
        ("a zip bomb", edited("penguins.xlsx", "<row", &format!("{padding}<row"))),
        (
            "repeated rows",
            edited("merged.ods", row, &format!("{row} table:number-rows-repeated=\"1000000\"")),
        ),
        ("repeated cells", edited("merged.ods", row, &(wide.repeat(100) + row))),
        ("sparse rows", format!("@relation r\n{attributes}@data\n{}", "{}\n".repeat(2000)).into()),
        ("sparse keys", (0..2000).map(|n| format!("{{\"k{n}\":1}}\n")).collect::<String>().into()),
        ("one value", written(&read("1\n".repeat(600_000)), "out.parquet", &Edits::default())),
        (
            "one long text",
            written(
                &read(format!("1,{}\n", "x".repeat(5000)).repeat(1000)),
                "out.parquet",
                &Edits::default(),
            ),
        ),
    ];
    for (what, bytes) in files {
        assert!(bytes.len() < 100_000, "{what}");
        assert_mentions(budgeted(bytes).expect_err(what), &["memory budget", "--memory"]);
    }
    assert_eq!(read(fixture("corner.xlsx")).rows(), 1_048_575);
}

#[test]
fn a_size_that_lies_is_found_out() {
    let mut archive = edited("penguins.xlsx", "<row", &format!("{}<row", " ".repeat(100_000)));
    let entries: Vec<usize> = memchr::memmem::find_iter(&archive, b"PK\x01\x02").collect();
    entries.into_iter().for_each(|at| archive[at + 26..at + 28].fill(0));
    assert_mentions(budgeted(archive).unwrap_err(), &["workbook is damaged"]);

    // The first page's header: its type, then its size, which becomes 2 GiB less one byte.
    let mut parquet = fixture("penguins.parquet");
    parquet.splice(7..8, *b"\xfe\xff\xff\xff\x0f");
    assert_mentions(
        read_with(parquet, &ReadOptions::default()).unwrap_err(),
        &["larger than it could"],
    );
}

#[test]
fn a_run_of_lengths_cannot_state_more_than_its_page_has() {
    // Blocks of 128 in 4 parts, and 2 values: how the runs of the uncompressed strings open.
    let original = fixture("types.parquet");
    let runs: Vec<usize> = memchr::memmem::find_iter(&original, b"\x80\x01\x04\x02").collect();
    for at in &runs[runs.len() - 2..] {
        let mut bytes = original.clone();
        bytes[at + 3..at + 8].copy_from_slice(b"\xfe\xff\xff\xff\x07");
        assert_mentions(budgeted(bytes).unwrap_err(), &["more values than it can have"]);
    }
}
