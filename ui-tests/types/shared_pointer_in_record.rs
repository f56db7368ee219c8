//! A record can reach global memory and the host, where its shared pointer would mean nothing.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Found {
    count: usize,
    numbers: Shared<'static, [i32; 10]>,
}

fn main() {}
