//! What `cargo build` does in a user's package.

use warpsafe_scratch::{Project, project, workspace};

#[test]
fn the_environment_overrides_the_architecture_in_the_build_script() {
    let project = project!("arch");
    let target = |variable| {
        project.cargo("build").env("WARPSAFE_ARCH", variable).succeeds();
        let ptx = project.ptx("arch_reverse");
        ptx.lines().find_map(|line| line.strip_prefix(".target ")).unwrap().to_owned()
    };
    assert_eq!(target(""), "sm_75");
    assert_eq!(target("sm_80"), "sm_80");
    choose_architecture(&project, "sm_90");
    assert_eq!(target("sm_80"), "sm_80");
    assert_eq!(target(""), "sm_90");
    assert_eq!(target("sm_90a, sm_80"), "sm_80");
    assert!(project.ptx("arch_reverse.2").contains(".target sm_90a"));
}

#[test]
fn a_bad_architecture_is_refused_with_the_choices() {
    let project = project!("bad-arch");
    let expect = |name: &str, stderr: String| {
        let error =
            format!("error: {name:?} is not a supported GPU architecture; choose one of sm_75, sm_80");
        assert!(stderr.contains(&error), "{stderr}");
    };
    expect("hopper", project.cargo("build").env("WARPSAFE_ARCH", "hopper").fails().stderr);
    choose_architecture(&project, "sm_35");
    expect("sm_35", project.cargo("build").fails().stderr);
    project.edit("build.rs", "sm_35", "sm_75");
    project.edit("src/main.rs", "#[kernel]", "#[kernel(architecture = \"sm_80,sm_91\")]");
    let stderr = project.cargo("build").fails().stderr;
    assert!(stderr.contains("W0013") && stderr.contains("\"sm_91\" is not a supported"), "{stderr}");
}

fn choose_architecture(project: &Project, name: &str) {
    project.edit("build.rs", "build()", &format!("Build::new().architecture({name:?}).run()"));
}

#[test]
fn editing_a_path_dependency_gives_new_ptx() {
    let project = project!("edited");
    project.edit("Cargo.toml", "[dependencies]", "[dependencies]\nedited-helper.path = \"helper\"");
    project.write("helper/Cargo.toml", "[package]\nname = \"edited-helper\"\nedition = \"2024\"");
    project.write("helper/src/lib.rs", "pub fn mark(value: i32) -> i32 { value + 111000 }");
    project.edit("src/main.rs", "tile[255 - i]", "edited_helper::mark(tile[255 - i])");
    // The program prints the PTX that it holds, so a fresh copy cannot hide a stale image.
    project.edit("src/main.rs", "Ok(())", "print!(\"{}\", warpsafe::compiled(reverse)?.ptx); Ok(())");

    let expect = |result: &str, constant: &str| {
        let (stdout, ptx) = (project.cargo("run").succeeds().stdout, project.ptx("edited_reverse"));
        assert!(ptx.contains(constant), "no {constant} in:\n{ptx}");
        assert_eq!(stdout, format!("{result}\n{ptx}"));
    };
    expect("[111255, 111254, 111253, 111252]", "111000");
    project.edit("helper/src/lib.rs", "111000", "222000");
    expect("[222255, 222254, 222253, 222252]", "222000");
}

#[test]
fn editing_nothing_rebuilds_nothing() {
    let project = project!("unedited");
    let first = project.cargo("build --verbose").succeeds().stderr;
    assert!(first.contains("Compiling unedited"), "{first}");
    let second = project.cargo("build --verbose").succeeds().stderr;
    assert!(second.contains("Fresh unedited") && !second.contains("Running"), "{second}");
}

#[test]
fn a_type_error_is_shown_once() {
    let project = project!("mistyped");
    project.edit("src/main.rs", "let tile: Shared<", "let tile: Global<");
    for command in ["build", "check"] {
        let stderr = project.cargo(command).fails().stderr;
        let errors = Vec::from_iter(stderr.lines().filter(|line| line.contains("error[")));
        assert_eq!(errors.len(), 1, "{stderr}");
        assert!(errors[0].starts_with("error[E") && stderr.contains("--> src/main.rs"), "{stderr}");
        assert!(!stderr.contains("custom build command"), "{stderr}");
    }

    project.edit("src/main.rs", "let tile: Global<", "let tile: Shared<");
    project.cargo("build").succeeds();
    assert!(project.ptx("mistyped_reverse").contains(".entry"));
}

