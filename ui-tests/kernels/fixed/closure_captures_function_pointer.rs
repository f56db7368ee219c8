//! The closure captures the function itself, whose type says which code to compile.

use warpsafe::prelude::*;

fn main() -> Result<(), warpsafe::Error> {
    let device = Device::best()?;
    let mut out = device.zeros::<f32>(3)?;
    let curve = f32::sqrt;
    let plot = move |_: Block<32>, out: Output<[f32]>| out.fill(|i| curve(i.0 as f32));
    device.launch(plot, Launch::Threads(3), (&mut out,))
}
