//! Each of cargo's commands, targets and layouts gets its own kernels.

use std::fs;
use warpsafe_scratch::{FIRST_PROGRAM, project};

/// The library's kernel is 1, or 2 under `cfg(test)`. Every target also has a `kernel` of its own.
const TARGETS: &str = r#"
    +++ Cargo.toml
    [lib]
    crate-type = ["lib", "cdylib"]
    [[example]]
    name = "example"
    test = true
    [[bench]]
    name = "bench"
    harness = false
    --- src/lib.rs
    //! ```
    //! assert!(warpsafe::compiled(targets::kernel).unwrap().ptx.contains("777001"));
    //! ```
    PROBE
    marked!(kernel, if cfg!(test) { 2 } else { 1 });
    pub fn show() { show!(kernel); }
    #[unsafe(no_mangle)]
    pub extern "C" fn show_from_c() { show() }
    #[test]
    fn unit() { show() }
    --- src/main.rs
    PROBE
    marked!(kernel, if cfg!(test) { 4 } else { 3 });
    fn main() { targets::show(); show!(kernel); }
    #[test]
    fn unit() { main() }
    --- examples/example.rs
    PROBE
    marked!(kernel, if cfg!(test) { 6 } else { 5 });
    fn main() { targets::show(); show!(kernel); }
    #[test]
    fn unit() { main() }
    --- tests/test.rs
    PROBE
    marked!(kernel, 7);
    #[test]
    fn integration() { targets::show(); show!(kernel); }
    --- benches/bench.rs
    PROBE
    marked!(kernel, 8);
    fn main() { targets::show(); show!(kernel); }
    --- caller.c
    void show_from_c(void);
    int main(void) { show_from_c(); }
"#;

#[test]
fn every_target_gets_its_own_kernels() {
    let project = project!("targets");
    project.write_all(TARGETS);
    let marks = |command| project.cargo(command).marks();
    assert_eq!(marks("run"), "1 3");

    let lock = project.read("Cargo.lock");
    project.edit("src/main.rs", "{ 3 }", "{ 30 }");
    assert_eq!(marks("run --offline --locked"), "1 30");
    assert_eq!(project.read("Cargo.lock"), lock);

    project.cargo("build --lib").succeeds();
    let library = project.target().join("debug/libtargets.so");
    project.command("cc").arg("caller.c").arg(library).succeeds();
    assert_eq!(project.command(project.path("a.out")).marks(), "1");

    assert_eq!(marks("run --example example"), "1 5");
    assert_eq!(marks("test --lib -- --nocapture"), "2");
    assert_eq!(marks("test --bins -- --nocapture"), "1 4");
    assert_eq!(marks("test --examples -- --nocapture"), "1 6");
    assert_eq!(marks("test --test test -- --nocapture"), "1 7");
    assert!(project.cargo("test --doc").succeeds().stdout.contains("1 passed"));
    assert_eq!(marks("bench --bench bench"), "1 8");
}

#[test]
fn commands_that_link_nothing_compile_the_kernels_too() {
    let project = project!("unlinked");
    for (command, index) in ["check", "clippy", "doc --no-deps"].into_iter().zip(777_001..) {
        project.write("src/main.rs", &FIRST_PROGRAM.replace("start + i, 0", &format!("start + i, {index}")));
        let stderr = project.cargo(command).succeeds().stderr;
        assert!(!stderr.contains("warning"), "{stderr}");
        assert!(project.ptx("unlinked_reverse").contains(&index.to_string()), "{command}");
    }
}

#[test]
fn namesakes_never_get_each_others_code() {
    let project = project!("namesakes");
    project.write_all(
        r#"
        +++ Cargo.toml
        old = { package = "twice", path = "../namesakes-old" }
        new = { package = "twice", path = "../namesakes-new" }
        --- src/main.rs
        PROBE
        use warpsafe::prelude::*;
        fn main() {
            show!(|_: Block<32>, out: Output<[u32]>| out.fill(|_| 777_001));
            show!(|_: Block<32>, out: Output<[u32]>| out.fill(|_| 777_002));
            show!(old::kernel);
            show!(new::kernel);
            old::show();
            new::show();
        }
        "#,
    );
    for (name, version) in [("old", 3), ("new", 4)] {
        project.write_all(&format!(
            r#"
            --- ../namesakes-{name}/Cargo.toml
            [workspace]
            [package]
            name = "twice"
            version = "{version}.0.0"
            edition = "2024"
            [dependencies]
            warpsafe.path = "CRATES/warpsafe"
            --- ../namesakes-{name}/src/lib.rs
            PROBE
            marked!(kernel, {version});
            pub fn show() {{ show!(kernel); }}
            "#
        ));
    }
    assert_eq!(project.cargo("run").marks(), "1 2 3 4 3 4");
}

/// All that needs a cold build is in this one.
#[test]
fn an_unusual_build_gives_the_same_ptx_as_an_ordinary_one() {
    let source = FIRST_PROGRAM.replace("Ok(())", "print!(\"{}\", warpsafe::compiled(reverse)?.ptx);\nOk(())");
    let ordinary = project!("ordinary");
    ordinary.write("src/main.rs", &source);
    let expected = ordinary.cargo("run --release").succeeds().stdout;
    assert!(expected.contains(".entry ordinary_reverse_"), "{expected}");

    let project = project!("mon projet à moi");
    project.edit("Cargo.toml", "\"mon projet à moi\"", "\"ordinary\"");
    project.write_all(
        r#"
        +++ Cargo.toml
        [profile.ship]
        inherits = "release"
        opt-level = 1
        lto = true
        strip = true
        panic = "abort"
        "#,
    );
    project.write("src/main.rs", &format!("\u{feff}{}", source.replace('\n', "\r\n")));
    let [target, build] = ["cible é", "bâtie ici"].map(|name| project.target().with_file_name(name));
    // Only the host's dependencies are kept from the last run.
    _ = fs::remove_dir_all(build.join("warpsafe"));
    let cargo = |command| {
        project.cargo(command).env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &build)
    };
    assert_eq!(cargo("run --profile ship").succeeds().stdout, expected);
    let copy = fs::read_to_string(build.join("warpsafe/ordinary.ship.ordinary_reverse.ptx")).unwrap();
    assert!(expected.ends_with(&copy));

    let again = cargo("build --profile ship").succeeds().stderr;
    assert!(!again.contains("Compiling"), "{again}");
    project.edit(
        "src/main.rs",
        "= block.sync(&tile);",
        "= if start == block.thread() { block.sync(&tile) } else { return };",
    );
    let stderr = cargo("build --profile ship").fails().stderr;
    assert!(stderr.contains("error[W0001]") && stderr.contains("--> src/main.rs:9:"), "{stderr}");
}

#[test]
fn unit_tests_with_only_a_closure_get_their_own_after_a_plain_build() {
    let project = project!("closures");
    project.write_all(
        "
        --- src/main.rs
        PROBE
        use warpsafe::prelude::*;
        fn main() { show!(|_: Block<32>, out: Output<[u32]>| out.fill(|_| 777_001 + cfg!(test) as u32)); }
        #[test]
        fn unit() { main() }
        ",
    );
    for (command, mark) in [("run", "1"), ("test -- --nocapture", "2"), ("run", "1")] {
        assert_eq!(project.cargo(command).marks(), mark);
    }
}
