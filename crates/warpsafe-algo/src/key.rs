//! What can be sorted, and how it becomes an unsigned integer of the same order.

use std::ops::{BitXor, Not};
use warpsafe::prelude::*;

/// Which keys come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
pub enum Order {
    /// The least.
    Ascending,
    /// The greatest.
    Descending,
}

/// An integer or a float of up to 64 bits. Floats are in the order of `total_cmp`: -0 is less than 0, and a
/// NaN lies past the infinity of its sign.
pub trait Key: Bits {
    /// Only as many of its low bytes as the key has differ from key to key.
    #[doc(hidden)]
    type Code: Code;
    #[doc(hidden)]
    fn encode(self) -> Self::Code;
    #[doc(hidden)]
    fn decode(code: Self::Code) -> Self;
}

/// An unsigned integer of 32, 64 or 128 bits.
pub trait Unsigned: Bits + Ord + Default + BitXor<Output = Self> + Not<Output = Self> {
    fn previous(self) -> Option<Self>;
}

macro_rules! unsigned {
    ($($Type:ty)*) => {$(
        impl Unsigned for $Type {
            #[inline]
            fn previous(self) -> Option<Self> {
                self.checked_sub(1)
            }
        }
    )*};
}
unsigned!(u32 u64 u128);

/// `u32` or `u64`.
pub trait Code: Unsigned {
    /// Twice as wide.
    type Pair: Unsigned;
    /// The eight bits from `shift` on.
    fn digit(self, shift: u32) -> usize;
    /// Orders by `self`, then by `position`.
    fn join(self, position: u32) -> Self::Pair;
    fn split(pair: Self::Pair) -> (Self, u32);
}

macro_rules! codes {
    ($($Code:ty, $Pair:ty;)*) => {$(
        impl Code for $Code {
            type Pair = $Pair;

            #[inline]
            fn digit(self, shift: u32) -> usize {
                self.wrapping_shr(shift) as u8 as usize
            }

            #[inline]
            fn join(self, position: u32) -> $Pair {
                <$Pair>::from(self) << u32::BITS | <$Pair>::from(position)
            }

            #[inline]
            fn split(pair: $Pair) -> (Self, u32) {
                ((pair >> u32::BITS) as Self, pair as u32)
            }
        }
    )*};
}
codes!(u32, u64; u64, u128;);

/// Turns keys into codes that ascend in an [`Order`], and back.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Coder<K: Key>(K::Code);

impl<K: Key> Coder<K> {
    pub fn new(order: Order) -> Self {
        Self(if order == Order::Ascending { K::Code::default() } else { !K::Code::default() })
    }

    #[inline]
    pub fn encode(self, key: K) -> K::Code {
        key.encode() ^ self.0
    }

    #[inline]
    pub fn decode(self, code: K::Code) -> K {
        K::decode(code ^ self.0)
    }
}

macro_rules! keys {
    (integers $($Unsigned:ty, $Signed:ty, $Code:ty;)*) => {keys! {$(
        $Unsigned, $Code, |key| key, |code| code as $Unsigned;
        $Signed, $Code, |key| (key ^ <$Signed>::MIN) as $Unsigned, |code| code as $Signed ^ <$Signed>::MIN;
    )*}};
    // A negative float has all its bits flipped, and a positive one only its sign.
    (floats $($Float:ty, $Unsigned:ty, $Signed:ty, $Code:ty;)*) => {keys! {$(
        $Float, $Code,
        |key| key.to_bits() ^ (key.to_bits() as $Signed >> (<$Signed>::BITS - 1) | <$Signed>::MIN) as $Unsigned,
        |code| <$Float>::from_bits(
            code as $Unsigned ^ (!code as $Signed >> (<$Signed>::BITS - 1) | <$Signed>::MIN) as $Unsigned
        );
    )*}};
    ($($Key:ty, $Code:ty, |$key:ident| $encode:expr, |$code:ident| $decode:expr;)*) => {$(
        impl Key for $Key {
            type Code = $Code;

            #[inline]
            fn encode(self) -> $Code {
                let $key = self;
                ($encode) as $Code
            }

            #[inline]
            fn decode($code: $Code) -> Self {
                $decode
            }
        }
    )*};
}
keys!(integers u8, i8, u32; u16, i16, u32; u32, i32, u32; u64, i64, u64; usize, isize, u64;);
keys!(floats f32, u32, i32, u32; f64, u64, i64, u64;);
#[cfg(feature = "half")]
keys!(floats half::f16, u16, i16, u32; half::bf16, u16, i16, u32;);
