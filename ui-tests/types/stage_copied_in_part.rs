//! A stage has room for two tiles, but may get only one, so its wait would never end.

use warpsafe::prelude::*;
use warpsafe::tensor::TensorMap;

type Row = Tile<f32, 1, 128>;

#[kernel(architecture = "sm_90")]
fn add_rows(block: Block<128>, a: TensorMap<Row>, b: TensorMap<Row>, out: Output<[f32]>) {
    let total = 0.0;
    let sources = |row| (a.tile(row, 0), (row < b.rows()).then(|| b.tile(row, 0)));
    let _pipeline = block.pipeline::<2, _>(a.rows(), sources);
    out.fill(|_| total);
}

fn main() {}
