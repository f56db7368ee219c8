//! The cases. The sizes of tiles and the like were chosen on the first list.

use super::data::Lengths::{Below, Equal, Pareto};
use super::data::Spread::{Skewed, Sorted, Uniform};
use super::race::{Bench, Measured};
use super::{lines, matrices, sorts};
use crate::Result;
use half::bf16;

pub type Case = (&'static str, fn(&Bench) -> Result<Measured>);

pub const TUNED: &[Case] = &[
    ("segmented sort, 2^26 u32, length 256", |b| sorts::segments::<u32>(b, 1 << 26, Equal(256))),
    ("segmented sort, 2^26 u32, length 32", |b| sorts::segments::<u32>(b, 1 << 26, Equal(32))),
    ("segmented sort, 2^26 u32, length 4096", |b| sorts::segments::<u32>(b, 1 << 26, Equal(4096))),
    ("segmented sort, 2^26 u32, Pareto", |b| sorts::segments::<u32>(b, 1 << 26, Pareto)),
    ("segmented sum, 2^26 f32, Pareto", |b| lines::segmented_sum::<f32>(b, 1 << 26, Pareto)),
    ("histogram, 2^28 u32, 4096 bins", |b| lines::histogram::<u32>(b, 1 << 28, 4096, Uniform)),
    ("histogram, 2^28 u32, 65536 bins", |b| lines::histogram::<u32>(b, 1 << 28, 65536, Uniform)),
    ("top 32, 4096 x 32768 f32", |b| sorts::top_k::<f32>(b, [4096, 32768, 32], Uniform)),
    ("batched GEMM, 2^20 of 8 x 8 f32", |b| matrices::batched::<f32, 8>(b, 1 << 20)),
    ("batched GEMM, 2^18 of 16 x 16 f32", |b| matrices::batched::<f32, 16>(b, 1 << 18)),
    ("stencil, 8192 x 8192 f32, 16 steps", |b| matrices::stencil::<f32>(b, [8192, 8192, 16])),
    ("radix sort, 2^12 u32", |b| sorts::keys::<u32>(b, 1 << 12, Uniform)),
    ("radix sort, 2^16 u32", |b| sorts::keys::<u32>(b, 1 << 16, Uniform)),
    ("radix sort, 2^20 u32", |b| sorts::keys::<u32>(b, 1 << 20, Uniform)),
    ("scan, 2^16 i32", |b| lines::scan::<i32>(b, 1 << 16)),
    ("scan, 2^28 i32", |b| lines::scan::<i32>(b, 1 << 28)),
    ("select half, 2^28 i32", |b| lines::select::<i32>(b, 1 << 28, 0, 50)),
    ("histogram, 2^28 u8", |b| lines::histogram::<u8>(b, 1 << 28, 256, Uniform)),
    ("radix sort, 2^28 u32", |b| sorts::keys::<u32>(b, 1 << 28, Uniform)),
    ("radix sort, 2^28 u32 pairs", |b| sorts::pairs::<u32>(b, 1 << 28, Uniform)),
    ("sum, 2^28 f32", |b| lines::sum::<f32>(b, 1 << 28)),
    ("transpose, 8192 x 8192 f32", |b| matrices::transpose::<f32>(b, 8192, 8192)),
    ("softmax, 32768 x 1024 bf16", |b| matrices::softmax::<bf16>(b, 32768, 1024)),
    ("layer norm, 32768 x 1024 bf16", |b| matrices::layer_norm::<bf16>(b, 32768, 1024)),
    ("SGEMM, 4096", |b| matrices::matmul(b, 4096)),
];

pub const UNTUNED: &[Case] = &[
    ("sum, 1000003 f32", |b| lines::sum::<f32>(b, 1_000_003)),
    ("sum, 100000007 f64", |b| lines::sum::<f64>(b, 100_000_007)),
    ("scan, 3000017 f32", |b| lines::scan::<f32>(b, 3_000_017)),
    ("scan, 50000017 u64", |b| lines::scan::<u64>(b, 50_000_017)),
    ("select 1%, 30000001 u64", |b| lines::select::<u64>(b, 30_000_001, u64::MAX / 100 * 99, 1)),
    ("select 99%, 70000003 f32", |b| lines::select::<f32>(b, 70_000_003, -0.98, 99)),
    ("histogram, 1000003 u32, 100 bins", |b| lines::histogram::<u32>(b, 1_000_003, 100, Uniform)),
    ("histogram, 100000007 skewed u8", |b| lines::histogram::<u8>(b, 100_000_007, 256, Skewed)),
    ("histogram, 50000017 sorted u32, 1000 bins", |b| lines::histogram::<u32>(b, 50_000_017, 1000, Sorted)),
    ("histogram, 50000017 skewed u32, 100000 bins", |b| {
        lines::histogram::<u32>(b, 50_000_017, 100_000, Skewed)
    }),
    ("radix sort, 1001 f32", |b| sorts::keys::<f32>(b, 1001, Uniform)),
    ("radix sort, 300007 u32", |b| sorts::keys::<u32>(b, 300_007, Uniform)),
    ("radix sort, 5000011 f32", |b| sorts::keys::<f32>(b, 5_000_011, Uniform)),
    ("radix sort, 50000017 sorted u32", |b| sorts::keys::<u32>(b, 50_000_017, Sorted)),
    ("radix sort, 50000017 skewed u32", |b| sorts::keys::<u32>(b, 50_000_017, Skewed)),
    ("radix sort, 30000001 u64", |b| sorts::keys::<u64>(b, 30_000_001, Uniform)),
    ("radix sort, 10000019 f64", |b| sorts::keys::<f64>(b, 10_000_019, Uniform)),
    ("radix sort, 20000003 skewed u64 pairs", |b| sorts::pairs::<u64>(b, 20_000_003, Skewed)),
    ("segmented sort, 30000000 u32, length 5", |b| sorts::segments::<u32>(b, 30_000_000, Equal(5))),
    ("segmented sort, 30000000 u32, length 300", |b| sorts::segments::<u32>(b, 30_000_000, Equal(300))),
    ("segmented sort, 30000000 u32, length 10000", |b| sorts::segments::<u32>(b, 30_000_000, Equal(10_000))),
    ("segmented sort, 20000003 u64, lengths below 3000", |b| {
        sorts::segments::<u64>(b, 20_000_003, Below(3000))
    }),
    ("segmented sum, 30000000 f64, length 5", |b| lines::segmented_sum::<f64>(b, 30_000_000, Equal(5))),
    ("segmented sum, 50000017 f32, lengths below 20000", |b| {
        lines::segmented_sum::<f32>(b, 50_000_017, Below(20_000))
    }),
    ("top 10, 1000 x 50257 f32", |b| sorts::top_k::<f32>(b, [1000, 50257, 10], Uniform)),
    ("top 100, 3 x 1000003 f64", |b| sorts::top_k::<f64>(b, [3, 1_000_003, 100], Uniform)),
    ("top 32, 2000 x 20000 sorted f32", |b| sorts::top_k::<f32>(b, [2000, 20000, 32], Sorted)),
    ("transpose, 5003 x 3001 f64", |b| matrices::transpose::<f64>(b, 5003, 3001)),
    ("softmax, 30000 x 777 f32", |b| matrices::softmax::<f32>(b, 30000, 777)),
    ("softmax, 2048 x 32000 bf16", |b| matrices::softmax::<bf16>(b, 2048, 32000)),
    ("layer norm, 20000 x 768 f32", |b| matrices::layer_norm::<f32>(b, 20000, 768)),
    ("layer norm, 8000 x 5120 bf16", |b| matrices::layer_norm::<bf16>(b, 8000, 5120)),
    ("SGEMM, 1000", |b| matrices::matmul(b, 1000)),
    ("SGEMM, 3001", |b| matrices::matmul(b, 3001)),
    ("batched GEMM, 1000003 of 3 x 3 f64", |b| matrices::batched::<f64, 3>(b, 1_000_003)),
    ("batched GEMM, 50021 of 30 x 30 f32", |b| matrices::batched::<f32, 30>(b, 50_021)),
    ("stencil, 3001 x 5003 f64, 10 steps", |b| matrices::stencil::<f64>(b, [3001, 5003, 10])),
    ("stencil, 1000 x 1000 f32, 3 steps", |b| matrices::stencil::<f32>(b, [1000, 1000, 3])),
];
