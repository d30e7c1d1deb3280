//! Two Gaussian sets in place of the paper's Test1 and Test2, whose parameters are lost.

use cluster_core::random::generator;
use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{
    datasets::Set,
    reproduce::{
        claim::list,
        output::{Cell, Table},
    },
};

/// A group's rows, its mean, and the standard deviation of each column.
type Group = (usize, &'static [f64], f64);

/// Two equal groups, and three that differ in size and spread.
const RECIPES: [(&str, &[Group]); 2] = [
    ("Test1", &[(100, &[0.0, 0.0, 0.0], 1.0), (100, &[2.5, 2.5, 2.5], 1.0)]),
    (
        "Test2",
        &[
            (200, &[0.0, 0.0, 0.0, 0.0], 1.2),
            (120, &[4.0, 4.0, 0.0, 2.0], 1.0),
            (80, &[0.0, 4.0, 4.0, -2.0], 0.8),
        ],
    ),
];

pub(super) fn sets() -> [Set; 2] {
    let mut random = generator(0);
    RECIPES.map(|(name, groups)| {
        let truth: Vec<usize> =
            groups.iter().enumerate().flat_map(|(class, group)| vec![class; group.0]).collect();
        let numbers = Array2::from_shape_fn((truth.len(), groups[0].1.len()), |(row, column)| {
            let (_, mean, deviation) = groups[truth[row]];
            mean[column] + deviation * random.sample::<f64, _>(StandardNormal)
        });
        Set {
            name: name.into(),
            numbers,
            levels: Array2::zeros((truth.len(), 0)),
            truth,
            k: groups.len(),
        }
    })
}

pub(super) fn table() -> Table {
    let caption = "The Gaussian groups of the artificial sets. The paper's parameters are lost, and these are ours.";
    let mut table =
        Table::new("Table 2", caption, ["set", "mean", "rows", "standard deviation"]).main();
    for (name, groups) in RECIPES {
        for &(rows, mean, deviation) in groups {
            let mean = format!("({})", list(mean, f64::to_string));
            table.row(&[name, &mean], [Cell::count(rows), Cell::number(deviation, 1)]);
        }
    }
    table
}
