//! The first keys of each row: in registers, in parts, and by sorting.

use crate::harness::{Random, assert_holds, assert_same};
use crate::{awkward_float, bits, for_cases, poisoned};
use warpsafe_algo::Order::{Ascending, Descending};
use warpsafe_algo::mapped;

#[test]
fn the_leftmost_of_equal_keys_comes_first() {
    let cases = [
        (0, 5, 2),
        (3, 5, 0),
        (1, 1, 1),
        (5, 33, 32),
        (2, 1500, 33),
        (1, 4101, 5),
        (2, 300, 256),
        (2, 300, 300),
    ];
    let more = [(5000, 3001, 32), (1, 3_000_001, 32), (3, 500_000, 200), (7, 20_000, 1000)];
    for_cases(&cases, &more, |device, algo, random, (rows, cols, k)| {
        let spreads: [fn(&mut Random) -> f32; 3] = [awkward_float, Random::float, |_| f32::from_bits(!0)];
        for (spread, order) in spreads.into_iter().zip([Ascending, Descending, Descending]) {
            let input = random.many(rows * cols, spread);
            let mut keys = poisoned(device, rows * k)?.into_matrix(rows, k)?;
            let mut columns = poisoned(device, rows * k)?.into_matrix(rows, k)?;
            algo.top_k(&device.upload(&input)?.into_matrix(rows, cols)?, order, &mut keys, &mut columns)?;
            let best = input.chunks(cols).flat_map(|row| {
                let mut row = Vec::from_iter(row.iter().copied().zip(0..));
                row.sort_by(
                    |a, b| if order == Ascending { a.0.total_cmp(&b.0) } else { b.0.total_cmp(&a.0) },
                );
                row.into_iter().take(k)
            });
            let (best_keys, best_columns): (Vec<f32>, Vec<u32>) = best.unzip();
            assert_same(&bits(&device.download(&keys)?), &bits(&best_keys));
            assert_holds(device, &columns, best_columns)?;
        }
        Ok(())
    });
}

#[test]
fn keys_of_eight_bytes_can_be_mapped() {
    for_cases(&[(3000, 7), (700, 100)], &[(2_000_003, 100)], |device, algo, random, (cols, k)| {
        let input = random.many(cols, |random| f64::from(random.float()) / 3.0);
        let (mut keys, mut columns) =
            (poisoned(device, k)?.into_matrix(1, k)?, poisoned(device, k)?.into_matrix(1, k)?);
        let row = device.upload(&input)?.into_matrix(1, cols)?;
        algo.top_k(mapped(&row, f64::abs), Descending, &mut keys, &mut columns)?;
        let mut expected = Vec::from_iter(0..cols as u32);
        expected.sort_by(|&a, &b| input[b as usize].abs().total_cmp(&input[a as usize].abs()));
        assert_holds(device, &keys, expected[..k].iter().map(|&col| input[col as usize].abs()))?;
        assert_holds(device, &columns, expected.into_iter().take(k))
    });
}
