//! A dependency has the same features on the GPU as on the host, whatever turns them on.

use warpsafe_scratch::{Project, Run, project};

/// The program `NAME` has no `#[kernel]`, and its libraries know nothing of warpsafe. With the feature
/// `extra`, the function adds 1 to the mark, the constant 20 and the transitive dependency 300.
const WORKSPACE: &str = r#"
    --- Cargo.toml
    workspace = { members = ["app", "other"], exclude = ["deep", "outside"], resolver = "3" }
    --- app/Cargo.toml
    package = { name = "NAME", edition = "2024" }
    build-dependencies.warpsafe-build.path = "CRATES/warpsafe-build"
    [dependencies]
    warpsafe.path = "CRATES/warpsafe"
    function = { package = "NAME-function", path = "../function" }
    constant = { package = "NAME-constant", path = "../constant" }
    --- app/build.rs
    fn main() { warpsafe_build::build(); }
    --- app/src/main.rs
    PROBE
    fn mark() -> u32 { 100 + function::get() + constant::VALUE }
    fn main() {
        println!("mark: {}", mark());
        show!(|_: warpsafe::Block<32>, out: warpsafe::Output<[u32]>| out.fill(|_| 777_000 + mark()));
    }
    #[test]
    fn unit() { main() }
    --- function/Cargo.toml
    package = { name = "NAME-function", edition = "2024" }
    features.extra = []
    dependencies.deep = { package = "NAME-deep", path = "../deep" }
    --- function/src/lib.rs
    pub fn get() -> u32 { cfg!(feature = "extra") as u32 + deep::VALUE }
    --- constant/Cargo.toml
    package = { name = "NAME-constant", edition = "2024" }
    features.extra = []
    --- constant/src/lib.rs
    pub const VALUE: u32 = if cfg!(feature = "extra") { 20 } else { 0 };
    --- deep/Cargo.toml
    package = { name = "NAME-deep", edition = "2024" }
    features.extra = []
    --- deep/src/lib.rs
    pub const VALUE: u32 = if cfg!(feature = "extra") { 300 } else { 0 };
    --- other/Cargo.toml
    package = { name = "NAME-other", edition = "2024" }
    [dependencies]
    function = { package = "NAME-function", path = "../function", features = ["extra"] }
    constant = { package = "NAME-constant", path = "../constant", features = ["extra"] }
    --- other/src/main.rs
    #![allow(unexpected_cfgs)]
    #[cfg(warpsafe_gpu)]
    compile_error!("the device build has no need of this member");
    fn main() {}
"#;

struct Workspace {
    project: Project,
    name: &'static str,
}

impl Workspace {
    fn new(name: &'static str) -> Self {
        let this = Self { project: project!(name), name };
        this.write_all(WORKSPACE);
        this
    }

    fn write_all(&self, files: &str) {
        self.project.write_all(&files.replace("NAME", self.name));
    }

    fn cargo(&self, command: &str) -> Run {
        self.project.cargo(&command.replace("NAME", self.name))
    }

    /// After `command`, the host's code and the PTX must both have `mark`.
    #[track_caller]
    fn expect(&self, command: &str, mark: u32) {
        self.cargo(command).succeeds();
        let marks = self.project.command(self.project.target().join("debug").join(self.name)).marks();
        assert_eq!(marks, format!("{mark} {mark}"), "{command}");
    }

    #[track_caller]
    fn expect_nothing_built(&self, command: &str) {
        let stderr = self.cargo(command).succeeds().stderr;
        assert!(!stderr.contains(&format!("Compiling {} ", self.name)), "{stderr}");
    }
}

