//! Sorts of whole buffers and of segments, and top-k.

use super::data::{Element, Lengths, Source, Spread};
use super::race::{Bench, Measured, Rivals};
use crate::Result;
use warpsafe_algo::Order::{Ascending, Descending};

pub fn keys<K: Element>(bench: &Bench, len: usize, spread: Spread) -> Result<Measured> {
    let keys = bench.made::<K>(len, Source::new(spread, len))?;
    let (mut ours, theirs) = (bench.device.zeros(len)?, bench.device.zeros(len)?);
    let measured = bench.race(
        || bench.algo.sort(&keys, Ascending, &mut ours),
        Rivals {
            functions: &[("CUB", "sort")],
            element: K::NAME,
            arguments: &[keys.address(), theirs.address(), len as u64],
            torch: (spread == Spread::Uniform).then_some(("sort", &[len])),
            bytes: 2 * len * size_of::<K>(),
            ..Rivals::default()
        },
    )?;
    bench.compare(&ours, &theirs, 0.0).map(|()| measured)
}

pub fn pairs<K: Element>(bench: &Bench, len: usize, spread: Spread) -> Result<Measured> {
    let (keys, values) = (bench.made::<K>(len, Source::new(spread, len))?, bench.random::<K>(len)?);
    let zeros = || bench.device.zeros::<K>(len);
    let (mut ours, theirs) = ((zeros()?, zeros()?), (zeros()?, zeros()?));
    let measured = bench.race(
        || bench.algo.sort_pairs(&keys, &values, Ascending, &mut ours.0, &mut ours.1),
        Rivals {
            functions: &[("CUB", "sort_pairs")],
            element: K::NAME,
            arguments: &[
                keys.address(),
                theirs.0.address(),
                len as u64,
                values.address(),
                theirs.1.address(),
            ],
            bytes: 4 * len * size_of::<K>(),
            ..Rivals::default()
        },
    )?;
    bench.compare(&ours.0, &theirs.0, 0.0).and(bench.compare(&ours.1, &theirs.1, 0.0)).map(|()| measured)
}

/// CUB groups the segments by length in each call, so `segments`, which counts them, is in our time.
pub fn segments<K: Element>(bench: &Bench, len: usize, lengths: Lengths) -> Result<Measured> {
    let (keys, offsets) = (bench.random::<K>(len)?, bench.offsets(len, lengths)?);
    let (mut ours, theirs) = (bench.device.zeros(len)?, bench.device.zeros(len)?);
    let (count, algo) = (offsets.len() - 1, bench.algo);
    let rows = [count, len / count];
    let measured = bench.race(
        || algo.segmented_sort(&keys, &algo.segments(&offsets)?, Ascending, &mut ours),
        Rivals {
            functions: &[("CUB", "segmented_sort"), ("CUB", "segmented_radix_sort")],
            element: K::NAME,
            arguments: &[keys.address(), theirs.address(), len as u64, offsets.address(), count as u64],
            torch: matches!(lengths, Lengths::Equal(_)).then_some(("sort", &rows)),
            bytes: 2 * len * size_of::<K>(),
            flops: 0,
            waits: true,
        },
    )?;
    bench.compare(&ours, &theirs, 0.0).map(|()| measured)
}

pub fn top_k<K: Element>(bench: &Bench, [rows, cols, k]: [usize; 3], spread: Spread) -> Result<Measured> {
    let source = Source::new(spread, cols);
    let input = bench.made::<K>(rows * cols, source)?.into_matrix(rows, cols)?;
    let mut keys = bench.device.zeros(rows * k)?.into_matrix(rows, k)?;
    let mut columns = bench.device.zeros(rows * k)?.into_matrix(rows, k)?;
    let measured = bench.race(
        || bench.algo.top_k(&input, Descending, &mut keys, &mut columns),
        Rivals {
            element: K::NAME,
            torch: Some((
                if spread == Spread::Sorted { "top_k_ascending" } else { "top_k" },
                &[rows, cols, k],
            )),
            bytes: rows * cols * size_of::<K>(),
            ..Rivals::default()
        },
    )?;
    let columns = bench.device.download(&columns)?;
    for row in [0, rows / 2, rows - 1] {
        let (value, mut expected) = (
            |col: u32| source.element::<K>(row * cols + col as usize).real(),
            Vec::from_iter(0..cols as u32),
        );
        expected.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
        if columns[row * k..][..k] != expected[..k] {
            return Err(format!("row {row} is wrong").into());
        }
    }
    Ok(measured)
}
