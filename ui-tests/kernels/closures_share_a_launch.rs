//! Closures of one function have one name, and here they also have one launch, so the host cannot tell them apart.

use warpsafe::prelude::*;

fn tabulate(device: &Device, f: impl Fn(usize) -> usize + Copy + Send + Sync + 'static) {
    let mut out = device.zeros::<usize>(32).unwrap();
    let kernel = move |_: Block<32>, out: Output<[usize]>| out.fill(|i| f(i.0));
    device.launch(kernel, Launch::Threads(32), (&mut out,)).unwrap();
}

fn main() {
    let device = Device::cpu();
    tabulate(&device, |i| i + 1);
    tabulate(&device, |i| i * 2);
}
