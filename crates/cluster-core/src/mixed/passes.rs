//! The passes that measure a whole mixed table.

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::LevelTable;
use crate::{
    Float, Result,
    engine::{Merge, Pass},
    remote::{Handler, Job, Order, Shard},
    rows::Block,
    totals::Totals,
};

/// Makes a pass that holds no borrowed data its own job.
macro_rules! own_job {
    ($pass:ident -> $sum:ty) => {
        impl<T: Float> Pass<T> for $pass {
            type Sum = $sum;
            type State = ();

            fn run(&self, block: &Block<T>, (): &mut ()) -> $sum {
                self.of(block)
            }

            fn order(&self) -> Option<Order<$sum>> {
                Some(Order::of::<T, _>(self))
            }
        }

        impl<T: Float> Job<T> for $pass {
            const NAME: &'static str = stringify!($pass);
            type Reply = $sum;

            fn work(self, shard: &Shard<T>) -> Result<$sum> {
                shard.run(&self)
            }
        }
    };
}

own_job!(HighestCodes -> Highest);
own_job!(GrandTotal -> Totals);
own_job!(Spreads -> (Array2<f64>, (Array1<f64>, Array1<f64>)));

pub(crate) fn handlers<T: Float>() -> [Handler<T>; 3] {
    [Handler::of::<HighestCodes>(), Handler::of::<GrandTotal>(), Handler::of::<Spreads>()]
}

/// Finds the highest packed cell, at least 0, of each column from `numeric` on.
#[derive(Serialize, Deserialize)]
pub(super) struct HighestCodes {
    pub(super) numeric: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Highest(pub(super) Vec<f64>);

impl Highest {
    fn offer(&mut self, cells: impl Iterator<Item = f64>) {
        self.0.iter_mut().zip(cells).for_each(|(highest, cell)| *highest = highest.max(cell));
    }
}

impl Merge for Highest {
    fn merge(&mut self, later: Self) {
        self.offer(later.0.into_iter());
    }
}

impl HighestCodes {
    fn of<T: Float>(&self, block: &Block<T>) -> Highest {
        let mut highest = Highest(vec![0.0; block.columns() - self.numeric]);
        for row in (0..block.rows()).filter(|_| block.columns() > self.numeric) {
            highest.offer(block.row(row).skip(self.numeric).map(T::widen));
        }
        highest
    }
}

/// Sums all rows as one cluster.
#[derive(Serialize, Deserialize)]
pub(super) struct GrandTotal;

impl GrandTotal {
    fn of<T: Float>(&self, block: &Block<T>) -> Totals {
        Totals::of(block, 1, |_| Some(0))
    }
}

/// Counts the levels, and sums each numeric column's squares about its mean and their weights.
#[derive(Serialize, Deserialize)]
pub(super) struct Spreads {
    pub(super) levels: LevelTable,
    pub(super) means: Vec<f64>,
}

impl Spreads {
    fn of<T: Float>(&self, block: &Block<T>) -> (Array2<f64>, (Array1<f64>, Array1<f64>)) {
        let numeric = self.means.len();
        let (mut squares, mut weights) = (Array1::zeros(numeric), Array1::zeros(numeric));
        for row in 0..block.rows() {
            let cells = block.row(row).zip(&self.means).enumerate();
            for (column, (cell, &mean)) in cells.filter(|(_, (cell, _))| !cell.is_nan()) {
                squares[column] += block.weight(row) * (cell - T::narrow(mean)).widen().powi(2);
                weights[column] += block.weight(row);
            }
        }
        (self.levels.count(block, 1, |_| 0), (squares, weights))
    }
}
