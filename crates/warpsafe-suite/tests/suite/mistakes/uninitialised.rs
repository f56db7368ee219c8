//! Shared memory was read before it was written, or still held an earlier use's values.

use super::halve;
use crate::harness::*;
use warpsafe::prelude::*;
use warpsafe_examples::reductions::warp_reduce;

#[test]
fn a_slot_keeps_nothing_from_the_last_launch() {
    #[kernel]
    fn accumulate(block: Block<32>, x: f64, out: Output<[f64]>) {
        let mut slots = block.shared::<[f64; 4]>(|_| 0.0);
        block.sync(&mut slots).split_at(1).0.each().for_each(|(_, mut slot)| *slot += x);
        out.set(block, block.sync(&slots)[0]);
    }
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        [3.0, 40.0, 500.0].into_iter().try_for_each(|x| {
            device.launch(accumulate, Launch::Blocks(1), (x, &mut out))?;
            assert_holds(device, &out, [x])
        })
    });
}

#[test]
fn slots_past_the_input_are_given_a_value() {
    #[kernel]
    fn dot(block: Block<32>, a: Global<[f32]>, b: Global<[f32]>, out: Output<[f32]>) {
        out.set(block, halve(block, block.shared::<[f32; 8]>(|t| a.get_or(t, 0.0) * b.get_or(t, 0.0))));
    }
    on_each_device(|device| {
        let (a, b) =
            (device.upload(&[1.0, 2.0, 3.0, 4.0, 5.0])?, device.upload(&[6.0, 7.0, 8.0, 9.0, 10.0])?);
        let mut out = device.zeros(1)?;
        device.launch(dot, Launch::Blocks(1), (&a, &b, &mut out))?;
        assert_holds(device, &out, [130.0])
    });
}

fn warp_total(block: Block<128>, values: Global<[i32]>) -> i32 {
    warp_reduce(block.warp(), values.get_or(block.thread(), 0), |a, b| a + b)
}

fn inputs(device: &Device) -> Result<[Buffer<[i32]>; 2]> {
    Ok([device.upload(&[1; 128])?, device.upload(&Vec::from_iter(1..=50))?])
}

#[test]
fn every_warp_replaces_its_old_partial_sum() {
    #[kernel]
    fn sums(block: Block<128>, a: Global<[i32]>, b: Global<[i32]>, out: Output<[[i32; 2]]>) {
        let mut partials = block.shared::<[i32; 4]>(|_| 0);
        let totals = [a, b].map(|values| {
            block.sync(&mut partials).set(block.warp(), warp_total(block, values));
            block.sync(&partials).iter().sum()
        });
        out.set(block, totals);
    }
    on_each_device(|device| {
        let ([a, b], mut out) = (inputs(device)?, device.zeros(1)?);
        device.launch(sums, Launch::Blocks(1), (&a, &b, &mut out))?;
        assert_holds(device, &out, [[128, 1275]])
    });
}

/// The faulty guard is here, but each sum allocates its own scratch, so no old value is left to read.
#[test]
fn a_warp_that_stores_nothing_leaves_no_old_partial_sum_in_fresh_scratch() {
    #[kernel]
    fn sums(block: Block<128>, a: Global<[i32]>, b: Global<[i32]>, out: Output<[[i32; 2]]>) {
        let totals = [a, b].map(|values| {
            let (mut partials, partial) = (block.shared::<[i32; 4]>(|_| 0), warp_total(block, values));
            for (_, mut slot) in block.sync(&mut partials).chunk(block.warp(), 1).1.each() {
                if block.thread() < values.len() {
                    *slot = partial;
                }
            }
            block.sync(&partials).iter().sum()
        });
        out.set(block, totals);
    }
    on_each_device(|device| {
        let ([a, b], mut out) = (inputs(device)?, device.zeros(1)?);
        device.launch(sums, Launch::Blocks(1), (&a, &b, &mut out))?;
        assert_holds(device, &out, [[128, 1275]])
    });
}
