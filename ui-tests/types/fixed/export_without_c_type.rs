//! A number stands for the enum, and the exported kernel calls the generic one.

use warpsafe::prelude::*;

#[kernel(export)]
fn export_without_c_type_fixed(_: Block<32>, modes: Global<[u32]>) {
    _ = modes;
}

#[kernel]
fn generic<const N: usize>(_: Block<N>) {}

#[kernel(export)]
fn generic_256(block: Block<256>) {
    generic(block);
}

fn main() {}
