//! The algorithms on streams, in graphs, and on parts of buffers.

use crate::harness::{Random, Result, assert_holds, assert_same, on_each_device};
use warpsafe::prelude::*;
use warpsafe_algo::{Algorithms, Order};

#[test]
fn a_graph_of_algorithms_follows_its_input() {
    on_each_device(|device| {
        for len in [1000, if device.is_gpu() { 1_000_003 } else { 9001 }] {
            let (stream, mut random) = (device.stream()?, Random(1));
            let (mut input, mut sorted, mut totals) =
                (device.zeros(len + 1)?, device.zeros(len)?, device.zeros(len)?);
            let mut graph = stream.capture(|stream| {
                let algo = Algorithms::new(stream);
                algo.sort(&input.slice(1..), Order::Ascending, &mut sorted)?;
                algo.inclusive_scan(&sorted, 0, u32::wrapping_add, &mut totals)
            })?;
            for _ in 0..3 {
                let mut keys = random.many(len + 1, |random| random.bits() as u32);
                device.overwrite(&mut input, &keys)?;
                graph.replay()?;
                keys[1..].sort_unstable();
                let add = |total: &mut u32, key: &u32| {
                    *total = total.wrapping_add(*key);
                    Some(*total)
                };
                assert_holds(device, &totals, keys[1..].iter().scan(0, add))?;
            }
        }
        Ok(())
    });
}

/// `run` must give the same on parts of wider matrices as on whole ones, and leave the gaps alone.
fn check_pitched(
    device: &Device,
    (rows, cols): (usize, usize),
    out_cols: usize,
    run: impl Fn(&Buffer<Matrix<f32>>, &mut Buffer<Matrix<f32>>) -> Result,
) -> Result {
    let (data, out_rows) = (Random(2).floats(rows * cols), if out_cols == rows { cols } else { rows });
    let mut whole = device.zeros(out_rows * out_cols)?.into_matrix(out_rows, out_cols)?;
    run(&device.upload(&data)?.into_matrix(rows, cols)?, &mut whole)?;
    for (start, extra) in [(0, 1), (0, 2), (0, 4), (1, 3), (4, 8)] {
        let wider = |rows, cols: usize| {
            device.upload(&vec![f32::MAX; rows * (cols + extra)])?.into_matrix(rows, cols + extra)
        };
        let (mut input, mut out) = (wider(rows, cols)?, wider(out_rows, out_cols)?);
        let (mut input, mut part) =
            (input.slice_mut(.., start..start + cols), out.slice_mut(.., start..start + out_cols));
        device.overwrite(&mut input, &data)?;
        run(&input, &mut part)?;
        let (found, expected) = (device.download(&part)?, device.download(&whole)?);
        found.iter().zip(&expected).for_each(|(x, y)| assert!((x - y).abs() < 1e-5, "{x} is not {y}"));
        assert_same(
            &[device.download(&out)?.iter().filter(|&&x| x == f32::MAX).count()],
            &[out_rows * extra],
        );
    }
    Ok(())
}

#[test]
fn matrices_may_have_gaps_between_their_rows() {
    on_each_device(|device| {
        let algo = Algorithms::new(device);
        for sides @ (rows, cols) in [(36, 40), (160, 128), (5, 7)] {
            let (ones, b) = (
                device.upload(&vec![1.0; cols])?,
                device.upload(&Random(3).floats(cols * cols))?.into_matrix(cols, cols)?,
            );
            let a = device.upload(&Random(4).floats(rows * rows))?.into_matrix(rows, rows)?;
            check_pitched(device, sides, rows, |input, out| algo.transpose(input, out))?;
            check_pitched(device, sides, cols, |input, out| algo.softmax(input, out))?;
            check_pitched(device, sides, cols, |input, out| algo.layer_norm(input, &ones, &ones, 1e-5, out))?;
            check_pitched(device, sides, cols, |input, out| algo.matmul(input, &b, out))?;
            check_pitched(device, sides, cols, |input, out| algo.matmul(&a, input, out))?;
            check_pitched(device, sides, cols, |input, out| {
                algo.stencil(input, 5, |n| 0.5 * (n[0][1] + n[1][2]), out)
            })?;
            for k in [3, cols - 1] {
                let columns = || device.zeros::<u32>(rows * k)?.into_matrix(rows, k);
                check_pitched(device, sides, k, |input, out| {
                    algo.top_k(input, Order::Descending, out, &mut columns()?)
                })?;
            }
        }
        Ok(())
    });
}
