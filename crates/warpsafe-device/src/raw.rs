//! Raw pointers that keep their address space, for porting CUDA line by line.

use crate::arch::{self, Address, GlobalAddress, SharedAddress, Touch, on_cpu};
use crate::{Atomic, DeviceCopy, Local};
use core::marker::PhantomData;

macro_rules! raw_pointers {
    ($($space:literal: $Raw:ident, $Address:ident, $Bits:ty;)*) => {$(
        #[doc = concat!("A raw pointer into ", $space, " memory.")]
        ///
        /// An access is *valid* if the element is aligned, lies in the memory that the pointer came
        /// from, and races with no other access. A read also needs an initialised element, and a
        /// write needs a pointer that did not come from a read view.
        pub struct $Raw<T>($Address, Local<*mut T>);

        impl<T> Copy for $Raw<T> {}

        impl<T> Clone for $Raw<T> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> $Raw<T> {
            #[inline]
            pub(crate) fn new(address: $Address) -> Self {
                Self(address, PhantomData)
            }

            /// The pointer `count` elements further on.
            #[inline]
            #[allow(clippy::should_implement_trait, reason = "named as on `*mut T`")]
            pub fn add(self, count: usize) -> Self {
                Self::new(self.0.offset(count.wrapping_mul(size_of::<T>())))
            }

            /// The pointer `count` elements further on, or back if that is negative.
            #[inline]
            pub fn offset(self, count: isize) -> Self {
                self.add(count as usize)
            }

            /// The same address with another element type.
            #[inline]
            pub fn cast<U>(self) -> $Raw<U> {
                $Raw::new(self.0)
            }

            #[doc = concat!("The address in the `.", $space, "` space, as an operand for `ptx!`.")]
            #[inline]
            pub fn address(self) -> $Bits {
                self.0.bits() as $Bits
            }

            #[inline]
            #[cfg_attr(not(warpsafe_gpu), track_caller)]
            fn access(self, _touch: Touch) -> *mut T {
                on_cpu!(self.0.note(self.0.pointer().cast::<T>(), _touch, true, arch::site()););
                arch::raw_access(self.0.bits());
                self.0.pointer().cast()
            }
        }

        impl<T: DeviceCopy> $Raw<T> {
            /// Loads the element.
            ///
            /// # Safety
            ///
            /// The access must be valid.
            #[inline]
            #[cfg_attr(not(warpsafe_gpu), track_caller)]
            pub unsafe fn read(self) -> T {
                // SAFETY: passed on to the caller.
                unsafe { self.access(Touch::Read).read() }
            }

            /// Stores `value`.
            ///
            /// # Safety
            ///
            /// The access must be valid.
            #[inline]
            #[cfg_attr(not(warpsafe_gpu), track_caller)]
            pub unsafe fn write(self, value: T) {
                // SAFETY: passed on to the caller.
                unsafe { self.access(Touch::Write).write(value) }
            }

            /// The element as an atomic. Its `get` and `set` serve where CUDA has `volatile`.
            ///
            /// # Safety
            ///
            /// Accesses must be valid for `'a`, except that they may race with other atomic ones.
            #[inline]
            #[cfg_attr(not(warpsafe_gpu), track_caller)]
            pub unsafe fn atomic<'a>(self) -> &'a Atomic<T> {
                // SAFETY: passed on to the caller.
                unsafe { &*self.access(Touch::Claim).cast() }
            }
        }
    )*};
}
raw_pointers! {
    "global": RawGlobal, GlobalAddress, u64;
    "shared": RawShared, SharedAddress, u32;
}
