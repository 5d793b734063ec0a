//! The module's header, variables, aliases, and the prototypes of functions.

use std::sync::Arc;

use bstr::ByteSlice;
use optsim_ir::{
    Attachment, AttrKind, AttrList, AttrSet, BlockId, CallingConv, ComdatKind, ConstId, Context, DataLayout, Function,
    Global, GlobalKind, InstId, Sanitizer, Symbol, Text, ThreadLocal, Type, TypeId, Variable,
};

use super::{Builder, Built, fail};
use crate::expected::excerpt;
use crate::token::{Form, Ident, Passage, Span};

/// The symbol that stands for a global or a label until `link`.
pub(crate) fn global_key(context: &Context, source: Passage, name: Ident) -> Symbol {
    let bytes = name.bytes(source);
    match name.form {
        Form::Number => number_key(context, &bytes),
        Form::Plain | Form::Escaped => context.symbol(bytes),
    }
}

/// The key of a number. It starts with a NUL, which no name holds.
pub(crate) fn number_key(context: &Context, digits: &[u8]) -> Symbol {
    context.symbol([b"\0", digits.trim_start_with(|digit| digit == '0')].concat())
}

/// The name behind a [`global_key`], for a message.
pub(crate) fn spell_global(context: &Context, key: Symbol) -> String {
    match context.symbol_text(key).strip_prefix(b"\0") {
        Some([]) => "0".into(),
        number => excerpt(number.unwrap_or(context.symbol_text(key))),
    }
}

/// A global, and what `link` needs in order to finish it.
pub(crate) struct Definition {
    pub(crate) key: Symbol,
    pub(crate) name: Text,
    pub(crate) global: Global,
    pub(crate) place: Place,
    /// Whether it is an intrinsic whose calls an upgrade may have removed.
    pub(crate) only_if_called: bool,
    pub(crate) groups: Vec<GroupUse>,
    /// The blocks that have a number for a name, which a `blockaddress` may use.
    pub(crate) numbered_blocks: Vec<(u32, BlockId)>,
}

/// Where a global stands in the module. LLVM makes a new declaration for an intrinsic that it upgrades.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    AsWritten,
    /// An intrinsic that is called and never declared.
    Undeclared,
    Upgraded,
}

/// A `#7` on a global or on one of its calls.
#[derive(Clone, Copy)]
pub(crate) struct GroupUse {
    pub(crate) call: Option<InstId>,
    pub(crate) number: u32,
    pub(crate) offset: u32,
}

impl Definition {
    pub(crate) fn new(key: Symbol, name: Text, global: Global, place: Place) -> Self {
        Self { key, name, global, place, only_if_called: false, groups: Vec::new(), numbered_blocks: Vec::new() }
    }

    /// The declaration of an intrinsic. `link` gives it its attributes.
    pub(crate) fn of_intrinsic(context: &Context, key: Symbol, signature: TypeId, place: Place) -> Self {
        let mut global = Global::new(signature, GlobalKind::Function(Function::declared(AttrList::EMPTY)));
        global.address_space = context.data_layout().program_address_space;
        Self::new(key, context.add_text(context.symbol_text(key)), global, place)
    }
}

/// The parts of a global, which the grammar sets as it meets them.
pub(crate) struct Header {
    pub(crate) global: Global,
    pub(crate) function: Function,
    pub(crate) variable: Variable,
    pub(crate) address_space: Option<u32>,
    pub(crate) has_own_comdat: bool,
    prototype: Option<Prototype>,
}

struct Prototype {
    name: Ident,
    signature: TypeId,
    result_attrs: AttrSet,
}

impl Default for Header {
    fn default() -> Self {
        let variable = Variable {
            initializer: None,
            is_constant: false,
            externally_initialized: false,
            code_model: None,
            sanitizers: Default::default(),
            attrs: AttrSet::EMPTY,
        };
        Self {
            global: Global::new(TypeId::VOID, GlobalKind::Variable(variable.clone())),
            function: Function::declared(AttrList::EMPTY),
            variable,
            address_space: None,
            has_own_comdat: false,
            prototype: None,
        }
    }
}

