//! C has no type with the layout of an enum, and a header cannot hold a generic kernel.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
enum Mode {
    Fast,
    Exact,
}

#[kernel(export)]
fn run(_: Block<32>, modes: Global<[Mode]>) {
    _ = modes;
}

#[kernel(export)]
fn generic<const N: usize>(_: Block<N>) {}

fn main() {}
