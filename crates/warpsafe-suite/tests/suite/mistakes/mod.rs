//! Kernels that went wrong in public bug reports, written correctly. Where only a launch or a run
//! can show the fault, the faulty kernel is here too, and is stopped.

mod barriers;
mod indexing;
mod launches;
mod layout;
mod races;
mod sizes;
mod spaces;
mod uninitialised;

use warpsafe::prelude::*;

/// Adds the upper half of `terms` to the lower, with a barrier for each step, until one is left.
fn halve<const THREADS: usize, const N: usize>(block: Block<THREADS>, mut terms: SharedBox<[f32; N]>) -> f32 {
    for level in (0..N.ilog2()).rev() {
        let (low, high) = block.sync(&mut terms).split_at(1 << level);
        let high = high.read();
        low.each().for_each(|(i, mut sum)| *sum += high[i]);
    }
    block.sync(&terms)[0]
}
