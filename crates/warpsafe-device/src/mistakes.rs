//! Impls that never apply, and exist for their error messages.

use crate::*;
use core::ops::{Index, IndexMut};

#[diagnostic::on_unimplemented(
    message = "missing barrier: other threads may still be using this memory",
    label = "a box opens only at a barrier",
    note = "read it through `block.sync(&b)`, or write it through `block.sync(&mut b)`"
)]
pub trait NeedsBarrier {}

#[diagnostic::on_unimplemented(
    message = "this memory belongs to a whole team, so one thread cannot index it",
    label = "another thread could choose the same element",
    note = "to write, divide it with `fill`, `each`, `chunk` or `tile`, or use `atomic`",
    note = "to read what other threads wrote, take a new view with `block.sync(&b)`"
)]
pub trait NeedsDividing {}

#[diagnostic::on_unimplemented(
    message = "this shared memory is not initialised",
    label = "it holds whatever an earlier block left",
    note = "give every element a value, with `block.shared(|i| ...)` or a `DynShared`'s `init(|i| ...)`",
    note = "then open the box with `block.sync`"
)]
pub trait NeedsInitialising {}

#[diagnostic::on_unimplemented(
    message = "a `Global` is read-only, even for atomics",
    label = "other threads may be reading this with plain loads",
    note = "take the buffer as an `Output`, and pass it as `&mut buffer`"
)]
pub trait NeedsWriteAccess {}

macro_rules! refuse_indexing {
    ($([$($generics:tt)*] $Type:ty => $Elem:ty: $Why:ident;)*) => {$(
        #[doc(hidden)]
        impl<I: $Why, $($generics)*> Index<I> for $Type {
            type Output = $Elem;

            fn index(&self, _: I) -> &$Elem {
                unreachable!()
            }
        }

        #[doc(hidden)]
        impl<I: $Why, $($generics)*> IndexMut<I> for $Type {
            fn index_mut(&mut self, _: I) -> &mut $Elem {
                unreachable!()
            }
        }
    )*};
}
refuse_indexing! {
    [T: Shape + ?Sized, O] SharedBox<T, O> => T::Elem: NeedsBarrier;
    [T: Shape + ?Sized, O] Boxed<SharedMut<'_, T, O>> => T::Elem: NeedsBarrier;
    [T: Shape + ?Sized, O] Boxed<GlobalMut<'_, T, O>> => T::Elem: NeedsBarrier;
    [T: Shape + ?Sized, const N: usize] SharedMut<'_, T, Block<N>> => T::Elem: NeedsDividing;
    [T: Shape + ?Sized] SharedMut<'_, T, Warp> => T::Elem: NeedsDividing;
    [T: Shape + ?Sized] GlobalMut<'_, T, Grid> => T::Elem: NeedsDividing;
    [T: Shape + ?Sized, const N: usize] GlobalMut<'_, T, Block<N>> => T::Elem: NeedsDividing;
    [T: Shape + ?Sized] GlobalMut<'_, T, Warp> => T::Elem: NeedsDividing;
    [T] DynShared<T> => T: NeedsInitialising;
    [T: Shape + ?Sized, O] UninitShared<T, O> => T::Elem: NeedsInitialising;
}

#[doc(hidden)]
impl<T: Shape + ?Sized, O> SharedBox<T, O> {
    pub fn fill(&self, _: impl NeedsBarrier) {}

    pub fn atomic(&self) -> &[Atomic<T::Elem>]
    where
        Self: NeedsBarrier,
    {
        unreachable!()
    }
}

#[doc(hidden)]
impl<T: Shape + ?Sized> Global<'_, T> {
    pub fn atomic(&self) -> &[Atomic<T::Elem>]
    where
        Self: NeedsWriteAccess,
    {
        unreachable!()
    }
}
