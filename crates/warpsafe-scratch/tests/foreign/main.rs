//! Kernels that another back end compiles. rustc's own for `nvptx64-nvidia-cuda` stands in for rust-cuda's.
//!
//! `NVPTX_RUST` must name a toolchain that has `rust-src` and `llvm-bitcode-linker`, ptxas must be on
//! the path, and `CUDA_LIBRARY_PATH` must name a CUDA toolkit. The two crates of rust-cuda are mocks.

use warpsafe_scratch::{Project, project};

/// A host package and its kernel crate.
fn with_kernels(name: &str, kernels: &str) -> Project {
    let project = project!(name);
    project.write_all(&format!(
        r#"
        +++ Cargo.toml
        kernels = {{ package = "{name}_kernels", path = "kernels" }}
        [target.'cfg(not(warpsafe_gpu))'.build-dependencies]
        cuda_builder.path = "cuda_builder"
        --- kernels/Cargo.toml
        [package]
        name = "{name}_kernels"
        edition = "2024"
        [lib]
        crate-type = ["cdylib", "rlib"]
        [dependencies]
        cuda_std.path = "../cuda_std"
        warpsafe.path = "CRATES/warpsafe"
        warpsafe-examples.path = "CRATES/../examples/kernels"
        --- cuda_std/Cargo.toml
        [package]
        name = "cuda_std"
        edition = "2024"
        --- cuda_builder/Cargo.toml
        [package]
        name = "cuda_builder"
        edition = "2024"
        --- src/main.rs
        use kernels as _;
        fn main() {{}}
        "#
    ));
    project.write("cuda_std/src/lib.rs", include_str!("mocks/library.rs"));
    project.write("cuda_builder/src/lib.rs", include_str!("mocks/builder.rs"));
    project.write("build.rs", include_str!("book/build.rs"));
    project.write("kernels/src/lib.rs", &format!("{kernels}\nuse cuda_std as _;\n"));
    project
}

const HEADER: &str = "#![no_std]\nuse warpsafe::prelude::*;\n";

#[test]
#[ignore = "needs NVPTX_RUST and ptxas"]
fn the_gallery_assembles_and_no_two_boxes_share_an_address() {
    let project = with_kernels("gallery", include_str!("kernels.rs"));
    project.cargo("build").succeeds();
    let files = project.ptx_files().into_iter().filter(|file| file.extension().unwrap() == "ptx");
    let files = Vec::from_iter(files);
    assert!(files.len() > 40, "{files:?}");
    for file in files {
        let report = std::fs::read_to_string(file.with_extension("txt")).unwrap();
        assert!(report.contains("checks left: unknown") && report.contains("spilled bytes"), "{report}");
    }
    let ptx = project.ptx("gallery_kernels_four_boxes");
    for offset in [0, 256, 512, 768] {
        assert_eq!(ptx.matches(&format!("warpsafe_shared+{offset};")).count(), 1, "{ptx}");
    }
    assert!(project.ptx("gallery_kernels_warp_boxes").contains(".reqntid 64\n.minnctapersm 2\n"));
}

#[test]
#[ignore = "needs NVPTX_RUST, and the driver's stub for cust"]
fn the_books_program_builds_and_the_checks_see_past_its_call_to_cuda_std() {
    let project = with_kernels("mixed", include_str!("book/kernels.rs"));
    project.edit("Cargo.toml", "\nwarpsafe = { ", "\ncust = \"0.3\"\nwarpsafe = { features = [\"cust\"], ");
    project.write("src/main.rs", include_str!("book/host.rs"));
    project.cargo("build").succeeds();
    assert!(project.ptx("mixed_kernels_reverse").contains("barrier.sync 15"));

    project.edit(
        "kernels/src/lib.rs",
        "    let tile = block.sync",
        "if thread::thread_idx_x() == 0 { return }\nlet tile = block.sync",
    );
    let errors = project.cargo("build").fails().stderr;
    assert!(errors.contains("error[W0001]") && errors.contains("thread_idx_x() == 0"), "{errors}");

    project.write("build.rs", "fn main() { warpsafe_build::build(); }");
    let errors = project.cargo("build").fails().stderr;
    assert!(errors.contains("`cuda_std::thread::thread_idx_x`, which only rust-cuda's"), "{errors}");
}

