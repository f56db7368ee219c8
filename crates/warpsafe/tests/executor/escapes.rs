//! A handle that is kept in a `thread_local!` is refused or harmless when it is used later.
//!
//! A launch of one block runs on the calling host thread, so all its threads see the test's own copy.

use crate::{assert_fails, run};
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use warpsafe::prelude::*;

type Row = [u32; 64];

thread_local! {
    static BLOCK: Cell<Option<Block<64>>> = const { Cell::new(None) };
    static BOX: RefCell<Option<SharedBox<Row>>> = const { RefCell::new(None) };
    static READ: Cell<Option<Shared<'static, Row>>> = const { Cell::new(None) };
    static WRITE: RefCell<Vec<SharedMut<'static, Row, Block<64>>>> = const { RefCell::new(Vec::new()) };
    static ELEMENT: RefCell<Option<SharedMut<'static, u32>>> = const { RefCell::new(None) };
}

fn leaked(block: Block<64>) -> &'static mut SharedBox<Row> {
    Box::leak(Box::new(block.shared(|i| i as u32)))
}

/// Would overwrite a box whose memory had been freed.
fn churn() {
    let kernel = |block: Block<64>, out: Output<[u32]>| {
        let rows = [(); 8].map(|()| block.shared::<Row>(|_| u32::MAX));
        out.set(Thread, block.sync(&rows[7])[0]);
    };
    assert_eq!(run(kernel, 1), Ok(vec![u32::MAX; 64]));
}

#[track_caller]
fn assert_refused_on_the_host<R>(action: impl FnOnce() -> R) {
    let Err(panic) = catch_unwind(AssertUnwindSafe(action)) else { panic!("it was not refused") };
    assert_eq!(*panic.downcast_ref::<&str>().unwrap(), "a team was used outside its launch");
}

fn kept_block() -> Block<64> {
    run(|block: Block<64>, _: Output<[u32]>| BLOCK.set(Some(block)), 1).unwrap();
    BLOCK.get().unwrap()
}

#[test]
fn a_block_is_refused_after_its_launch() {
    let block = kept_block();
    assert_refused_on_the_host(|| block.thread());
    assert_refused_on_the_host(|| block.shared::<Row>(|_| 0));
    assert_refused_on_the_host(|| block.warp().ballot(true));
}

#[test]
fn a_block_is_refused_after_a_launch_that_failed() {
    let kernel = |block: Block<64>, _: Output<[u32]>| {
        BLOCK.set(Some(block));
        panic!("stop");
    };
    assert_eq!(run(kernel, 1).unwrap_err().to_string().rsplit(' ').next(), Some("stop"));
    assert_refused_on_the_host(|| BLOCK.get().unwrap().index());
}

/// If it went by the size in its type, half of the box would be left uninitialised or written twice.
#[test]
fn a_block_in_a_launch_of_another_size_means_the_running_one() {
    fn check<const N: usize>() {
        let kernel = |_: Block<N>, out: Output<[[usize; 2]]>| {
            let old = BLOCK.get().unwrap();
            let row = old.shared::<[usize; 200]>(|i| i);
            out.set(Thread, [old.threads(), old.sync(&row).iter().sum()]);
        };
        let device = Device::cpu();
        let mut out = device.zeros(N).unwrap();
        device.launch(kernel, Launch::Blocks(1), (&mut out,)).unwrap();
        assert_eq!(device.download(&out).unwrap(), [[N, 199 * 100]; N]);
    }
    kept_block();
    check::<32>();
    check::<128>();
}

fn keep_box() {
    run(|block: Block<64>, _: Output<[u32]>| BOX.set(Some(block.shared(|i| i as u32))), 1).unwrap();
    churn();
}

#[test]
fn a_box_cannot_be_opened_on_the_host() {
    keep_box();
    let (block, row) = (kept_block(), BOX.take().unwrap());
    assert_refused_on_the_host(|| block.sync(&row)[0]);
}

