//! A warp: shuffles, votes and its own shared memory.

use crate::arch::{self, Collective, Level, Operation, Shuffle, fail};
use crate::{DeviceCopy, Fixed, Local, SharedBox, UninitShared};
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// 32 threads, called lanes. All of them must call any method but [`index`](Self::index).
#[derive(Clone, Copy)]
pub struct Warp(Local);

impl Warp {
    pub(crate) const CURRENT: Self = Self(PhantomData);

    /// This warp's position in its block.
    #[inline]
    pub fn index(self) -> usize {
        arch::warp()
    }

    /// The `value` of lane `lane % 32`.
    #[inline]
    #[track_caller]
    pub fn shuffle<T: DeviceCopy>(self, value: T, lane: usize) -> T {
        shuffle(Shuffle::Lane, value, lane)
    }

    /// The `value` of the lane `distance % 32` below, or the caller's own if there is none.
    #[inline]
    #[track_caller]
    pub fn shuffle_up<T: DeviceCopy>(self, value: T, distance: usize) -> T {
        shuffle(Shuffle::Up, value, distance)
    }

    /// The `value` of the lane `distance % 32` above, or the caller's own if there is none.
    #[inline]
    #[track_caller]
    pub fn shuffle_down<T: DeviceCopy>(self, value: T, distance: usize) -> T {
        shuffle(Shuffle::Down, value, distance)
    }

    /// The `value` of the lane whose number is the caller's xor `mask % 32`.
    #[inline]
    #[track_caller]
    pub fn shuffle_xor<T: DeviceCopy>(self, value: T, mask: usize) -> T {
        shuffle(Shuffle::Xor, value, mask)
    }

    /// The votes of all lanes, with lane 0's in the lowest bit.
    #[inline]
    #[track_caller]
    pub fn ballot(self, vote: bool) -> u32 {
        arch::ballot(&Collective::of::<bool>(Level::Warp, Operation::Vote), vote)
    }

    /// Whether any lane votes `true`.
    #[inline]
    #[track_caller]
    pub fn any(self, vote: bool) -> bool {
        self.ballot(vote) != 0
    }

    /// Whether every lane votes `true`.
    #[inline]
    #[track_caller]
    pub fn all(self, vote: bool) -> bool {
        self.ballot(vote) == u32::MAX
    }

    /// Allocates shared memory for this warp alone, which its [`sync`](crate::Team::sync) opens.
    /// Lane `l` computes elements `l`, `l + 32`, ...
    #[inline]
    #[track_caller]
    pub fn shared<T: Fixed>(self, element: impl FnMut(T::At<usize>) -> T::Elem) -> SharedBox<T, Warp> {
        UninitShared::allocate::<Self, T>(T::EXTENT).init::<Self>(element)
    }

    /// Returns `value` in a form that may steer a shuffle, for when the build cannot prove that it
    /// is the same in all lanes. It costs a shuffle, and fails the launch if they differ.
    #[inline]
    #[track_caller]
    pub fn uniform<T: DeviceCopy + PartialEq>(self, value: T) -> T {
        let agreed = self.shuffle(value, 0);
        if value != agreed {
            fail!(Level::Thread, "the value passed to `uniform` differs between the lanes of the warp");
        }
        agreed
    }
}

/// A value, with room to round it up to whole words.
#[repr(C, align(4))]
struct Words<T>(MaybeUninit<T>);

#[inline]
#[track_caller]
fn shuffle<T: DeviceCopy>(mode: Shuffle, value: T, by: usize) -> T {
    let mut collective = Collective::of::<T>(Level::Warp, Operation::Shuffle);
    collective.operands[0] = mode as u64;
    let mut words = Words(MaybeUninit::new(value));
    let first = (&raw mut words).cast::<MaybeUninit<u32>>();
    let shuffle_word = |i: usize| {
        if i < size_of::<Words<T>>() / 4 {
            // SAFETY: word `i` lies inside `words`.
            unsafe { *first.add(i) = arch::shuffle(&collective, mode, *first.add(i), by as u32) };
        }
    };
    // Without a loop, small values stay in registers and the build can follow them.
    shuffle_word(0);
    shuffle_word(1);
    shuffle_word(2);
    shuffle_word(3);
    if const { size_of::<T>() > 16 } {
        (4..size_of::<Words<T>>() / 4).for_each(shuffle_word);
    }
    // SAFETY: every word came from the same lane's `T`.
    unsafe { words.0.assume_init() }
}
