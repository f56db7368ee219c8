//! Launches on cudarc's slices. These tests need a GPU: `cargo test --features cudarc --test cudarc`.

use cudarc::driver::CudaContext;
use warpsafe::prelude::*;
use warpsafe::{Error, matrix};
use warpsafe_examples::elementwise::saxpy;
use warpsafe_examples::tiles::transpose;

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

const ONE: Launch = Launch::Blocks(1);

#[test]
fn slices_and_views_are_used_in_place_on_the_default_stream() -> Result {
    let stream = CudaContext::new(0)?.default_stream();
    let device = Device::from_cudarc(&stream)?;
    let mut all = stream.clone_htod(&[0.0_f32, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])?;
    let (front, mut back) = all.split_at_mut(4);
    device.launch(saxpy, ONE, (10.0, &front, &mut back))?;
    assert_eq!(stream.clone_dtoh(&all)?, [0.0, 1.0, 2.0, 3.0, 4.0, 15.0, 26.0, 37.0]);

    let mut turned = stream.alloc_zeros::<f32>(6)?;
    device.launch(transpose, ONE, (matrix(&all.slice(..6), 2, 3), matrix(&mut turned, 3, 2)))?;
    assert_eq!(stream.clone_dtoh(&turned)?, [0.0, 3.0, 1.0, 4.0, 2.0, 15.0]);
    Ok(())
}

#[test]
fn a_slice_of_another_stream_is_waited_for_and_may_be_dropped_at_once() -> Result {
    const LEN: usize = 1 << 26;
    let context = CudaContext::new(0)?;
    let (home, stream) = (context.new_stream()?, context.new_stream()?);
    let device = Device::from_cudarc(&stream)?;
    // The device keeps it.
    drop(stream);
    let (x, mut y) = (home.clone_htod(&vec![1.0_f32; LEN])?, home.alloc_zeros::<f32>(LEN)?);
    (0..100).try_for_each(|_| device.launch(saxpy, Launch::Threads(LEN), (1.0, &x, &mut y)))?;
    drop(x);
    let _in_its_place = home.alloc_zeros::<f32>(LEN)?;
    assert!(home.clone_dtoh(&y)?.iter().all(|&y| y == 100.0));
    Ok(())
}

#[test]
fn what_would_be_unsound_is_refused() -> Result {
    let context = CudaContext::new(0)?;
    let stream = context.new_stream()?;
    let (device, x, mut y) = (Device::from_cudarc(&stream)?, stream.alloc_zeros(8)?, stream.alloc_zeros(8)?);
    let refusal = |result: std::result::Result<(), Error>| result.unwrap_err().to_string();

    assert!(refusal(device.launch(saxpy, ONE, (1.0, &x.slice(1..), &mut y))).contains("multiple of 16"));
    let captured = device.capture(|device| device.launch(saxpy, ONE, (1.0, &x, &mut y)));
    assert!(refusal(captured.map(drop)).contains("another library's buffer"));
    let twin = Device::from_cudarc(&CudaContext::new(0)?.default_stream())?;
    for stranger in [&Device::cpu(), &Device::gpu(0)?, &twin, &device.stream()?] {
        assert!(refusal(stranger.launch(saxpy, ONE, (1.0, &x, &mut y))).contains("`Device::from_cudarc`"));
    }
    assert!(refusal(Device::from_cudarc(&context.per_thread_stream()).map(drop)).contains("per-thread"));
    Ok(())
}
