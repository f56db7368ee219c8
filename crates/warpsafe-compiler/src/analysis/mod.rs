//! Facts about a fully inlined kernel, for the checks and for the plan of shared memory.

mod body;
mod flow;
mod lanes;
mod liveness;
mod memory;
mod origins;
mod uniformity;

pub use body::{Body, Effect, Loop, Node, Place};
pub use flow::Flow;
pub use liveness::Liveness;
pub use origins::{Origin, Origins, boxes};
pub use uniformity::{Cause, Uniformity};

use crate::llvm::Module;
use crate::prepare::Request;

pub struct Facts {
    pub body: Body,
    pub flow: Flow,
    pub origins: Origins,
    pub liveness: Liveness,
    /// The functions that recursion or a pointer kept from being inlined.
    pub helpers: Vec<Body>,
}

impl Facts {
    pub fn new(module: &Module, request: &Request) -> Self {
        let body = Body::new(module, module.function(&request.entry).expect("it is external"));
        let flow = Flow::new(&body);
        let origins = Origins::new(&body);
        let liveness = Liveness::new(&body, &origins);
        let helpers =
            module.functions().into_iter().filter(|f| !f.is_declaration() && f.name() != request.entry);
        Self {
            body,
            flow,
            origins,
            liveness,
            helpers: helpers.map(|helper| Body::new(module, helper)).collect(),
        }
    }
}
