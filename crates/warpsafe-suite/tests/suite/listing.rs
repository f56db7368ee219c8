//! Reads a kernel's PTX: its functions, its instructions and the order in which they can run.

use crate::harness::Result;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use warpsafe::Compiled;

/// A kernel's entry or a device function.
pub struct Function {
    pub name: &'static str,
    is_entry: bool,
    lines: Vec<&'static str>,
}

impl Function {
    /// Private names end in a number.
    pub fn is(&self, name: &str) -> bool {
        match self.is_entry {
            true => name == "entry",
            false => self.name.trim_end_matches(char::is_numeric).ends_with(&format!("_{name}_")),
        }
    }

    fn opcodes(&self) -> impl Iterator<Item = &'static str> {
        self.lines.iter().filter_map(|line| opcode(line))
    }

    pub fn generic_accesses(&self) -> Vec<&'static str> {
        self.opcodes().filter(|opcode| matches!(access(opcode), Some((_, None)))).collect()
    }

    /// The lines that can run from line `start` on.
    fn reached(&self, start: usize) -> BTreeSet<usize> {
        let (mut pending, mut reached) = (vec![start], BTreeSet::new());
        while let Some(at) = pending.pop() {
            let Some(line) = self.lines.get(at).filter(|_| reached.insert(at)) else { continue };
            assert!(!line.contains("brx.idx"), "a jump table is not followed");
            if opcode(line).is_some_and(|opcode| opcode.starts_with("bra")) {
                let label = line.split_whitespace().last().unwrap().replace(';', ":");
                pending.push(self.lines.iter().position(|line| *line == label).unwrap());
            }
            let ends = ["bra", "exit", "trap", "ret"].iter().any(|end| line.trim_start().starts_with(end));
            if !ends && !line.contains("warpsafe_report") {
                pending.push(at + 1);
            }
        }
        reached
    }

    /// The opcodes with their lines.
    fn own_opcodes(&self) -> impl Iterator<Item = (usize, &'static str)> {
        self.lines.iter().enumerate().filter_map(|(at, line)| Some((at, opcode(line)?)))
    }

    /// The kinds of access to global and shared memory.
    pub fn own_accesses(&self) -> BTreeSet<String> {
        let kind = |(_, opcode)| match access(opcode)? {
            (operation, Some(space @ ("global" | "shared"))) => Some(format!("{operation}.{space}")),
            _ => None,
        };
        self.own_opcodes().filter_map(kind).collect()
    }
}

/// The first word of an instruction, such as `ld.shared.b32`.
fn opcode(line: &str) -> Option<&str> {
    line.split_whitespace().find(|word| !word.starts_with('@')).map(|word| word.trim_end_matches(';'))
}

/// The operation and its state space, if `opcode` touches memory.
fn access(opcode: &str) -> Option<(&str, Option<&str>)> {
    let mut parts = opcode.split(['.', ':']);
    let operation = parts.next().filter(|first| ["ld", "ldu", "st", "atom", "red"].contains(first))?;
    Some((operation, parts.find(|part| ["global", "shared", "local", "param", "const"].contains(part))))
}

/// The functions that have a body, whose braces are the only ones to start a line.
pub fn functions(ptx: &'static str) -> Vec<Function> {
    let (mut functions, mut header, mut is_inside) = (Vec::new(), "", false);
    for line in ptx.lines().map(|line| line.split("//").next().unwrap().trim_end()) {
        match line {
            "{" => {
                let name = header.trim_end_matches(['(', ')']).rsplit(' ').next().unwrap();
                functions.push(Function { name, is_entry: header.contains(".entry"), lines: Vec::new() });
                is_inside = true;
            }
            "}" => is_inside = false,
            _ if is_inside => functions.last_mut().unwrap().lines.push(line),
            _ if line.contains(".entry") || line.contains(".func") => header = line,
            _ => {}
        }
    }
    functions
}

/// The module's opcodes that start with one of the `prefixes`.
pub fn opcodes(kernel: Result<Compiled>, prefixes: &[&str]) -> Vec<&'static str> {
    let functions = functions(kernel.unwrap().ptx);
    let opcodes = functions.iter().flat_map(Function::opcodes);
    opcodes.filter(|opcode| prefixes.iter().any(|prefix| opcode.starts_with(prefix))).collect()
}

/// The module's opcodes for one `operation` on one state `space`.
pub fn accesses(ptx: &'static str, operation: &str, space: &str) -> Vec<&'static str> {
    let functions = functions(ptx);
    let opcodes = functions.iter().flat_map(Function::opcodes);
    opcodes.filter(|opcode| access(opcode) == Some((operation, Some(space)))).collect()
}

fn is_block_barrier(opcode: &str) -> bool {
    opcode.starts_with("barrier.") || opcode.starts_with("bar.") && !opcode.starts_with("bar.warp")
}

/// The kernel's entry, which must hold all its barriers. Its PTX is shown if the test fails.
fn entry(kernel: Result<Compiled>) -> Function {
    let ptx = kernel.unwrap().ptx;
    println!("{ptx}");
    let (mut entries, helpers): (Vec<_>, Vec<_>) = functions(ptx).into_iter().partition(|f| f.is_entry);
    assert!(!helpers.iter().flat_map(Function::opcodes).any(is_block_barrier));
    entries.pop().unwrap()
}

/// The entry's opcodes.
pub fn own_opcodes(kernel: Result<Compiled>) -> Vec<&'static str> {
    entry(kernel).own_opcodes().map(|(_, opcode)| opcode).collect()
}

/// How many block barriers can run at most once, and how many lie in a loop.
pub fn barriers(kernel: Result<Compiled>) -> (usize, usize) {
    let entry = entry(kernel);
    let lines = (0..entry.lines.len()).filter(|&at| opcode(entry.lines[at]).is_some_and(is_block_barrier));
    let (repeated, once): (Vec<_>, Vec<_>) = lines.partition(|&at| entry.reached(at + 1).contains(&at));
    (once.len(), repeated.len())
}

/// The entry's fences, block barriers and accesses to `space`, in the order in which they can run,
/// such as `st | ld`. A run of equal accesses is shown once.
pub fn outline(kernel: Result<Compiled>, space: &str) -> String {
    let entry = entry(kernel);
    let word = |opcode: &'static str| match access(opcode) {
        Some(("red", found)) if found == Some(space) => Some("atom"),
        Some((operation, found)) if found == Some(space) => Some(operation),
        _ if opcode.starts_with("fence.") || opcode.starts_with("membar.") => Some("fence"),
        _ => is_block_barrier(opcode).then_some("|"),
    };
    let mut words = Vec::from_iter(entry.own_opcodes().filter_map(|(at, opcode)| Some((at, word(opcode)?))));
    // More can follow an earlier line than a later one. Within a loop, the text decides.
    words.sort_by_cached_key(|&(at, _)| Reverse(entry.reached(at).len()));
    words.dedup_by(|a, b| a.1 == b.1 && a.1 != "|");
    Vec::from_iter(words.into_iter().map(|(_, word)| word)).join(" ")
}
