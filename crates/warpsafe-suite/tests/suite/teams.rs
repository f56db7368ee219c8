//! The boxes and barriers of a warp and of the grid.

use crate::harness::*;
use crate::listing::{barriers, opcodes};
use std::mem::swap;
use warpsafe::compiled;
use warpsafe::prelude::*;

#[test]
fn warps_pass_their_own_barriers_a_different_number_of_times() {
    #[kernel]
    fn spin(block: Block<128>, out: Output<[usize]>) {
        let warp = block.warp();
        let mut now = warp.shared::<[usize; 32]>(|_| block.thread());
        let mut next = warp.shared::<[usize; 32]>(|_| 0);
        for _ in 0..3 * warp.index() {
            let (from, to) = warp.sync((&now, &mut next));
            to.fill(|lane| from[(lane + 1) % 32]);
            swap(&mut now, &mut next);
        }
        out.set(Thread, warp.sync(&now)[warp.thread()]);
    }
    assert_eq!(compiled(spin).unwrap().shared_bytes, 4 * 2 * 32 * 8);
    assert_eq!(barriers(compiled(spin)), (0, 0));
    assert!(!opcodes(compiled(spin), &["bar.warp.sync"]).is_empty());
    on_each_device(|device| {
        let mut out = device.zeros(128)?;
        device.launch(spin, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..128).map(|t| t / 32 * 32 + (t + 3 * (t / 32)) % 32))
    });
}

#[test]
fn a_warp_allocates_a_tile_in_a_loop() {
    #[kernel]
    fn transpose(block: Block<96>, rounds: usize, out: Output<[usize]>) {
        let (warp, lane, mut total) = (block.warp(), block.warp().thread(), 0);
        for round in 0..rounds + warp.index() {
            let tile = warp.shared::<Tile<usize, 8, 8, 1>>(|(r, c)| 100 * round + 8 * r + c);
            total += warp.sync(&tile)[(lane % 8, lane / 8)];
        }
        out.set(Thread, total);
    }
    // One comes before the tile is filled again, and one before it is read.
    assert!(opcodes(compiled(transpose), &["bar.warp.sync"]).len() >= 2);
    on_each_device(|device| {
        let mut out = device.zeros(96)?;
        device.launch(transpose, Launch::Blocks(1), (2, &mut out))?;
        let total = |t: usize| (0..2 + t / 32).map(|round| 100 * round + 8 * (t % 8) + t % 32 / 8).sum();
        assert_holds(device, &out, (0..96).map(total))
    });
}

#[test]
fn odd_sized_boxes_of_warps_lie_apart_from_the_blocks() {
    #[kernel]
    fn mix(block: Block<128>, out: Output<[(u8, u64, u16)]>) {
        let (warp, w, t) = (block.warp(), block.warp().index(), block.thread());
        let bytes = warp.shared::<[u8; 3]>(|i| (10 * w + i) as u8);
        let words = block.shared::<[u64; 5]>(|i| 1000 + i as u64);
        let shorts = warp.shared::<[u16; 45]>(|i| (100 * w + i) as u16);
        let (words, (bytes, shorts)) = (block.sync(&words), warp.sync((&bytes, &shorts)));
        out.set(Thread, (bytes[t % 3], words[t % 5], shorts[t % 45]));
    }
    on_each_device(|device| {
        let mut out = device.upload(&[(0, 0, 0); 128])?;
        device.launch(mix, Launch::Blocks(1), (&mut out,))?;
        let expected = |t: u8| {
            (t / 32 * 10 + t % 3, 1000 + u64::from(t % 5), u16::from(t / 32) * 100 + u16::from(t % 45))
        };
        assert_holds(device, &out, (0..128).map(expected))
    });
}

#[test]
fn a_warp_reopens_its_chunk_of_global_memory() {
    #[kernel]
    fn reverse(block: Block<64>, data: Output<[u32]>) {
        let warp = block.warp();
        let mut data = data.chunk(warp, 32).1.boxed();
        let mirrored = warp.sync(&data).iter().rev().nth(warp.thread()).copied();
        warp.sync(&mut data).fill(|_| mirrored.unwrap());
    }
    assert_eq!(barriers(compiled(reverse)), (0, 0));
    on_each_device(|device| {
        let mut data = device.upload(&Vec::from_iter(0..70))?;
        device.launch(reverse, Launch::Warps(3), (&mut data,))?;
        assert_holds(device, &data, (0..32).rev().chain((32..64).rev()).chain((64..70).rev()))
    });
}

