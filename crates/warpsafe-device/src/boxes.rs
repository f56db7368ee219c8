//! What a barrier opens.

use crate::arch::{self, Address, Operation};
use crate::view::View;
use crate::*;

/// A team's pointer that, like a [`SharedBox`], opens only at that team's barrier.
pub struct Boxed<P>(pub(crate) P);

/// What team `O` can open at a barrier: `&b`, `&mut b`, or a tuple of them.
///
/// # Safety
///
/// Not for other crates to implement.
#[diagnostic::on_unimplemented(
    message = "the barrier of a `{O}` cannot open `{Self}`",
    label = "not a box that this team owns",
    note = "pass `&b` to read or `&mut b` to write, or a tuple of them",
    note = "a box opens at the barrier of the team that made it: `block.sync` for `block.shared`"
)]
pub unsafe trait Boxes<O> {
    /// A read pointer for each `&b`, and a write pointer for each `&mut b`.
    type Views;

    /// # Safety
    ///
    /// The views must not be used before the team's barrier.
    #[doc(hidden)]
    #[track_caller]
    unsafe fn open(self) -> Self::Views;
}

#[inline]
#[track_caller]
fn open<O: Team, A: Address, T: Pointee + ?Sized>(view: View<A, T>, operation: Operation) -> View<A, T> {
    #[cfg(not(target_arch = "nvptx64"))]
    if T::NEEDS_PROXY_FENCE {
        arch::tensor::fence_proxy();
    }
    arch::open(&view.collective::<Thread, O>(operation, 0, 0), A::SHARED);
    view
}

macro_rules! boxes {
    ($($generics:tt $Box:ty, $Team:ty, $Read:ident, $Mut:ident, |$this:ident| $view:expr;)*) => {$(
        boxes!(@impl $generics &'b $Box, $Team, $Read<'b, T>, OpenToRead, |$this| $view);
        boxes!(@impl $generics &'b mut $Box, $Team, $Mut<'b, T, $Team>, OpenToWrite, |$this| $view);
    )*};
    (@impl [$($generics:tt)*] $Borrow:ty, $Team:ty, $View:ty, $operation:ident, |$this:ident| $view:expr) => {
        // SAFETY: every thread's borrow of the box shows that it holds no conflicting view.
        #[diagnostic::do_not_recommend]
        unsafe impl<'b, T: Pointee + ?Sized, $($generics)*> Boxes<$Team> for $Borrow {
            type Views = $View;

            #[inline]
            unsafe fn open(self) -> $View {
                let $this = self;
                // SAFETY: the caller's barrier ends all earlier access.
                unsafe { <$View>::new(open::<$Team, _, _>($view, Operation::$operation)) }
            }
        }
    };
}
boxes! {
    [const N: usize] SharedBox<T>, Block<N>, Shared, SharedMut, |this| this.view();
    [] SharedBox<T, Warp>, Warp, Shared, SharedMut, |this| this.view();
    [O: Team] Boxed<SharedMut<'_, T, O>>, O, Shared, SharedMut, |this| this.0.view;
    [O: Team] Boxed<GlobalMut<'_, T, O>>, O, Global, GlobalMut, |this| this.0.view;
}

#[cfg(not(target_arch = "nvptx64"))]
boxes! {
    [] SharedBox<T, Warpgroup>, Warpgroup, Shared, SharedMut, |this| this.view();
}

macro_rules! tuples {
    ($(($($B:ident $index:tt),*))*) => {$(
        // SAFETY: each part is opened as it would be alone.
        #[diagnostic::do_not_recommend]
        unsafe impl<O, $($B: Boxes<O>),*> Boxes<O> for ($($B,)*) {
            type Views = ($($B::Views,)*);

            #[inline]
            unsafe fn open(self) -> Self::Views {
                // SAFETY: passed on to the caller.
                unsafe { ($(self.$index.open(),)*) }
            }
        }
    )*};
}
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5));