#[test]
fn a_later_launch_cannot_open_a_box() {
    keep_box();
    let kernel = |block: Block<64>, out: Output<[u32]>| {
        out.set(Thread, BOX.with_borrow(|row| block.sync(row.as_ref().unwrap())[block.thread()]));
    };
    assert_fails(run(kernel, 1), &["belongs to another block"]);
}

#[test]
fn a_box_that_only_one_thread_has_cannot_be_opened() {
    let kernel = |block: Block<64>, _: Output<[u32]>| {
        BOX.set(Some(block.shared::<Row>(|_| 1)));
        let fresh = block.shared::<Row>(|_| 0);
        block.sync(&fresh);
        block.sync(&mut BOX.take().unwrap_or(fresh));
    };
    assert_fails(run(kernel, 1), &["the block diverged", "different memory"]);
}

/// One thread failed before it wrote its element, and another's handle to the box survives.
#[test]
fn a_box_from_a_launch_that_failed_shows_nothing_uninitialised() {
    churn();
    let keep = |block: Block<64>, _: Output<[u32]>| {
        BOX.set(Some(block.shared(|i| if i < 10 { 7 } else { panic!("stop") })));
    };
    assert_fails(run(keep, 1), &["stop"]);
    let read = |block: Block<64>, out: Output<[u32]>| {
        out.set(Thread, BOX.with_borrow(|row| row.as_ref().map_or(7, |row| block.sync(row)[block.thread()])));
    };
    let result = run(read, 1);
    assert!(result.is_err() || result == Ok(vec![7; 64]), "{result:?}");
}

#[test]
fn a_view_of_a_leaked_box_stays_readable() {
    run(|block: Block<64>, _: Output<[u32]>| READ.set(Some(block.sync(&*leaked(block)))), 1).unwrap();
    churn();
    assert_eq!(*READ.get().unwrap(), Vec::from_iter(0..64));
}

#[test]
fn an_element_of_a_leaked_box_stays_writable() {
    let kernel = |block: Block<64>, _: Output<[u32]>| {
        let (t, element) = block.sync(leaked(block)).mine();
        if t == 5 {
            ELEMENT.set(Some(element));
        }
    };
    run(kernel, 1).unwrap();
    churn();
    let mut element = ELEMENT.take().unwrap();
    *element += 100;
    churn();
    assert_eq!(*element, 105);
}

fn keep_write_views() {
    let kernel = |block: Block<64>, _: Output<[u32]>| {
        let view = block.sync(leaked(block));
        WRITE.with_borrow_mut(|views| views.push(view));
    };
    run(kernel, 1).unwrap();
}

#[test]
fn a_blocks_write_view_cannot_be_divided_on_the_host() {
    keep_write_views();
    assert_refused_on_the_host(|| WRITE.take().pop().unwrap().mine());
}

/// Two copies of the block's view would give one thread two `&mut` to its element.
#[test]
fn one_thread_cannot_divide_two_copies_of_a_write_view() {
    let kernel = |block: Block<64>, _: Output<[u32]>| {
        let view = block.sync(leaked(block));
        WRITE.with_borrow_mut(|views| views.push(view));
        block.uniform(0);
        let elements = Vec::from_iter(WRITE.take().into_iter().take(2).map(|view| view.mine().1));
        assert!(elements.len() < 2, "one element has two owners");
    };
    assert_fails(run(kernel, 1), &["the block diverged", "`mine`"]);
}

/// A block of 64 leaves 64 copies, which is two for each thread of a block of 32.
#[test]
fn a_smaller_block_cannot_divide_a_write_view_twice() {
    keep_write_views();
    let kernel = |_: Block<32>| {
        let part = || WRITE.with_borrow_mut(Vec::pop).unwrap().chunk(Thread, 2).1;
        let (a, b) = (part(), part());
        assert!(a.as_ptr() != b.as_ptr(), "one element has two owners");
    };
    let result = Device::cpu().launch(kernel, Launch::Blocks(1), ());
    assert!(!format!("{result:?}").contains("two owners"), "{result:?}");
}
