//! Launches on cust's buffers. These tests need a GPU: `cargo test --features cust --test cust`.

use cust::context::legacy::{Context, ContextFlags};
use cust::prelude::{DeviceBuffer, Stream, StreamFlags};
use warpsafe::matrix;
use warpsafe::prelude::*;
use warpsafe_examples::elementwise::{saxpy, saxpy4};
use warpsafe_examples::tiles::transpose;

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

const ONE: Launch = Launch::Blocks(1);

fn on_gpu(test: impl FnOnce(&Device) -> Result) -> Result {
    let _context = cust::quick_init()?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    // SAFETY: the stream outlives the device, and cust's copies wait for it.
    test(&unsafe { Device::from_cust(&stream) }?)
}

fn counting(len: u8) -> DeviceBuffer<f32> {
    DeviceBuffer::from_slice(&Vec::from_iter((0..len).map(f32::from))).unwrap()
}

#[track_caller]
fn assert_refused<T>(result: std::result::Result<T, warpsafe::Error>, reason: &str) {
    let error = result.err().expect("it was accepted").to_string();
    assert!(error.contains(reason), "{error}");
}

#[test]
fn slices_are_used_in_place_and_mix_with_our_own_buffers() -> Result {
    on_gpu(|device| {
        let all = counting(8);
        device.launch(saxpy, ONE, (10.0, &all.index(..4), &mut all.index(4..)))?;
        // No wait of ours: the launch is on cust's stream.
        assert_eq!(all.as_host_vec()?, [0.0, 1.0, 2.0, 3.0, 4.0, 15.0, 26.0, 37.0]);

        let mut ours = device.zeros(8)?;
        device.launch(saxpy, ONE, (1.0, &all, &mut ours))?;
        assert_eq!(device.download(&ours)?, all.as_host_vec()?);

        let mut vectors = DeviceBuffer::from_slice(&[Vec4::splat(1.0)])?;
        device.launch(saxpy4, ONE, (2.0, &device.upload(&[Vec4::splat(3.0)])?, &mut vectors))?;
        assert_eq!(vectors.as_host_vec()?, [Vec4::splat(7.0)]);

        device.launch(saxpy, ONE, (1.0, &counting(0), &mut counting(0)))?;
        Ok(device.synchronize()?)
    })
}

#[test]
fn a_hand_off_takes_custs_buffer() -> Result {
    #[kernel]
    fn last_block_counts(block: Block<32>, slots: HandOff<u32>, count: Output<[u32]>) {
        let count = count.atomic();
        if let Some(all) = slots.give(block, 1) {
            count[0].set(all.iter().sum());
        }
    }
    on_gpu(|device| {
        let (mut slots, mut count) = (DeviceBuffer::zeroed(5)?, DeviceBuffer::zeroed(1)?);
        device.launch(last_block_counts, Launch::Blocks(5), (&mut slots, &mut count))?;
        assert_eq!(count.as_host_vec()?, [5]);
        Ok(())
    })
}

#[test]
fn what_would_be_unsound_is_refused() -> Result {
    on_gpu(|device| {
        let (all, mut other) = (counting(12), counting(12));
        assert_refused(device.launch(saxpy, ONE, (1.0, &all.index(..8), &mut all.index(4..))), "overlaps");
        assert_refused(device.launch(saxpy, ONE, (1.0, &all.index(1..), &mut other)), "multiple of 16");
        let arguments = (matrix(&all, 4, 4), matrix(&mut other, 4, 3));
        assert_refused(device.launch(transpose, ONE, arguments), "a 4 x 4 matrix needs 16 elements");
        for stranger in [Device::cpu(), Device::gpu(0)?] {
            assert_refused(stranger.launch(saxpy, ONE, (1.0, &all, &mut other)), "`Device::from_cust`");
        }
        Ok(())
    })
}

#[test]
fn a_stream_of_another_context_is_refused() -> Result {
    cust::init(cust::CudaFlags::empty())?;
    let _context = Context::create_and_push(ContextFlags::SCHED_AUTO, cust::device::Device::get_device(0)?)?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    // SAFETY: no device is made.
    assert_refused(unsafe { Device::from_cust(&stream) }, "primary context");
    Ok(())
}
