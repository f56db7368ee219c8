//! Getting warpsafe, and programs that use it, from git and from packages.

use warpsafe_scratch::{commit, project, workspace};

/// Only their launches tell the closures apart.
const PROGRAM: &str = r#"
    --- src/main.rs
    PROBE
    use warpsafe::prelude::*;
    fn main() {
        show!(|_: Block<32>, out: Output<[u32]>| out.fill(|_| 777_001));
        show!(|_: Block<32>, out: Output<[u32]>| out.fill(|_| 777_002));
        eprint!("{}", env!("CARGO_MANIFEST_DIR"));
    }
"#;

#[test]
fn a_program_with_a_git_dependency_runs_and_installs_from_git() {
    let project = project!("from-git");
    project.write(".gitignore", "*.git");
    let [ours, its] = ["warpsafe.git", "program.git"].map(|name| project.path(name));
    let revision = commit(workspace(), &ours);
    project.write_manifest(|_| format!("git = \"file://{}\", rev = {revision:?}", ours.display()));

    assert_eq!(project.cargo("run").succeeds().stdout, "[255, 254, 253, 252]\n");
    let ptx = project.ptx("from_git_reverse");
    for expected in [".entry", "ld.global", "st.shared", "bar.sync", "ld.shared", "st.global"] {
        assert!(ptx.contains(expected), "no {expected} in:\n{ptx}");
    }

    project.write_all(PROGRAM);
    project.write_all(
        r#"
        +++ Cargo.toml
        [dev-dependencies]
        telltale.path = "telltale"
        --- telltale/Cargo.toml
        package.name = "telltale"
        --- telltale/src/lib.rs
        --- telltale/build.rs
        fn main() { std::fs::write("was-built", "").unwrap(); }
        "#,
    );
    project.cargo("update --workspace --offline").succeeds();
    commit(&project.path(""), &its);
    project
        .cargo("install --debug --locked --root . --git")
        .arg(format!("file://{}", its.display()))
        .succeeds();
    let installed = || project.command(project.path("bin/from-git"));
    assert_eq!(installed().marks(), "1 2");
    let checkout = installed().succeeds().stderr;
    let status = project.command("git").arg("-C").arg(checkout).arg("status").arg("--short").arg("--ignored");
    assert_eq!(status.succeeds().stdout, "?? .cargo-ok\n");
}

#[test]
fn a_program_installs_from_packages() {
    let project = project!("packaged");
    let unpack = |package: &str| {
        let file = project.path(&format!("packed/package/{package}.crate"));
        project.command("tar").arg("-xmf").arg(file).arg("-Cregistry").succeeds();
        project.write(&format!("registry/{package}/.cargo-checksum.json"), "{\"files\":{}}");
    };
    let pack = |arguments: &str| {
        let command = format!("package --offline --no-verify --allow-dirty --exclude-lockfile {arguments}");
        project
            .cargo(&command)
            .env("CARGO_TARGET_DIR", project.path("packed"))
            .env("CARGO_BUILD_BUILD_DIR", project.path("packed"))
    };
    project.write_all(
        r#"
        --- registry/README
        --- .cargo/config.toml
        registries.local.index = "file:///local"
        source.local = { registry = "file:///local", replace-with = "unpacked" }
        source.unpacked.directory = "registry"
        [patch.crates-io]
        "#,
    );
    let names = ["", "-abi", "-build", "-compiler", "-device", "-macros"].map(|end| format!("warpsafe{end}"));
    let packages = names.each_ref().map(|name| format!("-p {name}")).join(" ");
    pack(&packages).arg("--manifest-path").arg(workspace().join("Cargo.toml")).succeeds();
    for name in names {
        unpack(&format!("{name}-0.1.0"));
        let patch = format!("{name}.path = \"registry/{name}-0.1.0\"\n");
        project.write(".cargo/config.toml", &(project.read(".cargo/config.toml") + &patch));
    }
    project.write_manifest(|_| "version = \"0.1\"".into());
    project.edit("Cargo.toml", "[workspace]", "[workspace]\nexclude = [\"registry\"]");
    project.edit(
        "Cargo.toml",
        "[package]",
        "[package]\nversion = \"1.0.0\"\ninclude = [\"/src\", \"/build.rs\"]",
    );
    project.write_all(PROGRAM);
    let (plain, unavailable) = (project.read("Cargo.toml"), "[dev-dependencies]\nwarpsafe-abi = \"=0.0.0\"");
    project.write("Cargo.toml", &(plain.clone() + unavailable));
    pack("").succeeds();

    // Cargo 1.100 cannot install by name from a `directory` source. It unpacks this kind only once for each path.
    let file = project.path("packed/package/packaged-1.0.0.crate");
    let sum = &project.command("sha256sum").arg(&file).succeeds().stdout[..64];
    let entry = format!(r#"{{"name":"packaged","vers":"1.0.0","deps":[],"features":{{}},"cksum":"{sum}"}}"#);
    project.write(&format!("{sum}/index/pa/ck/packaged"), &entry);
    std::fs::rename(file, project.path(&format!("{sum}/packaged-1.0.0.crate"))).unwrap();
    let shop = format!(
        "registries.shop.index = 'file:///shop'\nsource.packed.local-registry = '{sum}'\n\
         source.shop = {{ registry = 'file:///shop', replace-with = 'packed' }}\n"
    );
    project.write(".cargo/config.toml", &(shop + &project.read(".cargo/config.toml")));

    let install = |source: &str| {
        project
            .cargo(&format!(
                "install --debug --offline --force --root . --config .cargo/config.toml {source}"
            ))
            .succeeds();
        project.command(project.path("bin/packaged")).marks()
    };
    assert_eq!(install("--registry shop packaged"), "1 2");
    let unpacked = project.path(&project.command(project.path("bin/packaged")).succeeds().stderr);
    assert!(unpacked.join("Cargo.toml").exists() && !unpacked.join("Cargo.lock").exists());

    // Cargo follows the lock file, so the device build must.
    let publish = |version: u32| {
        project.write_all(&format!(
            r#"
            --- registry/mark-{version}/.cargo-checksum.json
            {{"files":{{}}}}
            --- registry/mark-{version}/Cargo.toml
            [package]
            name = "mark"
            version = "1.{version}.0"
            [build-dependencies]
            warpsafe-build = "0.1"
            --- registry/mark-{version}/build.rs
            fn main() {{ warpsafe_build::build(); }}
            --- registry/mark-{version}/src/lib.rs
            pub const MARK: u32 = 777_00{version};
            "#
        ));
    };
    publish(3);
    project.write("Cargo.toml", &(plain + "mark = { version = \"1\", registry = \"local\" }"));
    project.edit("src/main.rs", "777_002", "mark::MARK");
    project.cargo("update --workspace --offline").succeeds();
    let lock = project.read("Cargo.lock");
    publish(4);
    assert_eq!(install("--path ."), "1 3");
    assert_eq!(install("--path . --locked"), "1 3");
    assert_eq!(project.read("Cargo.lock"), lock);

    // An installation leaves a build of the same profile whole. A dependency's script does no harm.
    project.write_all("\n+++ src/main.rs\n#[test]\nfn unit() { main() }");
    install("--path . --locked");
    assert_eq!(project.cargo("test --offline -- --nocapture").marks(), "1 3");
    let again = project.cargo("test --offline").succeeds().stderr;
    assert!(!again.contains("Compiling") && !project.path("registry/mark-3/Cargo.lock").exists(), "{again}");
}
