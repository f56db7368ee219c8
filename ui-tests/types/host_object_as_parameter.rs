//! The kernel is given the address of a host object, although only the object's buffer is on the GPU.

use warpsafe::prelude::*;

struct Model {
    ids: Buffer<[i32]>,
}

#[kernel]
fn number(_: Block<32>, model: &Model) {
    assert_eq!(model.ids.len(), 4);
}

fn main() {}
