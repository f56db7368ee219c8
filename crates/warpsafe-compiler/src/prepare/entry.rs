//! Needs the inlined function that asks for a kernel. Guarantees a PTX entry point in its place,
//! which takes all arguments as one block.

use crate::Architecture;
use crate::link::REQUEST;
use crate::llvm::{Attribute, Builder, Frame, Module, Position, Space, Value};
use std::path::PathBuf;
use warpsafe_abi::marker::Marker;
use warpsafe_abi::{export, foreign};

const MAX_NAME_BYTES: usize = 120;

/// What the source says of a kernel.
pub struct Request {
    pub name: String,
    /// The name of the entry point.
    pub entry: String,
    /// Its description, if it is exported.
    pub export: Option<String>,
    pub block_threads: u64,
    pub cluster_blocks: u64,
    pub architecture: Architecture,
    pub parameter_bytes: u64,
    /// The blocks that a processor must be able to hold.
    pub min_blocks: u64,
    pub fast_math: bool,
    pub allows_local_memory: bool,
    pub is_in_order: bool,
    /// Whether another back end has compiled it, so that it is only checked.
    pub is_foreign: bool,
    pub fingerprint: u64,
    /// Where the source of `warpsafe-device` lies.
    language: PathBuf,
}

/// A thread's count of registers is a multiple of this.
pub const REGISTER_UNIT: u64 = 8;
const PROCESSOR_REGISTERS: u64 = 64 << 10;

impl Request {
    /// The most that each thread can start with.
    pub fn registers(&self) -> u64 {
        PROCESSOR_REGISTERS / (self.block_threads * self.min_blocks) / REGISTER_UNIT * REGISTER_UNIT
    }

    /// Whether `frame` is a known line outside the language and the standard library.
    pub fn is_users(&self, frame: &Frame) -> bool {
        let path = frame.directory.join(&frame.file);
        let is_standard = path.starts_with("/rustc") || path.to_string_lossy().contains("/rustlib/src/");
        frame.line != 0 && !is_standard && !path.starts_with(&self.language) && path.exists()
    }
}

pub fn create(module: &Module, architecture: Architecture, foreign: Option<&foreign::Module>) -> Request {
    let asker = module.function(REQUEST).expect("every unit has one");
    let call = module.calls_to(Marker::Kernel.symbol()).into_iter().find(|call| call.function() == asker);
    let arguments = call.expect("a request calls the marker").arguments();
    let number = |index: usize| arguments[index].integer().expect("a constant");
    let name = arguments[1].initializer().and_then(|text| text.bytes()).expect("a constant name");
    let name = String::from_utf8_lossy(&name[..number(2) as usize]).into_owned();
    let source = asker.frames().pop().expect("line tables are on");
    // It may call another kernel that is exported.
    let text = |constant: Value| String::from_utf8(constant.initializer()?.bytes()?).ok();
    let exports = module.calls_to(Marker::Export.symbol()).into_iter();
    let export = exports
        .filter(|call| text(call.operand(0)).as_ref() == Some(&name))
        .find_map(|call| text(call.operand(1)));
    let request = Request {
        entry: if export.is_some() { export::entry(&name) } else { identifier(&name) },
        export,
        is_foreign: foreign.is_some_and(|foreign| foreign.has(&name)),
        name,
        block_threads: number(3),
        cluster_blocks: number(7),
        architecture,
        parameter_bytes: number(4),
        min_blocks: module
            .calls_to(Marker::Occupancy.symbol())
            .iter()
            .filter_map(|call| call.operand(0).integer())
            .fold(1, u64::max),
        fast_math: !module.calls_to(Marker::FastMath.symbol()).is_empty(),
        allows_local_memory: !module.calls_to(Marker::LocalMemory.symbol()).is_empty(),
        is_in_order: !module.calls_to(Marker::InOrder.symbol()).is_empty(),
        fingerprint: number(6),
        language: source.directory.join(source.file).with_file_name(""),
    };

    let (body, pointer, align) = (arguments[0], module.pointer(Space::Generic), number(5));
    let parameters = if request.parameter_bytes == 0 { &[][..] } else { &[pointer] };
    let entry = module.add_function(&request.entry, module.void().function(parameters));
    entry.make_kernel();
    entry.add_flags(&["convergent", "nounwind"]);
    entry.add_attribute(
        Position::Function,
        Attribute::Text("nvvm.reqntid", &request.block_threads.to_string()),
    );
    if request.cluster_blocks > 1 {
        let sides = format!("{},1,1", request.cluster_blocks);
        entry.add_attribute(Position::Function, Attribute::Text("nvvm.cluster_dim", &sides));
    }
    let builder = Builder::in_new_block(entry);
    let block = match entry.parameters().pop() {
        Some(block) => {
            let bytes = Attribute::ByValue(module.integer(8).array(request.parameter_bytes));
            for attribute in
                [bytes, Attribute::Number("align", align), Attribute::Text("nvvm.grid_constant", "")]
            {
                entry.add_attribute(Position::Parameter(0), attribute);
            }
            block
        }
        None => builder.offset(module.integer(8), pointer.zero(), module.integer(64).constant(align)),
    };
    builder.call(body, &[block]).stand_for(body);
    builder.return_nothing();
    asker.erase();
    request
}

/// A name that PTX accepts: `app::sum<f32>` becomes `app_sum_f32_`.
pub fn identifier(path: &str) -> String {
    let words = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("_");
    name.truncate(MAX_NAME_BYTES);
    // The last `_` keeps clear of PTX's own names, such as `WARP_SZ`, and of ours.
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { format!("{name}_") } else { format!("_{name}_") }
}
