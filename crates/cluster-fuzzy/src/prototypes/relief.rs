//! ReliefF scores of the numeric columns (Kononenko 1994), with clusters for classes.

use std::collections::HashMap;

use cluster_core::{
    Float,
    engine::RowSource,
    kernel::{Categories, Panels, STRIP},
    pairwise::{Measure, map_anchors},
    random::generator,
    rows::Rows,
};
use ndarray::Array1;

const ANCHORS: usize = 256;
const NEIGHBORS: usize = 10;

/// The rows that take part, and those of them that are scored.
pub(super) struct Relief<T> {
    /// The first index and the total weight of each distinct row, and their cells.
    rows: Vec<(usize, f64)>,
    cells: Vec<T>,
    /// Positions in `rows`, and how much each counts.
    anchors: Vec<(usize, f64)>,
    panels: Panels<T>,
    categories: Categories,
}

impl<T: Float> Relief<T> {
    pub(super) fn new(source: &Rows<T>, categories: Categories, seed: u64) -> Self {
        // Equal rows count as one, so that a repeated row is the same as a heavier one.
        let (mut rows, mut places) = (Vec::<(usize, f64)>::new(), HashMap::new());
        for index in 0..source.count() {
            let (block, row) = source.locate(index);
            if block.weight(row) > 0.0 {
                let place = *places.entry(Vec::from_iter(block.row_key(row))).or_insert(rows.len());
                if place == rows.len() {
                    rows.push((index, 0.0));
                }
                rows[place].1 += block.weight(row);
            }
        }
        let cells_of = |index: usize| {
            let (block, row) = source.locate(index);
            block.row(row)
        };
        let anchors: Vec<(usize, f64)> = if rows.len() <= ANCHORS {
            rows.iter().map(|&(_, weight)| weight).enumerate().collect()
        } else {
            let drawn = rand::seq::index::sample_weighted(
                &mut generator(seed),
                rows.len(),
                |row| rows[row].1,
                ANCHORS,
            );
            drawn
                .expect("weights are finite and above 0")
                .into_iter()
                .map(|position| (position, 1.0))
                .collect()
        };
        let anchor_cells: Vec<T> =
            anchors.iter().flat_map(|&(position, _)| cells_of(rows[position].0)).collect();
        let cells = rows.iter().flat_map(|&(index, _)| cells_of(index)).collect();
        Self {
            panels: Panels::from_rows(&anchor_cells, source.columns()),
            rows,
            cells,
            anchors,
            categories,
        }
    }

    /// Each numeric column's score, summed over the anchors: its mean absolute difference to the nearest
    /// rows of each other cluster, by that cluster's share, less that to the nearest of the anchor's own.
    /// Nearness is unweighted, and a missing difference counts 0.
    pub(super) fn scores(&self, labels: &[usize], k: usize) -> Vec<f64> {
        let labels: Vec<usize> = self.rows.iter().map(|&(index, _)| labels[index]).collect();
        let mut sizes = vec![0.0; k];
        labels.iter().zip(&self.rows).for_each(|(&label, &(_, weight))| sizes[label] += weight);
        let (numeric, columns) = (self.categories.first, self.panels.columns());
        let numbers = |position: usize| &self.cells[position * columns..][..numeric];

        let of_anchors =
            map_anchors(&self.panels, Measure::SharedSum(Some(self.categories)), |walker| {
                let anchors = &self.anchors[walker.strip.first..][..walker.strip.len];
                let mut nearest = vec![vec![Vec::<(T, usize)>::new(); anchors.len()]; k];
                let mut limits = vec![[T::infinity(); STRIP]; k];
                walker.walk(&self.cells, |first, tile| {
                    for (position, line) in (first..).zip(tile) {
                        let (nearest, limits) =
                            (&mut nearest[labels[position]], &mut limits[labels[position]]);
                        for (lane, (found, anchor)) in nearest.iter_mut().zip(anchors).enumerate() {
                            if line[lane] < limits[lane] && position != anchor.0 {
                                found.insert(
                                    found.partition_point(|known| known.0 <= line[lane]),
                                    (line[lane], position),
                                );
                                found.truncate(NEIGHBORS);
                                limits[lane] =
                                    found.get(NEIGHBORS - 1).map_or(T::infinity(), |last| last.0);
                            }
                        }
                    }
                });
                std::array::from_fn(|lane| {
                    let mut scores = Array1::<f64>::zeros(numeric);
                    let Some(&(anchor, weight)) = anchors.get(lane) else { return scores };
                    let others: f64 = (0..k)
                        .filter(|&cluster| cluster != labels[anchor])
                        .map(|cluster| sizes[cluster])
                        .sum();
                    for (cluster, found) in nearest.iter().map(|lanes| &lanes[lane]).enumerate() {
                        let factor =
                            if cluster == labels[anchor] { -1.0 } else { sizes[cluster] / others };
                        for &(_, neighbor) in found {
                            for (score, (&a, &b)) in
                                scores.iter_mut().zip(numbers(anchor).iter().zip(numbers(neighbor)))
                            {
                                // `max` turns a missing difference into 0.
                                *score += weight * factor * (a - b).abs().widen().max(0.0)
                                    / found.len() as f64;
                            }
                        }
                    }
                    scores
                })
            });
        of_anchors.iter().fold(Array1::zeros(numeric), |sum, scores| sum + scores).to_vec()
    }
}
