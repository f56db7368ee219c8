//! The buffer is filled with zero bytes, which are no value of this enum.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
enum Spin {
    Down = -1,
    Up = 1,
}

fn spins(device: &Device) -> Result<Buffer<[Spin]>, warpsafe::Error> {
    device.zeros(64)
}

fn main() {}
