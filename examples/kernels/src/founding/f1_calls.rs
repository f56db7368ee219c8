//! F1: a shared array goes through a device function and back.
//!
//! In C++ the callee takes two `int*`, and nothing says which memory either one means.

use warpsafe::prelude::*;

#[inline(never)]
fn one_to_ten(block: Block<32>) -> SharedBox<[i32; 10]> {
    block.shared(|i| i as i32 + 1)
}

#[inline(never)]
fn square_into_global(block: Block<32>, from: Shared<[i32; 10]>, to: GlobalMut<[i32], Block<32>>) {
    for ((_, x), (_, mut square)) in from.each(block).zip(to.each()) {
        *square = x * x;
    }
}

/// The squares of 1 to 10, which a device function writes to global memory. Barriers: 1.
#[kernel]
pub fn squares_to_global(block: Block<32>, out: Output<[i32]>) {
    let (_, out) = out.chunk(block, 10);
    let numbers = one_to_ten(block);
    square_into_global(block, block.sync(&numbers), out);
}

#[inline(never)]
fn square_into_shared(from: Shared<[i32; 10]>, to: SharedMut<[i32; 10], Block<32>>) {
    to.fill(|i| from[i] * from[i]);
}

/// The same, written to a second shared array. Barriers: 2.
#[kernel]
pub fn squares_to_shared(block: Block<32>, out: Output<[i32]>) {
    let (_, out) = out.chunk(block, 10);
    let (numbers, mut squares) = (one_to_ten(block), block.shared(|_| 0));
    let (from, to) = block.sync((&numbers, &mut squares));
    square_into_shared(from, to);
    let squares = block.sync(&squares);
    out.fill(|i| squares[i]);
}

#[inline(never)]
fn square_and_return(mut numbers: SharedMut<[i32]>) -> SharedMut<[i32]> {
    numbers.iter_mut().for_each(|x| *x *= *x);
    numbers
}

/// The same, read through the pointer that the device function returns. Barriers: 1.
#[kernel]
pub fn squares_returned(block: Block<32>, out: Output<[i32]>) {
    let mut numbers = one_to_ten(block);
    let squares = square_and_return(block.sync(&mut numbers).chunk(Thread, 4).1);
    out.chunk(Thread, 4).1.fill(|i| squares[i]);
}

/// The square of `k` is the sum of the first `k` odd numbers.
#[inline(never)]
fn squared(block: Block<32>, numbers: Shared<[i32; 10]>) -> SharedBox<[i32; 10]> {
    block.shared(|i: usize| numbers.iter().take(i + 1).map(|k| 2 * k - 1).sum())
}

/// The same, in a box that the device function makes and returns. Barriers: 2.
#[kernel]
pub fn squares(block: Block<32>, out: Output<[i32]>) {
    let (_, out) = out.chunk(block, 10);
    let numbers = one_to_ten(block);
    let squares = squared(block, block.sync(&numbers));
    let squares = block.sync(&squares);
    out.fill(|i| squares[i]);
}