impl Builder<'_> {
    pub(crate) fn source_filename(&mut self, name: Ident) {
        self.chunk.source_filename = Some(self.text(name));
    }

    pub(crate) fn data_layout_text(&mut self, at: u32, layout: Ident) -> Built {
        self.check_target_is_open(at)?;
        if let Err(part) = DataLayout::new(&self.bytes(layout), b"") {
            return fail(layout.span.start, format!("`{}` is not a valid part of a data layout", excerpt(part)));
        }
        self.chunk.data_layout = self.context.add_text(self.bytes(layout));
        Ok(())
    }

    pub(crate) fn triple(&mut self, at: u32, triple: Ident) -> Built {
        self.check_target_is_open(at)?;
        self.chunk.triple = self.context.add_text(self.bytes(triple));
        Ok(())
    }

    fn check_target_is_open(&self, at: u32) -> Built {
        if self.target_is_fixed {
            fail(at, "`target` lines must come before the first function or variable")
        } else {
            Ok(())
        }
    }

    /// Settles the data layout, which default alignments and address spaces come from.
    pub(super) fn fix_target(&mut self) {
        if std::mem::replace(&mut self.target_is_fixed, true) {
            return;
        }
        let context = self.context;
        if let Some(triple) = self.forced_triple {
            self.chunk.triple = context.add_text(triple);
        }
        let triple = context.text(self.chunk.triple);
        context.set_data_layout(DataLayout::new(context.text(self.chunk.data_layout), triple).unwrap_or_default());
        if let Some(implied) = DataLayout::implied_by(triple).filter(|_| self.chunk.data_layout.is_empty()) {
            self.chunk.data_layout = context.add_text(implied);
        }
    }

    pub(crate) fn module_assembly(&mut self, line: Ident) {
        let line = self.text(line);
        self.chunk.assembly.push(line);
    }

    pub(crate) fn summary_entry(&mut self, entry: Span) {
        self.chunk.summary_entries.push(self.strings.pack(entry.of(self.source)));
    }

    pub(crate) fn define_comdat(&mut self, at: u32, name: Ident, kind: ComdatKind) {
        self.chunk.comdats.push((at, self.symbol(name), kind));
    }

    pub(crate) fn thread_local(&mut self, model: Span) -> Built {
        let what = "`localdynamic`, `initialexec` or `localexec`";
        self.header.global.thread_local = Some(self.keyword(model, what, ThreadLocal::from_keyword)?);
        Ok(())
    }

    /// `sanitize_memtag` is a function attribute too, and is lexed as one.
    pub(crate) fn variable_flag(&mut self, at: u32, kind: AttrKind) -> Built {
        if kind != AttrKind::SanitizeMemTag {
            return fail(at, format!("`{}` does not apply to a variable", kind.keyword()));
        }
        self.header.variable.sanitizers.push(Sanitizer::MemTag);
        Ok(())
    }

    pub(crate) fn riscv_vls_convention(&self, at: u32, width: u64) -> Built<CallingConv> {
        match CallingConv::RISCV_VLS.zip(5..).find(|(_, log)| width == 1 << log) {
            Some((number, _)) => Ok(CallingConv(number)),
            None => fail(at, "the width of `riscv_vls_cc` is a power of two, from 32 to 65536"),
        }
    }

    pub(crate) fn variable(
        &mut self,
        at: u32,
        name: Ident,
        is_constant: bool,
        ty: TypeId,
        initializer: Option<ConstId>,
    ) -> Built {
        if matches!(self.context.ty(ty), Type::Function(_) | Type::Label | Type::Token) {
            return fail(at, format!("a variable cannot have the type `{}`", self.spell(ty)));
        }
        let attrs = self.take_function_attrs();
        let mut variable = Variable { initializer, is_constant, attrs, ..self.header.variable.clone() };
        variable.sanitizers.sort_unstable();
        self.define_global(at, name, ty, GlobalKind::Variable(variable))
    }

    pub(crate) fn define_global(&mut self, at: u32, name: Ident, value_type: TypeId, kind: GlobalKind) -> Built {
        let definition = self.take_definition(at, name, value_type, kind)?;
        self.chunk.definitions.push(definition);
        Ok(())
    }

    fn take_definition(&mut self, offset: u32, name: Ident, value_type: TypeId, kind: GlobalKind) -> Built<Definition> {
        self.fix_target();
        let context = self.context;
        let Header { mut global, address_space, has_own_comdat, .. } = std::mem::take(&mut self.header);
        let text = if name.form == Form::Number { Text::EMPTY } else { self.text(name) };
        if self.bytes(name).contains(&0) {
            return fail(offset, "a name cannot hold a NUL byte");
        }
        global.address_space = match kind {
            GlobalKind::Function(_) => address_space.unwrap_or(context.data_layout().program_address_space),
            GlobalKind::Variable(_) => address_space.unwrap_or(0),
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                match context.address_space(context.constant_type(target)) {
                    Some(space) => space,
                    None => return fail(offset, "an alias or ifunc stands for a pointer"),
                }
            }
        };
        // `@""` has no name, and so cannot clash with another.
        let is_nameless = name.span.start == name.span.end;
        let key =
            if is_nameless { context.symbol(format!("\0@{offset}")) } else { global_key(context, self.source(), name) };
        global.comdat = global.comdat.or(has_own_comdat.then_some(key));
        Attachment::sort(&mut self.attachments);
        global.attachments = self.attachments.drain(..).collect();
        (global.value_type, global.kind, global.offset) = (value_type, kind, offset);
        let groups = self.groups.drain(..).map(|(offset, number)| GroupUse { call: None, number, offset }).collect();
        Ok(Definition { groups, ..Definition::new(key, text, global, Place::AsWritten) })
    }

    pub(crate) fn prototype(
        &mut self,
        at: u32,
        name: Ident,
        convention: CallingConv,
        result_attrs: AttrSet,
        result: TypeId,
        params: (Option<u32>, bool),
    ) -> Built {
        let signature = self.function_type(result, at, params)?;
        self.header.function.convention = convention;
        self.header.prototype = Some(Prototype { name, signature, result_attrs });
        Ok(())
    }

    fn take_function(&mut self, at: u32) -> Built<Definition> {
        let Prototype { name, signature, result_attrs } = self.header.prototype.take().expect("a prototype came first");
        let function = Function { attrs: self.take_attr_list(result_attrs), ..self.header.function.clone() };
        self.take_definition(at, name, signature, GlobalKind::Function(function))
    }

    pub(crate) fn declaration(&mut self, at: u32) -> Built {
        self.function.params.clear();
        let definition = self.take_function(at)?;
        if self.context.symbol_text(definition.key).starts_with(b"llvm.") {
            let upgrade = self.upgrade(definition.key, definition.global.value_type);
            self.chunk.definitions.extend(upgrade.declarations(self.context, definition));
        } else {
            self.chunk.definitions.push(definition);
        }
        Ok(())
    }

    pub(crate) fn start_definition(&mut self, at: u32) -> Built {
        let definition = self.take_function(at)?;
        self.start_body(definition.global.value_type)?;
        self.chunk.definitions.push(definition);
        Ok(())
    }

    pub(crate) fn finish_definition(&mut self, at: u32) -> Built {
        self.check_body(at)?;
        let (state, definition) =
            (&mut self.function, self.chunk.definitions.last_mut().expect("a definition is open"));
        definition.groups.append(&mut state.groups);
        definition.numbered_blocks.clone_from(&state.numbered_blocks);
        if let GlobalKind::Function(function) = &mut definition.global.kind {
            function.body = Some(Arc::new(state.body.clone()));
        }
        Ok(())
    }
}
