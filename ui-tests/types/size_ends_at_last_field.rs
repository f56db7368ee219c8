//! The other side aligns every field but stops at the last, so its second record is misaligned.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
#[layout(size = 116)]
struct Particle {
    id: i32,
    cell: Vec4<i32>,
    motion: [Vec3<f32>; 2],
    mass: f32,
    forces: [Vec3<f32>; 4],
    charge: f32,
    tag: i32,
}

fn main() {}
