//! The data and the launches of each pair of twins.

mod butterflies;
mod compute;
mod graphics;
mod lines;
mod rows;
mod search;
mod tiles;

use super::pair::Argument::{Buffer, Filter, Float, Refill, Size, Word};
use super::pair::{Bench, Measured, Twin, Work};
use crate::Result;
use fastrand::Rng;
use std::array::from_fn;
use warpsafe::{Launch, Vec4};

type Case = fn(&Bench, usize) -> Result<Measured>;

const LINE: [usize; 3] = [1 << 20, 1 << 26, 50_000_017];
const SQUARE: [usize; 3] = [1024, 8192, 5003];

/// Each at a small, a large and a ragged size.
pub const ALL: &[(&str, [usize; 3], Case)] = &[
    ("saxpy", LINE, lines::saxpy),
    ("saxpy4", [1 << 18, 1 << 24, 12_500_003], lines::saxpy4),
    ("sum", LINE, lines::sum),
    ("tree_sum", LINE, lines::tree_sum),
    ("halve_until_small", [1 << 20, 1 << 25, 256 * 78_127], lines::halve_until_small),
    ("histogram", LINE, lines::histogram),
    ("compact", [1 << 20, 1 << 24, 10_000_019], lines::compact),
    ("radix_scatter", LINE, lines::radix_scatter),
    ("scan", LINE, lines::scan),
    ("transpose", SQUARE, tiles::transpose),
    ("sgemm", [512, 4096, 3004], tiles::sgemm),
    ("jacobi", SQUARE, tiles::jacobi),
    ("convolve", SQUARE, tiles::convolve),
    ("mandelbrot", SQUARE, tiles::mandelbrot),
    ("bitonic_sort", LINE, butterflies::bitonic_sort),
    ("bitonic_step", [1 << 20, 1 << 26, 1024 * 48_829], butterflies::bitonic_step),
    ("fft", [1 << 19, 1 << 25, 20_000_003], butterflies::fft),
    ("softmax_wide", [256, 16_384, 10_007], rows::softmax_wide),
    ("softmax_narrow", [4096, 262_144, 150_001], rows::softmax_narrow),
    ("spmv", [1 << 14, 1 << 20, 700_001], rows::spmv),
    ("n_body", [4096, 131_072, 50_021], compute::n_body),
    ("black_scholes", [1 << 19, 1 << 25, 20_000_003], compute::black_scholes),
    ("sha256", [1 << 16, 1 << 22, 3_000_017], compute::sha256),
    ("nearest_centroid", [1 << 16, 1 << 22, 3_000_017], search::nearest_centroid),
    ("lower_bounds", [1 << 18, 1 << 24, 10_000_019], search::lower_bounds),
    ("edit_distance", [1 << 16, 1 << 22, 3_000_017], search::edit_distance),
    ("resize", SQUARE, graphics::resize),
    ("trace", [1 << 16, 1 << 22, 3_000_017], graphics::trace),
];

fn float(random: &mut Rng) -> f32 {
    random.f32() * 2.0 - 1.0
}

fn four_floats(random: &mut Rng) -> Vec4<f32> {
    Vec4::from_fn(|_| float(random))
}
