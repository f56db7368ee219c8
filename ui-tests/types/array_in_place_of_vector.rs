//! The other side has a 16-aligned `int4`, but an array is aligned only as its elements.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
#[layout(align = 16)]
struct Particle {
    id: i32,
    cell: [i32; 4],
    motion: [Vec3<f32>; 2],
    mass: f32,
    forces: [Vec3<f32>; 4],
    charge: f32,
    tag: i32,
}

fn main() {}
