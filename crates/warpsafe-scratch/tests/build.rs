//! What `cargo build` does in a user's package.

use warpsafe_scratch::{Project, commit_working_tree, project};

#[test]
fn a_git_dependency_builds_and_runs_the_first_program() {
    let project = project!("from-git");
    let repository = project.path("warpsafe.git");
    let commit = commit_working_tree(&repository);
    project.write_manifest(|_| format!("git = \"file://{}\", rev = {commit:?}", repository.display()));

    assert_eq!(project.cargo("run").succeeds().stdout, "[255, 254, 253, 252]\n");
    let ptx = project.ptx("from_git_reverse");
    for expected in [".entry", "ld.global", "st.shared", "bar.sync", "ld.shared", "st.global"] {
        assert!(ptx.contains(expected), "no {expected} in:\n{ptx}");
    }
}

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
