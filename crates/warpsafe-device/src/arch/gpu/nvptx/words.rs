//! The part of `core::sync::atomic` that the language uses. All but the fence are relaxed.
//!
//! rust-cuda's own ask for the pointer's space first, and libNVVM 13.0 can answer "none", which traps.

use core::arch::asm;
use core::cell::UnsafeCell;
use core::sync::atomic::Ordering;

#[inline(always)]
pub fn fence(order: Ordering) {
    // SAFETY: a fence only orders.
    unsafe { if order == Ordering::SeqCst { asm!("fence.sc.sys;") } else { asm!("fence.acq_rel.gpu;") } }
}

macro_rules! words {
    ($($Atomic:ident($Int:ty) in $class:ident($Register:ty), $bits:literal $(, $sign:literal)?;)*) => {$(
        #[repr(transparent)]
        pub struct $Atomic(UnsafeCell<$Int>);

        #[allow(dead_code, reason = "not every size needs them all")]
        impl $Atomic {
            #[inline(always)]
            pub fn new(value: $Int) -> Self {
                Self(UnsafeCell::new(value))
            }

            #[inline(always)]
            pub fn into_inner(self) -> $Int {
                self.0.into_inner()
            }

            #[inline(always)]
            pub unsafe fn from_ptr<'a>(pointer: *mut $Int) -> &'a Self {
                // SAFETY: as in `core`.
                unsafe { &*pointer.cast() }
            }

            #[inline(always)]
            pub fn load(&self, _: Ordering) -> $Int {
                let value: $Register =
                    result!($class, concat!("ld.relaxed.gpu.u", $bits, " {0}, [{1}];"), in(reg64) self.0.get());
                value as $Int
            }

            #[inline(always)]
            pub fn store(&self, value: $Int, _: Ordering) {
                let (at, value) = (self.0.get(), value as $Register);
                // SAFETY: the reference is valid.
                unsafe { asm!(concat!("st.relaxed.gpu.u", $bits, " [{0}], {1};"), in(reg64) at, in($class) value) }
            }

            $(words! { @updates $Int, $class, $bits:
                swap "exch.b"; fetch_add "add.u"; fetch_and "and.b"; fetch_or "or.b"; fetch_xor "xor.b";
                fetch_min "min." $sign; fetch_max "max." $sign;
            })?
        }
    )*};
    (@updates $Int:ty, $class:ident, $bits:literal: $($name:ident $($operation:literal)+;)*) => {
        $(#[inline(always)]
        pub fn $name(&self, value: $Int, _: Ordering) -> $Int {
            result!(
                $class,
                concat!("atom.", $($operation,)+ $bits, " {0}, [{1}], {2};"),
                in(reg64) self.0.get(),
                in($class) value
            )
        })*

        #[inline(always)]
        pub fn fetch_sub(&self, value: $Int, order: Ordering) -> $Int {
            self.fetch_add(value.wrapping_neg(), order)
        }

        #[inline(always)]
        pub fn compare_exchange(&self, current: $Int, new: $Int, _: Ordering, _: Ordering) -> Result<$Int, $Int> {
            let old = result!(
                $class,
                concat!("atom.cas.b", $bits, " {0}, [{1}], {2}, {3};"),
                in(reg64) self.0.get(),
                in($class) current,
                in($class) new
            );
            if old == current { Ok(old) } else { Err(old) }
        }
    };
}
words! {
    AtomicU8(u8) in reg16(u16), 8;
    AtomicU16(u16) in reg16(u16), 16;
    AtomicU32(u32) in reg32(u32), 32, "u";
    AtomicI32(i32) in reg32(i32), 32, "s";
    AtomicU64(u64) in reg64(u64), 64, "u";
    AtomicI64(i64) in reg64(i64), 64, "s";
    AtomicUsize(usize) in reg64(usize), 64, "u";
    AtomicIsize(isize) in reg64(isize), 64, "s";
}
