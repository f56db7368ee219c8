//! Takes one kernel through the stages after linking.

use crate::analysis::Facts;
use crate::diagnostic::{Code, Diagnostic};
use crate::llvm::{Context, Module};
use crate::prepare::Request;
use crate::timing::measure;
use crate::{Architecture, Architectures, check, lower, prepare, report, shared};
use std::path::Path;
use std::{env, fs};
use warpsafe_abi::foreign;

pub struct Compiled {
    pub name: String,
    pub fingerprint: u64,
    pub entry: String,
    pub ptx: String,
    pub shared_bytes: u64,
    pub cooperative: bool,
    pub open_stack: bool,
    pub report: String,
    pub warnings: String,
    pub export: String,
}

/// For each of the kernel's own architectures, or else each of the build's.
pub fn compile(
    bitcode: &[u8],
    of_build: &Architectures,
    foreign: Option<&foreign::Module>,
) -> Result<Vec<Compiled>, Vec<Diagnostic>> {
    let own = prepare::own_architectures(&Context::new().skim(bitcode)).map_err(|error| vec![error])?;
    own.as_ref()
        .unwrap_or(of_build)
        .0
        .iter()
        .map(|&architecture| compile_for(bitcode, architecture, foreign))
        .collect()
}

fn compile_for(
    bitcode: &[u8],
    architecture: Architecture,
    foreign: Option<&foreign::Module>,
) -> Result<Compiled, Vec<Diagnostic>> {
    let (context, machine) = (Context::new(), architecture.machine());
    let module = context.read(bitcode);
    let request = measure("prepare", || prepare::run(&module, &machine, architecture, foreign));

    let copy = measure("check", || prepare::inlined_copy(&module, &request));
    dump(&copy, &request.entry, "checked");
    let facts = measure("check", || Facts::new(&copy, &request));
    let mut errors = measure("check", || check::run(&copy, &request, &facts));
    let plan = measure("plan", || shared::plan(&facts, &request)).map_err(|error| errors.push(error));
    let (Ok(plan), []) = (plan, &errors[..]) else {
        return Err(errors.into_iter().map(|error| error.in_kernel(&request)).collect());
    };

    if let Some(foreign) = foreign.filter(|_| request.is_foreign) {
        return adopt(foreign, &request).map_err(|error| vec![error.in_kernel(&request)]);
    }

    let has_lines = lower::line_tables::are_wanted();
    let lowered = measure("optimise", || lower::run(&module, &machine, &request, &plan, has_lines));
    dump(&module, &request.entry, "lowered");
    let checks = lowered
        .map_err(|errors| errors.into_iter().map(|error| error.in_kernel(&request)).collect::<Vec<_>>())?;

    let mut warnings = report::local_arrays(&module, &request);
    if !warnings.is_empty() && !has_lines {
        // Only such a kernel pays for the lines that its warnings need.
        let module = context.read(bitcode);
        prepare::run(&module, &machine, architecture, foreign);
        measure("warn", || lower::run(&module, &machine, &request, &plan, true))?;
        warnings = report::local_arrays(&module, &request);
    }
    let ptx = measure("emit", || lower::emit(&module, &machine));
    Ok(Compiled {
        report: measure("report", || report::costs(&request, plan.bytes, Some(&checks), &ptx)),
        warnings: warnings.into_iter().map(|warning| warning.in_kernel(&request).render() + "\n").collect(),
        ptx,
        name: request.name,
        fingerprint: request.fingerprint,
        entry: request.entry,
        export: request.export.unwrap_or_default(),
        shared_bytes: plan.bytes,
        cooperative: plan.cooperative,
        open_stack: plan.open_stack,
    })
}

/// Takes another back end's code for a kernel that has passed the checks.
fn adopt(foreign: &foreign::Module, request: &Request) -> Result<Compiled, Diagnostic> {
    let kernel = foreign.kernel(&request.name, request.fingerprint);
    let kernel = kernel.map_err(|why| {
        Diagnostic::new(Code::OtherBackEnd, format!("rust-cuda's PTX cannot be used: {why}"))
    })?;
    let record = kernel.record(&request.name, request.fingerprint);
    Ok(Compiled {
        name: record.name.into(),
        fingerprint: record.fingerprint,
        entry: request.entry.clone(),
        ptx: lower::wrapping::enforce(&record.ptx.replace(record.entry, &request.entry)),
        shared_bytes: record.shared_bytes,
        cooperative: record.cooperative,
        open_stack: record.open_stack,
        report: report::costs(request, record.shared_bytes, None, record.ptx),
        warnings: String::new(),
        export: String::new(),
    })
}

/// For work on the compiler: writes LLVM IR to the directory that `WARPSAFE_DUMP_IR` names.
fn dump(module: &Module, entry: &str, stage: &str) {
    if let Some(directory) = env::var_os("WARPSAFE_DUMP_IR") {
        let path = Path::new(&directory).join(format!("{entry}.{stage}.ll"));
        fs::write(&path, module.text()).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    }
}
