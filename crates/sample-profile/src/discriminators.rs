//! The `add-discriminators` pass: numbering the blocks and calls that share a source line.
//!
//! A profile knows code only by its line. In `if (rare) log();` the test is hot and the call is cold, and without a
//! number to tell them apart both would get the samples of the test.

use optsim_ir::{
    AttrSet, BStr, BlockId, Body, Discriminator, Field, Global, GlobalId, GlobalKind, InstId, Intrinsic, Key, Linkage,
    Location, MdId, MdValue, Module, NodeKind, Type, TypeId, Variable,
};
use optsim_profile::sample::Place;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::DiscriminatorOptions;
use crate::calls::{intrinsic_call, is_ordinary_call};

/// Gives a discriminator to every block after the first on a line, and to every call after a block's first on a line.
pub fn add_discriminators(module: &mut Module, function: GlobalId, options: &DiscriminatorOptions) {
    if options.disabled || module.global(function).subprogram().is_none() {
        return;
    }
    if options.flow_sensitive {
        mark_flow_sensitive(module);
    }
    let Some(body) = module.body(function) else { return };
    let numbers = number_instructions(module, body);
    if numbers.is_empty() {
        return;
    }
    module.edit_body(function, |module, body| {
        let mut copies = Copies { module, options, scopes: FxHashMap::default(), locations: FxHashMap::default() };
        for (inst, base) in numbers {
            body[inst].location = body[inst].location.map(|location| copies.with_base(location, base));
        }
    });
}

/// The base discriminator of a location, in the encoding that `options` choose.
pub(crate) fn base_discriminator(bits: u32, options: &DiscriminatorOptions) -> u32 {
    if options.flow_sensitive { bits & Place::FLOW_SENSITIVE_BASE_MASK } else { Discriminator::base_of(bits) }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SourceLine<'a> {
    file: &'a BStr,
    line: u32,
}

#[derive(Default)]
struct LineUsers {
    last_block: Option<BlockId>,
    last_number: u32,
}

/// The instructions that need a base discriminator, with that number. A later entry overrides an earlier one.
fn number_instructions(module: &Module, body: &Body) -> Vec<(InstId, u32)> {
    let line_of = |inst: InstId| {
        let location = module.location(body[inst].location?);
        Some((inst, SourceLine { file: module.filename(location.scope).unwrap_or_default(), line: location.line }))
    };
    let mut lines = FxHashMap::<SourceLine, LineUsers>::default();
    let mut numbers = Vec::new();

    for block in body.blocks() {
        for (inst, line) in body.insts(block).filter(|&inst| becomes_code(module, body, inst)).filter_map(line_of) {
            let users = lines.entry(line).or_default();
            users.last_number += u32::from(users.last_block.replace(block).is_some_and(|last| last != block));
            if users.last_number > 0 {
                numbers.push((inst, users.last_number));
            }
        }
    }

    let mut lines_with_a_call = FxHashSet::default();
    for block in body.blocks() {
        for (inst, line) in body.insts(block).filter(|&inst| is_ordinary_call(module, body, inst)).filter_map(line_of) {
            if !lines_with_a_call.insert((block, line)) {
                let users = lines.entry(line).or_default();
                users.last_number += 1;
                numbers.push((inst, users.last_number));
            }
        }
    }
    numbers
}

/// Intrinsics come and go with the debug level, and must not shift the numbers. Those that move memory turn into loads
/// and stores, which need theirs.
fn becomes_code(module: &Module, body: &Body, inst: InstId) -> bool {
    use Intrinsic::{Memcpy, MemcpyInline, Memmove, Memset, MemsetInline};
    intrinsic_call(module, body, inst)
        .is_none_or(|intrinsic| matches!(intrinsic, Memcpy | MemcpyInline | Memmove | Memset | MemsetInline))
}

/// Makes locations with new discriminators, each once. A discriminator lives in a scope wrapped around the real one.
struct Copies<'a> {
    module: &'a Module,
    options: &'a DiscriminatorOptions,
    scopes: FxHashMap<(MdId, u32), MdId>,
    locations: FxHashMap<Location, MdId>,
}

impl Copies<'_> {
    /// The location with this base, or the location itself if the base does not fit beside the other parts.
    fn with_base(&mut self, id: MdId, base: u32) -> MdId {
        let module = self.module;
        let location = module.location(id);
        let old_bits = module.discriminator(location);
        let new_bits = match self.options.flow_sensitive {
            true => (base_discriminator(old_bits, self.options) != base).then_some(base),
            false => Discriminator { base, ..Discriminator::decode(old_bits) }.encode().filter(|&new| new != old_bits),
        };
        let Some(bits) = new_bits else { return id };
        let scope = *self.scopes.entry((location.scope, bits)).or_insert_with(|| wrap(module, location.scope, bits));
        let copy = Location { scope, distinct: false, ..location };
        *self.locations.entry(copy).or_insert_with(|| module.add_location(copy))
    }
}

/// A location with the discriminator `bits`, in the place of its own.
pub(crate) fn with_discriminator(module: &Module, location: MdId, bits: u32) -> MdId {
    let location = module.location(location);
    module.add_location(Location { scope: wrap(module, location.scope, bits), distinct: false, ..location })
}

/// A scope that carries the discriminator `bits`, in the place of any that `scope` carries.
fn wrap(module: &Module, scope: MdId, bits: u32) -> MdId {
    let unwrap = |&scope: &MdId| {
        let node = module.node(scope).filter(|node| node.kind == NodeKind::LexicalBlockFile)?;
        node.reference(Key::Scope).filter(|_| node.number(Key::Discriminator) != 0)
    };
    let parent = std::iter::successors(Some(scope), unwrap).last().map(MdValue::Node);
    let file = module.node(scope).and_then(|node| node.get(Key::File));
    let fields = [(Key::Scope, parent), (Key::File, file), (Key::Discriminator, Some(MdValue::Number(bits)))];
    let fields = fields.into_iter().filter_map(|(key, value)| Some(Field { key: Some(key), value: value? }));
    module.add_node(NodeKind::LexicalBlockFile, false, |_| fields.collect())
}

/// Leaves a symbol in the program, from which a profiler learns how its discriminators are encoded.
fn mark_flow_sensitive(module: &mut Module) {
    const MARKER: &str = "__llvm_fs_discriminator__";
    const USED: &str = "llvm.used";
    if module.global_named(MARKER).is_some() {
        return;
    }
    let define = |module: &Module, linkage, is_constant, value| {
        let variable = Variable {
            initializer: Some(value),
            is_constant,
            externally_initialized: false,
            code_model: None,
            sanitizers: Default::default(),
            attrs: AttrSet::EMPTY,
        };
        let mut global = Global::new(module.constant_type(value), GlobalKind::Variable(variable));
        global.linkage = linkage;
        global
    };
    let marker = module.add_global(module.add_text(MARKER), define(module, Linkage::WeakOdr, true, module.bool(true)));

    let mut kept = Vec::new();
    if let Some(old) = module.global_named(USED) {
        let list = module.global(old).operands().next();
        kept.extend((0..).map_while(|index| module.element(list?, index)));
        module.remove_global(old);
    }
    kept.push(module.address_of(marker));
    let ty = module.intern_type(Type::Array { len: kept.len() as u64, element: TypeId::PTR });
    let mut used = define(module, Linkage::Appending, false, module.aggregate(ty, &kept));
    used.section = Some(module.symbol("llvm.metadata"));
    module.add_global(module.add_text(USED), used);
}