#[test]
#[ignore = "needs NVPTX_RUST"]
fn what_the_back_end_cannot_do_is_refused() {
    let kernels = "fn depth(n: u32) -> u32 { if n < 2 { n } else { depth(n - 1) ^ depth(n / 2) } }
        #[kernel]
        pub fn recurses(_: Block<32>, n: u32, out: Output<[u32]>) { out.set(Thread, depth(n)) }
        #[kernel]
        pub fn alternates(block: Block<32>, rounds: u32, out: Output<[u32]>) {
            let (mut kept, mut sum) = (block.shared::<[u32; 32]>(|_| 0), 0);
            for round in 0..rounds {
                if round % 2 == 0 {
                    kept = block.shared(|_| round);
                } else {
                    let other = block.shared::<[u32; 32]>(|_| 1);
                    sum += block.sync(&other)[0] + block.sync(&kept)[0];
                }
            }
            out.set(Thread, sum);
        }";
    let project = with_kernels("refused", &format!("{HEADER}{kernels}"));
    let errors = project.cargo("build").fails().stderr;
    assert!(errors.contains("[W0012]: under rust-cuda, a kernel cannot recurse"), "{errors}");
    assert!(errors.contains("[W0012]: under rust-cuda, these two boxes could get one address"), "{errors}");

    project.write(
        "kernels/src/lib.rs",
        &format!("{HEADER}#[kernel(fast_math)] pub fn quick(_: Block<32>) {{}}"),
    );
    assert!(project.cargo("build").fails().stderr.contains("rust-cuda sets fast math for a whole crate"));
    project.edit("kernels/src/lib.rs", "fast_math", "in_order");
    assert!(project.cargo("build").fails().stderr.contains("rust-cuda cannot number blocks"));
}

#[test]
#[ignore = "needs NVPTX_RUST"]
fn ptx_that_was_not_checked_needs_unsafe_and_must_fit() {
    let kernel = "#[kernel] pub fn fill(_: Block<32>, out: Output<[u32]>) { out.fill(|_| 7) }";
    let project = with_kernels("stale", &format!("{HEADER}{kernel}"));
    project.cargo("build").succeeds();
    let built = project.target().join("nvptx/nvptx64-nvidia-cuda/release/stale_kernels.ptx");
    let old = std::fs::read_to_string(&built).unwrap();
    project.write("old.ptx", &format!("\u{feff}{}", old.replace('\n', "\r\n")));
    project.write(
        "src/main.rs",
        r#"fn main() {
            let ptx = include_str!("../old.ptx");
            println!("{:?}", unsafe { warpsafe::Device::cpu().load_ptx(kernels::fill, ptx) });
        }"#,
    );
    assert_eq!(project.cargo("run").succeeds().stdout, "Ok(())\n");

    project.edit("kernels/src/lib.rs", "[u32]", "[i32]");
    assert!(project.cargo("run").succeeds().stdout.contains("other types or another layout"));

    let script = |path: &str| {
        format!("fn main() {{ warpsafe_build::Build::new().run_with_rust_cuda(|| {path:?}.into()) }}")
    };
    project.edit("kernels/src/lib.rs", "7", "8");
    project.write("build.rs", &script(built.to_str().unwrap()));
    assert!(project.cargo("build").fails().stderr.contains("kernels/src/lib.rs is newer"));
    project.write("stale_kernels.ptx", &old);
    project.write("build.rs", &script("stale_kernels.ptx"));
    assert!(project.cargo("build").fails().stderr.contains("the `.d` file beside it does not list"));
}