#[test]
fn a_warp_reopens_its_chunk_of_the_blocks_box() {
    #[kernel]
    fn scan(block: Block<128>, out: Output<[usize]>) {
        let (warp, mut tile) = (block.warp(), block.shared::<[usize; 128]>(|i| i));
        let mut ours = block.sync(&mut tile).chunk(warp, 32).1.boxed();
        for distance in [1, 2, 4, 8, 16] {
            let lower = warp.sync(&ours).get_or(warp.thread().wrapping_sub(distance), 0);
            *warp.sync(&mut ours).mine().1 += lower;
        }
        out.set(Thread, block.sync(&tile)[127 - block.thread()]);
    }
    assert_eq!(barriers(compiled(scan)), (2, 0));
    on_each_device(|device| {
        let mut out = device.zeros(128)?;
        device.launch(scan, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..128).rev().map(|t| (t / 32 * 32..=t).sum()))
    });
}

/// One block, a few, and as many as the device can hold.
fn grid_sizes(resident: usize) -> [Launch; 3] {
    [1, 3, resident].map(Launch::Blocks)
}

#[test]
fn the_grid_swaps_two_buffers_over_many_rounds() {
    #[kernel]
    fn shift(block: Block<256>, rounds: usize, a: Output<[usize]>, b: Output<[usize]>) {
        let (grid, mut now, mut next) = (block.grid(), a.boxed(), b.boxed());
        for _ in 0..rounds {
            let (from, to) = grid.sync((&now, &mut next));
            to.fill(|i| from[(i.0 + 1001) % from.len()] + 1);
            swap(&mut now, &mut next);
        }
    }
    on_each_device(|device| {
        grid_sizes(device.occupancy(shift, 0)?.resident_blocks).into_iter().try_for_each(|size| {
            let (mut a, mut b) = (device.upload(&Vec::from_iter(0..5000))?, device.zeros(5000)?);
            device.launch(shift, size, (6, &mut a, &mut b))?;
            assert_holds(device, &b, (0..5000).map(|i| (i + 5 * 1001) % 5000 + 5))?;
            assert_holds(device, &a, (0..5000).map(|i| (i + 6 * 1001) % 5000 + 6))
        })
    });
}

#[test]
fn a_value_that_the_grid_reads_back_ends_its_loop() {
    #[kernel]
    fn halve(block: Block<64>, data: Output<[u32]>, peak: Output<[u32]>) {
        let (grid, mut data, mut peak) = (block.grid(), data.boxed(), peak.boxed());
        while grid.sync(&peak)[0] >= 10 {
            grid.sync(&mut peak).fill(|_| 0);
            let (data, peak) = grid.sync((&mut data, &mut peak));
            let peak = peak.atomic();
            for (_, mut x) in data.each() {
                *x /= 2;
                peak[0].max(*x);
            }
        }
    }
    on_each_device(|device| {
        let (mut data, mut peak) = (device.upload(&Vec::from_iter(0..1000))?, device.upload(&[999])?);
        device.launch(halve, Launch::Blocks(5), (&mut data, &mut peak))?;
        assert_holds(device, &peak, [7])?;
        assert_holds(device, &data, (0..1000).map(|x| x >> 7))
    });
}

#[test]
fn shared_memory_lasts_across_a_grid_barrier() {
    #[kernel]
    fn exchange(block: Block<128>, room: DynShared<usize>, totals: Output<[usize]>, out: Output<[usize]>) {
        let (grid, mut totals) = (block.grid(), totals.boxed());
        let kept = room.init(|i| 1000 * block.index() + i);
        grid.sync(&mut totals).set(block, block.sync(&kept)[7]);
        let theirs = grid.sync(&totals)[(block.index() + 1) % grid.blocks()];
        out.set(block, theirs + block.sync(&kept)[1023]);
    }
    on_each_device(|device| {
        let blocks = device.occupancy(exchange, 8 * 1024)?.resident_blocks;
        let (mut totals, mut out) = (device.zeros(blocks)?, device.zeros(blocks)?);
        device.launch(exchange, Launch::Blocks(blocks), (SharedLen(1024), &mut totals, &mut out))?;
        assert_holds(device, &out, (0..blocks).map(|b| 1000 * ((b + 1) % blocks) + 7 + 1000 * b + 1023))
    });
}

#[test]
fn a_grid_too_large_for_a_barrier_in_a_helper_is_refused() {
    #[inline(never)]
    fn rewrite(grid: Grid, out: Output<[u32]>) {
        let mut out = out.boxed();
        grid.sync(&mut out).fill(|_| 1);
    }
    #[kernel]
    fn outer(block: Block<64>, out: Output<[u32]>) {
        rewrite(block.grid(), out);
    }
    on_each_device(|device| {
        let (resident, mut out) = (device.occupancy(outer, 0)?.resident_blocks, device.zeros(3)?);
        let error = device.launch(outer, Launch::Blocks(resident + 1), (&mut out,)).unwrap_err();
        assert_mentions(error, &["grid barrier", &format!("{} blocks", resident + 1)]);
        device.launch(outer, Launch::Blocks(2), (&mut out,))?;
        assert_holds(device, &out, [1; 3])
    });
}
