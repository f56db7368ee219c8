//! Runs causal attention on the best device, and compares its last row with the formula.

use half::bf16;
use warpsafe::{Device, Error};
use warpsafe_tensor::attention::{attention, plain_row};

const HEAD: usize = 64;

fn main() -> Result<(), Error> {
    let (device, len, cols) = (Device::best()?, 200, 2 * HEAD);
    let wave = |rate: f32| Vec::from_iter((0..len * cols).map(|i| bf16::from_f32((i as f32 * rate).sin())));
    let (q, k, v) = (wave(0.3), wave(0.7), wave(0.01));
    let upload = |values: &[bf16]| device.upload(values)?.into_matrix(len, cols);
    let mut out = device.zeros(len * cols)?.into_matrix(len, cols)?;
    attention::<HEAD, true>(&device, [&upload(&q)?, &upload(&k)?, &upload(&v)?], &mut out)?;

    let expected = plain_row::<HEAD>([&q, &k, &v], cols, (len - 1, 0), true);
    let found = &device.download(&out)?[(len - 1) * cols..];
    let error = found.iter().zip(expected).map(|(x, y)| (x.to_f64() - y).abs()).fold(0.0, f64::max);
    println!("on {device}, the last row starts with {:?}, and is off by at most {error:.1e}", &found[..3]);
    Ok(())
}
