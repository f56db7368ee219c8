use super::{elements, matrix};
use crate::harness::*;
use warpsafe::prelude::*;
use warpsafe::tensor::{Feature, Mappable, Swizzled, TensorMap, TensorMapMut, has};

#[kernel(architecture = "sm_80")]
fn add_bias(block: Block<64>, input: Global<Matrix<f32>>, bias: Global<[f32]>, out: Output<Matrix<f32>>) {
    let ((row, col), mut out) = out.mine();
    let (bias, own) = block.copy_while(bias.window::<32>(0), || input[(row, col)]);
    *out = own + block.sync(&bias)[col];
}

#[test]
fn a_bias_is_read_once_it_has_arrived() {
    on_each_device(|device| {
        let (input, bias) = (
            matrix(device, 2, 32, |y, _| 100.0 * y as f32)?,
            device.upload(&elements(1, 32, |_, x| x as f32))?,
        );
        let mut out = matrix(device, 2, 32, |_, _| -1.0)?;
        device.launch(add_bias, Launch::Blocks(1), (&input, &bias, &mut out))?;
        assert_holds(device, &out, (0..32).chain(100..132).map(|x| x as f32))
    });
    assert_mentions(
        warpsafe::compiled(add_bias).unwrap().ptx,
        &["cp.async.cg.shared.global", "cp.async.wait_group 0"],
    );
}

#[kernel(architecture = "sm_90")]
fn double(block: Block<128>, a: TensorMap<Tile<f32, 1, 128>>, out: Output<[f32]>) {
    let a = block.copy(a.tile(0, 0));
    let a = block.sync(&a);
    out.fill(|t| 2.0 * a[(0, t.0)]);
}

#[test]
fn the_expected_bytes_are_those_that_are_copied() {
    on_each_device(|device| {
        let (a, mut out) = (matrix(device, 1, 128, |_, t| t as f32)?, device.zeros(128)?);
        device.launch(double, Launch::Blocks(1), (&a, &mut out))?;
        assert_eq!(device.download(&out)?.iter().sum::<f32>(), 16256.0);
        assert_holds(device, &out, (0..128).map(|t| 2.0 * t as f32))
    });
}

#[kernel(architecture = "sm_90")]
fn squares(block: Block<128>, out: TensorMapMut<Tile<u32, 1, 128>>) {
    out.deal::<1, 128>(block, 1).store(block, |_, mut outbox| outbox.send_with(|(_, t)| (t * t) as u32));
}

#[test]
fn a_bulk_store_follows_a_fence_and_a_barrier() {
    on_each_device(|device| {
        let mut out = matrix(device, 1, 128, |_, _| 7)?;
        device.launch(squares, Launch::Blocks(1), (&mut out,))?;
        assert_eq!(device.download(&out)?.iter().sum::<u32>(), 690_880);
        assert_holds(device, &out, (0..128).map(|t| t * t))
    });
    let ptx = warpsafe::compiled(squares).unwrap().ptx;
    let (_, after_write) = ptx.split_once("st.shared").unwrap();
    let places =
        ["fence.proxy.async", "bar.sync", "cp.async.bulk.tensor"].map(|text| after_write.find(text).unwrap());
    assert!(places.is_sorted(), "{ptx}");
}

/// No token exists to forget. Forgetting the box itself leaves nothing in flight for the next one to meet.
#[kernel(architecture = "sm_90")]
fn forget_a_copy(block: Block<32>, a: TensorMap<Tile<u32, 1, 32>>, out: Output<[u32]>) {
    let mut total = 0;
    for round in 0..a.rows() {
        std::mem::forget(block.copy(a.tile(round, 0)));
        let ones = block.shared::<[u32; 32]>(|_| 1);
        total += block.sync(&ones)[31 - block.thread()];
    }
    out.fill(|_| total);
}

#[test]
fn a_forgotten_copy_lands_in_no_later_box() {
    on_each_device(|device| {
        let (a, mut out) = (matrix(device, 50, 32, |_, _| 1000)?, device.zeros(32)?);
        device.launch(forget_a_copy, Launch::Blocks(1), (&a, &mut out))?;
        assert_holds(device, &out, [50; 32])
    });
}

/// Loads each tile one to the right, both ways, and stores the sum.
#[kernel(architecture = "sm_90")]
fn shift<S, const R: usize, const C: usize>(
    block: Block<64>,
    map: TensorMap<S>,
    plain: Global<Matrix<u16>>,
    out: TensorMapMut<S>,
) where
    S: Mappable<Elem = u16, At<usize> = (usize, usize)>,
    (usize, usize): warpsafe::SharedIndex<S, Selected = u16>,
{
    out.deal::<R, C>(block, 2).store(block, |(top, left), mut outbox| {
        let (by_engine, by_threads) =
            (block.copy(map.tile(top, left + 8)), block.copy(plain.window::<S>(top, left + 8)));
        let (by_engine, by_threads) = block.sync((&by_engine, &by_threads));
        outbox.send_with(|at| by_engine[at] + 2 * by_threads[at]);
    });
}

