//! The closure captures a reference, so the GPU gets the address of the weights but not the weights.

use warpsafe::prelude::*;

fn main() -> Result<(), warpsafe::Error> {
    let device = Device::best()?;
    let mut out = device.zeros::<f32>(3)?;
    let weights: &'static [f32] = vec![0.25, 0.5, 0.25].leak();
    let copy = move |_: Block<32>, out: Output<[f32]>| out.fill(|i| weights[i.0]);
    device.launch(copy, Launch::Threads(3), (&mut out,))
}
