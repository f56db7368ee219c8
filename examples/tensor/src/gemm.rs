//! `C = A B` in four steps, each faster than the last. Each kernel takes one block for each tile of 128 x `COLS` in `C`.

use half::bf16;
use warpsafe::prelude::*;
use warpsafe::tensor::{Accumulator, FragmentA, FragmentB, Swizzled, TensorMap};

/// The columns of a block's tile in the steps with `mma.sync`.
pub const NARROW: usize = 128;
/// The same, with `wgmma`.
pub const WIDE: usize = 256;

// ANCHOR: warps
type TileA = Swizzled<bf16, 128, 64>;
type TileB = Swizzled<bf16, 64, NARROW>;

/// Each of four warps adds its 64 x 64 of the product.
fn add_product(warp: Warp, sums: &mut Accumulator<64, 64, Warp>, a: Shared<TileA>, b: Shared<TileB>) {
    for k in 0..4 {
        let a = FragmentA::load(warp, a.part::<64, 16>(warp.index() / 2, k));
        let b = FragmentB::load(warp, b.part::<16, 64>(k, warp.index() % 2));
        warp.mma(sums, &a, &b);
    }
}

/// Copies, waits and multiplies, in turn.
#[kernel(architecture = "sm_80")]
pub fn in_turn(block: Block<128>, a: Global<Matrix<bf16>>, b: Global<Matrix<bf16>>, c: Output<Matrix<bf16>>) {
    let ((top, left), c) = c.tile::<128, NARROW, _>(block);
    let mut sums = Accumulator::zero(block.warp());
    for k in (0..a.cols()).step_by(64) {
        let (a, b) = block.copy_while(a.window(top, k), || block.copy(b.window(k, left)));
        let (a, b) = block.sync((&a, &b));
        add_product(block.warp(), &mut sums, a, b);
    }
    c.tile::<64, 64, _>(block.warp()).1.store(&sums);
}
// ANCHOR_END: warps

// ANCHOR: pipelined
/// Copies two steps ahead.
#[kernel(architecture = "sm_80")]
pub fn pipelined(
    block: Block<128>,
    a: Global<Matrix<bf16>>,
    b: Global<Matrix<bf16>>,
    c: Output<Matrix<bf16>>,
) {
    let ((top, left), c) = c.tile::<128, NARROW, _>(block);
    let (mut sums, steps) = (Accumulator::zero(block.warp()), a.cols().div_ceil(64));
    let sources = |k| (a.window::<TileA>(top, k * 64), b.window::<TileB>(k * 64, left));
    block.pipeline::<3, _>(steps, sources).run(|stages| {
        for _ in 0..steps {
            stages.next(|(a, b)| add_product(block.warp(), &mut sums, a, b));
        }
    });
    c.tile::<64, 64, _>(block.warp()).1.store(&sums);
}
// ANCHOR_END: pipelined

// ANCHOR: warpgroups
type MapA<'a> = TensorMap<'a, Swizzled<bf16, 128, 64>>;
type MapB<'a> = TensorMap<'a, Swizzled<bf16, 64, WIDE>>;

/// TMA copies, and two warpgroups multiply straight from shared memory.
#[kernel(architecture = "sm_90a")]
pub fn by_warpgroups(block: Block<256>, a: MapA, b: MapB, c: Output<Matrix<bf16>>) {
    let (((top, left), c), group) = (c.tile::<128, WIDE, _>(block), block.warpgroup());
    let (mut sums, steps) = (Accumulator::zero(group), a.cols().div_ceil(64));
    block.pipeline::<4, _>(steps, |k| (a.tile(top, k * 64), b.tile(k * 64, left))).run(|stages| {
        for _ in 0..steps {
            stages.next(|(a, b)| group.mma(&mut sums, a.part::<64, 64>(group.index(), 0), b));
        }
    });
    c.tile::<64, WIDE, _>(group).1.store(&sums);
}
// ANCHOR_END: warpgroups

// ANCHOR: roles
/// A third warpgroup starts the copies, so the other two never wait for each other.
#[kernel(architecture = "sm_90a")]
pub fn in_roles(block: Block<384>, a: MapA, b: MapB, c: Output<Matrix<bf16>>) {
    let ((top, left), c) = c.tile::<128, WIDE, _>(block);
    let ((_, c), steps) = (c.tile::<64, WIDE, _>(block.warpgroup()), a.cols().div_ceil(64));
    block.pipeline::<4, _>(steps, |k| (a.tile(top, k * 64), b.tile(k * 64, left))).in_roles(
        |group, stages| {
            let mut sums = Accumulator::zero(group);
            for _ in 0..steps {
                stages.next(|(a, b)| group.mma(&mut sums, a.part::<64, 64>(group.index(), 0), b));
            }
            c.store(&sums);
        },
    );
}
// ANCHOR_END: roles
