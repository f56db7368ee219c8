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

#[test]
fn a_feature_that_only_the_host_has_is_refused() {
    let project = project!("one-sided");
    project.write_all(
        r#"
        +++ Cargo.toml
        sided.path = "sided"
        [target.'cfg(not(warpsafe_gpu))'.dependencies]
        sided = { path = "sided", features = ["extra"] }
        --- sided/Cargo.toml
        package = { name = "sided", edition = "2024" }
        features.extra = []
        dependencies.warpsafe.path = "CRATES/warpsafe"
        --- sided/src/lib.rs
        PROBE
        marked!(kernel, if cfg!(feature = "extra") { 20 } else { 10 });
        --- src/main.rs
        PROBE
        fn main() { show!(sided::kernel); }
        "#,
    );
    let refusal = project.cargo("run").marks();
    let difference = "`sided` has the features [\"extra\"] on the host, but [] in the device build";
    assert!(refusal.contains(difference), "{refusal}");
    assert!(refusal.contains("depend on `sided` with `features = [\"extra\"]`"), "{refusal}");

    project.edit(
        "Cargo.toml",
        "sided.path = \"sided\"",
        "sided = { path = \"sided\", features = [\"extra\"] }",
    );
    assert_eq!(project.cargo("run").marks(), "20");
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

#[test]
fn an_error_that_only_the_device_build_has_reaches_the_launch() {
    let project = project!("half-built");
    project.write_all(
        r#"
        --- src/main.rs
        #![allow(unexpected_cfgs)]
        PROBE
        #[cfg(warpsafe_gpu)]
        compile_error!("not for a GPU");
        marked!(kernel, 1);
        fn main() { show!(kernel); }
        "#,
    );
    let refusal = project.cargo("run").succeeds().stdout;
    assert!(refusal.contains("the device build failed:\nerror: not for a GPU"), "{refusal}");
}

#[test]
fn a_script_may_read_cargos_variables_before_it_builds() {
    let project = project!("conditional");
    project.write_all(
        r#"
        --- build.rs
        fn main() {
            if std::env::var("PROFILE").is_ok() {
                warpsafe_build::Build::new().architecture("sm_86").run();
            }
        }
        --- src/main.rs
        use warpsafe::prelude::*;
        #[kernel]
        fn idle(_: Block<32>) {}
        fn main() { println!("mark: {}", warpsafe::compiled(idle).unwrap().ptx.contains(".target sm_86")); }
        #[test]
        fn unit() { main() }
        "#,
    );
    assert_eq!(project.cargo("run").marks(), "true");
    // Here it is the link that repeats the device build.
    assert_eq!(project.cargo("test -- --nocapture").marks(), "true");
}
