//! Stand-ins for the functions through which `core` panics. They format nothing.
//!
//! Each has the signature of the function that it replaces, with the hidden argument of
//! `#[track_caller]` written out. The compiler gives any other panic a message from its name.

use crate::arch::gpu::stop_at;
use core::fmt::{Arguments, Debug};
use core::panic::Location;
use warpsafe_abi::{Level, symbol};

type At = &'static Location<'static>;

fn literal(message: Arguments) -> &'static str {
    message.as_str().unwrap_or("panicked; run on the CPU device to see the formatted message")
}

macro_rules! panics {
    ($($path:literal $name:ident($($argument:tt: $Type:ty),*) => $message:expr $(, $number:expr)*;)*) => {$(
        #[unsafe(export_name = symbol!(replaces $path))]
        fn $name($($argument: $Type,)* at: At) -> ! {
            stop_at(Level::Thread, $message, at, [$($number as u64),*])
        }
    )*};
}
panics! {
    "core::panicking::panic" panic(message: &'static str) => message;
    "core::panicking::panic_fmt" panic_fmt(message: Arguments) => literal(message);
    "core::panicking::panic_nounwind_fmt" nounwind(message: Arguments, _: bool) => literal(message);
    "core::panicking::panic_bounds_check" bounds(index: usize, len: usize) =>
        "index out of bounds: the len is {} but the index is {}", len, index;
    "core::slice::index::slice_index_fail" range(start: usize, end: usize, len: usize) =>
        "range {}..{} is out of bounds for a slice of length {}", start, end, len;
    "core::panicking::assert_failed_inner" assert(kind: u8, _: &dyn Debug, _: &dyn Debug, custom: Option<Arguments>) =>
        match (custom.and_then(|message| message.as_str()), kind) {
            (Some(message), _) => message,
            (None, 0) => "assertion `left == right` failed",
            (None, _) => "assertion `left != right` failed",
        };
    "core::panicking::panic_const::panic_const_add_overflow" add() => "attempt to add with overflow";
    "core::panicking::panic_const::panic_const_sub_overflow" sub() => "attempt to subtract with overflow";
    "core::panicking::panic_const::panic_const_mul_overflow" mul() => "attempt to multiply with overflow";
    "core::panicking::panic_const::panic_const_div_overflow" div() => "attempt to divide with overflow";
    "core::panicking::panic_const::panic_const_rem_overflow" rem() =>
        "attempt to calculate the remainder with overflow";
    "core::panicking::panic_const::panic_const_neg_overflow" neg() => "attempt to negate with overflow";
    "core::panicking::panic_const::panic_const_shl_overflow" shl() => "attempt to shift left with overflow";
    "core::panicking::panic_const::panic_const_shr_overflow" shr() => "attempt to shift right with overflow";
    "core::panicking::panic_const::panic_const_div_by_zero" div_zero() => "attempt to divide by zero";
    "core::panicking::panic_const::panic_const_rem_by_zero" rem_zero() =>
        "attempt to calculate the remainder with a divisor of zero";
    "core::option::unwrap_failed" unwrap() => "called `Option::unwrap()` on a `None` value";
    "core::option::expect_failed" expect(message: &str) => message;
    "core::result::unwrap_failed" unwrap_result(message: &str, _: &dyn Debug) => message;
}