#[test]
fn the_package_and_then_the_workspace() {
    let workspace = Workspace::new("narrow-first");
    workspace.expect("build -p NAME", 100);
    workspace.expect("build --workspace", 121);
    workspace.expect_nothing_built("build --workspace");
    workspace.expect_nothing_built("build -p NAME");
    workspace.expect("build -p NAME", 100);

    workspace.project.edit("app/src/main.rs", "{ 100 +", "{ 200 +");
    workspace.expect("build -p NAME", 200);
    workspace.project.write(".cargo/config.toml", "alias.both = 'b -p narrow-first -pnarrow-first-other'");
    workspace.expect("both", 221);
}

#[test]
fn the_workspace_and_then_the_package() {
    let workspace = Workspace::new("wide-first");
    workspace.expect("build", 121);
    workspace.expect_nothing_built("build");
    workspace.project.edit("other/src/main.rs", "main() {}", "main() { println!() }");
    workspace.expect_nothing_built("build");
    workspace.expect("build --manifest-path app/Cargo.toml", 100);
    assert_eq!(workspace.cargo("test --workspace --exclude NAME-other -- --nocapture").marks(), "100 100");
    assert_eq!(workspace.cargo("test -- --nocapture").marks(), "121 121");

    // This leaves the lock file as it was.
    workspace.project.edit("other/Cargo.toml", "function\", features = [\"extra\"]", "function\"");
    workspace.expect("build", 120);
}

#[test]
fn a_dependencys_feature_on_the_command_line() {
    let workspace = Workspace::new("slashed");
    workspace.expect("build -p NAME --features function/extra", 101);
    workspace.expect("build -p NAME", 100);
    workspace.expect("run -p NAME -F constant/extra serve -p 80", 120);

    workspace
        .cargo("install --debug --locked --root . --path app -F constant/extra,function/extra")
        .succeeds();
    assert_eq!(workspace.project.command(workspace.project.path("bin/slashed")).marks(), "121 121");
}

#[test]
fn a_transitive_dependency_of_both_members() {
    let workspace = Workspace::new("transitive");
    workspace.write_all(
        r#"
        +++ other/Cargo.toml
        outside = { package = "NAME-outside", path = "../outside" }
        --- outside/Cargo.toml
        package = { name = "NAME-outside", edition = "2024" }
        dependencies.deep = { package = "NAME-deep", path = "../deep", features = ["extra"] }
        --- outside/src/lib.rs
        "#,
    );
    workspace.expect("build -p NAME", 100);
    workspace.expect("build", 421);

    workspace.project.edit("app/src/main.rs", "{ 100 +", "{ 200 +");
    workspace.expect("build", 521);
    workspace.project.edit("outside/Cargo.toml", "[\"extra\"]", "[]");
    workspace.expect("build", 221);
}

#[test]
fn a_dev_dependency_counts_only_where_cargo_counts_it() {
    let workspace = Workspace::new("tested");
    workspace.write_all(
        r#"
        +++ app/Cargo.toml
        [dev-dependencies]
        constant = { package = "NAME-constant", path = "../constant", features = ["extra"] }
        --- app/tests/test.rs
        "#,
    );
    workspace.expect("build -p NAME", 100);
    workspace.expect("test -p NAME", 120);
    workspace.expect("build -p NAME --all-targets", 120);
    workspace.expect("run -p NAME", 100);
}

#[test]
fn a_package_that_was_first_built_as_a_dependency() {
    let workspace = Workspace::new("depended");
    workspace.write_all(
        r#"
        +++ other/Cargo.toml
        NAME.path = "../app"
        --- app/src/lib.rs
        //! ```
        //! assert!(warpsafe::compiled(NAME::kernel).unwrap().ptx.contains("777001"));
        //! ```
        PROBE
        marked!(kernel, 1 + constant::VALUE);
        "#,
    );
    workspace.cargo("build -p NAME-other").succeeds();
    workspace.expect_nothing_built("build -p NAME-other");
    workspace.expect("build -p NAME", 100);
    assert!(workspace.cargo("test --doc -p NAME").succeeds().stdout.contains("1 passed"));
}

