//! Sorts and transforms that work on pairs a stride apart.

use std::mem::swap;
use warpsafe::prelude::*;

/// Sorts each run of 512 keys in place. Barriers: 46.
#[kernel]
pub fn bitonic_sort(block: Block<256>, keys: Output<[u32]>) {
    let mut keys = keys.chunk(block, 512).1.boxed();
    let input = block.sync(&keys);
    let mut tile = block.shared::<[u32; 512]>(|i| input.get_or(i, u32::MAX));
    for level in 1..=9 {
        for step in (0..level).rev() {
            for (i, [mut a, mut b]) in block.sync(&mut tile).groups(1 << step) {
                if (*a > *b) == (i >> level & 1 == 0) {
                    swap(&mut *a, &mut *b);
                }
            }
        }
    }
    let (tile, out) = block.sync((&tile, &mut keys));
    out.fill(|i| tile[i]);
}

/// One bitonic step across the whole grid.
#[kernel]
pub fn bitonic_step(_: Block<256>, keys: Output<[u32]>, run: usize, stride: usize) {
    for (i, [mut a, mut b]) in keys.groups(stride) {
        if (*a > *b) == (i.0 & run == 0) {
            swap(&mut *a, &mut *b);
        }
    }
}

/// The real and the imaginary part.
pub type Complex = [f32; 2];

/// 512-point FFTs in place. Barriers: 10.
#[kernel]
pub fn fft(block: Block<256>, twiddles: Global<[Complex]>, data: Output<[Complex]>) {
    let twiddles = twiddles.slice(0..256);
    let mut data = data.chunk(block, 512).1.boxed();
    let input = block.sync(&data);
    let mut tile =
        block.shared::<[Complex; 512]>(|i| input.get_or(i.reverse_bits() >> (usize::BITS - 9), [0.0; 2]));
    for half in (0..9).map(|stage| 1 << stage) {
        for (i, [mut a, mut b]) in block.sync(&mut tile).groups(half) {
            let [re, im] = twiddles[i % half * (256 / half)];
            let t = [re * b[0] - im * b[1], re * b[1] + im * b[0]];
            (*a, *b) = ([a[0] + t[0], a[1] + t[1]], [a[0] - t[0], a[1] - t[1]]);
        }
    }
    let (tile, out) = block.sync((&tile, &mut data));
    out.fill(|i| tile[i]);
}
