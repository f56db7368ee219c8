//! Swapping rows and columns through a padded tile, so that reads and writes both coalesce.

use crate::tile::width;
use crate::{Algorithms, Function, Input, Result, check};
use warpsafe::bits;
use warpsafe::prelude::*;

impl Algorithms<'_> {
    /// Sets `out[(column, row)]` to the item at `(row, column)`.
    #[track_caller]
    pub fn transpose<'i, S: DeviceCopy, T: Bits>(
        &self,
        input: impl Input<'i, Matrix<S>, T>,
        out: &mut Buffer<Matrix<T>>,
    ) -> Result {
        let (input, map) = input.parts();
        check::sides("out", out, (input.cols(), input.rows()))?;
        macro_rules! launch {
            ($side:literal) => {
                self.device.launch(transpose::<$side, S, T, _>, out.tiles($side, $side), (input, map, out))
            };
        }
        match const { width::<T, T>() } {
            1 | 2 | 4 => launch!(64),
            8 | 16 | 32 => launch!(32),
            _ => launch!(8),
        }
    }
}

#[kernel]
fn transpose<const SIDE: usize, S: DeviceCopy, T: Bits, F: Fn(S) -> T + Function>(
    block: Block<256>,
    input: Global<Matrix<S>>,
    map: Closure<F>,
    out: Output<Matrix<T>>,
) {
    let ((top, left), out) = out.tile::<SIDE, SIDE, _>(block);
    let item = |(r, c): (usize, usize)| input.get((left + r, top + c)).map_or(bits::zeroed(), |&x| map(x));
    let tile = block.shared::<Tile<T, SIDE, SIDE, 1>>(item);
    let tile = block.sync(&tile);
    out.fill(|(r, c)| tile[(c, r)]);
}
