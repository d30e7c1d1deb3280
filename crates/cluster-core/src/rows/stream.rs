//! Rows that do not fit in memory, and are read again on every pass.

use std::{
    ops::{ControlFlow, Range},
    sync::Arc,
};

use ndarray::{Array2, ArrayView2};

use super::{BLOCK, Block, Rows, Store, check_spread, sample_size, spaced_rows, typical_value};
use crate::{
    Error, Fitted, Float, Input, MAX_CLUSTERS, Observer, Progress, Report, Result,
    engine::{RowSource, in_pool},
    weight_unit,
};

/// Reads any run of a table's rows, from many threads and many times over.
pub trait RowReader<T>: Send + Sync {
    /// The numbers of rows and of columns.
    fn shape(&self) -> (usize, usize);

    /// The largest weight of a row.
    fn largest_weight(&self) -> f64;

    /// The cells of these rows, and their weights unless all are 1. Leave rows of weight 0 out of the
    /// table, or random draws differ from those of a fit in memory. Report a failure as
    /// [`Error::Read`].
    fn read(&self, rows: Range<usize>) -> Result<(Array2<T>, Option<Vec<f64>>)>;
}

/// The rows of a fit that keeps nothing for each row, so that their number does not bound it.
///
/// Such a fit compares its starts on the same sample as a fit in memory, and runs the same passes over
/// the same blocks. Where a fit in memory would make its plain restarts on every row, it makes them on
/// that sample too. Label the rows afterwards with the model's `predict`, a piece at a time.
#[derive(Clone)]
pub struct Stream<'a, T> {
    reader: Arc<dyn RowReader<T>>,
    observer: Observer<'a>,
}

/// The result of a fit to a [`Stream`].
#[derive(Debug, Clone, PartialEq)]
pub struct Streamed<M> {
    /// What was learned. It labels the rows.
    pub model: M,
    /// How the fit went.
    pub report: Report,
}

impl<'a, T: Float> Stream<'a, T> {
    /// The rows of `reader`.
    pub fn new(reader: Arc<dyn RowReader<T>>) -> Self {
        Self { reader, observer: Observer::default() }
    }

    /// See [`Input::observe`].
    pub fn observe(self, observer: &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)) -> Self {
        Self { observer: Observer::new(observer), ..self }
    }

    /// For writing a method: checks the rows for `k` clusters, and hands them to the `fit` that takes
    /// packed rows and their input. That input has no rows, and so has the partition.
    pub fn fit<M: Send, E: From<Error> + Send>(
        &self,
        k: usize,
        fit: impl FnOnce(&Input<T>, &Rows<T>) -> std::result::Result<Fitted<M>, E> + Send,
    ) -> std::result::Result<Streamed<M>, E> {
        let none =
            ArrayView2::from_shape((0, self.reader.shape().1), &[]).expect("no rows need no cells");
        let input = Input { observer: self.observer, ..Input::new(none) };
        input.check()?;
        in_pool(|| {
            let Fitted { model, report, .. } = fit(&input, &self.rows(k)?)?;
            Ok(Streamed { model, report })
        })
    }

    fn rows(&self, k: usize) -> Result<Rows<T>> {
        let (count, reader) = (self.reader.shape().0, self.reader.clone());
        if k > MAX_CLUSTERS || count == 0 || reader.shape().1 == 0 {
            return Rows::allowing(None, k);
        }
        let (origin, unit) = (self.origin()?, weight_unit(reader.largest_weight()));
        let centered = origin.clone();
        let load = Arc::new(move |index: usize| {
            let first = index * BLOCK;
            let (cells, mut weights) = reader.read(first..count.min(first + BLOCK))?;
            Error::check_shape("rows from the reader", BLOCK.min(count - first), cells.nrows())?;
            Error::check_shape("columns from the reader", centered.len(), cells.ncols())?;
            if unit != 1.0 {
                weights.get_or_insert_with(|| vec![1.0; cells.nrows()]);
            }
            if let Some(weights) = &mut weights {
                Input::from(&cells).weights(weights.as_slice().into()).check()?;
                weights.iter_mut().for_each(|weight| *weight /= unit);
            }
            Block::pack(cells.view(), &centered, weights, first, |row| row)
        });
        let store = |has_gaps| Store::Streamed { count, has_gaps, load: load.clone() };
        let mut rows = Rows { store: store(true), origin, stream_unit: Some(unit) };
        let of_blocks = rows.sum(|block| vec![(block.has_gaps(), block.spread)])?;
        check_spread::<T>(of_blocks.iter().map(|&(_, spread)| spread))?;
        rows.store = match count <= 2 * sample_size(k) {
            // A sample would be hardly smaller.
            true => Store::Memory(rows.sum(|block| vec![block.clone()])?),
            false => store(of_blocks.iter().any(|&(has_gaps, _)| has_gaps)),
        };
        Rows::allowing(Some(rows), k)
    }

    /// The origin that the same rows would have in memory.
    fn origin(&self) -> Result<Vec<f64>> {
        let (count, columns) = self.reader.shape();
        let spaced = spaced_rows(count).map(|row| Ok(self.reader.read(row..row + 1)?.0));
        let spaced: Vec<Array2<T>> = spaced.collect::<Result<_>>()?;
        let cell = |cells: &Array2<T>, row, column| {
            cells.get((row, column)).map_or(f64::NAN, |cell| cell.widen())
        };
        let typical =
            |column| typical_value(spaced.iter().map(|row| cell(row, 0, column)), [].into_iter());
        let mut origin: Vec<Option<f64>> = (0..columns).map(typical).collect();
        for first in (0..count).step_by(BLOCK) {
            if !origin.contains(&None) {
                break;
            }
            let cells = self.reader.read(first..count.min(first + BLOCK))?.0;
            for (column, origin) in
                origin.iter_mut().enumerate().filter(|(_, origin)| origin.is_none())
            {
                *origin = typical_value(
                    [].into_iter(),
                    (0..cells.nrows()).map(|row| cell(&cells, row, column)),
                );
            }
        }
        origin
            .into_iter()
            .enumerate()
            .map(|(column, value)| value.ok_or(Error::EmptyColumn { column }))
            .collect()
    }
}
