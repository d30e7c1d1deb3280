//! Knowing, without measuring a row, that it keeps its label.
//!
//! Each row has an upper bound on the distance to its own centre, and a lower bound on the distance to
//! all others (Hamerly). By the triangle inequality, an update loosens the first by the move of its own
//! centre and the second by the largest move.
//!
//! With many clusters, a few keep moving long after the rest have settled, and would wear every bound
//! out. So all rows may be measured against just those *movers*, and the lower bound then pays only for
//! the largest move among the rest.

use cluster_core::{
    Float,
    kernel::{Bracket, Nearest, Probe, Screen, lesser, positions, vectorize},
};

/// Gathering a row costs about as much as measuring it against this many centres.
const GATHER: usize = 16;
/// And so does a pass against movers, before its first centre.
const WATCH: usize = 8;
/// The rows of a block from which the cost of each plan is estimated.
const SAMPLE: usize = 128;

/// The relative rounding of a distance, once when it is computed and once when it next would be.
fn slack<T: Float>(columns: usize) -> T {
    T::narrow((columns + 8) as f64) * T::epsilon()
}

/// How far each centre went in the last update.
#[derive(Default)]
pub(crate) struct Moves<T> {
    /// A little over the truth.
    each: Vec<T>,
    farthest: T,
    next: T,
    /// Larger and larger sets of the centres that went farthest.
    movers: Vec<Movers<T>>,
}

struct Movers<T> {
    clusters: Vec<u32>,
    probe: Probe<T>,
    /// The largest move of any other centre.
    rest: T,
}

impl<T: Float> Moves<T> {
    /// From the squares of the moves that led to the centres of `probe`.
    pub(crate) fn new(squares: &[f64], probe: &Probe<T>) -> Self {
        let k = squares.len();
        let stretch = T::one() + slack(probe.centers().len() / k);
        let each = Vec::from_iter(squares.iter().map(|square| T::narrow(square.sqrt()) * stretch));
        let (farthest, next) =
            each.iter().fold((T::zero(), T::zero()), |(farthest, next), &own| {
                (farthest.max(own), next.max(farthest.min(own)))
            });
        let mut movers = Vec::new();
        if k >= 64 && probe.is_rounded() {
            let mut order = Vec::from_iter(0..k as u32);
            order.sort_by(|&a, &b| squares[b as usize].total_cmp(&squares[a as usize]));
            movers.extend([k / 16, k / 8, k / 4, k / 2].map(|count| Movers {
                clusters: order[..count].to_vec(),
                probe: probe.subset(&order[..count]),
                rest: each[order[count] as usize],
            }));
        }
        Self { each, farthest, next, movers }
    }

    /// The largest move of any centre but one that went so far.
    #[inline(always)]
    fn besides(&self, own: T) -> T {
        if own == self.farthest { self.next } else { self.farthest }
    }
}

/// The labels of some rows and, where they pay, the bounds on their distances.
#[derive(Default)]
pub(crate) struct Bounds<T> {
    pub(crate) labels: Vec<u32>,
    upper: Vec<T>,
    lower: Vec<T>,
}

impl<T: Float> Bounds<T> {
    /// The bounds of rows that have just been measured.
    pub(crate) fn new(nearest: Nearest<T>, k: usize, columns: usize) -> Self {
        let Nearest { labels, best: mut upper, second: mut lower } = nearest;
        // In a pass this cheap, measuring a row takes no longer than keeping up its bounds.
        if (k * (columns + 2) + 8 * columns) * size_of::<T>() <= 320 {
            return Self { labels, ..Self::default() };
        }
        let slack = slack::<T>(columns);
        vectorize(
            #[inline(always)]
            || {
                upper.iter_mut().for_each(|upper| *upper = upper.sqrt() * (T::one() + slack));
                lower.iter_mut().for_each(|lower| *lower = lower.sqrt() * (T::one() - slack));
            },
        );
        Self { labels, upper, lower }
    }

    /// Takes in the `new` bounds of the listed rows.
    pub(crate) fn renew(&mut self, rows: &[u32], new: &Self) {
        for (index, row) in rows.iter().map(|&row| row as usize).enumerate() {
            self.labels[row] = new.labels[index];
            (self.upper[row], self.lower[row]) = (new.upper[index], new.lower[index]);
        }
    }

    /// Brings the bounds up to date, and gives the rows whose label they no longer prove. It gives
    /// `None`, and leaves them stale, if measuring every row is quicker.
    pub(crate) fn doubtful_rows(
        &mut self,
        moves: &Moves<T>,
        screen: Option<&Screen>,
        columns: usize,
    ) -> Option<Vec<u32>> {
        if self.upper.is_empty() {
            return None;
        }
        let sets = moves.movers.iter().filter(|_| screen.is_some());
        let plans = [None].into_iter().chain(sets.map(Some));
        let costs = plans.map(|movers| (self.cost(moves, movers), movers));
        let (cost, movers) = costs.min_by_key(|&(cost, _)| cost)?;
        if cost >= moves.each.len() * self.labels.len().min(SAMPLE) {
            return None;
        }
        self.loosen(moves, movers);
        if let Some((movers, screen)) = movers.zip(screen) {
            self.tighten(&movers.clusters, &screen.bracket(&movers.probe), slack(columns));
        }
        Some(positions(self.upper.iter().zip(&self.lower).map(|(upper, lower)| upper >= lower)))
    }

    /// About how many distances the first rows would take, by way of these `movers` or of none.
    fn cost(&self, moves: &Moves<T>, movers: Option<&Movers<T>>) -> usize {
        let sample = self.labels.len().min(SAMPLE);
        let is_doubtful = |row: usize| {
            let own = moves.each[self.labels[row] as usize];
            let loss = match movers {
                None => own + moves.besides(own),
                Some(movers) if own > movers.rest => movers.rest,
                Some(movers) => own + movers.rest,
            };
            usize::from(self.upper[row] + loss >= self.lower[row])
        };
        (0..sample).map(is_doubtful).sum::<usize>() * (moves.each.len() + GATHER)
            + movers.map_or(0, |movers| sample * (movers.clusters.len() + WATCH))
    }

    fn loosen(&mut self, moves: &Moves<T>, movers: Option<&Movers<T>>) {
        let own = Vec::from_iter(self.labels.iter().map(|&label| moves.each[label as usize]));
        let most = movers.map_or(T::infinity(), |movers| movers.rest);
        // Each sum is rounded outward.
        let rounding = T::epsilon() + T::epsilon();
        vectorize(
            #[inline(always)]
            || {
                for ((upper, lower), &own) in self.upper.iter_mut().zip(&mut self.lower).zip(&own) {
                    *upper = (*upper + own) * (T::one() + rounding);
                    *lower = (*lower - lesser(moves.besides(own), most)) * (T::one() - rounding);
                }
            },
        );
    }

    /// Takes in each row's distances to the centres of `clusters`.
    fn tighten(&mut self, clusters: &[u32], found: &Bracket, slack: T) {
        let root = |square: f32| T::narrow(square.max(0.0).into()).sqrt();
        let Nearest { labels, best, second } = &found.nearest;
        for row in 0..self.labels.len() {
            let mut rival = found.floors[row];
            if clusters[labels[row] as usize] == self.labels[row] {
                self.upper[row] = lesser(self.upper[row], root(best[row]) * (T::one() + slack));
                rival = second[row];
            }
            self.lower[row] = lesser(self.lower[row], root(rival) * (T::one() - slack));
        }
    }
}
