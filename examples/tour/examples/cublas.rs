//! A kernel takes a cudarc slice and fills a buffer of ours, and cuBLAS then reads that buffer.

use cudarc::cublas::{CudaBlas, sys};
use cudarc::driver::CudaContext;
use warpsafe::prelude::*;
use warpsafe_examples::elementwise::saxpy;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let stream = CudaContext::new(0)?.new_stream()?;
    let (device, blas) = (Device::from_cudarc(&stream)?, CudaBlas::new(stream.clone())?);

    let (theirs, mut ours) = (stream.clone_htod(&[1.0_f32, 2.0, 3.0])?, device.zeros(3)?);
    device.launch(saxpy, Launch::Threads(3), (2.0, &theirs, &mut ours))?;

    let mut dot = 0.0;
    // SAFETY: the buffer has three floats, and cuBLAS is on the device's stream.
    let status = device.lend([(&ours).into()], |_stream, [ours]| unsafe {
        sys::cublasSdot_v2(*blas.handle(), 3, ours as _, 1, ours as _, 1, &mut dot)
    })?;
    status.result()?;
    assert_eq!(dot, 56.0);
    println!("{:?} has a squared length of {dot}", device.download(&ours)?);
    Ok(())
}
