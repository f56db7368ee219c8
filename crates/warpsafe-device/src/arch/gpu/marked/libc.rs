//! The C functions that `core` calls to compare slices.

use warpsafe_abi::symbol;

#[unsafe(export_name = symbol!(replaces "memcmp"))]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: the caller passes `len` readable bytes on each side.
    let difference = |i: usize| unsafe { i32::from(*a.add(i)) - i32::from(*b.add(i)) };
    (0..len).map(difference).find(|&difference| difference != 0).unwrap_or(0)
}

#[unsafe(export_name = symbol!(replaces "bcmp"))]
unsafe extern "C" fn bcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: passed on to the caller.
    unsafe { memcmp(a, b, len) }
}
