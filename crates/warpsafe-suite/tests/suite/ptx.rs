//! What the build emits, in debug and release builds alike. These tests need no GPU.

use crate::harness::*;
use warpsafe::prelude::*;
use warpsafe::{Compiled, compiled};
use warpsafe_examples::founding::*;

/// A kernel's entry or a device function.
struct Function {
    name: &'static str,
    is_entry: bool,
    /// The first word of each instruction, such as `ld.shared.b32`.
    opcodes: Vec<&'static str>,
}

impl Function {
    fn count(&self, operation: &str, space: &str) -> usize {
        let matches =
            |opcode: &&&str| opcode.split('.').next() == Some(operation) && space_of(opcode) == Some(space);
        self.opcodes.iter().filter(matches).count()
    }
}

fn space_of(opcode: &str) -> Option<&str> {
    opcode.split(['.', ':']).find(|part| ["global", "shared", "local", "param", "const"].contains(part))
}

/// The functions that have a body, whose braces are the only ones to start a line.
fn functions(ptx: &'static str) -> Vec<Function> {
    let (mut functions, mut header, mut is_inside) = (Vec::new(), "", false);
    for line in ptx.lines().map(|line| line.split("//").next().unwrap().trim_end()) {
        match line {
            "{" => {
                let name = header.trim_end_matches(['(', ')']).rsplit(' ').next().unwrap();
                functions.push(Function { name, is_entry: header.contains(".entry"), opcodes: Vec::new() });
                is_inside = true;
            }
            "}" => is_inside = false,
            _ if is_inside => {
                let opcode = line.split_whitespace().find(|word| !word.starts_with('@'));
                functions.last_mut().unwrap().opcodes.extend(opcode);
            }
            _ if line.contains(".entry") || line.contains(".func") => header = line,
            _ => {}
        }
    }
    functions
}

/// No access in the module is generic, and each of `callees` is a real function that makes the
/// accesses listed for it. An access through the wrong space would leave one of those out.
#[track_caller]
fn assert_spaces(kernel: Result<Compiled>, callees: &[(&str, &[&str])]) {
    let ptx = kernel.unwrap().ptx;
    let functions = functions(ptx);
    for Function { name, opcodes, .. } in &functions {
        let is_access =
            |opcode: &&&str| ["ld.", "ldu.", "st.", "atom.", "red."].iter().any(|op| opcode.starts_with(op));
        let generic =
            Vec::from_iter(opcodes.iter().filter(is_access).filter(|opcode| space_of(opcode).is_none()));
        assert!(generic.is_empty(), "`{name}` has the generic accesses {generic:?}:\n{ptx}");
    }
    for &(callee, accesses) in callees {
        let is_callee = |f: &&Function| match callee {
            "entry" => f.is_entry,
            _ => !f.is_entry && f.name.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with(callee),
        };
        let Some(function) = functions.iter().find(is_callee) else {
            panic!("no function `{callee}`:\n{ptx}")
        };
        for access in accesses {
            let (operation, space) = access.split_once('.').unwrap();
            assert!(function.count(operation, space) > 0, "`{callee}` has no {access}:\n{ptx}");
        }
    }
}

#[test]
fn f1_to_global_keeps_its_spaces() {
    let callees = [("entry", &["st.shared"][..]), ("square_into_global", &["ld.shared", "st.global"])];
    assert_spaces(compiled(squares_to_global), &callees);
}

#[test]
fn f1_to_shared_keeps_its_spaces() {
    let callees =
        [("entry", &["ld.shared", "st.global"][..]), ("square_into_shared", &["ld.shared", "st.shared"])];
    assert_spaces(compiled(squares_to_shared), &callees);
}

#[test]
fn f1_returned_keeps_its_spaces() {
    assert_spaces(
        compiled(squares),
        &[("entry", &["ld.shared", "st.global"]), ("squared", &["ld.shared", "st.shared"])],
    );
}

#[test]
fn f2_keeps_its_spaces() {
    let (entry, copy_out) = (("entry", &["st.shared"][..]), ("copy_out", &["ld.shared", "st.global"][..]));
    assert_spaces(compiled(iota_direct), &[entry, copy_out]);
    assert_spaces(compiled(iota), &[entry, ("forward", &[]), copy_out]);
}

#[test]
fn f5_keeps_its_spaces() {
    let (push, newest) = (("push", &["st.shared"][..]), ("newest", &["ld.shared"][..]));
    assert_spaces(compiled(features), &[push, newest]);
    let entry = ("entry", &["st.shared", "ld.shared", "st.global"][..]);
    assert_spaces(compiled(features_four_ways), &[entry, push, newest, ("total", &["ld.shared"])]);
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
    let last =
        functions.iter().find(|function| !function.is_entry && function.name.contains("last")).unwrap();
    assert!(last.opcodes.iter().any(|opcode| opcode.starts_with("ld.") && space_of(opcode).is_none()));
}

fn opcodes(kernel: Result<Compiled>, prefixes: &[&str]) -> Vec<&'static str> {
    let opcodes = functions(kernel.unwrap().ptx).into_iter().flat_map(|function| function.opcodes);
    opcodes.filter(|opcode| prefixes.iter().any(|prefix| opcode.starts_with(prefix))).collect()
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
