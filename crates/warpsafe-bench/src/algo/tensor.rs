//! Products and attention on tensor cores.

use super::data::recycled;
use super::matrices::matrix;
use super::race::{Bench, Measured, Rivals};
use super::suites::Case;
use crate::Result;
use half::bf16;
use std::fs;
use warpsafe::prelude::*;
use warpsafe::{Error, bits, fast};
use warpsafe_tensor::attention::{self, Heads};
use warpsafe_tensor::gemm;

/// Tensor cores do this many times the flops of the other cores.
const TENSOR_RATE: usize = 16;

macro_rules! step {
    ($kernel:ident, $cols:ident) => {
        |bench| {
            let ours = |a: &_, b: &_, _: &_, c: &mut Heads| {
                bench.device.launch(gemm::$kernel, c.tiles(128, gemm::$cols), (a, b, c))
            };
            product(bench, [4096; 3], &[("cuBLAS", "gemm")], ours)
        }
    };
}

/// A product's sides are M x K x N. Attention has 16384 positions in all, and heads with 2048 columns in all.
pub const CASES: &[Case] = &[
    ("GEMM, 4096", |b| plain(b, [4096; 3])),
    ("GEMM, 8192", |b| plain(b, [8192; 3])),
    ("GEMM with bias and GELU, 4096", |b| fused(b, [4096; 3])),
    ("GEMM with bias and GELU, 8192", |b| fused(b, [8192; 3])),
    ("GEMM with bias and GELU, 8192 x 768 x 3072", |b| fused(b, [8192, 768, 3072])),
    ("GEMM, 512", |b| plain(b, [512; 3])),
    ("GEMM, 1024", |b| plain(b, [1024; 3])),
    ("GEMM, 2048", |b| plain(b, [2048; 3])),
    ("GEMM, 3000", |b| plain(b, [3000; 3])),
    ("GEMM, 4097 x 4099 x 4095", |b| plain(b, [4097, 4099, 4095])),
    ("GEMM, 16 x 8192 x 8192", |b| plain(b, [16, 8192, 8192])),
    ("GEMM, 128 x 4096 x 14336", |b| plain(b, [128, 4096, 14336])),
    ("GEMM, 65536 x 1024 x 64", |b| plain(b, [65536, 1024, 64])),
    ("GEMM, 8192 x 128 x 8192", |b| plain(b, [8192, 128, 8192])),
    ("GEMM, 256 x 65536 x 256", |b| plain(b, [256, 65536, 256])),
    ("step 1, 4096", step!(in_turn, NARROW)),
    ("step 2, 4096", step!(pipelined, NARROW)),
    ("step 3, 4096", step!(by_warpgroups, WIDE)),
    ("step 4, 4096", step!(in_roles, WIDE)),
    ("attention, length 4096, head 64", |b| attend::<64, false>(b, 4096)),
    ("attention, length 4096, head 64, causal", |b| attend::<64, true>(b, 4096)),
    ("attention, length 4096, head 128", |b| attend::<128, false>(b, 4096)),
    ("attention, length 4096, head 128, causal", |b| attend::<128, true>(b, 4096)),
    ("attention, length 512, head 64", |b| attend::<64, false>(b, 512)),
    ("attention, length 512, head 64, causal", |b| attend::<64, true>(b, 512)),
    ("attention, length 1000, head 128, causal", |b| attend::<128, true>(b, 1000)),
    ("attention, length 16384, head 128", |b| attend::<128, false>(b, 16384)),
    ("untuned GEMM, 1536", |b| plain(b, [1536; 3])),
    ("untuned GEMM, 5000 x 2240 x 7040", |b| plain(b, [5000, 2240, 7040])),
    ("untuned GEMM, 333 x 7168 x 2048", |b| plain(b, [333, 7168, 2048])),
    ("untuned GEMM, 2048 x 4096 x 11008", |b| plain(b, [2048, 4096, 11008])),
    ("untuned attention, length 2500, head 64, causal", |b| attend::<64, true>(b, 2500)),
    ("untuned attention, length 200, head 128", |b| attend::<128, false>(b, 200)),
    ("untuned attention, length 8192, head 64, causal", |b| attend::<64, true>(b, 8192)),
];

fn plain(bench: &Bench, sides: [usize; 3]) -> Result<Measured> {
    product(bench, sides, &[("cuBLAS", "gemm")], |a, b, _, c| bench.algo.gemm(a, b, c))
}

fn fused(bench: &Bench, sides: [usize; 3]) -> Result<Measured> {
    let gelu = |sum: f32, bias: bf16| {
        let x = sum + bias.to_f32();
        (0.5 * x).mul_add(fast::tanh(x * (x * x).mul_add(0.035_677_4, 0.797_884_6)), 0.5 * x)
    };
    let peers = [("cuBLAS, then a kernel", "gemm_then_gelu"), ("cuBLASLt, fused", "gemm_fused")];
    product(bench, sides, &peers, |a, b, bias, c| bench.algo.gemm_fused(a, b, bias, gelu, c))
}

fn product(
    bench: &Bench,
    [m, k, n]: [usize; 3],
    functions: &[(&'static str, &'static str)],
    ours: impl Fn(&Heads, &Heads, &Buffer<[bf16]>, &mut Heads) -> std::result::Result<(), Error>,
) -> Result<Measured> {
    let (a, b, bias, mut c) =
        (matrix(bench, m, k)?, matrix(bench, k, n)?, bench.random(n)?, matrix(bench, m, n)?);
    let theirs = bench.random::<bf16>(m * n)?;
    let measured = bench.race(
        || ours(&a, &b, &bias, &mut c),
        Rivals {
            functions,
            element: "bf16",
            arguments: &[
                a.address(),
                b.address(),
                theirs.address(),
                bias.address(),
                m as u64,
                k as u64,
                n as u64,
            ],
            bytes: (a.len() + b.len() + m * n) * size_of::<bf16>(),
            flops: 2 * m * k * n / TENSOR_RATE,
            ..Rivals::default()
        },
    )?;
    // The largest sums are about twice the root of K, and may be rounded either way.
    bench.compare(&recycled(c)?, &theirs, (k as f64).sqrt() / 64.0).map(|()| measured)
}

/// PyTorch reads the inputs and our result from files, and stops if its own differs.
fn attend<const D: usize, const CAUSAL: bool>(bench: &Bench, len: usize) -> Result<Measured> {
    let (cols, directory) = (2048 * (16384 / len), tempfile::tempdir()?);
    let [q, k, v, mut out] = [(); 4].map(|()| matrix::<bf16>(bench, len, cols)).map(Result::unwrap);
    let (bytes, flops) =
        (4 * out.len() * size_of::<bf16>(), 4 * len * len * cols / (1 + usize::from(CAUSAL)) / TENSOR_RATE);
    let ours = || attention::attention::<D, CAUSAL>(bench.device, [&q, &k, &v], &mut out);
    let mut measured = bench.race(ours, Rivals { bytes, flops, ..Rivals::default() })?;
    if let Some(torch) = bench.torch {
        for (name, matrix) in [("q", q), ("k", k), ("v", v), ("out", out)] {
            fs::write(directory.path().join(name), bits::bytes_of(&bench.device.download(&matrix)?))?;
        }
        let times = torch.time(&format!(
            "attention {len} {D} {} {}",
            u8::from(CAUSAL),
            directory.path().display()
        ))?;
        measured
            .peers
            .extend(["FlashAttention-2", "cuDNN"].into_iter().zip(times).map(|(peer, (_, us))| (peer, us)));
    }
    Ok(measured)
}
