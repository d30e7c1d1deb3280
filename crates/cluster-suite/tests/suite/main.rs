//! One test program, so that the generic methods are compiled once.

mod definitions;
mod fuzzy;
mod invariants;
mod kmeans;
mod mixed;
mod properties;
mod reference;
mod remote;
mod stream;
mod threeway;
