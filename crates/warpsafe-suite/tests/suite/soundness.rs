//! Safe programs that would do harm if the library did not check or initialise.

use crate::harness::*;
use warpsafe::prelude::*;

#[test]
fn an_element_that_nobody_writes_is_not_left_over_from_another_buffer() {
    #[kernel]
    fn write_some(_: Block<64>, out: Output<[u32]>) {
        out.each().filter(|(i, _)| i.0 % 3 == 0).for_each(|(_, mut x)| *x = 1);
    }
    on_each_device(|device| {
        (0..4).try_for_each(|_| {
            drop(device.upload(&[u32::MAX; 1000])?);
            let mut out = device.zeros(1000)?;
            device.launch(write_some, Launch::Blocks(2), (&mut out,))?;
            assert_holds(device, &out, (0..1000).map(|i| u32::from(i % 3 == 0)))
        })
    });
}

#[test]
fn all_of_dynamic_memory_is_initialised_whatever_its_length() {
    #[kernel]
    fn count(block: Block<64>, value: u8, room: DynShared<u8>, out: Output<[usize]>) {
        let bytes = room.init(|_| value);
        out.set(block, block.sync(&bytes).iter().filter(|&&byte| byte == value).count());
    }
    on_each_device(|device| {
        let mut out = device.zeros(3)?;
        [1001, 0, 1, 63, 65, 1001].into_iter().zip(1..).try_for_each(|(len, value)| {
            device.launch(count, Launch::Blocks(3), (value, SharedLen(len), &mut out))?;
            assert_holds(device, &out, [len; 3])
        })
    });
}

#[test]
fn no_kind_of_parameter_takes_a_buffer_of_another_device() {
    #[kernel]
    fn all_kinds(block: Block<32>, input: Global<Matrix<u32>>, parts: HandOff<u32>, out: Output<[u32]>) {
        out.set(block, parts.give(block, input[(0, 0)]).map_or(0, |parts| parts[0]));
    }
    on_each_device(|device| {
        let other = Device::cpu();
        for foreign in 0..3 {
            let make = |which| if which == foreign { &other } else { device }.upload(&[5]);
            let arguments = (&make(0)?.into_matrix(1, 1)?, &mut make(1)?, &mut make(2)?);
            let error = device.launch(all_kinds, Launch::Blocks(1), arguments).unwrap_err();
            assert!(matches!(error, warpsafe::Error::ForeignBuffer { .. }), "{error}");
        }
        assert_usable(device)
    });
}

#[kernel]
fn count_in_groups(_: Block<64>, stride: usize, out: Output<[u32]>) {
    out.groups::<4>(stride).flat_map(|(_, group)| group).for_each(|mut x| *x += 1);
}

/// Four times the last stride wraps to 4, which would divide the length.
#[test]
fn a_stride_of_zero_or_one_that_wraps_is_refused() {
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        for stride in [0, 1 << 62, (1 << 62) + 1] {
            let launched = device.launch(count_in_groups, Launch::Blocks(1), (stride, &mut out));
            let message = format!("64 elements do not form whole groups of 4 with stride {stride}");
            assert_eq!(failure(device, launched).message, message);
        }
        device.launch(count_in_groups, Launch::Blocks(1), (2, &mut out))?;
        assert_holds(device, &out, [1; 64])
    });
}

/// If its start wrapped, a later member would be dealt the first one's elements again.
#[test]
fn a_chunk_whose_start_would_wrap_is_empty() {
    #[kernel]
    fn count(block: Block<64>, len: usize, by_block: Output<[u32]>, by_thread: Output<[u32]>) {
        by_block.chunk(block, len).1.atomic().iter().for_each(|x| _ = x.add(1));
        by_thread.chunk(Thread, len).1.iter_mut().for_each(|x| *x += 1);
    }
    on_each_device(|device| {
        [1 << 32, 1 << 62, 1 << 63, (1 << 63) + 1, usize::MAX].into_iter().try_for_each(|len| {
            let (mut by_block, mut by_thread) = (device.zeros(10)?, device.zeros(10)?);
            device.launch(count, Launch::Blocks(5), (len, &mut by_block, &mut by_thread))?;
            assert_holds(device, &by_block, [64; 10])?;
            assert_holds(device, &by_thread, [1; 10])
        })
    });
}

#[test]
fn a_position_past_32_bits_is_outside_a_small_buffer() {
    #[kernel]
    fn probe(
        block: Block<32>,
        at: usize,
        line: Global<[u32]>,
        plane: Global<Matrix<u32>>,
        out: Output<[[u32; 4]]>,
    ) {
        let tile = block.shared::<[u32; 4]>(|_| 1);
        let from_tile = block.sync(&tile).get_or(at, 0);
        out.set(block, [from_tile, line.get_or(at, 0), plane.get_or((at, 0), 0), plane.get_or((0, at), 0)]);
    }
    on_each_device(|device| {
        let (line, plane) = (device.upload(&[1; 4])?, device.upload(&[1; 4])?.into_matrix(2, 2)?);
        let mut out = device.zeros(1)?;
        [1, 1 << 30, 1 << 32, 1 << 62].into_iter().try_for_each(|at| {
            device.launch(probe, Launch::Blocks(1), (at, &line, &plane, &mut out))?;
            assert_holds(device, &out, [[u32::from(at == 1); 4]])
        })
    });
}
