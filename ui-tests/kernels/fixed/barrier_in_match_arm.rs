//! The whole block matches on one command.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
enum Command {
    Zero,
    Constant(i32),
    Look(usize),
}

#[kernel]
fn run(block: Block<64>, commands: Global<[Command]>, out: Output<[i32]>) {
    let table = block.shared::<[i32; 64]>(|i| i as i32);
    let result = match commands[block.index()] {
        Command::Zero => 0,
        Command::Constant(value) => value,
        Command::Look(at) => block.sync(&table)[at],
    };
    out.set(Thread, result);
}

fn main() {}
