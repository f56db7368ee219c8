//! The part of an input that a team holds in its registers.

use std::array::from_fn;
use warpsafe::prelude::*;

/// Evaluates `$body` with constants that suit the larger of two types: `$V` of them make a run of
/// 16 bytes, and `$R` runs take about 32 registers. `$ITEMS` is their product.
macro_rules! with_runs {
    ($A:ty, $B:ty, |$V:ident, $R:ident, $ITEMS:ident| $body:expr) => {
        with_runs!(@ $A, $B, $V, $R, $ITEMS, $body, 1 => 16 2, 2 => 8 4, 4 => 4 8, 8 => 2 8, _ => 1 4)
    };
    (@ $A:ty, $B:ty, $V:ident, $R:ident, $ITEMS:ident, $body:expr, $($bytes:pat => $v:literal $r:literal),*) => {
        match const { $crate::tile::width::<$A, $B>() } {
            $($bytes => {
                const $V: usize = $v;
                const $R: usize = $r;
                #[allow(dead_code, reason = "few need it")]
                const $ITEMS: usize = $V * $R;
                $body
            })*
        }
    };
}
pub(crate) use with_runs;

/// The size of the larger type, rounded up to a power of two.
///
/// rustc leaves out the other arms of a `match` on a constant only if its patterns are single values.
pub const fn width<A, B>() -> usize {
    (if size_of::<A>() > size_of::<B>() { size_of::<A>() } else { size_of::<B>() }).next_power_of_two()
}

/// The `len` elements from `start` on, as far as `input` has them.
#[inline]
pub fn window<T>(input: Global<'_, [T]>, start: usize, len: usize) -> Global<'_, [T]> {
    let rest = input.slice(start.min(input.len())..input.len());
    rest.slice(0..rest.len().min(len))
}

/// The items from `start` on, dealt as by [`Global::runs`]. `map` sees only real elements.
#[inline]
pub fn load<const V: usize, const R: usize, S: DeviceCopy, T: Copy>(
    team: impl Team<Index = usize>,
    input: Global<[S]>,
    start: usize,
    map: impl Fn(S) -> T,
    pad: T,
) -> [[T; V]; R] {
    let end = start + team.threads() * V * R;
    if end <= input.len() {
        let whole = input.slice(start..end);
        let runs = whole.runs::<V, R>(team, whole[0]);
        return from_fn(|r| from_fn(|v| map(runs[r][v])));
    }
    let own = window(window(input, start, end - start), team.thread() * V, end - start);
    from_fn(|r| from_fn(|v| own.get(r * team.threads() * V + v).map_or(pad, |&element| map(element))))
}

/// Combines a run's items from the left.
#[inline]
pub fn fold<T: Copy, const V: usize>(run: [T; V], op: impl Fn(T, T) -> T) -> T {
    (1..V).fold(run[0], |left, v| op(left, run[v]))
}

/// `items[index]`, without the local memory that indexing would need.
#[inline]
pub fn pick<T: Copy>(len: usize, index: usize, item: impl Fn(usize) -> T) -> T {
    (1..len).fold(item(0), |chosen, i| if i == index { item(i) } else { chosen })
}
