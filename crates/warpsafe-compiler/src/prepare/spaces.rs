//! Needs inlined code. Guarantees that an access through a `Global` or a `Shared` names its space,
//! and that a small copy to or from one is loads and stores as wide as its alignment allows.
//!
//! While both are generic, LLVM merges `if c { *global } else { *local }` into one load through a
//! chosen pointer, and no later pass can give that a space.

use crate::llvm::{Builder, Kind, Module, Position, Space, Value};
use warpsafe_abi::marker::Marker;

const MAX_ACCESS_BYTES: u64 = 16;
const MAX_ACCESSES: u64 = 16;

pub fn pin(module: &Module) {
    let spaces = [(Marker::GlobalPointer, Space::Global), (Marker::SharedPointer, Space::Shared)];
    let copies = module.calls_to("llvm.memcpy.p0.p0.i64");
    let has_space = |pointer| spaces.iter().any(|(marker, _)| marker_behind(pointer, *marker).is_some());
    copies
        .into_iter()
        .filter(|copy| has_space(copy.operand(0)) || has_space(copy.operand(1)))
        .for_each(|copy| expand(module, copy));

    for (marker, space) in spaces {
        let mut pointers = module.calls_to(marker.symbol());
        while let Some(pointer) = pointers.pop() {
            for user in pointer.users() {
                let position = match user.kind() {
                    Kind::Offset => {
                        pointers.push(user);
                        continue;
                    }
                    Kind::Load if !user.is_atomic() => 0,
                    Kind::Store if !user.is_atomic() && user.operand(1) == pointer => 1,
                    _ => continue,
                };
                user.set_operand(position, Builder::before(user).cast_space(pointer, module.pointer(space)));
            }
        }
    }
}

/// The call to `marker` that `pointer` is an offset from.
pub fn marker_behind(pointer: Value, marker: Marker) -> Option<Value> {
    match pointer.kind() {
        Kind::Offset => marker_behind(pointer.operand(0), marker),
        kind => (kind == Kind::Call && pointer.callee().name() == marker.symbol()).then_some(pointer),
    }
}

fn expand(module: &Module, copy: Value) {
    let [to, from, bytes, volatile] = copy.arguments()[..] else { return };
    let (Some(bytes), Some(0)) = (bytes.integer(), volatile.integer()) else { return };
    let align = |parameter| copy.number_attribute(Position::Parameter(parameter), "align").unwrap_or(1);
    let width = 1 << (bytes | align(0) | align(1) | MAX_ACCESS_BYTES).trailing_zeros();
    if bytes / width > MAX_ACCESSES {
        return;
    }
    let ty = if width > 4 {
        module.integer(32).vector(width as u32 / 4)
    } else {
        module.integer(8 * width as u32)
    };
    let builder = Builder::before(copy);
    let nth = |pointer: Value, n: u64| {
        builder.offset(module.integer(8), pointer, module.integer(64).constant(n * width))
    };
    let loads: Vec<Value> =
        (0..bytes / width).map(|n| builder.load(ty, nth(from, n), width as u32)).collect();
    loads.into_iter().zip(0..).for_each(|(load, n)| builder.store(load, nth(to, n), width as u32));
    copy.erase();
}
