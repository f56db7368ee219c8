//! No Rust in the book escapes the compiler.

use std::fs;

#[test]
fn every_page_is_a_doc_test() {
    let summary = fs::read_to_string("../book/src/SUMMARY.md").unwrap();
    let pages =
        Vec::from_iter(summary.lines().filter_map(|line| line.rsplit_once("](")?.1.strip_suffix(')')));
    assert!(!pages.is_empty());
    for page in pages {
        assert!(include_str!("../src/lib.rs").contains(&format!("src/{page}")), "add {page} to src/lib.rs");
        // mdBook colours a block marked `rs` as Rust, but rustdoc passes over it.
        let text = fs::read_to_string(format!("../book/src/{page}")).unwrap();
        for block in text.split("```rs\n").skip(1) {
            assert!(block.starts_with("{{#include ../../ui-tests/"), "{page}: `rs` is only for tested files");
        }
    }
}
