//! What a sorting network compares for each key.

use crate::key::{Code, Unsigned};

pub trait Wrap<C: Code>: 'static {
    type Item: Unsigned;
    fn wrap(code: C, position: u32) -> Self::Item;
    fn unwrap(item: Self::Item) -> (C, u32);
}

/// Equal keys with no values cannot be told apart.
pub struct Plain;

impl<C: Code> Wrap<C> for Plain {
    type Item = C;

    #[inline]
    fn wrap(code: C, _: u32) -> C {
        code
    }

    #[inline]
    fn unwrap(item: C) -> (C, u32) {
        (item, 0)
    }
}

/// The position makes the sort stable, and finds the value.
pub struct Numbered;

impl<C: Code> Wrap<C> for Numbered {
    type Item = C::Pair;

    #[inline]
    fn wrap(code: C, position: u32) -> C::Pair {
        code.join(position)
    }

    #[inline]
    fn unwrap(item: C::Pair) -> (C, u32) {
        C::split(item)
    }
}
