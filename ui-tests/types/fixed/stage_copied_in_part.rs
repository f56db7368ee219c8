//! Each step copies all that its type names. A tile past the edge lands as zeros.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

type Row = Tile<f32, 1, 128>;

#[kernel(architecture = "sm_90")]
fn add_rows(block: Block<128>, a: TensorMap<Row>, b: TensorMap<Row>, out: Output<[f32]>) {
    let (mut total, at) = (0.0, (0, block.thread()));
    let sources = |row| (a.tile(row, 0), b.tile(row, 0));
    block.pipeline::<2, _>(a.rows(), sources).run(|stages| {
        (0..a.rows()).for_each(|_| stages.next(|(a, b)| total += a[at] + b[at]));
    });
    out.fill(|_| total);
}

fn main() {}
