//! Writes programs of random safe kernels.
//!
//! The generator tracks the widest team that agrees on each value and on each branch, so it knows
//! which kernels keep the rules. It uses only operations that are exact on a CPU and on a GPU.

mod expression;
mod statement;

use fastrand::Rng;
use std::ops::Range;
use warpsafe_abi::Level;

/// One kernel, named `kernel_<seed>`.
pub struct Kernel {
    /// What it was made from.
    pub seed: u64,
    /// Its Rust source.
    pub source: String,
    /// Whether every team reaches each collective together. If not, it may diverge.
    pub is_uniform: bool,
}

/// How often a kernel may break a rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Discipline {
    /// Never.
    Strict,
    /// Now and then, in every second kernel.
    Careless,
}

/// The kernel of each seed.
pub fn kernels(seeds: Range<u64>, discipline: Discipline) -> Vec<Kernel> {
    let kernel = |seed: u64| {
        let is_careless = discipline == Discipline::Careless && seed % 2 == 1;
        let mut writer = Writer {
            random: Rng::with_seed(seed),
            variables: Vec::new(),
            names: 0,
            is_careless,
            has_slipped: false,
        };
        let body = writer.body();
        let signature = "block: Block<THREADS>, seed: u32, input: Global<[u32]>, out: Output<[u64]>";
        let source = format!("#[kernel(allow_local_memory)]\nfn kernel_{seed}({signature}) {{\n{body}}}\n");
        Kernel { seed, source, is_uniform: !writer.has_slipped }
    };
    seeds.map(kernel).collect()
}

/// A `main.rs` that runs each kernel on the CPU, and on a GPU if there is one. It prints a line for
/// each: its name, then `ok`, `diverged` or `differs`.
pub fn program(kernels: &[Kernel]) -> String {
    let sources: String = kernels.iter().map(|kernel| &*kernel.source).collect();
    let runs: String =
        kernels.iter().map(|Kernel { seed, .. }| format!("    run!(devices, kernel_{seed});\n")).collect();
    format!(
        "{}\n{sources}\nfn main() {{\n    let devices = devices();\n{runs}}}\n",
        include_str!("harness.rs.in")
    )
}

struct Variable {
    name: String,
    ty: expression::Type,
    level: Level,
    is_mutable: bool,
}

struct Writer {
    random: Rng,
    variables: Vec<Variable>,
    names: usize,
    is_careless: bool,
    has_slipped: bool,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    /// Whether to break a rule this time.
    fn slips(&mut self) -> bool {
        let slips = self.is_careless && self.random.u8(..12) == 0;
        self.has_slipped |= slips;
        slips
    }

    /// Whether something that all of `team` must do alike may go under `control`.
    fn permits(&mut self, team: Level, control: Level) -> bool {
        control <= team || self.slips()
    }

    /// `widest` or a narrower team.
    fn level_from(&mut self, widest: Level) -> Level {
        widest.max(self.pick(&[Level::Grid, Level::Block, Level::Block, Level::Warp, Level::Thread]))
    }
}
