//! Jobs, and their bytes.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Frame, Shard};
use crate::{Error, Float, Result, engine::Merge};

/// The bytes follow the fields of private types, so only one version can read them.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Work that the driver of a fit sends to every shard.
pub trait Job<T: Float>: Serialize + DeserializeOwned {
    /// Tells it from the other jobs.
    const NAME: &'static str;
    /// What a shard sends back.
    type Reply: Merge + Serialize + DeserializeOwned;

    /// Does the work on one shard, which has at least one row.
    fn work(self, shard: &Shard<T>) -> Result<Self::Reply>;
}

/// A [`Job`] that is ready to be sent, and whose reply is an `S`.
pub struct Order<S> {
    name: &'static str,
    job: Vec<u8>,
    pub(super) read: fn(&[u8]) -> Result<S>,
}

impl<S: DeserializeOwned> Order<S> {
    /// The order for `job`.
    pub fn of<T: Float, J: Job<T, Reply = S>>(job: &J) -> Self {
        Self { name: J::NAME, job: encode(job), read: decode }
    }
}

impl<S> Order<S> {
    pub(super) fn request(&self, frame: &Frame) -> Vec<u8> {
        encode(&(VERSION, Request::Job { frame: frame.clone(), name: self.name, job: &self.job }))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request<'a> {
    /// The first of a fit, from whose replies the frame follows.
    Survey,
    Job {
        frame: Frame,
        name: &'a str,
        job: &'a [u8],
    },
}

impl<'a> Request<'a> {
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self> {
        match postcard::take_from_bytes::<&str>(bytes) {
            Ok((VERSION, request)) => postcard::from_bytes(request).map_err(unreadable),
            _ => Err(Error::Remote { fault: "a request comes from another version" }),
        }
    }
}

pub(super) fn survey() -> Vec<u8> {
    encode(&(VERSION, Request::Survey))
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every list in a message knows its length")
}

pub(super) fn decode<V: DeserializeOwned>(bytes: &[u8]) -> Result<V> {
    postcard::from_bytes(bytes).map_err(unreadable)
}

fn unreadable(_: postcard::Error) -> Error {
    Error::Remote { fault: "a message cannot be read" }
}