#[test]
fn a_member_that_only_the_host_uses_and_one_with_kernels_of_its_own() {
    let workspace = Workspace::new("crowded");
    workspace.write_all(
        r#"
        +++ app/Cargo.toml
        [target.'cfg(not(warpsafe_gpu))'.dependencies]
        NAME-window.path = "../window"
        --- window/Cargo.toml
        package = { name = "NAME-window", edition = "2024" }
        --- window/src/lib.rs
        #![allow(unexpected_cfgs)]
        #[cfg(warpsafe_gpu)]
        compile_error!("the device build has no need of this member");
        +++ other/Cargo.toml
        warpsafe.path = "CRATES/warpsafe"
        [build-dependencies]
        warpsafe-build.path = "CRATES/warpsafe-build"
        --- other/build.rs
        fn main() { warpsafe_build::build(); }
        --- other/src/main.rs
        PROBE
        marked!(kernel, 2 + constant::VALUE);
        fn main() { show!(kernel); }
        "#,
    );
    workspace.expect("build", 121);
    workspace.expect_nothing_built("build");
    assert_eq!(workspace.cargo("run --bin NAME-other").marks(), "22");
    assert_eq!(workspace.cargo("test -- --nocapture").marks(), "121 121");
}

#[test]
fn a_kernel_that_a_feature_breaks_fails_the_link() {
    let workspace = Workspace::new("broken");
    workspace.write_all(
        "
        +++ app/src/main.rs
        use warpsafe::prelude::*;
        #[kernel]
        pub fn uneven(block: Block<32>) {
            let tile = block.shared::<[u32; 32]>(|_| 0);
            if constant::VALUE != 0 && block.thread() == 0 { block.sync(&tile); }
        }
        ",
    );
    workspace.expect("build -p NAME", 100);
    let stderr = workspace.cargo("build").fails().stderr;
    assert!(stderr.contains("error[W0001]") && stderr.contains("app/src/main.rs"), "{stderr}");
    workspace.expect("build -p NAME", 100);
}

#[test]
fn a_link_that_goes_past_the_script_is_refused() {
    let project = project!("bypassed");
    project.write_all(
        r#"
        --- src/main.rs
        PROBE
        marked!(kernel, 1);
        fn main() { show!(kernel); }
        --- driver
        #!/bin/sh
        for word; do shift; case $word in -B*/link) ;; *) set -- "$@" "$word";; esac; done
        exec cc "$@"
        "#,
    );
    project.command("chmod").arg("+x").arg("driver").succeeds();
    project.cargo("rustc --").arg(format!("-Clinker={}", project.path("driver").display())).succeeds();
    let refusal = project.command(project.target().join("debug/bypassed")).marks();
    assert!(refusal.contains("linked without") && refusal.contains("Link with gcc"), "{refusal}");
    assert_eq!(project.cargo("run").marks(), "1");
}

#[test]
fn a_program_may_choose_its_own_cuda_version_for_cudarc() {
    let project = project!("own-cudarc");
    project.edit(
        "Cargo.toml",
        "crates/warpsafe\" }",
        "crates/warpsafe\", default-features = false, features = [\"cudarc\"] }",
    );
    project.write_all(
        r#"
        +++ Cargo.toml
        cudarc = { version = "0.19", default-features = false, features = ["cuda-13000", "driver"] }
        +++ src/main.rs
        pub fn theirs(stream: &std::sync::Arc<cudarc::driver::CudaStream>, out: &mut cudarc::driver::CudaSlice<i32>) {
            let device = Device::from_cudarc(stream).unwrap();
            device.launch(reverse, Launch::Blocks(1), (&device.zeros(1).unwrap(), out)).unwrap();
        }
        "#,
    );
    assert_eq!(project.cargo("run").succeeds().stdout, "[255, 254, 253, 252]\n");
    assert!(project.ptx("own_cudarc_reverse").contains(".entry"));
}
