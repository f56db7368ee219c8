//! `WARPSAFE_FUZZ_SEEDS=1000..2000` chooses other kernels, or more of them.

use std::collections::BTreeSet;
use std::env;
use warpsafe_fuzz::{Discipline, Kernel, kernels, program};
use warpsafe_scratch::{Project, project};

fn generate(project: &Project, discipline: Discipline, default: &str) -> Vec<Kernel> {
    let seeds = env::var("WARPSAFE_FUZZ_SEEDS").unwrap_or(default.into());
    let (first, end) = seeds.split_once("..").expect("a range");
    let kernels = kernels(first.parse().unwrap()..end.parse().unwrap(), discipline);
    project.write("src/main.rs", &program(&kernels));
    kernels
}

fn seeds_after(text: &str, prefix: &str, suffix: &str) -> BTreeSet<u64> {
    text.lines().filter_map(|line| line.split_once(prefix)?.1.strip_suffix(suffix)?.parse().ok()).collect()
}

#[test]
fn the_checks_accept_uniform_kernels_and_none_that_diverge() {
    let project = project!("verdicts");
    let kernels = generate(&project, Discipline::Careless, "0..120");
    let errors = project.cargo("check").fails().stderr;
    let refused = seeds_after(&errors, "in the kernel `verdicts::kernel_", "`");
    assert!(!refused.is_empty(), "{errors}");

    // Without the checks, the executor is the only judge.
    project.write("build.rs", "fn main() {}");
    let verdicts = project.cargo("run").env("WARPSAFE_DEVICE", "cpu").succeeds().stdout;
    let diverged = seeds_after(&verdicts, "kernel_", " diverged");
    assert_eq!(verdicts.lines().count(), kernels.len());

    let uniform =
        BTreeSet::from_iter(kernels.iter().filter(|kernel| kernel.is_uniform).map(|kernel| kernel.seed));
    let false_alarms = &uniform & &refused;
    println!(
        "{} kernels: {} refused, {} diverged; {} uniform, of which these were refused: {false_alarms:?}",
        kernels.len(),
        refused.len(),
        diverged.len(),
        uniform.len()
    );
    assert!(diverged.len() * 20 >= kernels.len(), "too few diverge to show anything");
    assert_eq!(&diverged - &refused, [].into(), "accepted, but they diverge");
    assert_eq!(&diverged & &uniform, [].into(), "the generator's own rules are wrong");
    assert!(false_alarms.len() * 20 <= uniform.len(), "more than 5% false alarms");
}

/// With no GPU, this shows only that each kernel compiles to PTX and runs on the CPU.
#[test]
fn every_device_gives_the_same_bits() {
    let project = project!("results");
    let mut kernels = generate(&project, Discipline::Strict, "0..20");
    // The other test holds false alarms down; here they only stand in the way.
    let errors = project.cargo("check").either().stderr;
    let refused = seeds_after(&errors, "in the kernel `results::kernel_", "`");
    assert!(refused.len() * 10 <= kernels.len() && !errors.contains("W0007"), "{errors}");
    kernels.retain(|kernel| !refused.contains(&kernel.seed));
    project.write("src/main.rs", &program(&kernels));

    let verdicts = project.cargo("run").succeeds().stdout;
    assert_eq!(seeds_after(&verdicts, "kernel_", " ok").len(), kernels.len(), "{verdicts}");
}
