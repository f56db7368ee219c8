use super::{elements, matrix};
use crate::harness::*;
use warpsafe::prelude::*;
use warpsafe::tensor::{Swizzled, TensorMap, TensorMapMut};

/// Reverses each cluster's chunk, through the shared memory of the block at its other end.
#[kernel(architecture = "sm_90")]
fn reverse(cluster: Cluster<4, 64>, input: Global<[u32]>, out: Output<[u32]>) {
    let (block, (start, out)) = (cluster.block(), out.chunk(cluster, 256));
    let own = block.shared::<[u32; 64]>(|i| input.get_or(start + 64 * cluster.rank() + i, 0));
    cluster.share(&own, |all| out.chunk(block, 64).1.fill(|i| all.of(3 - cluster.rank())[63 - i]));
}

#[test]
fn a_block_reads_the_shared_memory_of_another() {
    on_each_device(|device| {
        let (input, mut out) = (device.upload(&Vec::from_iter(1..=600))?, device.zeros(600)?);
        device.launch(reverse, Launch::Threads(600), (&input, &mut out))?;
        assert_holds(device, &out, (0..600).map(|i| if i ^ 255 < 600 { (i ^ 255) + 1 } else { 0 }))?;
        assert_mentions(
            device.launch(reverse, Launch::Blocks(10), (&input, &mut out)).unwrap_err(),
            &["10 blocks", "clusters of 4"],
        );
        assert_eq!(device.occupancy(reverse, 0)?.resident_blocks % 4, 0);
        Ok(())
    });
}

#[kernel(architecture = "sm_90")]
fn count(cluster: Cluster<2, 128>, values: Global<[u32]>, out: Output<[u32]>) {
    let (block, out) = (cluster.block(), out.atomic());
    let mut bins = block.shared::<[u32; 50]>(|_| 0);
    cluster.share_atomic(&mut bins, |all| {
        values
            .each(block.grid())
            .for_each(|(_, value)| _ = all.of(value as usize / 50)[value as usize % 50].add(1));
    });
    block.sync(&bins).each(block).for_each(|(bin, count)| _ = out[50 * cluster.rank() + bin].add(count));
}

#[test]
fn bins_are_spread_over_a_cluster() {
    let values = Random(1).many(3000, |random| random.below(100));
    on_each_device(|device| {
        let mut out = device.zeros(100)?;
        device.launch(count, Launch::Blocks(6), (&device.upload(&values)?, &mut out))?;
        assert_holds(
            device,
            &out,
            (0..100).map(|bin| values.iter().filter(|&&value| value == bin).count() as u32),
        )
    });
}

/// Each warpgroup turns its own positions round, and then the cluster turns all of its output round.
#[kernel(architecture = "sm_90")]
fn turn_twice(cluster: Cluster<2, 256>, out: Output<[usize]>) {
    let (group, mut out) = (cluster.block().warpgroup(), out.chunk(cluster, 512).1.boxed());
    let (start, own) = cluster.sync(&mut out).chunk(group, 128);
    let positions = group.shared::<[usize; 128]>(|i| 1000 * cluster.index() + start + i);
    let positions = group.sync(&positions);
    let (first, own) = own.chunk(group.warp(), 32);
    own.fill(|i| positions[127 - first - i]);
    let mirrored = cluster.sync(&out)[511 - cluster.thread()];
    cluster.sync(&mut out).fill(|_| mirrored);
}

#[test]
fn warpgroups_and_clusters_are_teams() {
    on_each_device(|device| {
        let mut out = device.zeros(1536)?;
        device.launch(turn_twice, Launch::Threads(1536), (&mut out,))?;
        assert_holds(device, &out, (0..1536).map(|i| i / 512 * 1000 + ((i % 512) ^ 384)))
    });
}

/// Sets each row of `out` to its number plus the row of `table` with the same place in its tile.
#[kernel(architecture = "sm_90a")]
fn broadcast(
    cluster: Cluster<2, 256>,
    table: TensorMap<Swizzled<u32, 8, 96>>,
    out: TensorMapMut<Swizzled<u32, 8, 32>>,
) {
    let tiles = out.deal::<8, 96>(cluster, 4);
    let order = tiles.order();
    cluster.pipeline::<2, _>(order.len(), |turn| table.tile(0, order.corner(turn).1).multicast()).in_roles(
        |group, stages| {
            tiles.store(group, |(top, _), mut outbox| {
                stages.next(|table| {
                    (0..3).for_each(|piece| {
                        outbox.send_with(|(row, col)| (top + row) as u32 + table[(row, 32 * piece + col)])
                    });
                });
            });
        },
    );
}

#[test]
fn a_multicast_reaches_every_block() {
    let entry = |row: usize, col: usize| (1000 * row + 100_000 * col) as u32;
    on_each_device(|device| {
        let table = matrix(device, 8, 200, entry)?;
        for blocks in [2, 4, 40] {
            let mut out = matrix(device, 70, 200, |_, _| 0)?;
            device.launch(broadcast, Launch::Blocks(blocks), (&table, &mut out))?;
            assert_holds(device, &out, elements(70, 200, |row, col| row as u32 + entry(row % 8, col)))?;
        }
        Ok(())
    });
}

#[test]
fn a_clusters_pipeline_leaves_its_memory_to_the_next_box() {
    /// Round `n` adds up the first `n` pairs of rows, and then passes 32 numbers through a box.
    #[kernel(architecture = "sm_90a")]
    fn rounds(cluster: Cluster<2, 256>, rows: TensorMap<Tile<u32, 2, 32>>, totals: Output<[u32]>) {
        let (block, totals) = (cluster.block(), totals.atomic());
        let (lane, total) = (block.thread() % 32, &totals[block.index()]);
        for steps in 0..rows.rows() / 2 {
            cluster.pipeline::<2, _>(steps, |step| rows.tile(2 * step, 0).multicast()).in_roles(
                |_, stages| {
                    (0..steps)
                        .for_each(|_| _ = total.add(stages.next(|pair| pair[(0, lane)] + pair[(1, lane)])));
                },
            );
            let ones = block.shared::<[u32; 1024]>(|_| 1);
            total.add(block.sync(&ones)[31 - lane]);
        }
    }
    on_each_device(|device| {
        let (rows, mut totals) = (matrix(device, 12, 32, |_, _| 1000)?, device.zeros(4)?);
        device.launch(rounds, Launch::Blocks(4), (&rows, &mut totals))?;
        assert_holds(device, &totals, [15 * 128 * 2000 + 6 * 256; 4])
    });
}
