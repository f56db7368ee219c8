//! The pair is a type of your own that holds a team.

use warpsafe::prelude::*;

#[derive(Clone, Copy)]
struct Pair(Warp);

impl Pair {
    fn index(self) -> usize {
        self.0.thread() / 2
    }
}

fn main() {}
