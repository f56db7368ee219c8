//! The macros of warpsafe. Programs reach them through the `warpsafe` crate.

mod bits;
mod device_copy;
mod errors;
mod export;
mod kernel;
mod layout;
mod ptx;
mod records;

use proc_macro::TokenStream;
use syn::{Error, parse_macro_input};

/// Marks a function as a kernel.
///
/// The function stays an ordinary one. The attribute puts each fault in the signature on the
/// parameter that causes it. It also has the build check and compile a kernel that is not generic,
/// even if nothing launches it; a generic one is compiled for each use.
///
/// `#[kernel(blocks_per_processor = 2)]` limits a thread's registers so that a multiprocessor can
/// hold that many blocks, as the second argument of CUDA's `__launch_bounds__` does.
///
/// `#[kernel(in_order)]` numbers the blocks in the order in which they start, so that a block may wait
/// for those before it. It costs each block an atomic and a barrier.
///
/// `#[kernel(architecture = "sm_90a")]` compiles the kernel for that GPU, or for several that commas separate, in place
/// of those that the build names.
///
/// `#[kernel(export)]` has the build write the kernel's PTX under a fixed name, with a C header, for other hosts.
///
/// `#[kernel(allow_local_memory)]` turns off the build's warning that an array is not in registers.
///
/// `#[kernel(fast_math)]` trades accuracy for speed in all that the kernel calls, on a GPU, as nvcc's
/// `--use_fast_math` does: products and sums are fused, and `f32` division, roots and elementary
/// functions are approximate and take subnormals as zero.
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, function: TokenStream) -> TokenStream {
    kernel::expand(arguments.into(), parse_macro_input!(function)).into()
}

/// Lets a struct or an enum live in buffers, arguments and shared memory.
///
/// Every field must be `DeviceCopy`, and the type must not be packed.
///
/// A `#[repr(C)]` struct can declare the layout that other code expects: `#[layout(size = 32,
/// align = 16)]` on the struct, and `#[layout(offset = 16)]` on a field. Any difference is a
/// compile error.
#[proc_macro_derive(DeviceCopy, attributes(layout))]
pub fn device_copy(input: TokenStream) -> TokenStream {
    device_copy::expand(&parse_macro_input!(input)).into()
}

/// Lets a struct be zeroed, cast and written word by word.
///
/// It must be `#[repr(C)]`, not generic and without padding, and every field must be `Bits`.
#[proc_macro_derive(Bits)]
pub fn bits(input: TokenStream) -> TokenStream {
    bits::expand(&parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// Inline PTX, inside an `unsafe` block.
///
/// After the template come operands: `in(T) value`, `out(T) place` and `inout(T) place`, where `T`
/// is an integer of 16, 32 or 64 bits, `f32` or `f64`. In the template, `{}` is the next operand,
/// `{2}` is a numbered one, and `{{` and `}}` are braces.
///
/// Two options may follow. `pure` promises that the outputs depend only on the inputs and that
/// nothing else happens. `cpu { ... }` gives code for the CPU device, which otherwise panics here.
///
/// # Safety
///
/// The PTX must be valid for the chosen architecture, must write every output, must leave its
/// inputs unchanged, and must access memory only as raw pointers may.
#[proc_macro]
pub fn ptx(input: TokenStream) -> TokenStream {
    ptx::expand(&parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}
