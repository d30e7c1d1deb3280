//! Every command in the manual runs.

use super::*;

#[test]
fn each_page_runs_from_top_to_bottom() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|own| own == "md"));
    let mut commands = 0;
    for page in pages.chain([root.join("README.md"), root.join("crates/cluster-cli/README.md")]) {
        let (scratch, text) = (Scratch::new(), fs::read_to_string(&page).unwrap());
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        for line in blocks.flat_map(str::lines) {
            if let Some(command) =
                line.strip_prefix("cluster ").or(line.strip_prefix("cargo run --release -- "))
            {
                let Run { status, err, .. } = scratch.run(&command.replace("datasets/", ""));
                assert_eq!(status, 0, "{}: {line}: {err}", page.display());
                commands += 1;
            }
        }
        for link in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                link.contains("://") || page.with_file_name(link).exists(),
                "{}: {link}",
                page.display()
            );
        }
    }
    assert!(commands >= 10);
}
