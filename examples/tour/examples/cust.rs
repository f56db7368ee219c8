//! A warpsafe kernel in a program that keeps its memory and its stream in cust.

use cust::prelude::{DeviceBuffer, Stream, StreamFlags};
use warpsafe::matrix;
use warpsafe::prelude::*;
use warpsafe_examples::tiles::transpose;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let _context = cust::quick_init()?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    // SAFETY: the stream outlives the device, and cust's copies wait for a stream with these flags.
    let device = unsafe { Device::from_cust(&stream) }?;

    let input = DeviceBuffer::from_slice(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    let mut out = DeviceBuffer::<f32>::zeroed(6)?;
    device.launch(transpose, Launch::Blocks(1), (matrix(&input, 2, 3), matrix(&mut out, 3, 2)))?;
    device.synchronize()?;
    println!("{:?}", out.as_host_vec()?);
    Ok(())
}
