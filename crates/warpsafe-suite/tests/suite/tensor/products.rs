use super::{elements, matrix};
use crate::harness::*;
use half::{bf16, f16};
use warpsafe::prelude::*;
use warpsafe::tensor::{Accumulator, Factor, FragmentA, FragmentB, Half, Swizzled};

const M: usize = 64;
const N: usize = 64;

/// Small whole numbers, so that every type holds them and every sum is exact.
fn of_a(row: usize, k: usize) -> f32 {
    ((row * 7 + k * 3 + row * k) % 9) as f32 - 4.0
}

fn of_b(k: usize, col: usize) -> f32 {
    ((k * 5 + col * 11 + k * col / 3) % 7) as f32 - 3.0
}

fn product(depth: usize, times: f32) -> Vec<f32> {
    elements(M, N, |row, col| times * (0..depth).map(|k| of_a(row, k) * of_b(k, col)).sum::<f32>())
}

/// A and B, and then both transposed.
type Tiles<T, const K: usize> = (
    SharedBox<Swizzled<T, M, K>>,
    SharedBox<Swizzled<T, K, N>>,
    SharedBox<Swizzled<T, K, M>>,
    SharedBox<Swizzled<T, N, K>>,
);

fn tiles<T: Factor, const K: usize>(block: Block<128>, round: impl Fn(f32) -> T) -> Tiles<T, K> {
    (
        block.shared(|(row, k)| round(of_a(row, k))),
        block.shared(|(k, col)| round(of_b(k, col))),
        block.shared(|(k, row)| round(of_a(row, k))),
        block.shared(|(col, k)| round(of_b(k, col))),
    )
}

#[kernel(architecture = "sm_80")]
fn by_warps<T: Factor, const K: usize, F: Fn(f32) -> T + Copy + Sync + 'static>(
    block: Block<128>,
    round: Closure<F>,
    c: Output<Matrix<f32>>,
) {
    let (warp, (a, b, at, bt)) = (block.warp(), tiles::<T, K>(block, *round));
    let (a, b, at, bt) = block.sync((&a, &b, &at, &bt));
    let (down, across, mut sums) = (warp.index() / 2, warp.index() % 2, Accumulator::zero(warp));
    warp.mma(
        &mut sums,
        &FragmentA::load(warp, a.part::<32, K>(down, 0)),
        &FragmentB::load(warp, b.part::<K, 32>(0, across)),
    );
    let a = FragmentA::load(warp, at.part::<K, 32>(0, down).transposed());
    warp.mma(&mut sums, &a, &FragmentB::load(warp, bt.part::<32, K>(across, 0).transposed()));
    c.tile::<32, 32, _>(warp).1.store(&sums);
}

#[kernel(architecture = "sm_90a")]
fn by_group<T: Half, const K: usize, F: Fn(f32) -> T + Copy + Sync + 'static>(
    block: Block<128>,
    round: Closure<F>,
    c: Output<Matrix<f32>>,
) {
    let (group, (a, b, at, bt)) = (block.warpgroup(), tiles::<T, K>(block, *round));
    let (a, b, at, bt) = block.sync((&a, &b, &at, &bt));
    let mut sums = group.product(a, b);
    let in_registers =
        group.mma_while(&mut sums, at.transposed(), bt.transposed(), || FragmentA::load(group, a));
    group.mma(&mut sums, &in_registers, bt.transposed());
    for k in 0..K / 16 {
        group.mma(&mut sums, a.part::<M, 16>(0, k), b.part::<16, N>(k, 0));
    }
    c.tile::<M, N, _>(group).1.store(&sums);
}

#[kernel(architecture = "sm_90a")]
fn by_group_in_tf32(block: Block<128>, c: Output<Matrix<f32>>) {
    // The last bits are dropped.
    let (group, (a, _, _, bt)) = (block.warpgroup(), tiles::<f32, 64>(block, |x| x * 1.0001));
    let (a, bt) = block.sync((&a, &bt));
    let mut sums = group.product(a, bt.transposed());
    group.mma(&mut sums, &FragmentA::load(group, a), bt.transposed());
    c.tile::<M, N, _>(group).1.store(&sums);
}

#[test]
fn each_type_layout_and_swizzle_multiplies() {
    on_each_device(|device| {
        let mut c = matrix(device, M, N, |_, _| f32::NAN)?;
        macro_rules! check {
            ($($kernel:ident $T:ident $depth:literal $round:expr, $times:literal;)*) => {$(
                println!("{}", stringify!($kernel $T $depth));
                device.launch($kernel::<$T, $depth, _>, Launch::Blocks(1), ($round, &mut c))?;
                assert_holds(device, &c, product($depth, $times))?;
            )*};
        }
        check! {
            by_warps f16 32 f16::from_f32, 2.0;
            by_warps bf16 64 bf16::from_f32, 2.0;
            by_warps f32 16 |x| x * 1.0001, 2.0;
            by_group f16 16 f16::from_f32, 4.0;
            by_group bf16 32 bf16::from_f32, 4.0;
            by_group bf16 128 bf16::from_f32, 4.0;
        }
        device.launch(by_group_in_tf32, Launch::Blocks(1), (&mut c,))?;
        assert_holds(device, &c, product(64, 2.0))
    });
}

/// Takes each row's largest from it, and passes its right half through a tile that the warp wrote.
#[kernel(architecture = "sm_80,sm_90")]
fn below_largest(block: Block<32>, out: Output<Matrix<bf16>>, direct: Output<Matrix<bf16>>) {
    let warp = block.warp();
    let sums = Accumulator::<32, 64, _>::zero(warp).map_at(|(row, col), _| of_a(row, col) + row as f32);
    let right = sums.map_rows(&sums.reduce_rows(f32::max), |sum, most| most - sum).columns::<32>(1);
    let mut tile = warp.shared::<Swizzled<bf16, 32, 32>>(|_| bf16::NAN);
    warp.sync(&mut tile).store(&right);
    let tile = warp.sync(&tile);
    out.fill(|at| tile[at]);
    direct.tile::<32, 32, _>(warp).1.store(&right);
}

#[test]
fn sums_keep_their_rows_and_columns() {
    let most = |row| (0..64).map(|col| of_a(row, col)).fold(f32::MIN, f32::max);
    let expected = |row, col| bf16::from_f32(most(row) - of_a(row, 32 + col));
    on_each_device(|device| {
        let (mut out, mut cut) =
            (matrix(device, 32, 32, |_, _| bf16::NAN)?, matrix(device, 19, 21, |_, _| bf16::NAN)?);
        device.launch(below_largest, Launch::Blocks(1), (&mut out, &mut cut))?;
        assert_holds(device, &out, elements(32, 32, expected))?;
        assert_holds(device, &cut, elements(19, 21, expected))
    });
}
