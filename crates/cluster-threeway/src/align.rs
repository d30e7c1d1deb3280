//! Matching every run's clusters to those of one reference run.

use cluster_core::{Float, engine::RowSource, rows::Rows};
use cluster_metrics::Matching;
use ndarray::Array2;
use rayon::prelude::*;

use crate::{
    Reference, Result,
    vote::{ABSTAINS, Ensemble},
};

/// Chooses the reference, and makes each run vote in its numbers.
pub(crate) fn align<T: Float>(
    ensemble: &mut Ensemble,
    rows: &Rows<T>,
    reference: Reference,
    matching: Matching,
) -> Result<()> {
    let (k, runs) = (ensemble.k, ensemble.members.len());
    let ballots = rows.sum(|block| vec![ensemble.ballots(block).votes])?;
    // The matching of run `a` to run `b`, and the weight of the rows on which they then agree.
    let pair = |a: usize, b: usize| -> Result<(Vec<u32>, f64)> {
        let mut overlap = Array2::zeros((k, k));
        for (block, ballots) in rows.blocks().iter().zip(&ballots) {
            for (row, (&from, &to)) in ballots[a].iter().zip(&ballots[b]).enumerate() {
                if from != ABSTAINS && to != ABSTAINS {
                    overlap[[from as usize, to as usize]] += block.weight(row);
                }
            }
        }
        let matched: Vec<usize> = matching.assign(overlap.view())?.into_iter().flatten().collect();
        let agreed = matched.iter().enumerate().map(|(from, &to)| overlap[[from, to]]).sum();
        Ok((matched.into_iter().map(|to| to as u32).collect(), agreed))
    };

    let chosen = match reference {
        Reference::First => 0,
        Reference::MostAgreeing => {
            let pairs: Vec<_> = (0..runs).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
            let agreed: Vec<f64> =
                pairs.par_iter().map(|&(a, b)| Ok(pair(a, b)?.1)).collect::<Result<_>>()?;
            let mut totals = vec![0.0; runs];
            for ((a, b), agreed) in pairs.into_iter().zip(agreed) {
                totals[a] += agreed;
                totals[b] += agreed;
            }
            (0..runs).fold(0, |best, run| if totals[run] > totals[best] { run } else { best })
        }
    };
    ensemble.reference = chosen;
    let others = ensemble.members.par_iter_mut().enumerate().filter(|&(run, _)| run != chosen);
    others.try_for_each(|(run, member)| {
        member.votes_for = pair(run, chosen)?.0;
        Ok(())
    })
}
