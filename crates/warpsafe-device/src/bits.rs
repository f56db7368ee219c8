//! [`Bits`] as plain bytes.

use crate::Bits;
use core::slice;

/// The value whose bytes are all zero.
#[inline]
pub const fn zeroed<T: Bits>() -> T {
    // SAFETY: any bytes are a valid `T`.
    unsafe { core::mem::zeroed() }
}

/// The bytes of `values`.
#[inline]
pub const fn bytes_of<T: Bits>(values: &[T]) -> &[u8] {
    // SAFETY: `T` has no padding.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// The bytes of `values`, to write.
#[inline]
pub const fn bytes_of_mut<T: Bits>(values: &mut [T]) -> &mut [u8] {
    // SAFETY: `T` has no padding, and any bytes are a valid one.
    unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values)) }
}
