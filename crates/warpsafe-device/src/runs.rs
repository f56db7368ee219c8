//! Moving a team's tile between memory and registers, with the widest accesses that its address allows.

use crate::arch::{Address, Operation, fail, note};
use crate::team::{count, rank};
use crate::vector::Sixteen;
use crate::view::View;
use crate::*;

/// A `T` with at least the alignment of `A`.
#[repr(C)]
struct Aligned<A, T>([A; 0], T);

/// The largest alignment that every one of a row of `T` can have, as far as an access can use it.
const fn widest<T>() -> usize {
    1 << (size_of::<T>() | size_of::<Sixteen>()).trailing_zeros()
}

/// Runs `$body` with `$Wide` as `$Run`, aligned to [`widest`].
macro_rules! widened {
    ($Run:ty, $Wide:ident => $body:expr) => {
        widened!(@ $Run, $Wide, $body, 1 u8, 2 u16, 4 u32, 8 u64, _ Sixteen)
    };
    (@ $Run:ty, $Wide:ident, $body:expr, $($align:tt $Unit:ident),*) => {
        match const { widest::<$Run>() } {
            $($align => {
                type $Wide<Run> = Aligned<$Unit, Run>;
                $body
            })*
        }
    };
}

/// The elements from the caller's first run on. Its others lie at constant distances, which cost no registers.
struct Share<E> {
    first: *mut E,
    len: usize,
    /// Whether each run is aligned, and either whole or empty.
    is_wide: bool,
}

/// How far the caller's item number `item` is from its first.
#[inline]
fn distance<const V: usize, O: Team>(item: usize) -> usize {
    (item / V).wrapping_mul(count::<Thread, O>()).wrapping_mul(V).wrapping_add(item % V)
}

impl<A: Address, T: Line<Elem: DeviceCopy> + ?Sized> View<A, T> {
    #[inline]
    fn share_of_runs<const V: usize, const R: usize, O: Team>(self) -> Share<T::Elem> {
        let (len, start) =
            (self.len().min(distance::<V, O>(const { V * R })), rank::<Thread, O>().wrapping_mul(V));
        let align = const { widest::<[T::Elem; V]>() };
        let is_aligned = align <= align_of::<T::Elem>() || self.address.bits().is_multiple_of(align as u64);
        Share {
            first: self.element(start),
            len: len.saturating_sub(start),
            is_wide: is_aligned & len.is_multiple_of(V),
        }
    }

    /// # Safety
    ///
    /// The memory must be readable.
    #[inline]
    #[cfg_attr(not(warpsafe_gpu), track_caller)]
    unsafe fn runs<const V: usize, const R: usize, O: Team>(self, pad: T::Elem) -> [[T::Elem; V]; R] {
        let (Share { first, len, is_wide }, mut runs) = (self.share_of_runs::<V, R, O>(), [[pad; V]; R]);
        // Two loops, so that no branch stands between the loads.
        let mut item = 0;
        while is_wide && item < const { V * R } {
            let at = distance::<V, O>(item);
            if at < len {
                // SAFETY: the run is whole and aligned.
                runs[item / V] = widened!([T::Elem; V], Wide => unsafe {
                    let run = first.add(at).cast::<Wide<[T::Elem; V]>>();
                    note!(self, run, Read);
                    run.read().1
                });
            }
            item = item.wrapping_add(V);
        }
        let mut item = 0;
        while !is_wide && item < const { V * R } {
            let at = distance::<V, O>(item);
            if at < len {
                note!(self, first.wrapping_add(at), Read);
                // SAFETY: it is in bounds.
                runs[item / V][item % V] = unsafe { first.add(at).read() };
            }
            item = item.wrapping_add(1);
        }
        runs
    }

    /// # Safety
    ///
    /// `O` must own the memory, and must not divide it in any other way.
    #[inline]
    #[track_caller]
    unsafe fn set_runs<const V: usize, const R: usize, O: Team>(self, runs: [[T::Elem; V]; R]) {
        self.agree::<Thread, O>(Operation::Runs, V, R);
        let (Share { first, len, is_wide }, held) =
            (self.share_of_runs::<V, R, O>(), distance::<V, O>(const { V * R }));
        if held < self.len() {
            fail!(O::LEVEL, "the team's runs hold {} elements, but there are {} to set", held, self.len());
        }
        let mut item = 0;
        while is_wide && item < const { V * R } {
            let at = distance::<V, O>(item);
            if at < len {
                // SAFETY: the run is whole, aligned and this thread's alone.
                widened!([T::Elem; V], Wide => unsafe {
                    let run = first.add(at).cast::<Wide<[T::Elem; V]>>();
                    note!(self, run, Write);
                    run.write(Aligned([], runs[item / V]))
                });
            }
            item = item.wrapping_add(V);
        }
        let mut item = 0;
        while !is_wide && item < const { V * R } {
            let at = distance::<V, O>(item);
            if at < len {
                note!(self, first.wrapping_add(at), Write);
                // SAFETY: it is in bounds, and this thread's alone.
                unsafe { first.add(at).write(runs[item / V][item % V]) };
            }
            item = item.wrapping_add(1);
        }
    }
}

macro_rules! runs {
    ($($Read:ident, $Mut:ident;)*) => {$(
        impl<T: Line<Elem: DeviceCopy> + ?Sized> $Read<'_, T> {
            /// Cuts the elements into runs of `V`, and gives thread `t` of a team of `n` the `R` runs
            /// `t`, `t + n`, ... Elements past the end are `pad`.
            ///
            /// A run takes one load for each 16 bytes if the start is aligned for that, and no run is cut short.
            #[inline]
            #[cfg_attr(not(warpsafe_gpu), track_caller)]
            pub fn runs<const V: usize, const R: usize>(self, team: impl Team, pad: T::Elem) -> [[T::Elem; V]; R] {
                #[inline]
                #[cfg_attr(not(warpsafe_gpu), track_caller)]
                fn of<const V: usize, const R: usize, T: Line<Elem: DeviceCopy> + ?Sized, O: Team>(
                    from: $Read<T>,
                    _: O,
                    pad: T::Elem,
                ) -> [[T::Elem; V]; R] {
                    // SAFETY: it is a read view.
                    unsafe { from.view.runs::<V, R, O>(pad) }
                }
                of(self, team, pad)
            }
        }

        impl<T: Line<Elem: DeviceCopy> + ?Sized, O: Team> $Mut<'_, T, O> {
            #[doc = concat!("Writes what [`", stringify!($Read), "::runs`] would read. Runs are cut short at the end.")]
            /// Too few for all the elements fails the launch.
            #[inline]
            #[track_caller]
            pub fn set_runs<const V: usize, const R: usize>(self, runs: [[T::Elem; V]; R]) {
                // SAFETY: the team owns the memory, and this consumes its pointer.
                unsafe { self.view.set_runs::<V, R, O>(runs) }
            }
        }
    )*};
}
runs! {
    Global, GlobalMut;
    Shared, SharedMut;
}
