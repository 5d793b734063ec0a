//! Ties remarks to the IR: where in the source a thing is, and how hot.

use optsim_ir::{BlockId, Context, GlobalId, InstId, Key, MdId, Module};
use optsim_remarks::{Kind, Location, Remark};

use crate::BlockFrequencies;

/// Starts the remarks of one pass about one function, with their location and hotness.
#[derive(Clone, Copy, Debug)]
pub struct Reporter<'a> {
    module: &'a Module,
    function: GlobalId,
    pass: &'static str,
    frequencies: Option<&'a BlockFrequencies>,
}

impl<'a> Reporter<'a> {
    /// A reporter whose remarks have no hotness.
    pub fn new(module: &'a Module, function: GlobalId, pass: &'static str) -> Self {
        Self { module, function, pass, frequencies: None }
    }

    /// Takes hotness from the function's frequencies, which are worth computing only if the collector wants hotness.
    #[must_use]
    pub fn with_frequencies(self, frequencies: Option<&'a BlockFrequencies>) -> Self {
        Self { frequencies, ..self }
    }

    /// A remark about an instruction of the function's body, as the module has it.
    pub fn at_inst(&self, kind: Kind, name: &'static str, inst: InstId) -> Remark {
        let body = self.module.body(self.function).expect("the function is defined");
        self.at(kind, name, body[inst].location, body.block_of(inst))
    }

    /// A remark about the function as a whole.
    pub fn at_function(&self, kind: Kind, name: &'static str) -> Remark {
        let entry = self.module.body(self.function).and_then(|body| body.blocks().next());
        self.at(kind, name, None, entry).at(function_location(self.module, self.function))
    }

    /// A remark at a `DILocation`, with the hotness of a block. It serves for an instruction that is gone.
    pub fn at(&self, kind: Kind, name: &'static str, location: Option<MdId>, block: Option<BlockId>) -> Remark {
        let count = |(frequencies, block): (&BlockFrequencies, _)| frequencies.count(self.module, self.function, block);
        Remark::new(kind, self.pass, name, linker_name(self.module, self.function))
            .at(location.and_then(|location| source_location(self.module, location)))
            .with_hotness(self.frequencies.zip(block).and_then(count))
    }
}

/// Appends things of the IR to a remark.
pub trait RemarkExt {
    /// Appends a function's name. The YAML also gets the place where it is defined.
    #[must_use]
    fn function_arg(self, key: &'static str, module: &Module, function: GlobalId) -> Self;
}

impl RemarkExt for Remark {
    fn function_arg(self, key: &'static str, module: &Module, function: GlobalId) -> Self {
        self.arg_at(key, linker_name(module, function), function_location(module, function))
    }
}

/// The file, line and column of a `DILocation`. For a scope without a file, opt gives no place at all. Terse debug
/// info, which has no compile unit and which opt would drop, still gets its line and column.
pub fn source_location(context: &Context, location: MdId) -> Option<Location<'_>> {
    let location = context.location(location);
    let is_terse = || Some(context.node(context.subprogram(location.scope)?.id)?.reference(Key::Unit).is_none());
    let file = match context.filename(location.scope) {
        Some(file) => file,
        None => is_terse()?.then_some(Location::UNKNOWN_FILE)?,
    };
    Some(Location { file, line: location.line, column: location.column.into() })
}

/// Where a function's body opens.
fn function_location(module: &Module, function: GlobalId) -> Option<Location<'_>> {
    let subprogram = module.subprogram(module.global(function).subprogram()?)?;
    Some(Location { file: module.filename(subprogram.id)?, line: subprogram.scope_line, column: 0 })
}

/// A name without the leading byte that tells the code generator not to mangle it.
fn linker_name(module: &Module, function: GlobalId) -> &[u8] {
    let name: &[u8] = module.name(function);
    name.strip_prefix(b"\x01").unwrap_or(name)
}
