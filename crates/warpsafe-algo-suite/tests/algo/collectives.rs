//! The algorithms of a warp and of a block.

use crate::harness::assert_holds;
use crate::{Affine, for_cases};
use warpsafe::prelude::*;
use warpsafe_algo::Collective;

type Results = ([Affine; 3], [u32; 4]);

fn all_three(team: impl Collective, items: [u32; 4]) -> Results {
    let scanned = team.scan(Affine::of(items[0]), Affine::IDENTITY, Affine::then);
    ([team.reduce(Affine::of(items[0]), Affine::then), scanned.before, scanned.total], team.sort(items))
}

#[kernel]
fn together(block: Block<128>, by_warp: bool, input: Global<[[u32; 4]]>, out: Output<[Results]>) {
    let items = input[block.grid().thread()];
    out.set(Thread, if by_warp { all_three(block.warp(), items) } else { all_three(block, items) });
}

#[test]
fn a_team_reduces_and_scans_in_order_and_sorts() {
    for_cases(&[32, 128], &[], |device, _, random, threads| {
        let input = random.many(256, |random| [(); 4].map(|()| random.below(300)));
        let mut out = device.upload(&[([Affine::IDENTITY; 3], [0; 4]); 256])?;
        device.launch(together, Launch::Threads(256), (threads == 32, &device.upload(&input)?, &mut out))?;
        let expected = input.chunks(threads).flat_map(|team| {
            let mut sorted = team.concat();
            sorted.sort();
            let before = |t: usize| {
                team[..t].iter().map(|items| Affine::of(items[0])).fold(Affine::IDENTITY, Affine::then)
            };
            (0..threads)
                .map(move |t| ([before(threads), before(t), before(threads)], sorted.as_chunks().0[t]))
        });
        assert_holds(device, &out, expected)
    });
}
