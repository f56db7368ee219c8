//! The buffer is filled with a value.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
enum Spin {
    Down = -1,
    Up = 1,
}

fn spins(device: &Device) -> Result<Buffer<[Spin]>, warpsafe::Error> {
    device.upload(&[Spin::Up; 64])
}

fn main() {}