#[test]
fn every_swizzle_and_every_edge_is_copied() {
    const GUARD: u16 = 9;
    let value = |row: usize, col: usize| (row * 131 + col + 1) as u16;
    on_each_device(|device| {
        for (rows, cols, pitch) in
            [(0, 8, 8), (5, 0, 0), (1, 3, 3), (27, 131, 131), (27, 131, 136), (16, 128, 136)]
        {
            let pitched = |value: &dyn Fn(usize, usize) -> u16| {
                device.upload(&elements(rows, pitch, value))?.into_pitched(rows, cols, pitch)
            };
            let input = pitched(&value)?;
            macro_rules! check {
                ($($Shape:ident $rows:literal $cols:literal;)*) => {$(
                    println!("{} for {:?}", stringify!($Shape $rows $cols), (rows, cols, pitch));
                    let mut out = pitched(&|_, _| GUARD)?;
                    device.launch(shift::<$Shape<u16, $rows, $cols>, $rows, $cols>, Launch::Blocks(3), (&input, &input, &mut out))?;
                    let expected = |row, col| if col >= cols { GUARD } else if col + 8 < cols { 3 * value(row, col + 8) } else { 0 };
                    assert_holds(device, &out.recycle::<u16>(rows * pitch).unwrap(), elements(rows, pitch, expected))?;
                )*};
            }
            check!(Swizzled 8 16; Swizzled 16 32; Swizzled 24 128; Tile 5 24;);
        }
        Ok(())
    });
}

/// Adds up the first `taken` of `steps` rows of both matrices.
#[kernel(architecture = "sm_90")]
fn add_rows(
    block: Block<64>,
    a: TensorMap<Tile<u32, 1, 64>>,
    b: Global<Matrix<u32>>,
    (steps, taken): (usize, usize),
    out: Output<[u32]>,
) {
    let (mut total, mirror) = (0, (0, 63 - block.thread()));
    block.pipeline::<3, _>(steps, |row| (a.tile(row, 0), b.window::<Tile<u32, 1, 64, 4>>(row, 0))).run(
        |stages| {
            (0..taken).for_each(|_| stages.next(|(a, b)| total += a[mirror] + b[mirror]));
        },
    );
    out.fill(|_| total);
}

/// The same for one matrix, but the second consumer stops early.
#[kernel(architecture = "sm_90,sm_90a")]
fn add_rows_in_roles(
    block: Block<384>,
    a: TensorMap<Tile<u32, 1, 64>>,
    (steps, taken): (usize, usize),
    out: Output<[u32]>,
) {
    let (_, out) = out.chunk(block.warpgroup(), 64);
    block.pipeline::<2, _>(steps, |row| a.tile(row, 0)).in_roles(|group, stages| {
        let mut total = 0;
        for _ in 0..taken / (1 + group.index()) {
            total += stages.next(|a| a[(0, 63 - group.thread() % 64)]);
        }
        out.fill(|_| total);
    });
}

#[test]
fn a_pipeline_gives_its_steps_in_order_and_skips_the_rest() {
    let total =
        |taken: usize| (0..64).map(move |t| (0..taken).map(|row| (row * row + 63 - t) as u32).sum::<u32>());
    on_each_device(|device| {
        let a = matrix(device, 20, 64, |row, col| (row * row + col) as u32)?;
        for counts @ (_, taken) in [(0, 0), (1, 1), (2, 0), (20, 20), (20, 7)] {
            let (mut one, mut two) = (device.zeros(64)?, device.zeros(128)?);
            device.launch(add_rows, Launch::Blocks(1), (&a, &a, counts, &mut one))?;
            assert_holds(device, &one, total(taken).map(|total| 2 * total))?;
            device.launch(add_rows_in_roles, Launch::Blocks(1), (&a, counts, &mut two))?;
            assert_holds(device, &two, total(taken).chain(total(taken / 2)))?;
        }
        Ok(())
    });
}

#[test]
fn a_step_that_would_never_land_fails_the_launch() {
    in_child(&[], || {
        for device in devices() {
            let (a, mut out) = (matrix(&device, 4, 64, |_, _| 1).unwrap(), device.zeros(128).unwrap());
            let failure =
                failure(&device, device.launch(add_rows_in_roles, Launch::Blocks(1), (&a, (3, 4), &mut out)));
            assert_mentions(&failure.message, &["steps end at 3"]);
            assert_eq!(
                failure.line,
                line_of(include_str!("copies.rs"), "fn add_rows_in_roles", "stages.next")
            );
        }
    });
}

#[test]
fn a_strip_that_no_warpgroup_would_store_fails_the_launch() {
    #[kernel(architecture = "sm_90")]
    fn ones(block: Block<128>, out: TensorMapMut<Tile<u32, 1, 4>>) {
        out.deal::<2, 4>(block, 1).store(block.warpgroup(), |_, mut outbox| outbox.send_with(|_| 1));
    }
    in_child(&[], || {
        for device in devices() {
            let launched =
                device.launch(ones, Launch::Blocks(1), (&mut matrix(&device, 2, 4, |_, _| 0).unwrap(),));
            assert_mentions(&failure(&device, launched).message, &["needs 2 warpgroups, but has 1"]);
        }
    });
}

#[kernel(architecture = "sm_75,sm_80,sm_90a,sm_120")]
fn newest_feature(_: Block<32>, out: Output<[u8]>) {
    out.fill(|_| {
        [Feature::AsyncCopy, Feature::Cluster, Feature::GroupProduct].map(|it| u8::from(has(it))).iter().sum()
    });
}

#[kernel(architecture = "sm_120a")]
fn for_another_gpu(_: Block<32>) {}

#[test]
fn a_launch_picks_the_code_for_its_gpu() {
    assert_mentions(warpsafe::compiled(newest_feature).unwrap().ptx, &[".target sm_75"]);
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        device.launch(newest_feature, Launch::Blocks(1), (&mut out,))?;
        if device.is_gpu() {
            let error = device.launch(for_another_gpu, Launch::Blocks(1), ()).unwrap_err();
            assert_mentions(error, &["built for sm_120a", "this GPU is sm_90"]);
        }
        assert_holds(device, &out, [3])
    });
}
