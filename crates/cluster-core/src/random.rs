//! Seeded random numbers that are the same in every release and on any number of threads.

use rand::{RngExt, SeedableRng};

/// The generator behind every random choice. It is named because `StdRng` may change.
pub type Generator = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator for a user's seed.
pub fn generator(seed: u64) -> Generator {
    Generator::seed_from_u64(seed)
}

/// The generator for task number `task` among tasks that may run in parallel.
pub fn task_generator(seed: u64, task: usize) -> Generator {
    // Hashing the seed first keeps the tasks of seeds 0 and 1 from overlapping.
    generator(generator(seed).random::<u64>().wrapping_add(task as u64))
}
