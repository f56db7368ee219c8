//! What an algorithm reads: a buffer, as it is or through a closure.

use warpsafe::Shape;
use warpsafe::prelude::*;

/// What a kernel can call: a named function, or a `move` closure that captures only plain data. The build
/// refuses a function pointer.
pub trait Function: Copy + Sync + 'static {}

impl<F: Copy + Sync + 'static> Function for F {}

/// Items of type `T` from a buffer of shape `S`: `&buffer`, or [`mapped`]`(&buffer, closure)`.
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

impl<'a, S: Shape<Elem: DeviceCopy> + ?Sized> Input<'a, S, S::Elem> for &'a Buffer<S> {
    fn parts(self) -> (&'a Buffer<S>, impl Fn(S::Elem) -> S::Elem + Function) {
        (self, std::convert::identity)
    }
}

impl<'a, S: Shape + ?Sized, T, F: Fn(S::Elem) -> T + Function> Input<'a, S, T> for Mapped<'a, S, F> {
    fn parts(self) -> (&'a Buffer<S>, impl Fn(S::Elem) -> T + Function) {
        (self.0, self.1)
    }
}
