//! The pointer types, and what one thread can do with them alone.

use crate::arch::{GlobalAddress, Level, SharedAddress, note, on_cpu};
use crate::index::{Position, Selection};
use crate::view::View;
use crate::*;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut, Index, IndexMut, Range};

/// A writable kernel parameter: global memory that the whole grid owns.
pub type Output<'a, T> = GlobalMut<'a, T, Grid>;

/// What a plain reference can point to: one value, or a slice.
pub trait Contiguous: Pointee {
    fn pointer(start: *mut u8, extent: Self::Extent) -> *mut Self;
    /// Which elements of a slice will be used cannot be known.
    #[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
    #[inline]
    #[track_caller]
    fn note(_: impl arch::Address, _: arch::Touch) {}
}

impl<T: DeviceCopy> Contiguous for T {
    #[inline]
    fn pointer(start: *mut u8, (): ()) -> *mut T {
        start.cast()
    }

    #[cfg(not(any(warpsafe_gpu, target_arch = "nvptx64")))]
    #[inline]
    fn note(address: impl arch::Address, touch: arch::Touch) {
        address.note(address.pointer().cast::<T>(), touch, false, arch::site());
    }
}

impl<T: DeviceCopy> Contiguous for [T] {
    #[inline]
    fn pointer(start: *mut u8, len: usize) -> *mut [T] {
        core::ptr::slice_from_raw_parts_mut(start.cast(), len)
    }
}

