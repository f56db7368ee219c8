use cust::prelude::{DeviceBuffer, Stream, StreamFlags};
use warpsafe::{Device, Launch};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let _context = cust::quick_init()?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    // SAFETY: the stream outlives the device, and cust's copies wait for a stream with these flags.
    let device = unsafe { Device::from_cust(&stream) }?;

    let input = DeviceBuffer::from_slice(&Vec::from_iter(0..512))?;
    let mut out = DeviceBuffer::zeroed(512)?;
    device.launch(kernels::reverse, Launch::Threads(512), (&input, &mut out))?;
    device.synchronize()?;
    println!("{:?}", &out.as_host_vec()?[254..258]); // [255, 255, 511, 511]
    Ok(())
}
