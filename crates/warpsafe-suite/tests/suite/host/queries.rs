//! What a device says of itself, and the tuner.

use super::*;
use std::cell::Cell;
use warpsafe::{Error, Tuner};

#[kernel]
fn roomy<const N: usize>(_: Block<N>, _room: DynShared<u8>) {}

#[test]
fn properties_and_occupancy_agree() {
    on_each_device(|device| {
        let (properties, stream) = (device.properties(), device.stream()?);
        assert_eq!(stream.properties(), properties);
        assert_eq!(properties.compute_capability >= Some((7, 5)), device.is_gpu());
        assert_eq!(device.free_bytes()? < properties.memory_bytes, device.is_gpu());
        assert!(!device.is_gpu() || Device::gpu_count()? > 0);

        let full = device.occupancy(roomy::<256>, 0)?;
        assert_eq!(full.blocks_per_processor, properties.threads_per_processor.div_ceil(256));
        assert!(0.99 < full.fraction && full.fraction <= 1.0);
        let cramped = device.occupancy(roomy::<256>, properties.max_shared_bytes)?;
        assert_eq!(
            cramped.resident_blocks,
            if device.is_gpu() { properties.processors } else { full.resident_blocks }
        );
        Ok(())
    });
}

#[test]
fn the_tuner_skips_what_does_not_fit_and_remembers() {
    type Variant = fn(&Device) -> Result;
    let variants: [(&str, Variant); 3] = [
        ("refused", |device| device.launch(roomy::<32>, FOUR, (SharedLen(1 << 20),))),
        ("fits", |device| device.launch(roomy::<64>, FOUR, (SharedLen(1),))),
        ("too many", |device| device.launch(roomy::<32>, Launch::Blocks(1 << 40), (SharedLen(1),))),
    ];
    let (tuner, trials) = (Tuner::new(variants), Cell::new(0));
    on_each_device(|device| {
        let best =
            |key| tuner.best(device, key, |(_, run)| run(device).map(|()| trials.set(trials.get() + 1)));
        let counts = [1, 1, 2].map(|key| (best(key).unwrap().0, trials.take() > 0));
        assert_eq!(counts, [("fits", true), ("fits", false), ("fits", true)]);

        let refused = Tuner::new([variants[0]]).best(device, (), |(_, run)| run(device)).map(drop);
        assert!(matches!(refused, Err(Error::Limit { .. })));
        assert_eq!(tuner.best(device, 3, |_| Err(Error::Lost)).map(drop), Err(Error::Lost));
        assert_mentions(Tuner::<(), ()>::new([]).best(device, (), |()| Ok(())).unwrap_err(), &["empty"]);
        Ok(())
    });
}

#[test]
fn the_tuner_prefers_a_hundred_thousandth_of_the_work() {
    #[kernel]
    fn spin<const ROUNDS: u32>(block: Block<32>, out: Output<[u32]>) {
        idle(block, ROUNDS, out);
    }
    fn run<const ROUNDS: u32>(device: &Device, out: &mut Buffer<[u32]>) -> Result {
        device.launch(spin::<ROUNDS>, Launch::Blocks(1), (out,))
    }
    on_each_device(|device| {
        let (tuner, mut out) = (Tuner::new([run::<200_000>, run::<2>, run::<300_000>]), device.zeros(1)?);
        tuner.best(device, (), |run| run(device, &mut out))?(device, &mut out)?;
        assert_holds(device, &out, [0])
    });
}
