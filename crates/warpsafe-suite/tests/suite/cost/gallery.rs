//! No kernel of the gallery executes more barriers than its twin in CUDA C++.
//!
//! Loops of a fixed length are unrolled in both profiles. If one is not, its barriers count as being
//! in a loop, and the test fails. Fewer barriers than these would be a race.

use crate::listing::barriers;
use warpsafe::compiled;
use warpsafe_examples::{butterflies, elementwise, founding, reductions, rows, scan, scatter, tiles};

macro_rules! counts {
    ($($module:ident::$kernel:ident: $once:literal, $each_step:literal;)*) => {$(
        #[test]
        fn $kernel() {
            assert_eq!(barriers(compiled($module::$kernel)), ($once, $each_step));
        }
    )*};
}

// The barriers outside loops, and those in each step of a loop.
counts! {
    founding::squares: 2, 0;
    founding::iota: 1, 0;
    founding::stage: 1, 0;
    founding::square: 1, 0;
    // CUDA needs none, since no thread reads another's element.
    founding::features: 1, 0;
    elementwise::saxpy: 0, 0;
    elementwise::saxpy4: 0, 0;
    reductions::tree_sum: 9, 0;
    reductions::sum: 1, 0;
    reductions::halve_until_small: 0, 2;
    tiles::transpose: 1, 0;
    tiles::matmul: 0, 2;
    tiles::sgemm: 0, 1;
    tiles::jacobi: 5, 0;
    scatter::histogram: 2, 0;
    scatter::compact: 0, 0;
    scatter::radix_scatter: 2, 0;
    butterflies::bitonic_sort: 46, 0;
    butterflies::bitonic_step: 0, 0;
    butterflies::fft: 10, 0;
    rows::softmax_wide: 2, 0;
    rows::softmax_narrow: 0, 0;
    rows::spmv: 0, 0;
    scan::scan: 2, 0;
}
