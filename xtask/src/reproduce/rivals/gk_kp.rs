//! GK-KP, taken as global k-prototypes.

use anyhow::Result;
use cluster_fuzzy::{Fitted, KPrototypes, Mixed, PrototypeModel, Start};

use super::prototypes;
use crate::reproduce::prepare::random_rows;

/// Adds one prototype at a time. Each of so many `candidates`, rows drawn with `seed`, is tried as the
/// new one in a run of k-prototypes, and the lowest objective is kept. It needs no start.
pub(crate) fn gk_kp(
    rows: &Mixed<f64>,
    k: usize,
    candidates: usize,
    seed: u64,
) -> Result<Fitted<PrototypeModel>> {
    let candidates = random_rows(rows.view(), candidates, seed)?;
    let mut best = KPrototypes::paper(1).fit(rows)?;
    for count in 2..=k {
        let kept = prototypes(&best.model);
        for (index, candidate) in candidates.outer_iter().enumerate() {
            let mut start = kept.clone();
            start.push_row(candidate)?;
            let fit = KPrototypes::paper(count).start(Start::Given(start)).fit(rows)?;
            if index == 0 || fit.report.objective < best.report.objective {
                best = fit;
            }
        }
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use cluster_suite::column;
    use ndarray::{Array2, array};

    use super::*;

    #[test]
    fn growing_one_by_one_escapes_the_optimum_that_traps_one_start() {
        let x = column(&[0.0, 1.0, 20.0, 21.0, 30.0, 31.0]);
        let rows = Mixed::new(x.view(), Array2::zeros((6, 0)).view()).unwrap();
        let trapped = KPrototypes::paper(3).start(Start::Given(array![[0.0], [1.0], [25.0]]));
        assert_eq!(trapped.fit(&rows).unwrap().report.objective, 101.0);
        // Three pairs, each row half a unit from its centre.
        assert_eq!(gk_kp(&rows, 3, 6, 0).unwrap().report.objective, 1.5);
    }
}
