//! A `Box` needs the host's allocator.

use warpsafe::prelude::*;

#[kernel]
fn medians(_: Block<64>, input: Global<[[i32; 3]]>, out: Output<[i32]>) {
    out.fill(|i| {
        let [a, b, c] = *Box::new(input[i]);
        a.min(b).max(a.max(b).min(c))
    });
}

fn main() {}
