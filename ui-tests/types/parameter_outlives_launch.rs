//! The parameter is declared `'static`, so the kernel could keep it after the buffer is freed.

use warpsafe::prelude::*;

fn copy(_: Block<32>, input: Global<'static, [i32]>, out: Output<[i32]>) {
    out.fill(|i| input[i]);
}

fn main() -> Result<(), warpsafe::Error> {
    let device = Device::best()?;
    let (input, mut out) = (device.upload(&[1, 2, 3, 4])?, device.zeros::<i32>(4)?);
    device.launch(copy, Launch::Threads(4), (&input, &mut out))
}
