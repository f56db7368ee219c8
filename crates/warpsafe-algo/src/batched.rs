//! Many products of small matrices. A block copies as many as fit into shared memory, so all its accesses coalesce.

use crate::tile::window;
use crate::{Algorithms, Real, Result, check};
use std::array::from_fn;
use warpsafe::prelude::*;

const THREADS: usize = 256;
const RUNS: usize = 4;
/// The bytes of each operand that a block holds.
const ROOM: usize = THREADS * RUNS * 16;

impl Algorithms<'_> {
    /// Sets each `c[i]` to the product of `a[i]` and `b[i]`, which are arrays of rows.
    ///
    /// A matrix of `a` or `b` may take up to 16 KiB, such as 64 x 64 in `f32`.
    #[track_caller]
    pub fn batched_matmul<T: Real, const M: usize, const K: usize, const N: usize>(
        &self,
        a: &Buffer<[[[T; K]; M]]>,
        b: &Buffer<[[[T; N]; K]]>,
        c: &mut Buffer<[[[T; N]; M]]>,
    ) -> Result {
        const { assert!(M * K * N > 0, "a matrix of a batch cannot be empty") };
        const { assert!(products::<T, M, K, N>() > 0, "a matrix of a batch can take up to 16 KiB") };
        check::length("b", b, a.len(), "a")?;
        check::length("c", c, a.len(), "a")?;
        let size = Launch::Blocks(a.len().div_ceil(products::<T, M, K, N>()));
        macro_rules! launch {
            ($V:literal, $H:literal, $W:literal, $Piece:ty) => {
                self.device.launch(multiply::<$V, $H, $W, $Piece, T, M, K, N>, size, (a, b, c))
            };
            ($V:literal) => {
                match const { (M % 2 + 2 * (N % 2) > 0) as u8 + (M % 2 + N % 4 > 0) as u8 } {
                    0 => launch!($V, 2, 4, Vec4<T>),
                    1 => launch!($V, 2, 2, Vec2<T>),
                    _ => launch!($V, 1, 1, [T; 1]),
                }
            };
        }
        if const { size_of::<T>() == 4 } { launch!(4) } else { launch!(2) }
    }
}

/// How many a block takes. A multiple of four keeps every block's share aligned.
const fn products<T, const M: usize, const K: usize, const N: usize>() -> usize {
    match ROOM / size_of::<T>() / K / if M > N { M } else { N } {
        few @ ..4 => few,
        many => many / 4 * 4,
    }
}

/// A thread sums `H` pieces of `W` elements at a time, one from each half of a product if there are two.
#[kernel]
fn multiply<
    const V: usize,
    const H: usize,
    const W: usize,
    Piece,
    T: Real,
    const M: usize,
    const K: usize,
    const N: usize,
>(
    block: Block<THREADS>,
    a: Global<[[[T; K]; M]]>,
    b: Global<[[[T; N]; K]]>,
    c: Output<[[[T; N]; M]]>,
) where
    Piece: Bits + From<[T; W]>,
{
    let share = const { products::<T, M, K, N>() };
    let (GridIndex(start), c) = c.chunk(block, share);
    let (a, b) = (load::<V, T, _>(block, a, start, share), load::<V, T, _>(block, b, start, share));
    let stage = |runs: [[T; V]; RUNS]| block.shared::<[[T; V]; THREADS * RUNS]>(|i| runs[i / THREADS]);
    let (a, b) = (stage(a), stage(b));
    let (a, b) = block.sync((&a, &b));
    let (a, b) = (a.as_flattened().as_chunks::<K>().0, b.as_flattened().as_chunks::<W>().0);

    let (across, rows) = (N / W, M / H);
    let Ok(c) = c.try_cast::<Piece>() else { unreachable!("every product is made of whole pieces") };
    for (at, pieces) in c.groups::<H>(rows * across) {
        let (line, col) = (at as u32 / across as u32, at as u32 % across as u32);
        let a: [_; H] = from_fn(|h| &a[line as usize + h * rows]);
        let b = &b[(line / M as u32) as usize * K * across..][..K * across];
        let mut sums = [[T::default(); W]; H];
        for k in 0..K {
            let b = b[k * across + col as usize];
            sums = from_fn(|h| from_fn(|w| a[h][k].mul_add(b[w], sums[h][w])));
        }
        pieces.into_iter().zip(sums).for_each(|(mut piece, sum)| *piece = sum.into());
    }
}

#[inline]
fn load<const V: usize, T: Real, Operand: Bits>(
    block: Block<THREADS>,
    all: Global<[Operand]>,
    start: usize,
    share: usize,
) -> [[T; V]; RUNS] {
    let elements = window(all, start, share).try_cast::<T>().expect("a matrix is made of its elements");
    elements.runs(block, T::default())
}
