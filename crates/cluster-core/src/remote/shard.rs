//! The side of the process that holds the rows.

use std::sync::OnceLock;

use super::{
    Job, Survey,
    message::{Request, decode, encode},
    survey::Weigh,
};
use crate::{
    Error, Float, Input, Result,
    engine::{Pass, RowSource},
    mixed,
    rows::Rows,
};

/// One part of a table's rows.
pub struct Shard<'a, T> {
    /// Its place among the shards.
    pub number: usize,
    /// Its rows as they were given.
    pub input: Input<'a, T>,
    /// Its rows in the coordinates and the weight unit that all shards share. Those of weight 0
    /// are still there.
    pub rows: &'a Rows<T>,
}

impl<T: Float> Shard<'_, T> {
    /// Sums a pass over its rows. No state is kept, since the next request may go to a rebuilt shard.
    pub fn run<P: Pass<T>>(&self, pass: &P) -> Result<P::Sum> {
        self.rows.run(pass, &mut Vec::new())
    }
}

/// Does one kind of [`Job`], from bytes to bytes.
pub struct Handler<T> {
    name: &'static str,
    work: fn(&[u8], &Shard<T>) -> Result<Vec<u8>>,
}

impl<T: Float> Handler<T> {
    /// The handler of `J`.
    pub fn of<J: Job<T>>() -> Self {
        Self { name: J::NAME, work: |job, shard| Ok(encode(&decode::<J>(job)?.work(shard)?)) }
    }
}

/// The reply of shard `number` to a request.
///
/// `packed` saves packing the rows on every request; use a new one for each fit. `handlers` are
/// those of the method's crate. Requests are trusted: take them only from the driver of the fit.
pub fn answer<T: Float>(
    request: &[u8],
    (number, input): (usize, Input<T>),
    packed: &OnceLock<Result<Rows<T>>>,
    handlers: Vec<Handler<T>>,
) -> Result<Vec<u8>> {
    let request = Request::read(request)?;
    input.check()?;
    if input.values.nrows() == 0 {
        return Ok(Vec::new());
    }
    let Request::Job { frame, name, job } = request else {
        return Ok(encode(&vec![Survey::of(&input)]));
    };
    let own = mixed::handlers().into_iter().chain([Handler::of::<Weigh>()]);
    let handler = own.chain(handlers).find(|handler| handler.name == name);
    let handler = handler.ok_or(Error::Remote { fault: "a worker does not know this method" })?;
    let rows = packed.get_or_init(|| Rows::pack_at(&input, &frame.origin, frame.weight_unit));
    let rows = rows.as_ref().map_err(Error::clone)?;
    (handler.work)(job, &Shard { number, input: input.with_values(input.values.view()), rows })
}
