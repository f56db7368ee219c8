//! An index ran past an edge or wrapped, or part of the output was never reached.

use crate::harness::*;
use warpsafe::prelude::*;
use warpsafe_examples::tiles::matmul;

/// Second differences, from a tile that holds the block's cells and one more on each side.
fn differences(block: Block<64>, out: Output<[f32]>, cell: impl Fn(usize) -> f32) {
    let (start, out) = out.chunk(block, 64);
    let tile = block.shared::<[f32; 66]>(|i| cell((start.0 + i).wrapping_sub(1)));
    let tile = block.sync(&tile);
    out.fill(|t| tile[t] - 2.0 * tile[t + 1] + tile[t + 2]);
}

fn squares(device: &Device) -> Result<Buffer<[f32]>> {
    device.upload(&Vec::from_iter((0..128).map(|i| (i * i) as f32)))
}

#[test]
fn a_halo_states_what_lies_outside_the_array() {
    #[kernel]
    fn guarded(block: Block<64>, input: Global<[f32]>, out: Output<[f32]>) {
        differences(block, out, |i| input.get_or(i, 0.0));
    }
    on_each_device(|device| {
        let mut out = device.zeros(128)?;
        device.launch(guarded, Launch::Blocks(2), (&squares(device)?, &mut out))?;
        assert_holds(device, &out, [1.0].into_iter().chain([2.0; 126]).chain([-16_382.0]))
    });
}

#[test]
fn a_halo_with_no_range_test_is_stopped() {
    #[kernel]
    fn unguarded(block: Block<64>, input: Global<[f32]>, out: Output<[f32]>) {
        differences(block, out, |i| input[i]);
    }
    in_child(&[], || {
        for device in &devices() {
            let (input, mut out) = (squares(device).unwrap(), device.zeros(128).unwrap());
            let failure = failure(device, device.launch(unguarded, Launch::Blocks(2), (&input, &mut out)));
            let index = [usize::MAX, 128][failure.block];
            assert_eq!(
                failure.message,
                format!("index out of bounds: the len is 128 but the index is {index}")
            );
            assert_eq!(failure.line, line_of(include_str!("indexing.rs"), "fn unguarded(", "input[i]"));
        }
    });
}

/// Both factors, and room for their product.
fn matrices(device: &Device) -> Result<[Buffer<Matrix<f32>>; 3]> {
    let matrix = |element: fn(usize, usize) -> usize| {
        device.upload(&Vec::from_iter((0..400).map(|i| element(i / 20, i % 20) as f32)))?.into_matrix(20, 20)
    };
    Ok([matrix(|i, k| i + k)?, matrix(|_, j| j + 1)?, matrix(|_, _| 0)?])
}

#[test]
fn tiles_cover_a_matrix_that_they_do_not_divide() {
    on_each_device(|device| {
        let [a, b, mut c] = matrices(device)?;
        assert_eq!(c.tiles(16, 16), Launch::Blocks(4));
        device.launch(matmul, c.tiles(16, 16), (&a, &b, &mut c))?;
        assert_eq!(device.download(&c)?.iter().sum::<f32>(), 1_596_000.0);
        assert_holds(device, &c, (0..400).map(|at| ((20 * (at / 20) + 190) * (at % 20 + 1)) as f32))
    });
}

#[test]
fn a_grid_that_was_rounded_down_is_stopped() {
    in_child(&[], || {
        on_each_device(|device| {
            let [a, b, mut c] = matrices(device)?;
            let launched = device.launch(matmul, Launch::Blocks((a.rows() / 16).pow(2)), (&a, &b, &mut c));
            assert_mentions(
                failure(device, launched),
                &["too small for its output", "needs 4 blocks, but has 1"],
            );
            assert_holds(device, &c, [0.0; 400])
        });
    });
}

#[test]
fn a_tile_load_past_the_edge_is_stopped() {
    #[kernel]
    fn unguarded(block: Block<256>, a: Global<Matrix<f32>>, b: Global<Matrix<f32>>, c: Output<Matrix<f32>>) {
        let ((top, left), c) = c.tile::<16, 16, _>(block);
        let ((row, col), mut sum) = (block.thread_2d::<16, 16>(), 0.0);
        for step in (0..a.cols()).step_by(16) {
            let a = block.shared::<Tile<f32, 16, 16>>(|(r, k)| a[(top + r, step + k)]);
            let b = block.shared::<Tile<f32, 16, 16>>(|(k, c)| b[(step + k, left + c)]);
            let (a, b) = block.sync((&a, &b));
            sum += (0..16).map(|k| a[(row, k)] * b[(k, col)]).sum::<f32>();
        }
        c.fill(|_| sum);
    }
    in_child(&[], || {
        for device in &devices() {
            let [a, b, mut c] = matrices(device).unwrap();
            let launched = device.launch(unguarded, c.tiles(16, 16), (&a, &b, &mut c));
            assert_mentions(failure(device, launched), &["out of bounds: the size is 20 x 20", file!()]);
        }
    });
}

#[test]
fn a_position_does_not_wrap_at_32_bits() {
    #[kernel]
    fn starts(block: Block<256>, rows: Global<[u32]>, out: Output<[usize]>) {
        out.set(block, rows[block.index()] as usize * 32_768);
    }
    on_each_device(|device| {
        let mut out = device.zeros(2)?;
        device.launch(starts, Launch::Blocks(2), (&device.upload(&[1, 65_536])?, &mut out))?;
        assert_holds(device, &out, [32_768, 2_147_483_648])
    });
}

#[test]
fn a_block_smaller_than_its_tile_leaves_nothing_out() {
    #[kernel]
    fn double<const N: usize>(block: Block<N>, input: Global<[i32]>, out: Output<[i32]>) {
        let (start, tile) = out.chunk(block, 64);
        tile.fill(|i| 2 * input[start + i]);
    }
    on_each_device(|device| {
        let input = device.upload(&Vec::from_iter(1..=128))?;
        let (mut by_64, mut by_32) = (device.zeros(128)?, device.zeros(128)?);
        device.launch(double::<64>, Launch::Blocks(2), (&input, &mut by_64))?;
        device.launch(double::<32>, Launch::Blocks(2), (&input, &mut by_32))?;
        assert_holds(device, &by_64, (2..=256).step_by(2))?;
        assert_holds(device, &by_32, (2..=256).step_by(2))
    });
}
