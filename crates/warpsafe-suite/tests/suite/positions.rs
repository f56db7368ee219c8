//! Where a thread and its block are.

use crate::harness::*;
use warpsafe::prelude::*;

#[test]
fn positions_in_a_line() {
    #[kernel]
    fn locate(block: Block<96>, out: Output<[[usize; 8]]>) {
        let (grid, warp) = (block.grid(), block.warp());
        let (thread, lane) = (block.thread(), warp.thread());
        let sizes = [grid.blocks(), grid.threads(), block.threads()];
        out.set(
            Thread,
            [grid.thread().0, block.index(), thread, warp.index(), lane, sizes[0], sizes[1], sizes[2]],
        );
    }
    on_each_device(|device| {
        for size in [Launch::Blocks(3), Launch::Threads(193), Launch::Warps(7)] {
            let mut out = device.zeros(288)?;
            device.launch(locate, size, (&mut out,))?;
            assert_holds(
                device,
                &out,
                (0..288).map(|i| [i, i / 96, i % 96, i % 96 / 32, i % 32, 3, 288, 96]),
            )?;
        }
        Ok(())
    });
}

/// Every `(layer, row, column)`, with the column changing fastest.
fn in_order(layers: usize, rows: usize, cols: usize) -> impl Iterator<Item = (usize, usize, usize)> {
    (0..layers).flat_map(move |l| (0..rows).flat_map(move |r| (0..cols).map(move |c| (l, r, c))))
}

#[test]
fn threads_in_two_and_three_dimensions() {
    #[kernel]
    fn locate(block: Block<96>, flat: Output<[(usize, usize)]>, deep: Output<[(usize, usize, usize)]>) {
        flat.set(Thread, block.thread_2d::<8, 12>());
        deep.set(Thread, block.thread_3d::<2, 16, 3>());
    }
    on_each_device(|device| {
        let (mut flat, mut deep) = (device.upload(&[(99, 99); 192])?, device.upload(&[(99, 99, 99); 192])?);
        device.launch(locate, Launch::Blocks(2), (&mut flat, &mut deep))?;
        assert_holds(device, &flat, in_order(2, 8, 12).map(|(_, r, c)| (r, c)))?;
        assert_holds(device, &deep, in_order(2, 16, 3).chain(in_order(2, 16, 3)))
    });
}

#[test]
fn blocks_in_two_and_three_dimensions() {
    #[kernel]
    fn locate(
        block: Block<32>,
        cols: usize,
        flat: Output<[(usize, usize)]>,
        deep: Output<[(usize, usize, usize)]>,
    ) {
        flat.set(block, block.index_2d(cols));
        deep.set(block, block.index_3d(3, cols));
    }
    on_each_device(|device| {
        let (mut flat, mut deep) = (device.upload(&[(99, 99); 30])?, device.upload(&[(99, 99, 99); 30])?);
        device.launch(locate, Launch::Blocks(30), (5, &mut flat, &mut deep))?;
        assert_holds(device, &flat, in_order(1, 6, 5).map(|(_, r, c)| (r, c)))?;
        assert_holds(device, &deep, in_order(2, 3, 5))
    });
}
