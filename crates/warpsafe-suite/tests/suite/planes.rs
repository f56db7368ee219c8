//! The divisions of a matrix or a tile, by every team. Each element records its position and the
//! thread that wrote it.

use crate::harness::*;
use warpsafe::prelude::*;

/// The row, the column and the thread's number in the grid.
type Stamp = [usize; 3];

fn check(
    (rows, cols): (usize, usize),
    launch: fn(&Device, &mut Buffer<Matrix<Stamp>>) -> Result,
    writer: fn(usize, usize) -> usize,
) {
    on_each_device(|device| {
        let mut out = device.upload(&vec![[usize::MAX; 3]; rows * cols])?.into_matrix(rows, cols)?;
        launch(device, &mut out)?;
        assert_holds(device, &out, (0..rows).flat_map(|r| (0..cols).map(move |c| [r, c, writer(r, c)])))
    });
}

/// Each test gives the size of its matrix, its number of blocks, its kernel and who writes what.
macro_rules! tests {
    ($(
        $name:ident: $size:expr, $blocks:expr,
        |$block:ident, $out:ident, $me:ident| $body:block, $writer:expr;
    )*) => {$(
        #[test]
        fn $name() {
            #[kernel]
            fn divide($block: Block<64>, $out: Output<Matrix<Stamp>>) {
                let $me = $block.grid().thread().0;
                $body
            }
            check($size, |device, out| device.launch(divide, Launch::Blocks($blocks), (out,)), $writer);
        }
    )*};
}
tests! {
    each_element: (13, 23), 2, |block, out, me| {
        out.each().for_each(|((r, c), mut element)| *element = [r, c, me]);
    }, |r, c| (23 * r + c) % 128;

    a_row_for_each_block: (3, 70), 4, |block, out, me| {
        let (r, out) = out.row(block);
        out.fill(|c| [r, c, me]);
    }, |r, c| 64 * r + c % 64;

    a_row_for_each_warp: (5, 37), 3, |block, out, me| {
        let (r, out) = out.row(block.warp());
        out.fill(|c| [r, c, me]);
    }, |r, c| 32 * r + c % 32;

    a_row_for_each_thread: (70, 3), 2, |block, out, me| {
        let (r, out) = out.row(Thread);
        out.fill(|c| [r, c, me]);
    }, |r, _| r;

    rows_of_a_blocks_tile: (3, 50), 4, |block, out, me| {
        let ((top, left), out) = out.tile::<2, 40, _>(block);
        let (r, out) = out.row(block.warp());
        out.fill(|c| [top + r, left + c, me]);
    }, |r, c| 64 * (r / 2 * 2 + c / 40) + 32 * (r % 2) + c % 40 % 32;

    rows_of_a_warps_tile: (40, 5), 2, |block, out, me| {
        let ((top, left), out) = out.tile::<32, 3, _>(block.warp());
        let (r, out) = out.row(Thread);
        out.fill(|c| [top + r, left + c, me]);
    }, |r, c| 32 * (r / 32 * 2 + c / 3) + r % 32;

    a_row_and_a_tile_of_a_threads_tile: (9, 10), 1, |block, out, me| {
        let ((top, left), out) = out.tile::<1, 4, _>(Thread);
        let (r, out) = out.tile::<1, 4, _>(Thread).1.row(Thread);
        out.fill(|c| [top + r, left + c, me]);
    }, |r, c| 3 * r + c / 4;

    a_tile_for_each_block: (17, 20), 7, |block, out, me| {
        let ((top, left), out) = out.tile::<8, 16, _>(block);
        out.fill(|(r, c)| [top + r, left + c, me]);
    }, |r, c| 64 * (r / 8 * 2 + c / 16) + (r % 8 * 16 + c % 16) % 64;

    a_tile_for_each_thread: (17, 25), 2, |block, out, me| {
        let ((top, left), mut out) = out.tile::<2, 3, _>(Thread);
        for r in 0..out.rows() {
            for c in 0..out.cols() {
                out[(r, c)] = [top + r, left + c, me];
            }
        }
    }, |r, c| r / 2 * 9 + c / 3;

    tiles_nest_from_the_grid_to_the_thread: (21, 19), 4, |block, out, me| {
        let (a, out) = out.tile::<16, 16, _>(block);
        let (b, out) = out.tile::<8, 16, _>(block.warp());
        let (c, out) = out.tile::<2, 2, _>(Thread);
        out.fill(|d| [a.0 + b.0 + c.0 + d.0, a.1 + b.1 + c.1 + d.1, me]);
    }, |r, c| 64 * (r / 16 * 2 + c / 16) + 32 * (r % 16 / 8) + r % 8 / 2 * 8 + c % 16 / 2;

    mine_in_a_whole_tile: (16, 8), 2, |block, out, me| {
        let ((top, left), out) = out.tile::<8, 8, _>(block);
        let ((r, c), mut element) = out.mine();
        *element = [top + r, left + c, me];
    }, |r, c| 8 * r + c;

    tiles_and_rows_of_a_padded_shared_tile: (40, 6), 1, |block, out, me| {
        let mut staged = block.shared::<Tile<Stamp, 40, 6, 1>>(|_| [0; 3]);
        let ((top, left), tile) = block.sync(&mut staged).tile::<20, 6, _>(block.warp());
        let (r, row) = tile.row(Thread);
        row.fill(|c| [top + r, left + c, me]);
        let staged = block.sync(&staged);
        out.fill(|at| staged[at]);
    }, |r, _| r / 20 * 32 + r % 20;
}
