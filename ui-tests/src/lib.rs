//! Compiles the Rust in the README and the book, as doc tests.
