//! Exported kernels, and their header as C and C++ compilers see it.

use std::fs;
use warpsafe_scratch::project;

const KERNELS: &str = r#"
    --- src/main.rs
    #![allow(non_snake_case, uncommon_codepoints)]
    use warpsafe::prelude::*;
    #[derive(Clone, Copy, DeviceCopy)]
    struct Größe<T> { int: u8, int_: T, class: [[i16; 3]; 2], r#struct: bool, uint8_t: u128, NULL: char, nothing: () }
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(64))]
    struct Spaced(u8, [u64; 0], u8, Vec2<f64>);
    mod other {
        #[derive(Clone, Copy, warpsafe::DeviceCopy)]
        pub struct Spaced(pub (u8, f64));
    }
    #[kernel(export)]
    fn déplacer(_: Block<64>, register: Größe<f32>, 長さ: Constant<Größe<Spaced>>, (x, _): (u8, other::Spaced), rows: Global<[[f32; 3]]>, out: Output<Matrix<f32>>) {
        out.fill(|_| register.int_ + f32::from(長さ.int + x) + rows[0][1]);
    }
    #[kernel(export)]
    fn r#static(block: Block<32>, r#static: DynShared<u8>, wide: DynShared<f64>, _: HandOff<u32>) {
        _ = (r#static, wide);
        idle(block);
    }
    #[kernel(export)]
    fn idle(block: Block<32>) {
        // SAFETY: every thread gets here.
        unsafe { block.grid().barrier() }
    }
    #[kernel]
    fn private(block: Block<32>) { idle(block) }
    fn main() {
        let (big, spaced) = (size_of::<Größe<Spaced>>(), std::mem::offset_of!(Größe<f32>, class));
        println!("mark: {big} {spaced} 64 1 24 8");
    }
    --- use.c
    #include "héader-test.h"
    #include "héader-test.h"
    #include <stdio.h>
    #define OURS(name) hu00e9ader_test_##name
    int main(void) {
        OURS(du00e9placer_params) all;
        OURS(static_params) rooms;
        const float rows[1][3] = {{0}};
        all.rows.data = rows;
        all.out.pitch = all.register_.int_ = all.register_.int__ = all.parameter3._1._0._1 = all.register_.NULL_ = 0;
        rooms.static_.len = 3;
        rooms.wide.len = 2;
        const int bytes = OURS(static_shared_bytes)(&rooms);
        printf("mark: %zu %zu", sizeof all.u9577u3055, offsetof(OURS(Gru00f6u00dfe_f32), class_));
        printf(" %d %d %d %d\n", OURS(du00e9placer_BLOCK_THREADS), OURS(idle_COOPERATIVE), bytes, (int)rooms.wide.offset);
    }
"#;

#[test]
fn any_names_and_layouts_come_out_as_valid_c_and_cpp() {
    let project = project!("héader-test");
    project.write_all(KERNELS);
    let expected = project.cargo("run").marks();
    let directory = project.target().join("warpsafe/export/debug/héader-test");
    let files = || {
        let names =
            fs::read_dir(&directory).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    };
    let entries = ["du00e9placer", "idle", "static"].map(|name| format!("hu00e9ader_test_{name}"));
    assert_eq!(files()[..3], entries.each_ref().map(|entry| format!("{entry}.ptx")));
    assert_eq!(files()[3..], ["héader-test.h"]);
    for entry in entries {
        assert!(
            fs::read_to_string(directory.join(format!("{entry}.ptx")))
                .unwrap()
                .contains(&format!(".entry {entry}("))
        );
    }

    let compile = |compiler, flags: &[&str]| {
        let start = project.command(compiler).arg("-I").arg(&directory);
        flags.iter().chain(&["-Wall", "-Werror", "use.c", "-o", "use"]).fold(start, |run, flag| run.arg(flag))
    };
    compile("cc", &["-std=gnu11", "-Wc++-compat"]).succeeds();
    assert_eq!(project.command(project.path("use")).marks(), expected);
    assert!(compile("cc", &["-fpack-struct=4"]).fails().stderr.contains("as in Rust"));

    project.edit(
        "src/main.rs",
        "#[kernel]\n",
        "mod twin { #[warpsafe::kernel(export)] fn idle(_: warpsafe::Block<32>) {} }\n#[kernel]\n",
    );
    assert!(
        project.cargo("build").fails().stderr.contains("would both be exported as `hu00e9ader_test_idle`")
    );
    project.write("src/main.rs", "fn main() {}");
    project.cargo("build").succeeds();
    assert!(!directory.exists());
}
