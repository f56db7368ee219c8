//! Both sides count the padding after the last field.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
#[layout(size = 128)]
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
