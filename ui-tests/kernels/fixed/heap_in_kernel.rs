//! An array lives in the thread's own memory.

use warpsafe::prelude::*;

#[kernel]
fn medians(_: Block<64>, input: Global<[[i32; 3]]>, out: Output<[i32]>) {
    out.fill(|i| {
        let [a, b, c] = input[i];
        a.min(b).max(a.max(b).min(c))
    });
}

fn main() {}
