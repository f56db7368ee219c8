//! Each file in `kernels/` makes one mistake that only the whole-kernel checks can see, and its
//! `.stderr` is what the user sees. Each mistake, here or in `types/`, has a twin in `fixed/` that
//! repairs it.
//!
//! After a change to a message, run with `TRYBUILD=overwrite` and read the new snapshots.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};
use warpsafe_scratch::{Project, project};

/// Text for each lesson, by its name.
type Lessons = BTreeMap<String, String>;

#[test]
fn mistakes_do_not_build() {
    let (project, lessons) = (project!("lessons"), read("kernels", "rs"));
    write_modules(&project, &lessons);
    let errors = |command| errors_by_lesson(&project.cargo(command).fails().stderr);

    let found = errors("check");
    assert_same_names(&lessons, &found, "an error");
    if env::var("TRYBUILD").is_ok_and(|mode| mode == "overwrite") {
        found.iter().for_each(|(name, text)| fs::write(format!("kernels/{name}.stderr"), text).unwrap());
    }
    let snapshots = read("kernels", "stderr");
    assert_same_names(&lessons, &snapshots, "a snapshot");
    assert_same(&snapshots, &found, "cargo check");
    assert_same(&snapshots, &errors("build"), "cargo build");
    assert_same(&verdicts(&snapshots), &verdicts(&errors("check --release")), "cargo check --release");
}

#[test]
fn every_mistake_has_a_twin_that_builds() {
    let (project, mut twins) = (project!("twins"), Lessons::new());
    for directory in ["types", "kernels"] {
        let fixed = read(&format!("{directory}/fixed"), "rs");
        assert_same_names(&read(directory, "rs"), &fixed, "a twin");
        for (name, source) in fixed {
            assert!(twins.insert(name.clone(), source).is_none(), "two lessons are named {name}");
        }
    }
    write_modules(&project, &twins);
    project.cargo("check").succeeds();
    project.cargo("check --release").succeeds();

    // A failure of the device build alone would leave the kernels unchecked, and cargo content.
    let files = project.ptx_files();
    let with_kernels =
        twins.iter().filter(|(_, text)| text.contains("#[kernel") || text.contains(".launch("));
    for (name, _) in with_kernels {
        for profile in ["debug", "release"] {
            let prefix = format!("twins.{profile}.twins_{name}_");
            let is_its = |file: &Path| file.file_name().unwrap().to_string_lossy().starts_with(&prefix);
            assert!(files.iter().any(|file| is_its(file)), "the twin of {name} has no PTX in {profile}");
        }
    }
    assert!(project.ptx("twins_missing_barrier_reverse").contains("bar.sync"));
}

/// As doc tests they run on the CPU, which makes no whole-kernel checks.
#[test]
fn the_kernels_of_the_book_build_as_it_says() {
    let (project, mut examples) = (project!("book"), Lessons::new());
    for (page, text) in read("../book/src", "md") {
        let blocks = text.split("```rust").skip(1).filter_map(|block| between(block, "\n", "```"));
        for (number, block) in blocks.filter(|block| block.contains("#[kernel")).enumerate() {
            let code = format!("\n{block}").replace("\n# ", "\n");
            let name = format!("{}_{number}", page.replace('-', "_"));
            examples.insert(name, format!("fn main() {{ _ = (|| {{ {code} }})(); }}\n"));
        }
    }
    project.use_algorithms();
    write_modules(&project, &examples);
    project.cargo("check").succeeds();

    assert_eq!(project.ptx("book_shared_0_main_closure_mix").matches("bar.sync").count(), 1);
    let rotate = project.ptx("book_shared_1_main_closure_rotate_thrice");
    assert_eq!(rotate.matches("bar.sync").count(), 3);
    assert!(rotate.contains("+512]") && !rotate.contains("+1024]"), "not two boxes of 512 bytes:\n{rotate}");
}

fn read(directory: &str, extension: &str) -> Lessons {
    let files = fs::read_dir(directory).unwrap().map(|file| file.unwrap().path());
    let lessons: Lessons = files
        .filter(|file| file.extension().is_some_and(|found| found == extension))
        .map(|file| (file.file_stem().unwrap().to_string_lossy().into(), fs::read_to_string(file).unwrap()))
        .collect();
    assert!(!lessons.is_empty(), "there is no .{extension} file in {directory}");
    lessons
}

/// Makes each program a module, and keeps its `main`, so that its launches are compiled.
fn write_modules(project: &Project, programs: &Lessons) {
    let mut root = String::from("#![deny(warnings)]\n#![allow(dead_code, unexpected_cfgs)]\nfn main() {}\n");
    for (name, source) in programs {
        root += &format!("mod {name};\n");
        let keep_main = "#[used] static MAIN: fn() = || _ = main();";
        project.write(&format!("src/{name}.rs"), &format!("{source}{keep_main}\n"));
    }
    project.write("src/main.rs", &root);
}

/// Splits what the build script printed, which cargo indents.
fn errors_by_lesson(stderr: &str) -> Lessons {
    let (_, printed) =
        stderr.split_once("--- stderr").unwrap_or_else(|| panic!("not a kernel error:\n{stderr}"));
    let printed = printed.replace("\n  ", "\n");
    let (printed, _) = printed.split_once("\nerror: the kernels of").unwrap_or_else(|| panic!("{stderr}"));
    let mut lessons = Lessons::new();
    for error in printed.split("\nerror").skip(1) {
        // An error about a kernel as a whole has no line, but it has the kernel's path.
        let lesson = between(error, "--> src/", ".rs:").or_else(|| between(error, "`lessons::", "::"));
        let text = lessons.entry(lesson.unwrap_or_else(|| panic!("no lesson for error{error}")).into());
        let text = text.and_modify(|text| text.push('\n')).or_default();
        *text += &format!("error{}\n", error.trim_end());
    }
    lessons
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// Only the code and the line of each error.
fn verdicts(errors: &Lessons) -> Lessons {
    let verdict = |line: &str| {
        let found = between(line, "error[", "]").or_else(|| between(line, "--> ", "\n")?.split(':').nth(1));
        found.map(|found| format!("{found}\n"))
    };
    let all = |text: &str| text.split_inclusive('\n').filter_map(verdict).collect();
    errors.iter().map(|(name, text)| (name.clone(), all(text))).collect()
}

#[track_caller]
fn assert_same_names(lessons: &Lessons, others: &Lessons, other: &str) {
    let only =
        |a: &Lessons, b: &Lessons| Vec::from_iter(a.keys().filter(|&name| !b.contains_key(name)).cloned());
    let (bare, stray) = (only(lessons, others), only(others, lessons));
    assert!(bare.is_empty(), "these lessons lack {other}: {bare:?}");
    assert!(stray.is_empty(), "these have {other} but are not lessons: {stray:?}");
}

#[track_caller]
fn assert_same(expected: &Lessons, found: &Lessons, command: &str) {
    assert_same_names(expected, found, &format!("an error in `{command}`"));
    let differences: String = std::iter::zip(expected, found.values())
        .filter(|((_, expected), found)| expected != found)
        .map(|((name, expected), found)| format!("\n{name}: expected\n{expected}but found\n{found}"))
        .collect();
    assert!(differences.is_empty(), "`{command}` differs from the snapshots:\n{differences}");
}
