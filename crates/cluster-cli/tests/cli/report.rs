//! The HTML report, the help and the completions.

use super::*;

#[test]
fn the_report_has_its_sections_in_order_and_needs_nothing_else() {
    let scratch = Scratch::new();
    scratch.json("fit penguins_raw.csv --truth Species --report r.html");
    let page = scratch.read("r.html");
    let mut rest = page.as_str();
    for part in [
        "clusters in penguins_raw.csv</h1>",
        "warnings.",
        "Profiles",
        "(PCA)",
        "boundary row",
        "(t-SNE)",
        "Silhouette of each row",
        "weight in the distance",
        "runner-up",
        "least certain rows",
        "cluster fit penguins_raw.csv --truth Species --report r.html",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?}")).1;
    }
    // `N1A1` is a bird's identifier: the page shows no cell but those of features.
    for absent in ["<script", "src=", "href=", "url(", "random sample", "N1A1"] {
        assert!(!page.contains(absent), "{absent}");
    }
}

#[test]
fn text_from_the_file_stays_text() {
    let scratch = Scratch::new();
    let row = |row: usize| {
        format!("{},<img src=x>{},</style>{}\n", row % 2 * 10 + row % 5, row % 2, row / 20)
    };
    scratch.write(
        "'i'.csv",
        &format!("<script>,{{{{ 7*7 }}}},<b>\n{}", String::from_iter((0..40).map(row))),
    );
    for options in ["-k 2", "-k 2 --by <b> --rank <script>", "-k 1"] {
        scratch.json(&format!("fit 'i'.csv {options} --report r.html"));
        let page = scratch.read("r.html");
        assert!(page.contains("&lt;script&gt;") && page.contains("{{ 7*7 }}"));
        assert!(
            !page.contains("<script")
                && !page.contains("<img")
                && page.matches("</style>").count() == 1
        );
    }
}

#[test]
fn a_large_table_is_sampled_for_drawing_and_the_page_says_so() {
    let scratch = Scratch::new();
    scratch.write(
        "t.csv",
        &choose::drawn("x", 3000, true, |row, x, _| (x + (row % 2 * 5) as f64).to_string()),
    );
    scratch.json("fit t.csv -k 2 --scores none --report r.html");
    assert!(scratch.read("r.html").contains("of the 3000 rows"));
}

#[test]
fn every_command_has_examples_and_they_run() {
    let scratch = Scratch::new();
    for command in ["fit", "score", "predict", "compare", "inspect", "impute", "completions"] {
        let help = scratch.run(&format!("{command} --help")).out;
        let examples: Vec<&str> =
            help.lines().filter_map(|line| line.strip_prefix("  cluster ")).collect();
        assert!(!examples.is_empty(), "{command}");
        for example in examples {
            assert_eq!(scratch.run(example).status, 0, "{example}");
        }
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(scratch.run(&format!("completions {shell}")).out.contains("column-weight"));
    }
}
