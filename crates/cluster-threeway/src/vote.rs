//! The runs of an ensemble, and the count of their votes.

use cluster_core::{Float, rows::Block};

/// The ballot of a run that has none of a row's columns.
pub(crate) const ABSTAINS: u32 = u32::MAX;

/// One k-means run.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Member {
    pub(crate) columns: Vec<usize>,
    /// Its centres in those columns, relative to the model's origin.
    pub(crate) centers: Vec<f64>,
    /// The reference's cluster that each of its own is matched to.
    pub(crate) votes_for: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Ensemble {
    pub(crate) k: usize,
    pub(crate) members: Vec<Member>,
    pub(crate) reference: usize,
    /// Clusters that won no training row. Each gets the rows that the reference puts in it.
    pub(crate) repaired: Vec<bool>,
}

/// For each run, its vote on each row of a block.
pub(crate) type Ballots = Vec<Vec<u32>>;

/// The outcome of the vote on one row.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    pub(crate) label: usize,
    /// The label's share of the votes cast.
    pub(crate) share: f64,
}

impl Ensemble {
    pub(crate) fn ballots<T: Float>(&self, block: &Block<T>) -> Ballots {
        let vote = |member: &Member| {
            let seen = block.select(&member.columns);
            let centers: Vec<T> = member.centers.iter().map(|&value| T::narrow(value)).collect();
            let mut votes = seen.nearest(&centers).labels;
            for (row, vote) in votes.iter_mut().enumerate() {
                let blind = seen.weight(row) == 0.0 && seen.row(row).all(T::is_nan);
                *vote = if blind { ABSTAINS } else { member.votes_for[*vote as usize] };
            }
            votes
        };
        self.members.iter().map(vote).collect()
    }

    /// The outcome for each row of a block; `None` where every run abstains.
    pub(crate) fn count(&self, ballots: &Ballots) -> Vec<Option<Outcome>> {
        let references = &ballots[self.reference];
        // Most rows are unanimous, which a quick pass along each run's votes finds.
        let mut agreeing = vec![0_u32; references.len()];
        for votes in ballots {
            for ((agreeing, vote), reference) in agreeing.iter_mut().zip(votes).zip(references) {
                *agreeing += u32::from(vote == reference);
            }
        }
        let mut tally = vec![0_u32; self.k];
        let outcome = |(row, &reference): (usize, &u32)| {
            if reference != ABSTAINS && agreeing[row] as usize == ballots.len() {
                return Some(Outcome { label: reference as usize, share: 1.0 });
            }
            votes_on(ballots, row).for_each(|cluster| tally[cluster] += 1);
            let rank = |&cluster: &usize| {
                let preferred = cluster == reference as usize;
                (
                    preferred && self.repaired[cluster],
                    tally[cluster],
                    preferred,
                    usize::MAX - cluster,
                )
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
    let votes = ballots.iter().map(move |votes| votes[row]);
    votes.filter(|&vote| vote != ABSTAINS).map(|vote| vote as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcomes(repaired: [bool; 3], ballots: [[u32; 4]; 4]) -> Vec<Option<(usize, f64)>> {
        let ensemble = Ensemble { k: 3, members: vec![], reference: 1, repaired: repaired.into() };
        let counted = ensemble.count(&ballots.map(Vec::from).into());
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
        assert_eq!(outcomes([false; 3], BALLOTS), expected);
    }

    #[test]
    fn a_repaired_cluster_takes_the_rows_of_the_reference() {
        assert_eq!(outcomes([false, false, true], BALLOTS)[0], Some((2, 0.25)));
    }
}
