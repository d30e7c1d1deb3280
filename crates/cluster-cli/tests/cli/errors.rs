//! Each refusal names its place and its cure, and leaves every file as it was.

use super::*;

#[test]
fn faults_of_the_data_exit_with_1() {
    let scratch = Scratch::new();
    scratch.write("out.csv", "an earlier result\n");
    scratch.write("ragged.csv", "a,b\n1,2\n3\n4,5\n");
    scratch.write("text.csv", &scratch.read("iris.csv").replacen("4.7,3.2", "4.7,abc", 1));
    scratch.write("repeats.csv", "x\n2\n2\n2\n7\n7\n");
    scratch.write("weights.csv", "x,w\n0,1\n1,-1\n5,1\n");
    scratch.write("constant.csv", "x\n1\n1\n");
    scratch.write("start.csv", "y\n1\n2\n");
    for (arguments, words) in [
        ("absent.csv -k 2", &["absent.csv"][..]),
        ("ragged.csv -k 2", &["ragged.csv", "line 3"]),
        (
            "text.csv -k 2 --truth 5",
            &["text.csv", "line 4", "sepal_width", "abc", "--missing", "--categorical"],
        ),
        ("repeats.csv -k 3", &["repeats.csv", "k = 3", "2 distinct rows"]),
        ("b.csv -k 5", &["k = 5", "4 distinct rows"]),
        ("weights.csv -k 2 --weight w", &["weights.csv, line 3, column \"w\"", "0 or more"]),
        ("constant.csv -k 1", &["no column", "constant"]),
        ("iris.csv -k 3 --method kmeans", &["species", "--method wfkp", "--ignore"]),
        ("b.csv -k 3 --init start.csv", &["start.csv", "2 start centres"]),
        ("b.csv --init start.csv", &["start.csv", "\"x\""]),
    ] {
        scratch.refuses(&format!("fit {arguments} -o out.csv"), 1, words);
    }
}

#[test]
fn faults_of_the_call_exit_with_2() {
    let scratch = Scratch::new();
    for (arguments, words) in [
        ("b.csv -k few", &["2..10", "auto"][..]),
        ("b.csv -k 4..2", &["4..2", "rise"]),
        ("b.csv -k 2..900", &["200"]),
        ("b.csv -o a.csv --model ./a.csv", &["-o", "--model", "a.csv"]),
        ("b.csv --report b.csv", &["b.csv", "input"]),
        ("b.csv -k 0", &["k = 0", "4 distinct rows"]),
        ("b.csv -k 70000", &["65536"]),
        ("iris.csv -k 3 --truth specis", &["specis", "species"]),
        ("b.csv -k 2 --tol NaN", &["--tol is NaN"]),
        ("b.csv -k 2 --max-iter 0", &["--max-iter is 0"]),
        ("b.csv -k 2 --attributes 1.5", &["--attributes is 1.5"]),
        ("b.csv -k 2 --method kmeans --runs 3", &["--runs", "three-way"]),
        ("b.csv -k 2 -o ./b.csv", &["b.csv", "input"]),
        ("b.csv -k 2 -o - --json", &["--json"]),
        ("b.csv -k 2 --method best", &["best", "three-way"]),
        ("b.csv -k 2 --sed 1", &["--seed"]),
    ] {
        scratch.refuses(&format!("fit {arguments}"), 2, words);
    }
    assert_eq!(scratch.run("fit --help").status, 0);
}
