//! A team of your own could give two threads one position, and so one element.

use warpsafe::prelude::*;

#[derive(Clone, Copy)]
struct Pair(Warp);

impl Within<Warp> for Pair {}

fn main() {}
