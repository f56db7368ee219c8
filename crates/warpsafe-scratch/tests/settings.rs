//! Features, profiles and flags reach the PTX, or the launch is refused.

use warpsafe_scratch::project;

#[test]
fn a_feature_a_profile_or_a_flag_gives_new_ptx() {
    let project = project!("tuned");
    // With the override, no change of profile rebuilds the script, which would hide stale PTX.
    project.write_all(
        r#"
        +++ Cargo.toml
        [features]
        default = []
        extra = []
        [lints.rust]
        unexpected_cfgs = "allow"
        [profile.dev.build-override]
        overflow-checks = true
        --- .cargo/config.toml
        --- src/main.rs
        PROBE
        use warpsafe::prelude::*;
        marked!(kernel, 1 + 10 * cfg!(feature = "extra") as u32 + 20 * cfg!(flag) as u32 + 100 * cfg!(debug_assertions) as u32);
        #[kernel]
        fn add(_: Block<32>, x: u32, out: Output<[u32]>) { out.fill(|_| x + 1); }
        fn main() {
            show!(kernel);
            // The PTX holds the file's name only if something here can panic.
            let file = format!("{:?}", file!().as_bytes());
            let is_checked = warpsafe::compiled(add).unwrap().ptx.contains(file.trim_matches(['[', ']']));
            println!("mark: {}", if is_checked { "checked" } else { "wraps" });
        }
        #[test]
        fn unit() { main() }
        "#,
    );
    let marks = |command| project.cargo(command).marks();
    assert_eq!(marks("run"), "101 checked");
    assert_eq!(marks("run --features extra"), "111 checked");
    assert_eq!(marks("run --release"), "1 wraps");
    assert_eq!(project.cargo("run").env("CARGO_PROFILE_DEV_OVERFLOW_CHECKS", "false").marks(), "101 wraps");
    assert_eq!(marks("run"), "101 checked");
    project.write(".cargo/config.toml", "profile.dev.package.tuned.overflow-checks = false");
    assert_eq!(marks("run"), "101 wraps");
    project.write(".cargo/config.toml", "");
    assert_eq!(marks("run"), "101 checked");

    // With a target, flags leave the script alone too.
    let for_target = || project.cargo("run --target host-tuple");
    assert_eq!(for_target().marks(), "101 checked");
    assert_eq!(for_target().env("RUSTFLAGS", "--cfg flag -Coverflow-checks=off").marks(), "121 wraps");

    project.edit("Cargo.toml", "default = []", "default = [\"extra\"]");
    assert_eq!(marks("run"), "111 checked");
    project.edit(
        "Cargo.toml",
        "[lints.rust]",
        "[profile.test.package.tuned]\ndebug-assertions = false\n[lints.rust]",
    );
    assert_eq!(marks("test -- --nocapture"), "11 checked");
    assert_eq!(marks("run"), "111 checked");
}

/// `one` and `two` share a library, and only `two` asks for its feature.
const WORKSPACE: &str = r#"
    --- Cargo.toml
    [workspace]
    members = ["one", "two"]
    resolver = "3"
    --- shared/Cargo.toml
    [package]
    name = "shared"
    edition = "2024"
    [features]
    extra = []
    [dependencies]
    warpsafe.path = "CRATES/warpsafe"
    --- shared/src/lib.rs
    PROBE
    marked!(kernel, if cfg!(feature = "extra") { 20 } else { 10 });
"#;

#[test]
fn a_feature_that_the_device_build_cannot_see_is_refused() {
    let project = project!("members");
    project.write_all(WORKSPACE);
    for (name, mark, features) in [("one", 1, "[]"), ("two", 2, "[\"extra\"]")] {
        project.write_all(&format!(
            r#"
            --- {name}/Cargo.toml
            [package]
            name = "{name}"
            edition = "2024"
            [build-dependencies]
            warpsafe-build.path = "CRATES/warpsafe-build"
            [dependencies]
            warpsafe.path = "CRATES/warpsafe"
            shared = {{ path = "../shared", features = {features} }}
            --- {name}/build.rs
            fn main() {{ warpsafe_build::build(); }}
            --- {name}/src/main.rs
            PROBE
            marked!(kernel, {mark});
            fn main() {{ show!(kernel); show!(shared::kernel); }}
            "#
        ));
    }
    let built = |name: &str| project.command(project.target().join("debug").join(name)).marks();
    let assert_refused = |marks: String| {
        let difference = "`shared` has the features [\"extra\"] on the host, but [] in the device build";
        assert_eq!(marks.matches(difference).count(), 2, "{marks}");
        assert!(marks.contains("depend on `shared` with `features = [\"extra\"]`"), "{marks}");
    };
    assert_eq!(project.cargo("run --package one").marks(), "1 10");
    assert_refused(project.cargo("run --package one --features shared/extra").marks());
    project.cargo("build --workspace").succeeds();
    assert_refused(built("one"));
    assert_eq!(built("two"), "2 20");

    // `cargo test` gives a binary the features of the dev-dependencies, and `cargo run` does not.
    project.write_all(
        r#"
        +++ one/Cargo.toml
        [dev-dependencies]
        shared = { path = "../shared", features = ["extra"] }
        --- one/tests/test.rs
        #[test]
        fn binary() { std::process::Command::new(env!("CARGO_BIN_EXE_one")).status().unwrap(); }
        "#,
    );
    assert_eq!(project.cargo("run --package one").marks(), "1 10");
    assert_eq!(project.cargo("test --package one").marks(), "1 20");

    project.edit("one/Cargo.toml", "features = []", "features = [\"extra\"]");
    project.cargo("build --workspace").succeeds();
    assert_eq!([built("one"), built("two")], ["1 20", "2 20"]);
}

#[test]
fn a_type_that_differs_on_the_device_is_refused() {
    let project = project!("retyped");
    project.write_all(
        "
        --- src/main.rs
        #![allow(unexpected_cfgs)]
        PROBE
        use warpsafe::prelude::*;
        #[cfg(warpsafe_gpu)]
        type Number = u32;
        #[cfg(not(warpsafe_gpu))]
        type Number = f32;
        #[kernel]
        fn clear(_: Block<32>, out: Output<[Number]>) { out.fill(|_| Number::default()); }
        fn main() { show!(clear); }
        ",
    );
    let refusal = project.cargo("run").marks();
    assert!(refusal.contains("have other types") && refusal.contains("`cfg(warpsafe_gpu)`"), "{refusal}");
}
