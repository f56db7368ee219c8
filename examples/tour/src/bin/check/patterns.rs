//! Correct kernels, some of which use memory badly.

use crate::Case;
use warpsafe::Error;
use warpsafe::prelude::*;

const SIDE: usize = 128;
const LEN: usize = SIDE * SIDE;

fn square(device: &Device) -> Result<Buffer<Matrix<f32>>, Error> {
    device.zeros(LEN)?.into_matrix(SIDE, SIDE)
}

const TILES: Launch = Launch::Blocks(LEN / 1024);
const ALL_THREADS: Launch = Launch::Threads(LEN);

pub const ALL: &[Case] = &[
    ("transpose", |d| d.launch(transpose::<0>, TILES, (&square(d)?, &mut square(d)?))),
    ("padded_transpose", |d| d.launch(transpose::<1>, TILES, (&square(d)?, &mut square(d)?))),
    ("direct_transpose", |d| d.launch(direct_transpose, ALL_THREADS, (&square(d)?, &mut square(d)?))),
    ("shifted_copy", |d| d.launch(gather, ALL_THREADS, (1, 3, &d.zeros(LEN)?, &mut d.zeros(LEN)?))),
    ("strided_copy", |d| d.launch(gather, ALL_THREADS, (3, 0, &d.zeros(LEN)?, &mut d.zeros(LEN)?))),
    ("strided_floats", |d| d.launch(strided::<f32>, ALL_THREADS, (4, &d.zeros(LEN)?, &mut d.zeros(LEN)?))),
    ("strided_doubles", |d| d.launch(strided::<f64>, ALL_THREADS, (2, &d.zeros(LEN)?, &mut d.zeros(LEN)?))),
    ("strided_vectors", |d| {
        d.launch(strided::<Vec4<f32>>, ALL_THREADS, (4, &d.zeros(LEN)?, &mut d.zeros(LEN)?))
    }),
];

#[kernel]
fn transpose<const PAD: usize>(block: Block<256>, input: Global<Matrix<f32>>, out: Output<Matrix<f32>>) {
    let ((top, left), out) = out.tile::<32, 32, _>(block);
    let tile = block.shared::<Tile<f32, 32, 32, PAD>>(|(r, c)| input.get_or((left + r, top + c), 0.0));
    let tile = block.sync(&tile);
    out.fill(|(r, c)| tile[(c, r)]);
}

#[kernel]
fn direct_transpose(_: Block<256>, input: Global<Matrix<f32>>, out: Output<Matrix<f32>>) {
    out.fill(|(r, c)| input[(c, r)]);
}

#[kernel]
fn gather(_: Block<256>, step: usize, first: usize, input: Global<[f32]>, out: Output<[f32]>) {
    out.fill(|i| input.get_or(first + step * i.0, 0.0));
}

#[kernel]
fn strided<T: DeviceCopy>(block: Block<256>, step: usize, input: Global<[T]>, out: Output<[T]>) {
    let (start, out) = out.chunk(block, 256);
    let tile = block.shared::<[T; 256]>(|i| input[start + i]);
    let tile = block.sync(&tile);
    out.fill(|i| tile[i * step % 256]);
}
