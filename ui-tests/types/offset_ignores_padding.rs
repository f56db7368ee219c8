//! The other side puts the vector straight after the `i32`, but it needs a multiple of 16.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Particle {
    id: i32,
    #[layout(offset = 4)]
    cell: Vec4<i32>,
}

fn main() {}