#[test]
fn a_forgotten_build_script_gives_the_line_to_add() {
    let project = project!("forgotten");
    std::fs::remove_file(project.path("build.rs")).unwrap();
    project.write_all(
        "
        --- src/main.rs
        PROBE
        marked!(kernel, 1);
        fn main() { show!(kernel); }
        ",
    );
    let stdout = project.cargo("run").succeeds().stdout;
    let advice = stdout.lines().find(|line| line.contains("fn main()")).expect(&stdout);
    assert!(stdout.contains("`warpsafe-build` in its `[build-dependencies]`"), "{stdout}");
    project.write("build.rs", advice);
    assert_eq!(project.cargo("run").marks(), "1");
}

#[test]
fn a_killed_build_leaves_nothing_that_breaks_the_next() {
    let project = project!("killed");
    project.write_all(
        r#"
        --- build.rs
        use std::env;
        // The helpers never get to `main`.
        #[used]
        #[unsafe(link_section = ".init_array.00200")]
        static BEFORE_THEM: extern "C" fn() = kill;
        extern "C" fn kill() {
            let role = env::var("WARPSAFE_BUILD_ROLE").ok();
            let is_ours = env::var("CARGO_PKG_NAME").is_ok_and(|name| name == "killed");
            if role.is_some() && role == env::var("KILL_AT").ok() && is_ours && !env::args().any(|a| a == "-vV") {
                std::process::Command::new("sh").args(["-c", "kill -9 0"]).status().unwrap();
            }
        }
        fn main() { warpsafe_build::build(); }
        --- src/main.rs
        PROBE
        marked!(kernel, 100);
        fn main() { show!(kernel); }
        "#,
    );
    for (old, role) in (100..).zip(["rustc", "linker", "compiler"]) {
        let new = (old + 1).to_string();
        project.edit("src/main.rs", &format!("kernel, {old}"), &format!("kernel, {new}"));
        let stderr = project.cargo("build").env("KILL_AT", role).in_own_group().fails().stderr;
        assert!(!stderr.contains("error"), "cargo outlived the {role}:\n{stderr}");
        assert_eq!(project.cargo("run").marks(), new);
    }
}

#[test]
fn a_toolchain_that_cannot_be_used_is_told_which_ones_can() {
    let (project, compiler) = (project!("toolchain"), workspace().join("crates/warpsafe-compiler"));
    project.write("lib/empty.rs", "");
    let rustc = |arguments: &str, source| {
        arguments.split(' ').fold(project.command("rustc"), |run, word| run.arg(word)).arg(source).succeeds()
    };
    rustc("--edition=2024 -o script", compiler.join("build.rs"));
    project.write("fake.rs", "fn main() { println!(\".\") }");
    rustc("-o fake", project.path("fake.rs"));
    std::os::unix::fs::symlink(compiler.join("src/llvm"), project.path("src/llvm")).unwrap();

    let expect = |reason: &str| {
        let stdout = project.command(project.path("script")).env("RUSTC", "./fake").succeeds().stdout;
        let error = stdout.lines().find(|line| line.starts_with("cargo::error=")).expect(&stdout);
        assert!(error.contains(reason) && error.contains("known to work with Rust 1.96"), "{error}");
    };
    expect("has no shared LLVM library");
    rustc("--crate-type=cdylib -o lib/libLLVM.so.99", project.path("lib/empty.rs"));
    expect("LLVM has no function `LLVM");
}

#[test]
fn line_tables_name_the_users_lines_and_only_on_request() {
    let project = project!("lines");
    project.cargo("build").succeeds();
    assert!(!project.ptx("lines_reverse").contains(".loc\t"));

    project.cargo("build").env("WARPSAFE_LINE_TABLES", "1").succeeds();
    let ptx = project.ptx("lines_reverse");
    let file = ptx.lines().find(|line| line.contains(".file") && line.contains("main.rs")).expect(&ptx);
    let before_load = &ptx[..ptx.find("ld.shared").unwrap()];
    let location = Vec::from_iter(before_load.rsplit_once(".loc\t").unwrap().1.split_whitespace().take(2));
    let line = 1 + warpsafe_scratch::FIRST_PROGRAM.lines().position(|line| line.contains("255 - i")).unwrap();
    assert_eq!(location, [file.split_whitespace().nth(1).unwrap(), &line.to_string()], "{ptx}");
    assert!(!ptx.contains("debug") && !ptx.contains(".section"), "ptxas would not optimise:\n{ptx}");
}
