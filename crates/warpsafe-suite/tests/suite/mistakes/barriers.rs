//! A barrier was missing, or some threads never reached it.

use super::halve;
use crate::harness::*;
use crate::listing::barriers;
use warpsafe::compiled;
use warpsafe::prelude::*;
use warpsafe_examples::reductions::block_reduce;

#[test]
fn threads_past_the_end_still_reach_the_barrier() {
    #[kernel]
    fn maxima(block: Block<32>, input: Global<[u32]>, out: Output<[u32]>) {
        let values = block.shared::<[u32; 32]>(|_| input.get_or(block.grid().thread(), 0));
        let values = block.sync(&values);
        out.chunk(block, 4)
            .1
            .fill(|group| values.slice(8 * group..8 * group + 8).iter().fold(0, |a, &b| a.max(b)));
    }
    on_each_device(|device| {
        let (input, mut out) =
            (device.upload(&Vec::from_iter((0..40).map(|i| 7 * i % 23)))?, device.zeros(5)?);
        device.launch(maxima, Launch::Threads(40), (&input, &mut out))?;
        assert_holds(device, &out, [21, 22, 20, 21, 22])
    });
}

#[test]
fn bins_are_zeroed_before_anyone_adds_to_them() {
    #[kernel]
    fn histogram(block: Block<128>, input: Global<[usize]>, out: Output<[u32]>) {
        let mut bins = block.shared::<[u32; 8]>(|_| 0);
        block.sync(&mut bins).atomic()[input[block.thread()]].add(1);
        let bins = block.sync(&bins);
        out.chunk(block, 8).1.fill(|bin| bins[bin]);
    }
    assert_eq!(barriers(compiled(histogram)), (2, 0));
    on_each_device(|device| {
        let (input, mut out) =
            (device.upload(&Vec::from_iter((0..128).map(|i| i * i % 8)))?, device.zeros(8)?);
        device.launch(histogram, Launch::Blocks(1), (&input, &mut out))?;
        assert_holds(device, &out, [32, 64, 0, 0, 32, 0, 0, 0])
    });
}

#[test]
fn a_tile_is_not_refilled_while_it_is_read() {
    #[kernel]
    fn transpose(block: Block<256>, input: Global<[f32]>, out: Output<[f32]>) {
        let (mut tile, mut rest) =
            (block.shared::<Tile<f32, 16, 16>>(|_| 0.0), out.chunk(block, input.len()).1);
        for matrix in input.as_chunks::<256>().0 {
            block.sync(&mut tile).fill(|(r, c)| matrix[16 * r + c]);
            let (tile, (out, later)) = (block.sync(&tile), rest.split_at(256));
            out.fill(|i| tile[(i % 16, i / 16)]);
            rest = later;
        }
    }
    assert_eq!(barriers(compiled(transpose)), (0, 2));
    on_each_device(|device| {
        let (input, mut out) =
            (device.upload(&Vec::from_iter((0..768).map(|i| i as f32)))?, device.zeros(768)?);
        device.launch(transpose, Launch::Blocks(1), (&input, &mut out))?;
        assert_holds(device, &out, (0..768).map(|i| (i / 256 * 256 + i % 16 * 16 + i / 16 % 16) as f32))
    });
}

#[test]
fn the_last_steps_of_a_reduction_do_not_rely_on_lockstep() {
    #[kernel]
    fn dot(block: Block<64>, x: Global<[f32]>, y: Global<[f32]>, out: Output<[[f32; 2]]>) {
        let product = x[block.thread()] * y[block.thread()];
        let by_barriers = halve(block, block.shared::<[f32; 64]>(|_| product));
        out.set(block, [by_barriers, block_reduce(block, product, |a, b| a + b)]);
    }
    on_each_device(|device| {
        let (x, mut out) = (device.upload(&Vec::from_iter((1..=64).map(|i| i as f32)))?, device.zeros(1)?);
        device.launch(dot, Launch::Blocks(1), (&x, &device.upload(&[2.0; 64])?, &mut out))?;
        assert_holds(device, &out, [[4160.0; 2]])
    });
}
