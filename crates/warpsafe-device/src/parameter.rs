//! What a kernel can take, and how each parameter is made from the bytes of a launch.

use crate::arch;
use crate::export::{Kind, Type};
use crate::layout::fingerprint;
use crate::shape::Extent;
use crate::shared_box::Room;
use crate::view::View;
use crate::*;
use core::marker::PhantomData;
use core::mem::offset_of;
use core::ops::Deref;

/// A kernel parameter: a read-only value in the GPU's constant bank. The host passes `&value`.
///
/// It travels with the launch, so two launches never share it. Reads are fastest when a whole warp
/// reads the same element.
pub struct Constant<'a, T>(&'a T, Local);

impl<T> Copy for Constant<'_, T> {}

impl<T> Clone for Constant<'_, T> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Deref for Constant<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

/// A kernel parameter: a function, or a `move` closure that captures only plain data. The host
/// passes it as it is, and the kernel calls it as `f(x)`. It is compiled into the kernel.
#[derive(Clone, Copy)]
pub struct Closure<F>(F, Local);

impl<F> Deref for Closure<F> {
    type Target = F;

    #[inline]
    fn deref(&self) -> &F {
        &self.0
    }
}

/// A type that a kernel can take after its [`Block`].
///
/// # Safety
///
/// Not for other crates to implement.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel parameter",
    label = "the host cannot send this to a GPU",
    note = "take `Global<[T]>` to read a buffer, `Output<[T]>` to write one, `DynShared<T>` for shared memory",
    note = "elements and values must be plain data: `#[derive(Clone, Copy, DeviceCopy)]`, with no references"
)]
pub unsafe trait Parameter {
    /// What the launch sends.
    #[doc(hidden)]
    type Raw: Copy + 'static;
    /// `Self`, borrowed for no longer than one thread runs.
    #[doc(hidden)]
    type During<'a>;
    #[doc(hidden)]
    const FINGERPRINT: u64;
    /// What `Raw` is in a C header.
    #[doc(hidden)]
    const IN_C: Type;

    /// # Safety
    ///
    /// `raw` must come from a launch, and each of its threads may call this once.
    #[doc(hidden)]
    unsafe fn bind(raw: &Self::Raw) -> Self::During<'_>;
}

/// A buffer, as a launch sends it. The address is a multiple of 16.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawBuffer<Extent> {
    pub address: u64,
    pub extent: Extent,
}

#[inline]
pub fn view<T: Shape + ?Sized>(
    raw: &RawBuffer<T::Extent>,
    is_writable: bool,
) -> View<arch::GlobalAddress, T> {
    let view = View::<_, T> { address: arch::buffer(raw.address, is_writable), extent: raw.extent };
    arch::on_cpu!(let view = View { address: view.address.watched::<T::Elem>(view.sides(), is_writable, None), ..view };);
    view
}

const fn buffer_in_c<T: Shape<Elem: DeviceCopy> + ?Sized, const IS_WRITABLE: bool>() -> Type {
    let members = const {
        &[
            ("data", 0, Type::of::<u64>("", &[<T::Elem>::LAYOUT_IN_C], Kind::Pointer(IS_WRITABLE))),
            ("-", offset_of!(RawBuffer<T::Extent>, extent), <T::Extent>::IN_C),
        ]
    };
    let name = if IS_WRITABLE { "Output" } else { "Global" };
    Type::of::<RawBuffer<T::Extent>>(
        name,
        const { &[<T::Extent>::IN_C, <T::Elem>::LAYOUT_IN_C] },
        Kind::Struct(members),
    )
}

macro_rules! parameters {
    ($($kind:literal [$($generics:tt)*] $Type:ty as $During:ty, of $Data:ty, from $Raw:ty, |$raw:ident| $bind:expr, in $c:expr;)*) => {$(
        // SAFETY: the launch borrows or copies what `Raw` describes until the kernel ends.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> Parameter for $Type {
            type Raw = $Raw;
            type During<'a> = $During;
            const FINGERPRINT: u64 = fingerprint::<$Raw>($kind, &[<$Data as DeviceCopy>::FINGERPRINT]);
            const IN_C: Type = $c;

            #[inline]
            #[allow(unused_unsafe, reason = "only pointers need it")]
            unsafe fn bind($raw: &Self::Raw) -> Self::During<'_> {
                // SAFETY: passed on to the caller.
                unsafe { $bind }
            }
        }
    )*};
}
parameters! {
    "value" [T: DeviceCopy] T as T, of T, from T, |raw| *raw, in T::LAYOUT_IN_C;
    "constant" [T: DeviceCopy] Constant<'_, T> as Constant<'a, T>, of T, from T, |raw| Constant(raw, PhantomData),
        in T::LAYOUT_IN_C;
    "closure" [F: Copy + Sync + 'static] Closure<F> as Closure<F>, of (), from F,
        |raw| Closure(*arch::captures(raw), PhantomData), in Type::of::<F>("Closure", &[], Kind::Opaque);
    "room" [T: DeviceCopy] DynShared<T> as DynShared<T>, of T, from Room,
        |raw| DynShared { room: *raw, element: PhantomData },
        in Type::of::<Room>("DynShared", &[T::LAYOUT_IN_C], Kind::Room(&[
            ("offset", offset_of!(Room, offset), u32::LAYOUT_IN_C),
            ("len", offset_of!(Room, len), u32::LAYOUT_IN_C),
        ]));
    "global" [T: Shape<Elem: DeviceCopy> + ?Sized + 'static] Global<'_, T> as Global<'a, T>,
        of T::Elem, from RawBuffer<T::Extent>, |raw| Global::new(view(raw, false)), in buffer_in_c::<T, false>();
    "output" [T: Shape<Elem: DeviceCopy> + ?Sized + 'static] Output<'_, T> as Output<'a, T>,
        of T::Elem, from RawBuffer<T::Extent>, |raw| Output::new(view(raw, true)), in buffer_in_c::<T, true>();
    "hand-off" [T: DeviceCopy] HandOff<'_, T> as HandOff<'a, T>, of T, from (RawBuffer<usize>, u64),
        |raw| HandOff { values: Output::new(view(&raw.0, true)), arrivals: view::<[u32]>(&RawBuffer { address: raw.1, extent: 1 }, true).address },
        in Type::of::<Self::Raw>("HandOff", &[T::LAYOUT_IN_C], Kind::Struct(&[
            ("-", offset_of!(Self::Raw, 0), buffer_in_c::<[T], true>()),
            ("arrivals", offset_of!(Self::Raw, 1), Type::of::<u64>("", &[u32::LAYOUT_IN_C], Kind::Pointer(true))),
        ]));
}
