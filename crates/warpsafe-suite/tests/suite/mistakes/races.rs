//! Blocks raced in global memory.

use crate::harness::*;
use warpsafe::prelude::*;
use warpsafe_examples::reductions::block_reduce;

#[test]
fn blocks_that_share_a_cell_lose_no_addition() {
    #[kernel]
    fn fold(block: Block<32>, g: Global<Matrix<f32>>, sums: Output<[f32]>) {
        let (j, sums) = (block.index(), sums.atomic());
        for (c, value) in g.row(j).each(block) {
            sums[4 * (j % 2) + c].add(value);
        }
    }
    on_each_device(|device| {
        let g = device.upload(&Vec::from_iter((0..24).map(|i| i as f32)))?.into_matrix(6, 4)?;
        let mut sums = device.zeros(8)?;
        device.launch(fold, Launch::Blocks(6), (&g, &mut sums))?;
        assert_holds(device, &sums, [24.0, 27.0, 30.0, 33.0, 36.0, 39.0, 42.0, 45.0])
    });
}

#[test]
fn a_relaxation_step_writes_to_a_second_buffer() {
    #[kernel]
    fn relax(block: Block<32>, x: Global<[f32]>, b: Global<[f32]>, out: Output<[f32]>) {
        let (start, out) = out.chunk(block, 4);
        out.fill(|t| {
            let i = start.0 + t;
            (b[i] + x.get_or(i.wrapping_sub(1), 0.0) + x.get_or(i + 1, 0.0)) / 2.0
        });
    }
    on_each_device(|device| {
        let (x, mut out) = (device.upload(&[0.0, 1.0, 4.0, 9.0, 16.0, 25.0, 36.0, 49.0])?, device.zeros(8)?);
        device.launch(relax, Launch::Blocks(2), (&x, &device.upload(&[2.0; 8])?, &mut out))?;
        assert_holds(device, &out, [1.5, 3.0, 6.0, 11.0, 18.0, 27.0, 38.0, 19.0])
    });
}

#[test]
fn the_last_block_sees_every_partial_sum() {
    #[kernel]
    fn sum(block: Block<64>, input: Global<[i32]>, partials: HandOff<i32>, total: Output<[i32]>) {
        let (partial, total) =
            (block_reduce(block, input[block.grid().thread()], |a, b| a + b), total.atomic());
        if let Some(partials) = partials.give(block, partial)
            && block.thread() == 0
        {
            total[0].set(partials.iter().sum());
        }
    }
    on_each_device(|device| {
        let (mut partials, mut total) = (device.zeros(4)?, device.zeros(1)?);
        let input = device.upload(&Vec::from_iter(0..256))?;
        device.launch(sum, Launch::Blocks(4), (&input, &mut partials, &mut total))?;
        assert_holds(device, &partials, [2016, 6112, 10_208, 14_304])?;
        assert_holds(device, &total, [32_640])
    });
}
