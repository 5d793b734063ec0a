//! `optsim contexts`: which hint each allocation context ends up with, and by way of which clones.

mod text;

use std::sync::Arc;

use optsim_analysis::source_location;
use optsim_ir::{GlobalId, MdId, Module};
use optsim_memprof::{AllocationContext, Hint, ProfiledStacks, Trace, TracedCall, disambiguate, trace};
use optsim_pipeline::{Error, Options};
use optsim_remarks::Remarks;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use crate::show::demangle;

/// Every context of a module's allocations. It displays as text.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// A context that can run through the module in several ways is listed once for each.
    pub contexts: Vec<Context>,
}

/// One way to an allocation, and what came of it.
#[derive(Clone, Debug, Serialize)]
pub struct Context {
    /// The context's number, from 1.
    pub id: usize,
    /// How the profile says that the memory was used.
    #[serde(serialize_with = "as_text")]
    pub profiled: Hint,
    /// What the allocator is told. With no hint it takes the memory to be not cold.
    #[serde(serialize_with = "as_text")]
    pub hint: Hint,
    /// How much was allocated, if that is known.
    pub bytes: Option<u64>,
    /// The symbol of the function or clone that makes the allocation.
    pub reaches: String,
    /// Whether `path` starts where the context does. If not, an indirect or unknown call leads to its first frame.
    pub complete: bool,
    /// The calls, from the outermost to the allocation.
    pub path: Vec<Frame>,
}

/// One call on a path.
#[derive(Clone, Debug, Serialize)]
pub struct Frame {
    /// The demangled name of the function whose source has the call.
    pub function: Arc<str>,
    /// Where the call is, as `file:line:column`.
    pub location: Option<String>,
    /// Whether the function was inlined into the one before it.
    pub inlined: bool,
    /// The suffix of the clone that runs the call, such as `memprof.1`, unless the original does.
    pub clone: Option<String>,
}

fn as_text<S: Serializer>(hint: &Hint, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(hint)
}

impl Report {
    /// Clones and hints a fork of `module` as its metadata asks, and follows `contexts` through the result.
    pub fn new(
        module: &Module,
        contexts: &[AllocationContext],
        profiled: &ProfiledStacks,
        options: &Options,
        remarks: &mut Remarks,
    ) -> Result<Self, Error> {
        let mut cloned = module.clone();
        disambiguate(&mut cloned, profiled, &options.disambiguation, &options.heap_hints, remarks)
            .map_err(|fault| Error::Pass(fault.to_string()))?;
        let traces = trace(module, &cloned, contexts, &options.disambiguation);
        let mut namer = Namer { module: &cloned, demangled: FxHashMap::default() };
        Ok(Self { contexts: traces.iter().map(|trace| namer.context(trace, &contexts[trace.context])).collect() })
    }
}

struct Namer<'a> {
    module: &'a Module,
    demangled: FxHashMap<&'a [u8], Arc<str>>,
}

impl<'a> Namer<'a> {
    fn context(&mut self, trace: &Trace, context: &AllocationContext) -> Context {
        let reached = trace.calls.last().map_or(context.function, |call| call.function);
        Context {
            id: trace.context + 1,
            profiled: context.hint,
            hint: trace.hint.unwrap_or(Hint::NotCold),
            bytes: context.bytes(),
            reaches: self.module.name(reached).to_string(),
            complete: trace.is_whole,
            path: trace.calls.iter().flat_map(|call| self.frames(call)).collect(),
        }
    }

    /// The frame of a call's own function, then those of the functions that were inlined there.
    fn frames(&mut self, &TracedCall { original, function, call }: &TracedCall) -> Vec<Frame> {
        let module = self.module;
        let innermost = module.body(original).and_then(|body| body[call].location);
        let mut locations: Vec<_> = std::iter::successors(innermost, |&id| module.location(id).inlined_at).collect();
        let own = Frame {
            function: self.demangled(module.name(original)),
            location: locations.pop().map(|location| spell(module, location)),
            inlined: false,
            clone: clone_suffix(module, original, function),
        };
        let inlined = locations.into_iter().rev().filter_map(|location| {
            let function = self.demangled(module.subprogram(module.location(location).scope)?.symbol_name());
            Some(Frame { function, location: Some(spell(module, location)), inlined: true, clone: None })
        });
        std::iter::once(own).chain(inlined).collect()
    }

    fn demangled(&mut self, symbol: &'a [u8]) -> Arc<str> {
        self.demangled.entry(symbol).or_insert_with(|| demangle(&String::from_utf8_lossy(symbol)).into()).clone()
    }
}

fn spell(module: &Module, location: MdId) -> String {
    let Some(location) = source_location(module, location) else { return "<unknown>".to_owned() };
    format!("{}:{}:{}", String::from_utf8_lossy(location.file), location.line, location.column)
}

fn clone_suffix(module: &Module, original: GlobalId, function: GlobalId) -> Option<String> {
    let suffix = module.name(function).strip_prefix::<[u8]>(module.name(original))?.strip_prefix(b".")?;
    Some(String::from_utf8_lossy(suffix).into_owned())
}
