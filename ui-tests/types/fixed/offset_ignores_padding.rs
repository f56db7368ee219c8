//! Both sides leave 12 bytes of padding before the vector.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Particle {
    id: i32,
    #[layout(offset = 16)]
    cell: Vec4<i32>,
}

fn main() {}
