//! What the build emits, in debug and release builds alike. These tests need no GPU.

use crate::harness::*;
use crate::listing::{functions, opcodes};
use std::collections::BTreeSet;
use warpsafe::prelude::*;
use warpsafe::{Compiled, compiled};
use warpsafe_examples::founding::*;

/// No access in the module is generic. Each function in `expected` exists, and makes exactly the
/// kinds of access that are listed for it.
#[track_caller]
fn assert_spaces(kernel: Result<Compiled>, expected: &[(&str, &str)]) {
    let ptx = kernel.unwrap().ptx;
    let functions = functions(ptx);
    for function in &functions {
        let generic = function.generic_accesses();
        assert!(generic.is_empty(), "`{}` has the generic accesses {generic:?}:\n{ptx}", function.name);
    }
    for &(name, accesses) in expected {
        let Some(function) = functions.iter().find(|f| f.is(name)) else { panic!("no `{name}` in:\n{ptx}") };
        let accesses = BTreeSet::from_iter(accesses.split_whitespace().map(String::from));
        assert!(function.own_accesses() == accesses, "`{name}` has {:?}:\n{ptx}", function.own_accesses());
    }
}

#[test]
fn f1_to_global_keeps_its_spaces() {
    let expected = [("entry", "st.shared"), ("square_into_global", "ld.shared st.global")];
    assert_spaces(compiled(squares_to_global), &expected);
}

#[test]
fn f1_to_shared_keeps_its_spaces() {
    let expected =
        [("entry", "st.shared ld.shared st.global"), ("square_into_shared", "ld.shared st.shared")];
    assert_spaces(compiled(squares_to_shared), &expected);
}

#[test]
fn f1_a_returned_pointer_keeps_its_space() {
    let expected = [("entry", "st.shared ld.shared st.global"), ("square_and_return", "ld.shared st.shared")];
    assert_spaces(compiled(squares_returned), &expected);
}

/// The functions that allocate are part of the entry.
#[test]
fn f1_a_returned_box_keeps_its_space() {
    assert_spaces(compiled(squares), &[("entry", "st.shared ld.shared st.global")]);
}

#[test]
fn f2_keeps_its_spaces() {
    let (entry, copy_out) = (("entry", "st.shared"), ("copy_out", "ld.shared st.global"));
    assert_spaces(compiled(iota_direct), &[entry, copy_out]);
    assert_spaces(compiled(iota), &[entry, ("forward", ""), copy_out]);
}

#[test]
fn f5_keeps_its_spaces() {
    let (push, newest) = (("push", "st.shared"), ("newest", "ld.shared"));
    assert_spaces(compiled(features), &[("entry", "st.shared st.global"), push, newest]);
    let entry = ("entry", "st.shared ld.shared st.global");
    assert_spaces(compiled(features_four_ways), &[entry, push, newest, ("total", "ld.shared")]);
}

/// This also shows that the tests above would notice a generic access.
#[test]
fn a_reference_to_either_space_is_generic() {
    #[inline(never)]
    fn last(values: &[u32]) -> u32 {
        values.last().copied().unwrap_or(0)
    }
    #[kernel]
    fn both(block: Block<32>, input: Global<[u32]>, out: Output<[u32]>) {
        let tile = block.shared::<[u32; 32]>(|i| i as u32);
        out.set(Thread, last(&input) ^ last(&block.sync(&tile)));
    }
    let functions = functions(compiled(both).unwrap().ptx);
    assert!(!functions.iter().find(|function| function.is("last")).unwrap().generic_accesses().is_empty());
}

/// An optimiser likes to join the two branches, with a copy of the barrier in each arm.
#[test]
fn a_barrier_between_two_branches_on_one_condition_is_not_copied() {
    #[kernel]
    fn between(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (t, (_, mut out)) = (block.thread(), out.mine());
        let is_odd = input[t] % 2 == 1;
        let tile = block.shared::<[u32; 64]>(|i| input[i]);
        if is_odd {
            *out += 100 * input[t / 2];
        }
        let tile = block.sync(&tile);
        if is_odd {
            *out += tile[63 - t];
        }
    }
    assert_eq!(opcodes(compiled(between), &["bar.", "barrier."]), ["bar.sync"]);
    on_each_device(|device| {
        let (input, mut out) = (device.upload(&Vec::from_iter(0..64))?, device.zeros(64)?);
        device.launch(between, Launch::Blocks(1), (&input, &mut out))?;
        assert_holds(device, &out, (0..64).map(|t| t % 2 * (100 * (t / 2) + 63 - t)))
    });
}

#[test]
fn a_product_and_a_sum_are_not_fused() {
    // Without `.rn`, ptxas would be free to fuse them.
    let mut found = opcodes(compiled(warpsafe_examples::elementwise::saxpy), &["fma.", "mul.", "add."]);
    found.retain(|opcode| opcode.ends_with(".f32"));
    found.sort();
    found.dedup();
    assert_eq!(found, ["add.rn.f32", "mul.rn.f32"]);
}

#[test]
fn the_target_is_sm_75_unless_another_is_chosen() {
    let chosen = option_env!("WARPSAFE_ARCH").filter(|name| !name.is_empty());
    let targets = compiled(square).unwrap().ptx.lines().filter_map(|line| line.strip_prefix(".target "));
    assert_eq!(Vec::from_iter(targets), [chosen.unwrap_or("sm_75")]);
}
