//! The runs of an ensemble, and the count of their votes.

use cluster_core::{
    Float,
    kernel::{Nearest, positions, vectorize},
    rows::Block,
    saved::{Checked, in_range, require},
};
use serde::{Deserialize, Serialize};

/// The ballot of a run that has none of a row's columns.
pub(crate) const ABSTAINS: u32 = u32::MAX;

/// One k-means run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Member {
    pub(crate) columns: Vec<usize>,
    /// Its centres in those columns, relative to the model's origin.
    pub(crate) centers: Vec<f64>,
    /// The reference's cluster that each of its own is matched to.
    pub(crate) votes_for: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ensemble {
    pub(crate) k: usize,
    pub(crate) members: Vec<Member>,
    pub(crate) reference: usize,
    /// For a cluster that won no training row: the squared distance from its centre in the reference
    /// run within which it takes that run's rows, whatever the vote.
    pub(crate) claims: Vec<Option<f64>>,
}

/// The votes on the rows of a block.
pub(crate) struct Ballots {
    /// For each run, its vote on each row.
    pub(crate) votes: Vec<Vec<u32>>,
    /// Each row's squared distance to its centre in the reference run.
    pub(crate) reference_distances: Vec<f64>,
    has_abstentions: bool,
}

/// The outcome of the vote on one row.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    pub(crate) label: usize,
    /// The label's share of the votes cast.
    pub(crate) share: f64,
}

impl Ensemble {
    /// Checks runs that were read, against the size of their model.
    pub(crate) fn check(&self, k: usize, width: usize) -> Checked {
        require(self.k == k && self.claims.len() == k, "the runs do not match the centres")?;
        require(self.reference < self.members.len(), "the reference is not one of the runs")?;
        self.members.iter().try_for_each(|Member { columns, centers, votes_for }| {
            let has_columns = !columns.is_empty() && columns.iter().all(|&column| column < width);
            require(has_columns, "a run's columns are not the model's")?;
            let has_centers = centers.len() == k * columns.len() && in_range(centers);
            require(has_centers, "a run's centres do not match its columns")?;
            let mut votes = votes_for.clone();
            votes.sort_unstable();
            require(votes.into_iter().eq(0..k as u32), "a run does not vote for each cluster once")
        })
    }

    pub(crate) fn ballots<T: Float>(&self, block: &Block<T>) -> Ballots {
        let (mut reference_distances, mut has_abstentions) = (Vec::new(), false);
        let vote = |(run, member): (usize, &Member)| {
            let centers: Vec<T> = member.centers.iter().map(|&value| T::narrow(value)).collect();
            let Nearest { labels: mut votes, best, .. } =
                block.nearest_in(&member.columns, &centers);
            if run == self.reference {
                reference_distances = best.iter().map(|distance| distance.widen()).collect();
            }
            votes.iter_mut().for_each(|vote| *vote = member.votes_for[*vote as usize]);
            if block.has_gaps() {
                // Only a row at no distance can lack all the columns.
                for row in positions(best.iter().map(|&distance| distance == T::zero())) {
                    let cells = block.row(row as usize);
                    if member
                        .columns
                        .iter()
                        .all(|&column| cells.clone().nth(column).is_some_and(T::is_nan))
                    {
                        (votes[row as usize], has_abstentions) = (ABSTAINS, true);
                    }
                }
            }
            votes
        };
        let votes = self.members.iter().enumerate().map(vote).collect();
        Ballots { votes, reference_distances, has_abstentions }
    }

    /// The outcome for each row of a block; `None` where every run abstains.
    pub(crate) fn count(&self, ballots: &Ballots) -> Vec<Option<Outcome>> {
        let references = &ballots.votes[self.reference];
        // Most rows go with the reference, which a quick pass along each run's votes finds.
        let mut agreeing = vec![0_u32; references.len()];
        vectorize(
            #[inline(always)]
            || {
                for votes in &ballots.votes {
                    for ((agreeing, vote), reference) in
                        agreeing.iter_mut().zip(votes).zip(references)
                    {
                        *agreeing += u32::from(vote == reference);
                    }
                }
            },
        );
        let runs = ballots.votes.len();
        let mut tally = vec![0_u32; self.k];
        let outcome = |(row, &reference): (usize, &u32)| {
            let agreeing = agreeing[row] as usize;
            if reference != ABSTAINS
                && 2 * agreeing >= runs
                && (agreeing == runs || !ballots.has_abstentions)
            {
                return Some(Outcome {
                    label: reference as usize,
                    share: agreeing as f64 / runs as f64,
                });
            }
            votes_on(ballots, row).for_each(|cluster| tally[cluster] += 1);
            let rank = |&cluster: &usize| {
                let preferred = cluster == reference as usize;
                let claims = self.claims[cluster] >= Some(ballots.reference_distances[row]);
                (preferred && claims, tally[cluster], preferred, usize::MAX - cluster)
            };
            let label = votes_on(ballots, row).max_by_key(rank)?;
            let share = f64::from(tally[label]) / votes_on(ballots, row).count() as f64;
            votes_on(ballots, row).for_each(|cluster| tally[cluster] = 0);
            Some(Outcome { label, share })
        };
        references.iter().enumerate().map(outcome).collect()
    }
}

/// The votes cast on one row.
pub(crate) fn votes_on(ballots: &Ballots, row: usize) -> impl Iterator<Item = usize> {
    let votes = ballots.votes.iter().map(move |votes| votes[row]);
    votes.filter(|&vote| vote != ABSTAINS).map(|vote| vote as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcomes(claims: [Option<f64>; 3], votes: [[u32; 4]; 4]) -> Vec<Option<(usize, f64)>> {
        let ensemble = Ensemble { k: 3, members: vec![], reference: 1, claims: claims.into() };
        let votes = votes.map(Vec::from).into();
        let counted = ensemble.count(&Ballots {
            votes,
            reference_distances: vec![1.0; 4],
            has_abstentions: true,
        });
        counted.into_iter().map(|outcome| outcome.map(|won| (won.label, won.share))).collect()
    }

    const BALLOTS: [[u32; 4]; 4] = [
        [0, 0, ABSTAINS, ABSTAINS],
        [2, 1, ABSTAINS, ABSTAINS],
        [0, 1, 2, ABSTAINS],
        [0, 0, 2, ABSTAINS],
    ];

    #[test]
    fn the_top_vote_wins_ties_go_to_the_reference_and_abstentions_do_not_count() {
        let expected = [Some((0, 0.75)), Some((1, 0.5)), Some((2, 1.0)), None];
        assert_eq!(outcomes([None; 3], BALLOTS), expected);
    }

    #[test]
    fn a_claim_overrules_the_vote_only_within_its_distance() {
        assert_eq!(outcomes([None, None, Some(1.0)], BALLOTS)[0], Some((2, 0.25)));
        assert_eq!(outcomes([None, None, Some(0.9)], BALLOTS)[0], Some((0, 0.75)));
    }
}
