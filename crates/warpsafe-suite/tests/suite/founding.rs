//! The right results of the five founding cases.

use crate::harness::*;
use warpsafe::Error;
use warpsafe::prelude::*;
use warpsafe_examples::founding::*;

#[test]
fn f1_every_variant_gives_the_squares() {
    on_each_device(|device| {
        let mut outs = [device.zeros(10)?, device.zeros(10)?, device.zeros(10)?, device.zeros(10)?];
        device.launch(squares_to_global, Launch::Blocks(1), (&mut outs[0],))?;
        device.launch(squares_to_shared, Launch::Blocks(1), (&mut outs[1],))?;
        device.launch(squares_returned, Launch::Blocks(1), (&mut outs[2],))?;
        device.launch(squares, Launch::Blocks(1), (&mut outs[3],))?;
        outs.iter().try_for_each(|out| assert_holds(device, out, [1, 4, 9, 16, 25, 36, 49, 64, 81, 100]))
    });
}

#[test]
fn f2_counts_up_directly_and_through_a_wrapper() {
    on_each_device(|device| {
        for (len, room, blocks) in [(32, 8, 4), (250, 100, 3)] {
            let (mut direct, mut wrapped) = (device.zeros(len)?, device.zeros(len)?);
            device.launch(iota_direct, Launch::Blocks(blocks), (&mut direct, SharedLen(room)))?;
            device.launch(iota, Launch::Blocks(blocks), (&mut wrapped, SharedLen(room)))?;
            assert_holds(device, &direct, 1..=len as i32)?;
            assert_holds(device, &wrapped, 1..=len as i32)?;
        }
        Ok(())
    });
}

#[test]
fn f3_layouts_are_the_same_on_host_and_device() {
    #[kernel]
    fn measure(_: Block<32>, out: Output<[[usize; 4]]>) {
        out.fill(|_| layouts());
    }
    fn layouts() -> [usize; 4] {
        [size_of::<Particle>(), align_of::<Particle>(), size_of::<TaggedCell>(), align_of::<TaggedCell>()]
    }
    assert_eq!(layouts(), [128, 16, 32, 16]);
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        device.launch(measure, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, [[128, 16, 32, 16]])
    });
}

#[test]
fn f3_records_come_back_unchanged() {
    let particles = Random(3).many(300, |random| Particle {
        id: random.bits() as i32,
        cell: Vec4::from_fn(|_| random.bits() as i32),
        motion: [(); 2].map(|()| Vec3::from_fn(|_| random.float())),
        mass: random.float(),
        forces: [(); 4].map(|()| Vec3::from_fn(|_| random.float())),
        charge: random.float(),
        tag: random.bits() as i32,
    });
    let cells = Vec::from_iter(particles.iter().map(|p| TaggedCell { cell: p.cell, tag: p.tag }));
    on_each_device(|device| {
        let (mut data, mut out) = (device.upload(&particles)?, device.upload(&[Particle::default(); 300])?);
        device.launch(stage, Launch::Blocks(5), (&mut data, SharedLen(64)))?;
        device.launch(stage_copy::<Particle>, Launch::Blocks(5), (&data, &mut out, SharedLen(64)))?;
        assert_holds(device, &out, particles.clone())?;

        let (data, mut out) = (device.upload(&cells)?, device.upload(&[TaggedCell::default(); 300])?);
        device.launch(stage_copy::<TaggedCell>, Launch::Blocks(5), (&data, &mut out, SharedLen(64)))?;
        assert_holds(device, &out, cells.clone())
    });
}

fn count_to(device: &Device, end: i32) -> Result<Buffer<[i32]>> {
    device.upload(&Vec::from_iter(0..end))
}

#[test]
fn f4_squares_with_a_short_last_block() {
    on_each_device(|device| {
        let (mut fixed, mut dynamic) = (count_to(device, 400)?, count_to(device, 400)?);
        device.launch(square, Launch::Threads(400), (&mut fixed,))?;
        device.launch(square_dynamic, Launch::Threads(400), (&mut dynamic, SharedLen(256)))?;
        assert_holds(device, &fixed, (0..400).map(|i| i * i))?;
        assert_holds(device, &dynamic, (0..400).map(|i| i * i))
    });
}

#[test]
fn f4_a_tile_of_100_kib_works_where_there_is_room() {
    on_each_device(|device| {
        let mut data = count_to(device, 30_000)?;
        let launched = device.launch(square_dynamic, Launch::Blocks(2), (&mut data, SharedLen(25_600)));
        if device.properties().max_shared_bytes < 102_400 {
            assert!(matches!(launched, Err(Error::Limit { needed: 102_400, .. })), "{launched:?}");
            return Ok(());
        }
        launched?;
        assert_holds(device, &data, (0..30_000).map(|i| i * i))
    });
}

#[test]
fn f4_a_tile_that_is_too_large_is_refused() {
    on_each_device(|device| {
        let mut data = count_to(device, 400)?;
        let launched = device.launch(square_dynamic, Launch::Blocks(1), (&mut data, SharedLen(100_000)));
        let available = device.properties().max_shared_bytes.to_string();
        assert_mentions(launched.unwrap_err(), &["square_dynamic", "400000 bytes of shared", &available]);
        assert_holds(device, &data, 0..400)
    });
}

/// A debug build reports the line of `kernel` that overflowed, and a release build wraps.
fn assert_overflow(kernel: &str, launch: impl Fn(&Device, &mut Buffer<[i32]>) -> Result) {
    let source = include_str!("../../../../examples/kernels/src/founding/f4_indexing.rs");
    for device in &devices() {
        let mut data = count_to(device, 100_000).unwrap();
        let launched = launch(device, &mut data);
        if cfg!(debug_assertions) {
            let failure = failure(device, launched);
            assert_eq!(failure.message, "attempt to multiply with overflow", "on {device}");
            assert!(failure.file.ends_with("f4_indexing.rs"), "{failure}");
            assert_eq!(failure.line, line_of(source, &format!("fn {kernel}("), "x * x"), "{failure}");
            assert!((46_341..100_000).contains(&(256 * failure.block + failure.thread)), "{failure}");
        } else {
            launched.unwrap();
            assert_holds(device, &data, (0..100_000_i32).map(|i| i.wrapping_mul(i))).unwrap();
        }
    }
}

#[test]
fn f4_overflow_follows_the_profile_with_a_static_tile() {
    in_child(&[], || {
        assert_overflow("square", |device, data| device.launch(square, Launch::Threads(100_000), (data,)));
    });
}

#[test]
fn f4_overflow_follows_the_profile_with_a_dynamic_tile() {
    in_child(&[], || {
        assert_overflow("square_dynamic", |device, data| {
            device.launch(square_dynamic, Launch::Threads(100_000), (data, SharedLen(256)))
        });
    });
}

#[test]
fn f5_every_read_returns_the_last_write() {
    on_each_device(|device| {
        let (mut one, mut four) = (device.zeros(300)?, device.zeros(300)?);
        device.launch(features, Launch::Threads(300), (&mut one, SharedLen(128)))?;
        device.launch(features_four_ways, Launch::Threads(300), (&mut four, SharedLen(128)))?;
        assert_holds(device, &one, [7; 300])?;
        assert_holds(device, &four, (0..300).map(|t| [4 * t, 4 * t + 1, 4 * t + 2, 4 * t + 3, 16 * t + 6]))
    });
}
