//! The captured reference is followed inside a recursive function, but it still points to the host.

use warpsafe::prelude::*;

fn walk(table: [&'static [i32; 2]; 1], n: usize) -> i32 {
    if n < 2 { table[0][n] } else { walk(table, n - 1) ^ walk(table, n - 2) }
}

fn main() -> Result<(), warpsafe::Error> {
    let device = Device::best()?;
    let mut out = device.zeros(8)?;
    let table: [&'static [i32; 2]; 1] = [Box::leak(Box::new([1, 2]))];
    let kernel = move |_: Block<32>, out: Output<[i32]>| out.fill(|i| walk(table, i.0));
    device.launch(kernel, Launch::Threads(8), (&mut out,))
}
