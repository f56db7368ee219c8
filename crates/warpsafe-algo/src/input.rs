//! What an algorithm reads: a buffer, as it is or through a closure.

use warpsafe::prelude::*;
use warpsafe::{Pinned, Shape, Slice, SliceMut};

/// What a kernel can call: a named function, or a `move` closure that captures only plain data. The build
/// refuses a function pointer.
pub trait Function: Copy + Sync + 'static {}

impl<F: Copy + Sync + 'static> Function for F {}

/// Items of type `T` from a buffer of shape `S`: `&buffer`, a part of one, or [`mapped`]`(&buffer, closure)`.
pub trait Input<'a, S: Shape + ?Sized, T> {
    /// The buffer, and what makes an item of each element.
    fn parts(self) -> (&'a Buffer<S>, impl Fn(S::Elem) -> T + Function);
}

/// See [`mapped`].
pub struct Mapped<'a, S: Shape + ?Sized, F>(&'a Buffer<S>, F);

/// Has an algorithm read `map(element)` for each element of `buffer`, in the same pass over memory.
///
/// `map` may run more than once on an element, so it must always give the same item.
pub fn mapped<S: Shape + ?Sized, T, F: Fn(S::Elem) -> T>(buffer: &Buffer<S>, map: F) -> Mapped<'_, S, F> {
    Mapped(buffer, map)
}

macro_rules! buffers {
    ($([$($generics:tt)*] $Buffer:ty: $Shape:ty, $Elem:ty;)*) => {$(
        impl<'a, $($generics)*> Input<'a, $Shape, $Elem> for &'a $Buffer {
            fn parts(self) -> (&'a Buffer<$Shape>, impl Fn($Elem) -> $Elem + Function) {
                (self, std::convert::identity)
            }
        }
    )*};
}
buffers! {
    [S: Shape<Elem: DeviceCopy> + ?Sized] Buffer<S>: S, S::Elem;
    [S: Shape<Elem: DeviceCopy> + ?Sized] Slice<'_, S>: S, S::Elem;
    [S: Shape<Elem: DeviceCopy> + ?Sized] SliceMut<'_, S>: S, S::Elem;
    [T: DeviceCopy] Pinned<T>: [T], T;
}

impl<'a, S: Shape + ?Sized, T, F: Fn(S::Elem) -> T + Function> Input<'a, S, T> for Mapped<'a, S, F> {
    fn parts(self) -> (&'a Buffer<S>, impl Fn(S::Elem) -> T + Function) {
        (self.0, self.1)
    }
}
