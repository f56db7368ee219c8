//! `ld.global.nc` may return a stale value, so it must not read a buffer that the kernel writes.

use crate::harness::*;
use crate::listing::accesses;
use warpsafe::prelude::*;
use warpsafe::{Compiled, compiled};
use warpsafe_examples::{butterflies, founding, reductions};

/// For kernels that write every buffer that they read, and whose elements are wider than a byte.
/// Only the bytes of a failure's message, which is a constant, may be read that way.
#[track_caller]
fn assert_coherent(kernel: Result<Compiled>) {
    let ptx = kernel.unwrap().ptx;
    let mut loads = accesses(ptx, "ld", "global");
    loads.retain(|&load| load != "ld.global.nc.b8");
    assert!(!loads.is_empty() && loads.iter().all(|load| !load.contains(".nc")), "{ptx}");
}

#[test]
fn work_in_place_is_coherent() {
    assert_coherent(compiled(founding::square));
    assert_coherent(compiled(founding::stage));
    assert_coherent(compiled(butterflies::bitonic_sort));
    assert_coherent(compiled(butterflies::bitonic_step));
    assert_coherent(compiled(reductions::halve_until_small));
}

#[test]
fn a_read_view_of_output_is_coherent() {
    #[inline(never)]
    fn total(values: Global<[u32]>) -> u32 {
        values.iter().sum()
    }
    #[kernel]
    fn after_barriers(block: Block<64>, data: Output<[u32]>) {
        let (grid, mut data) = (block.grid(), data.boxed());
        grid.sync(&mut data).fill(|i| i.0 as u32);
        let sum = total(grid.sync(&data)) + grid.sync(&data)[0];
        grid.sync(&mut data).fill(|_| sum);
    }
    assert_coherent(compiled(after_barriers));
}

#[test]
fn values_that_are_handed_off_are_coherent() {
    #[kernel]
    fn receive(block: Block<64>, parts: HandOff<u32>, out: Output<[u32]>) {
        let total = parts.give(block, 1).map_or(0, |parts| parts.iter().sum());
        out.set(block, total);
    }
    assert_coherent(compiled(receive));
}

/// The types of the two buffers tell their loads apart.
#[test]
fn an_input_beside_it_makes_no_output_incoherent() {
    #[kernel]
    fn add(_: Block<64>, input: Global<[u8]>, data: Output<[u16]>) {
        data.each().for_each(|(i, mut x)| *x ^= u16::from(input[i]));
    }
    let ptx = compiled(add).unwrap().ptx;
    let mut loads = accesses(ptx, "ld", "global");
    loads.retain(|load| load.ends_with("16"));
    assert!(!loads.is_empty() && loads.iter().all(|load| !load.contains(".nc")), "{ptx}");
}
