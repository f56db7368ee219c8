//! A kernel that `main.cpp` launches.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Particle {
    position: Vec4<f32>,
    velocity: Vec4<f32>,
    steps: u32,
}

#[kernel(export)]
fn advance(_: Block<128>, dt: f32, before: Global<[Particle]>, after: Output<[Particle]>) {
    after.fill(|i| {
        let Particle { position, velocity, steps } = before[i];
        Particle { position: Vec4::from_fn(|k| position[k] + dt * velocity[k]), velocity, steps: steps + 1 }
    });
}