/// Defines the pointers of one address space. They are separate structs, not aliases of one
/// generic type, so that error messages say `Shared` and `Global`.
macro_rules! pointers {
    ($($space:literal: $Read:ident, $Mut:ident, $Address:ident, $Index:ident, $Raw:ident;)*) => {$(
        #[doc = concat!($space, " memory that any thread may read, and that nobody writes for `'a`")]
        /// except through [`Atomic`].
        ///
        /// Indexing is checked. In one dimension it dereferences to a slice.
        pub struct $Read<'a, T: Pointee + ?Sized> {
            pub(crate) view: View<$Address, T>,
            borrow: Local<&'a T>,
        }

        #[doc = concat!($space, " memory that only team `O` may touch for `'a`.")]
        ///
        /// A [`Thread`] can dereference it. A larger team divides it, and all its threads must
        /// call the same division with the same sizes. Every division consumes the pointer, so
        /// memory is divided one way between barriers.
        pub struct $Mut<'a, T: Pointee + ?Sized, O = Thread> {
            pub(crate) view: View<$Address, T>,
            borrow: Local<(&'a mut T, O)>,
        }

        impl<T: Pointee + ?Sized> $Read<'_, T> {
            /// The memory must be initialised, and must not be written while this is in use.
            #[inline]
            pub(crate) unsafe fn new(view: View<$Address, T>) -> Self {
                Self { view, borrow: PhantomData }
            }
        }

        impl<T: Pointee + ?Sized, O> $Mut<'_, T, O> {
            /// The memory must be initialised, and must be `O`'s alone while this is in use.
            #[inline]
            pub(crate) unsafe fn new(view: View<$Address, T>) -> Self {
                Self { view, borrow: PhantomData }
            }
        }

        impl<'a, T: Shape + ?Sized> $Read<'a, T> {
            /// The element at `at`, or `None` outside the bounds.
            #[inline]
            #[cfg_attr(not(warpsafe_gpu), track_caller)]
            pub fn get(self, at: impl $Index<T, One: Position<T>>) -> Option<&'a T::Elem> {
                let (at, extent) = (at.one(), self.view.extent);
                if !at.is_within(extent) {
                    note!(self.view, core::ptr::null::<T::Elem>(), Read);
                    return None;
                }
                note!(self.view, self.view.element(Position::offset(at, extent)), Read);
                // SAFETY: it is in bounds, and readable for `'a`.
                Some(unsafe { &*self.view.non_null_element(Position::offset(at, extent)) })
            }

            /// A raw pointer to the first element, for reading.
            #[inline]
            pub fn as_raw(self) -> $Raw<T::Elem> {
                let address = self.view.address;
                on_cpu!(let address = address.of_read_view(););
                $Raw::new(address)
            }
        }

        impl<'a, T: Shape<Elem: DeviceCopy> + ?Sized> $Read<'a, T> {
            /// The element at `at`, or `default` outside the bounds. It is one predicated load, so
            /// several can be in flight at once, which indexing prevents.
            #[inline]
            #[cfg_attr(not(warpsafe_gpu), track_caller)]
            pub fn get_or(self, at: impl $Index<T, One: Position<T>>, default: T::Elem) -> T::Elem {
                let at = at.one();
                if !at.is_within(self.view.extent) {
                    note!(self.view, core::ptr::null::<T::Elem>(), Read);
                    return default;
                }
                note!(self.view, self.view.element(Position::offset(at, self.view.extent)), Read);
                // SAFETY: it is in bounds, and readable.
                unsafe { self.view.element(Position::offset(at, self.view.extent)).read() }
            }

            /// The positions and values of elements `t`, `t + n`, ... for thread `t` of a team of `n`.
            #[inline]
            #[cfg_attr(not(warpsafe_gpu), track_caller)]
            pub fn each<O: Team>(self, _team: O) -> impl Iterator<Item = (T::At<O::Index>, T::Elem)> {
                // SAFETY: the iterator keeps `'a` alive.
                unsafe { self.view.read_share::<O>() }
            }
        }

        impl<'a, T: Line + ?Sized> $Read<'a, T> {
            /// The elements in `range`, which is checked once.
            #[inline]
            #[track_caller]
            pub fn slice(self, range: Range<usize>) -> $Read<'a, [T::Elem]> {
                // SAFETY: it is part of this view.
                unsafe { $Read::new(self.view.slice(range, Level::Thread)) }
            }

            /// The same bytes as a type that needs no more alignment. They must make up a whole
            /// number of elements.
            #[inline]
            #[track_caller]
            pub fn cast<U: Bits>(self) -> $Read<'a, [U]>
            where
                T::Elem: Bits<Align: AtLeast<U::Align>>,
            {
                // SAFETY: any bytes are a valid `U`, and the cast checks size and alignment.
                unsafe { $Read::new(self.view.cast(Level::Thread)) }
            }

            /// The same bytes as any type, if the address and the length allow.
            #[inline]
            pub fn try_cast<U: Bits>(self) -> Option<$Read<'a, [U]>>
            where
                T::Elem: Bits,
            {
                // SAFETY: any bytes are a valid `U`, and the cast checks size and alignment.
                self.view.try_cast().map(|view| unsafe { $Read::new(view) })
            }
        }

        impl<'a, T: Plane + ?Sized> $Read<'a, T> {
            /// One row. It is empty past the last.
            #[inline]
            pub fn row(self, row: usize) -> $Read<'a, [T::Elem]> {
                // SAFETY: it is part of this view.
                unsafe { $Read::new(self.view.row(row)) }
            }

            /// The same rows with elements of any type, if each row's address and length allow.
            #[inline]
            pub fn try_cast_rows<U: Bits>(self) -> Option<$Read<'a, Matrix<U>>>
            where
                T::Elem: Bits,
            {
                // SAFETY: any bytes are a valid `U`, and the cast checks size and alignment.
                self.view.try_cast_rows().map(|view| unsafe { $Read::new(view) })
            }
        }

        pointers!(@sides [] $Read<'_, T>);
        pointers!(@sides [O] $Mut<'_, T, O>);

        impl<T: Line + ?Sized, O> $Mut<'_, T, O> {
            /// The number of elements.
            #[inline]
            pub fn len(&self) -> usize {
                self.view.len()
            }

            /// Whether there are no elements.
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }

        impl<T: Shape + ?Sized, O> $Mut<'_, T, O> {
            /// A raw pointer to the first element. Keeping threads apart is now the caller's job.
            #[inline]
            pub fn into_raw(self) -> $Raw<T::Elem> {
                $Raw::new(self.view.address)
            }
        }

        impl<T: Pointee + ?Sized> $Mut<'_, T> {
            /// A shorter-lived copy, to pass to something that consumes it.
            #[inline]
            pub fn reborrow(&mut self) -> $Mut<'_, T> {
                // SAFETY: `self` cannot be used while the copy is.
                unsafe { $Mut::new(self.view) }
            }
        }

        impl<T: Pointee + ?Sized> Copy for $Read<'_, T> {}

        impl<T: Pointee + ?Sized> Clone for $Read<'_, T> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        pointers!(@index [I: $Index<T>] $Read<'_, T>, Shape, I, I::Selected);
        pointers!(@index [] $Mut<'_, T>, Plane, (usize, usize), T::Elem);

        impl<T: Plane + ?Sized> IndexMut<(usize, usize)> for $Mut<'_, T> {
            #[inline]
            fn index_mut(&mut self, at: (usize, usize)) -> &mut T::Elem {
                let element = self.view.index(at);
                note!(self.view, element, Write);
                // SAFETY: it is in bounds, and this thread's alone.
                unsafe { &mut *element }
            }
        }

        impl<T: Line + ?Sized> Deref for $Read<'_, T> {
            type Target = [T::Elem];

            #[inline]
            fn deref(&self) -> &[T::Elem] {
                // SAFETY: the whole view is readable.
                unsafe { &*self.view.elements() }
            }
        }

        impl<T: Contiguous + ?Sized> Deref for $Mut<'_, T> {
            type Target = T;

            #[inline]
            #[cfg_attr(not(warpsafe_gpu), track_caller)]
            fn deref(&self) -> &T {
                on_cpu!(T::note(self.view.address, arch::Touch::Read););
                // SAFETY: the whole view is this thread's alone.
                unsafe { &*T::pointer(arch::Address::pointer(self.view.address), self.view.extent) }
            }
        }

        impl<T: Contiguous + ?Sized> DerefMut for $Mut<'_, T> {
            #[inline]
            #[cfg_attr(not(warpsafe_gpu), track_caller)]
            fn deref_mut(&mut self) -> &mut T {
                on_cpu!(T::note(self.view.address, arch::Touch::Write););
                // SAFETY: the whole view is this thread's alone.
                unsafe { &mut *T::pointer(arch::Address::pointer(self.view.address), self.view.extent) }
            }
        }
    )*};
    (@sides [$($generics:tt)*] $Pointer:ty) => {
        impl<T: Plane + ?Sized, $($generics)*> $Pointer {
            /// The number of rows.
            #[inline]
            pub fn rows(&self) -> usize {
                self.view.extent.rows()
            }

            /// The number of columns.
            #[inline]
            pub fn cols(&self) -> usize {
                self.view.extent.cols()
            }
        }
    };
    (@index [$($generics:tt)*] $Pointer:ty, $Shape:ident, $At:ty, $Output:ty) => {
        impl<T: $Shape + ?Sized, $($generics)*> Index<$At> for $Pointer {
            type Output = $Output;

            #[inline]
            fn index(&self, at: $At) -> &Self::Output {
                // SAFETY: it is in bounds, and readable.
                unsafe { &*at.select(self.view) }
            }
        }
    };
}
pointers! {
    "Global": Global, GlobalMut, GlobalAddress, GlobalIndex, RawGlobal;
    "Shared": Shared, SharedMut, SharedAddress, SharedIndex, RawShared;
}

impl<T: Line + ?Sized> Global<'_, T> {
    /// Has a GPU start to bring the element at `at` into its L2 cache, if there is such an element.
    #[inline]
    pub fn prefetch(self, at: usize) {
        if at < self.len() {
            arch::prefetch(arch::Address::bits(self.view.part::<[T::Elem]>(at, 0).address));
        }
    }
}
