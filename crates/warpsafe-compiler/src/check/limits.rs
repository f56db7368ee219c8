//! Guarantees that a kernel stays within what a launch, a thread and PTX itself can hold.

use crate::analysis::{Facts, Node};
use crate::diagnostic::{Code, Diagnostic};
use crate::llvm::{Frame, Kind, Module, Value};
use crate::prepare::{Request, group_products};
use petgraph::algo::toposort;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;
use warpsafe_abi::MAX_PARAMETER_BYTES;

/// CUDA's limit on the local memory of a thread.
const MAX_VARIABLE_BYTES: u64 = 512 << 10;

pub fn check(copy: &Module, request: &Request, facts: &Facts) -> Vec<Diagnostic> {
    let error = |code, title: String, help: &str| {
        Diagnostic::new(code, title).at_frames(first_line(request, facts), "in this kernel").help(help)
    };
    let mut errors = Vec::new();
    let bytes = request.parameter_bytes;
    if bytes > MAX_PARAMETER_BYTES as u64 {
        let title =
            format!("a kernel's arguments take {bytes} bytes, but a launch holds {MAX_PARAMETER_BYTES}");
        errors.push(error(Code::TooLarge, title, "put large data in a buffer, and take a `Global`"));
    }
    let variables = facts.body.nodes.iter().filter(|node| node.kind == Kind::Alloca);
    if let Some(bytes) = variables
        .map(|node| copy.size_of(node.value.allocated_type()))
        .find(|&bytes| bytes > MAX_VARIABLE_BYTES)
    {
        let title = format!("a local variable takes {bytes} bytes, but a thread has {MAX_VARIABLE_BYTES}");
        errors.push(error(
            Code::TooLarge,
            title,
            "each thread has its own copy: use a buffer, or a `static` for a table",
        ));
    }
    let products = facts.body.nodes.iter().filter(|node| node.kind == Kind::Call);
    let products = products.filter_map(|node| Some((group_products::registers_for(node.value)?, node.value)));
    if let Some((needed, call)) =
        products.max_by_key(|product| product.0).filter(|product| product.0 > request.registers())
    {
        let title =
            format!("this product needs {needed} registers, but each thread has {}", request.registers());
        errors.push(
            Diagnostic::new(Code::TooLarge, title)
                .at(call, "a thread holds one sum for every two columns")
                .note(format!(
                    "{} threads share a processor's registers",
                    request.block_threads * request.min_blocks
                ))
                .help("multiply fewer columns at a time, or use a smaller block"),
        );
    }
    if let Some(constant) = circular_constant(copy) {
        let title = format!("this kernel uses `{}`, which points back to itself", constant.path());
        errors.push(error(
            Code::HostOnly,
            title,
            "PTX cannot hold such a cycle: link the entries of a table by index",
        ));
    }
    errors
}

/// The first of the kernel's own lines that does anything.
pub fn first_line(request: &Request, facts: &Facts) -> Vec<Frame> {
    let outermost = |node: &Node| node.value.frames().into_iter().rfind(|frame| request.is_users(frame));
    facts.body.nodes.iter().filter_map(outermost).min().into_iter().collect()
}

fn circular_constant(module: &Module) -> Option<Value> {
    let mut graph = DiGraph::<Value, ()>::new();
    let nodes: FxHashMap<Value, _> =
        module.variables().into_iter().map(|variable| (variable, graph.add_node(variable))).collect();
    for (variable, &node) in &nodes {
        let mut parts = variable.operands();
        while let Some(part) = parts.pop() {
            match nodes.get(&part) {
                Some(&target) => _ = graph.add_edge(node, target, ()),
                None if part.is_function() => {}
                None => parts.extend(part.operands()),
            }
        }
    }
    toposort(&graph, None).err().map(|cycle| graph[cycle.node_id()])
}
