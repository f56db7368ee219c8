//! Loops in everyday style give right results, and come out as a CUDA programmer's would.

use crate::harness::*;
use crate::listing::{accesses, opcodes, own_opcodes};
use crate::ordinary::same_as_host;
use warpsafe::compiled;
use warpsafe::prelude::*;
use warpsafe_examples::{compute, graphics, reductions, tiles};

/// Each is run for every `$n` that its input allows, and must have several loads in one round.
macro_rules! unrolled {
    ($($name:ident |$a:ident, $n:pat_param| $body:expr;)*) => {$(
        #[test]
        #[allow(clippy::needless_range_loop, reason = "such loops are what is tested")]
        fn $name() {
            #[kernel]
            fn $name(_: Block<64>, $a: Global<[u32]>, out: Output<[u32]>) {
                out.fill(|GridIndex($n)| $body);
            }
            let $a = Random(1).many(50, |random| random.below(1000));
            on_each_device(|device| {
                let mut out = device.zeros(50)?;
                device.launch($name, Launch::Blocks(1), (&device.upload(&$a)?, &mut out))?;
                assert_holds(device, &out, (0..50).map(|$n: usize| $body))
            });
            let ptx = compiled($name).unwrap().ptx;
            let loads = accesses(ptx, "ld", "global").into_iter().filter(|load| load.contains(".nc.") && load.ends_with("32"));
            assert!(loads.map(|load| if load.contains(".v4.") { 4 } else { 1 }).sum::<u32>() > 4, "{ptx}");
        }
    )*};
}
unrolled! {
    a_checked_index |a, n| (0..n).fold(0, |all, k| all ^ a[k]);
    two_checked_indices |a, n| (0..n / 2).fold(0, |all, k| all ^ a[k] & a[k.wrapping_add(n / 2)]);
    an_inclusive_range |a, n| {
        let mut all = 0;
        for k in 1..=n {
            all ^= a[k];
        }
        all
    };
    a_branch_at_the_end |a, n| {
        let (mut last, mut least) = (0, n as u32 * 20);
        for &value in a.iter() {
            if value < least {
                (last, least) = (least, value);
            }
        }
        last
    };
}

#[test]
fn an_inclusive_range_may_end_at_the_limit_of_its_type() {
    same_as_host(|x| {
        let (mut up, mut down, mut signed) = (0_u32, 0_u32, 0_i32);
        for k in x as u8..=u8::MAX - (x >> 9 & 1) as u8 {
            up = up.rotate_left(1) ^ u32::from(k);
        }
        for k in (x >> 10 & 1..=x % 50).rev() {
            down = down.rotate_left(1) ^ k;
        }
        let mut range = i32::MAX - (x % 9) as i32..=i32::MAX;
        for k in range.by_ref() {
            signed = signed.rotate_left(1) ^ k;
        }
        (up, down, signed, range.is_empty())
    });
}

#[test]
fn an_inclusive_range_keeps_an_array_in_registers() {
    let ptx = same_as_host(|x| {
        let mut row = [x; 33];
        for _ in 0..x % 5 {
            for k in 1..=32 {
                row[k] ^= row[k - 1].rotate_left(3);
            }
        }
        row[32]
    });
    assert!(!ptx.contains(".local"), "{ptx}");
}

#[test]
fn a_run_of_checks_comes_before_its_loads() {
    #[kernel]
    fn corners(block: Block<32>, table: Global<Matrix<u16>>, rows: [usize; 4], out: Output<[u16]>) {
        let [a, b, c, d] = rows.map(|row| (row, block.thread()));
        out.set(Thread, table[a] ^ table[b] ^ table[c] ^ table[d]);
    }
    let mut steps = own_opcodes(compiled(corners));
    steps.retain(|opcode| opcode.starts_with("ld.global") || opcode.starts_with("bra"));
    let first = steps.iter().position(|opcode| opcode.starts_with("ld.")).unwrap();
    assert!(steps[first..first + 4].iter().all(|opcode| opcode.starts_with("ld.")), "{steps:?}");
}

#[test]
fn a_grid_reads_a_slice_in_batches() {
    #[kernel]
    fn digest(block: Block<32>, input: Global<[u16]>, out: Output<[u32]>) {
        let mix =
            |all: u32, (at, value): (GridIndex, u16)| all.rotate_left(5) ^ u32::from(value) ^ at.0 as u32;
        out.set(Thread, input.each(block.grid()).fold(0, mix));
    }
    for len in [0, 1, 63, 64, 65, 130, 255, 256, 257, 321, 700] {
        let input = Random(2).many(len, |random| random.bits() as u16);
        let of = |thread| {
            (thread..len)
                .step_by(64)
                .fold(0_u32, |all, i| all.rotate_left(5) ^ u32::from(input[i]) ^ i as u32)
        };
        on_each_device(|device| {
            let mut out = device.zeros(64)?;
            device.launch(digest, Launch::Blocks(2), (&device.upload(&input)?, &mut out))?;
            assert_holds(device, &out, (0..64).map(of))
        });
    }
    assert_eq!(opcodes(compiled(reductions::sum), &["ld.global.nc.b32", "ld.global.nc.f32"]).len(), 4);
}

#[test]
fn a_square_root_stays_under_its_guard() {
    let opcodes = own_opcodes(compiled(graphics::trace));
    let in_loop = opcodes.split(|opcode| opcode.starts_with("ld.global.nc.v4")).skip(1);
    let rounds = Vec::from_iter(
        in_loop.filter_map(|round| round.iter().find(|op| op.starts_with("bra") || op.starts_with("sqrt"))),
    );
    assert!(!rounds.is_empty() && rounds.iter().all(|opcode| opcode.starts_with("bra")), "{rounds:?}");
}

#[test]
fn what_a_guard_rejects_costs_nothing_more() {
    let opcodes = own_opcodes(compiled(graphics::trace));
    let roots = opcodes.iter().filter(|opcode| opcode.starts_with("sqrt")).count();
    let stretches = opcodes.split(|opcode| opcode.starts_with("bra") || opcode.starts_with('$'));
    let has = |stretch: &[&str], name| stretch.iter().any(|opcode| opcode.starts_with(name));
    // The first root is the length of the ray.
    assert_eq!(
        stretches.filter(|it| has(it, "sqrt") && has(it, "min.f32")).count(),
        roots - 1,
        "{opcodes:?}"
    );

    same_as_host(|x| {
        let root = |k: u32| (x.rotate_left(k) % 3 == 0).then(|| ((x >> k) as f32).sqrt() - 3.0);
        (0..x % 20).filter_map(|k| root(k).filter(|&it| it > 0.0)).fold(1e9, f32::min)
    });
}

#[test]
fn arithmetic_on_a_shared_tile_may_take_more_registers() {
    assert!(compiled(compute::n_body).unwrap().ptx.contains(".minnctapersm 1\n"));
    assert!(compiled(tiles::sgemm).unwrap().ptx.contains(".minnctapersm 2\n"));
    assert!(!compiled(tiles::jacobi).unwrap().ptx.contains(".minnctapersm"));
}
