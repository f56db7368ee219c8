//! What a user waits for: a first build, and the build after an edit. It needs cargo and no GPU.

use crate::table::Row;
use crate::{Result, timing};
use std::cell::Cell;
use std::time::{Duration, Instant, SystemTime};
use warpsafe_scratch::{FIRST_PROGRAM, Project};

const COLD_TARGET: Duration = Duration::from_secs(35);

pub fn run() -> Result<Vec<Row>> {
    let directory = tempfile::tempdir()?;
    let project = Project::new(directory.path(), "reverse");
    project.write("twin.cu", include_str!("reverse.cu"));
    project.cargo("fetch").succeeds();
    let cold = clock(|| project.cargo("build").succeeds());

    // No edit repeats an earlier one, so nothing is found in a cache.
    let edits = Cell::new(1000);
    let edited = || {
        edits.set(edits.get() + 1);
        FIRST_PROGRAM.replace("tile[255 - i]", &format!("tile[255 - i] ^ {}", edits.get()))
    };
    let nvcc = |flags: &[&str]| {
        let nvcc = flags.iter().fold(project.command("nvcc").arg("twin.cu"), |nvcc, flag| nvcc.arg(flag));
        Ok(clock(|| nvcc.succeeds()))
    };
    let [to_ptx, compile, to_output, compile_and_link] = timing::once_each([
        &mut || {
            project.write("src/main.rs", &edited());
            let start = SystemTime::now();
            project.cargo("build").succeeds();
            let file = project.ptx_files().into_iter().next().ok_or("the build wrote no PTX")?;
            Ok(file.metadata()?.modified()?.duration_since(start)?)
        },
        &mut || nvcc(&["-c"]),
        &mut || {
            project.write("src/main.rs", &edited());
            Ok(clock(|| project.cargo("run").env("WARPSAFE_DEVICE", "cpu").succeeds()))
        },
        &mut || nvcc(&[]),
    ])?;

    let rebuild = |kernels: usize, changed: usize| {
        let modules = |count, source: &dyn Fn() -> String| Vec::from_iter((0..count).map(|_| source()));
        let mut sources = modules(kernels, &edited);
        let write = |sources: &[String]| {
            let module = |(n, source)| format!("mod k{n} {{\n{source}}}\n");
            let calls = String::from_iter((0..kernels).map(|n| format!("k{n}::main().unwrap();")));
            let all = String::from_iter(sources.iter().enumerate().map(module));
            let all = all.replace("fn main", "pub fn main");
            project.write("src/main.rs", &format!("{all}fn main() {{ {calls} }}"));
            clock(|| project.cargo("build").succeeds())
        };
        if changed < kernels {
            write(&sources);
            sources.splice(..changed, modules(changed, &edited));
        }
        Ok(write(&sources))
    };
    let [many, few, one] =
        timing::once_each([&mut || rebuild(200, 200), &mut || rebuild(20, 20), &mut || rebuild(200, 1)])?;

    project.use_algorithms();
    project.write("twin.cu", include_str!("totals.cu"));
    project.cargo("build").succeeds();
    project.cargo("build --release").succeeds();
    let change = |old: &str, command| {
        edits.set(edits.get() + 1);
        project.edit("src/main.rs", old, &format!("{old} + {}", edits.get()));
        Ok(clock(|| project.cargo(command).succeeds()))
    };
    let [closure, host_code, cub] =
        timing::once_each([&mut || change("x * x", "build"), &mut || change("..4", "build"), &mut || {
            nvcc(&[])
        }])?;
    let [optimised, cub_optimised] =
        timing::once_each([&mut || change("x * x", "build --release"), &mut || nvcc(&["-O3"])])?;

    let row = |case: &str, ours_us, peer, peer_us| Row {
        suite: "builds",
        case: case.into(),
        ours_us,
        peer,
        peer_us,
        floor_us: 0.0,
    };
    Ok(vec![
        row("from nothing", cold.as_secs_f64() * 1e6, "target", COLD_TARGET.as_secs_f64() * 1e6),
        row("edit to PTX", to_ptx, "nvcc", compile),
        row("edit to output", to_output, "nvcc", compile_and_link),
        row("200 new kernels", many, "20", few),
        row("one edit among 200", one, "200", many),
        row("reduce and scan: edit their closure", closure, "nvcc", cub),
        row("reduce and scan: edit the host's code", host_code, "nvcc", cub),
        row("reduce and scan: edit their closure, in release", optimised, "nvcc", cub_optimised),
    ])
}

fn clock<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
