//! A module: its globals in order, found by id or by name.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::Arc;

use bstr::BStr;
use hashbrown::HashTable;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::{
    Arch, AttrKind, AttrList, Body, CallSite, ComdatKind, ConstId, Constant, Context, Function, Global, GlobalId,
    GlobalKind, InstId, Intrinsic, MdId, MdValue, MemoryEffects, Symbol, Text, Type, Value,
};

/// A translation unit. Cloning it forks a run: see the crate's invariants.
#[derive(Clone)]
pub struct Module {
    context: Context,
    /// A removed global leaves a gap, so that ids hold.
    globals: Vec<Option<Global>>,
    by_name: HashTable<GlobalId>,
    /// The path that it was read from, for the `ModuleID` comment.
    pub identifier: String,
    /// `source_filename`.
    pub source_filename: Option<Text>,
    /// `target datalayout` as written. [`Context::data_layout`] has its meaning.
    pub data_layout_text: Text,
    /// `target triple`.
    pub triple: Text,
    /// The lines of `module asm`.
    pub assembly: Vec<Text>,
    /// The comdats by name.
    pub comdats: Arc<IndexMap<Symbol, ComdatKind, FxBuildHasher>>,
    /// Named metadata such as `llvm.module.flags`, in order.
    pub named_metadata: IndexMap<Symbol, Vec<MdId>, FxBuildHasher>,
    /// ThinLTO summary entries as written. No pass reads them.
    pub summary_entries: Vec<Text>,
}

impl Deref for Module {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.context
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Module").field("identifier", &self.identifier).finish_non_exhaustive()
    }
}

impl Module {
    /// An empty module.
    pub fn new(context: Context) -> Self {
        Self {
            context,
            globals: Vec::new(),
            by_name: HashTable::new(),
            identifier: String::new(),
            source_filename: None,
            data_layout_text: Text::EMPTY,
            triple: Text::EMPTY,
            assembly: Vec::new(),
            comdats: Arc::default(),
            named_metadata: IndexMap::default(),
            summary_entries: Vec::new(),
        }
    }

    /// Gives the globals back the state that they have in `earlier`, of which this module is a fork. The context keeps
    /// all that it has gained, and the declarations that were added stay, so a body from before is still good after.
    pub fn rewind(&mut self, earlier: &Self) {
        self.globals[..earlier.globals.len()].clone_from_slice(&earlier.globals);
        self.by_name.clone_from(&earlier.by_name);
        for added in (earlier.globals.len()..self.globals.len()).map(GlobalId::at) {
            self.enter_name(added, self.global(added).name);
        }
    }

    /// Drops the locations and the debug records of all bodies.
    pub fn drop_debug_info(&mut self) {
        self.globals.iter_mut().flatten().filter_map(Global::body_mut).for_each(Body::drop_debug_info);
    }

    /// The architecture in the triple.
    pub fn arch(&self) -> Arch {
        Arch::of(self.text(self.triple))
    }

    /// One more than the highest index of a [`GlobalId`], for sizing tables.
    pub fn global_bound(&self) -> usize {
        self.globals.len()
    }

    /// The globals in order.
    pub fn globals(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Global)> {
        self.globals.iter().enumerate().filter_map(|(index, slot)| Some((GlobalId::at(index), slot.as_ref()?)))
    }

    /// The functions in order, declarations included.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = GlobalId> {
        self.globals().filter(|(_, global)| global.as_function().is_some()).map(|(id, _)| id)
    }

    /// The functions that have a body, in order.
    pub fn definitions(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Body)> {
        self.globals().filter_map(|(id, global)| Some((id, global.as_function()?.body.as_deref()?)))
    }

    /// Those functions as a list, to go through while the module changes.
    pub fn defined_functions(&self) -> Vec<GlobalId> {
        self.definitions().map(|(function, _)| function).collect()
    }

    /// Whether a global has not been removed.
    pub fn contains(&self, id: GlobalId) -> bool {
        matches!(self.globals.get(id.index()), Some(Some(_)))
    }

    /// A global.
    ///
    /// # Panics
    /// If it was removed.
    #[inline]
    pub fn global(&self, id: GlobalId) -> &Global {
        self.globals[id.index()].as_ref().expect("the global is in the module")
    }

    /// A global, to change.
    ///
    /// # Panics
    /// If it was removed.
    pub fn global_mut(&mut self, id: GlobalId) -> &mut Global {
        self.globals[id.index()].as_mut().expect("the global is in the module")
    }

    /// A global's name, without the `@`.
    #[inline]
    pub fn name(&self, id: GlobalId) -> &BStr {
        self.text(self.global(id).name)
    }

    /// The global with this name.
    pub fn global_named(&self, name: impl AsRef<[u8]>) -> Option<GlobalId> {
        let name = name.as_ref();
        self.by_name.find(FxBuildHasher.hash_one(name), |id| self.name(*id) == name).copied()
    }

    /// The constant that is a global's address.
    pub fn address_of(&self, id: GlobalId) -> ConstId {
        self.intern_constant(self.ptr_type(self.global(id).address_space), Constant::Global(id))
    }

    /// Whether a constant names no global that has been removed.
    pub(crate) fn is_intact(&self, constant: ConstId) -> bool {
        match self.constant(constant) {
            Constant::Global(global) => self.contains(*global),
            other => other.operands().iter().all(|operand| self.is_intact(*operand)),
        }
    }

    /// Appends a global. The caller sees to it that no other has its name.
    pub fn add_global(&mut self, name: Text, global: Global) -> GlobalId {
        let id = GlobalId::at(self.globals.len());
        self.globals.push(Some(global));
        self.enter_name(id, name);
        id
    }

    /// Removes a global that nothing uses any more. Metadata that names it reads as `null` from then on.
    pub fn remove_global(&mut self, id: GlobalId) {
        self.forget_name(id);
        self.globals[id.index()] = None;
    }

    fn enter_name(&mut self, id: GlobalId, name: Text) {
        let fits = |intrinsic: Intrinsic| match self.ty(self.global(id).value_type) {
            Type::Function(signature) => intrinsic.accepts(self, signature),
            _ => false,
        };
        let intrinsic =
            Intrinsic::from_name(self.text(name)).map(|named| if fits(named) { named } else { Intrinsic::Other });
        let global = self.global_mut(id);
        global.name = name;
        if let GlobalKind::Function(function) = &mut global.kind {
            function.intrinsic = intrinsic;
        }
        if !name.is_empty() {
            let Self { context, globals, by_name, .. } = self;
            let hash = |id: &GlobalId| {
                let name = globals[id.index()].as_ref().map_or(Text::EMPTY, |global| global.name);
                FxBuildHasher.hash_one::<&[u8]>(context.text(name))
            };
            by_name.insert_unique(hash(&id), id, hash);
        }
    }

    fn forget_name(&mut self, id: GlobalId) {
        let hash = FxBuildHasher.hash_one::<&[u8]>(self.name(id));
        if let Ok(entry) = self.by_name.find_entry(hash, |found| *found == id) {
            entry.remove();
        }
    }

    /// A function.
    ///
    /// # Panics
    /// If the global is not one.
    #[inline]
    pub fn function(&self, id: GlobalId) -> &Function {
        self.global(id).as_function().expect("the global is a function")
    }

    /// A function, to change.
    ///
    /// # Panics
    /// If the global is not one.
    pub fn function_mut(&mut self, id: GlobalId) -> &mut Function {
        match &mut self.global_mut(id).kind {
            GlobalKind::Function(function) => function,
            _ => panic!("the global is a function"),
        }
    }

    /// The body of a defined function.
    #[inline]
    pub fn body(&self, id: GlobalId) -> Option<&Body> {
        self.global(id).as_function()?.body.as_deref()
    }

    /// A body to change, copied first if another module shares it.
    ///
    /// # Panics
    /// If the global is not a defined function.
    pub fn body_mut(&mut self, id: GlobalId) -> &mut Body {
        self.global_mut(id).body_mut().expect("the function is defined")
    }

    /// Changes a body with the rest of the module at hand. Meanwhile the module shows that body as having no blocks.
    pub fn edit_body<R>(&mut self, id: GlobalId, edit: impl FnOnce(&mut Self, &mut Body) -> R) -> R {
        let mut body = std::mem::take(self.body_mut(id));
        let result = edit(self, &mut body);
        *self.body_mut(id) = body;
        result
    }

    /// The function whose address `value` is.
    #[inline]
    pub fn as_function(&self, value: Value) -> Option<GlobalId> {
        self.as_global(value.as_const()?).filter(|id| self.global(*id).as_function().is_some())
    }

    /// The function that a call names, if the call has that function's own type.
    #[inline]
    pub fn direct_callee(&self, site: &CallSite) -> Option<GlobalId> {
        self.as_function(site.callee).filter(|id| self.global(*id).value_type == site.call.signature)
    }

    /// The function that an instruction calls directly.
    #[inline]
    pub fn called_function(&self, body: &Body, inst: InstId) -> Option<GlobalId> {
        self.direct_callee(&body.call_site(inst)?)
    }

    /// The intrinsic that an instruction calls.
    #[inline]
    pub fn called_intrinsic(&self, body: &Body, inst: InstId) -> Option<Intrinsic> {
        self.function(self.called_function(body, inst)?).intrinsic
    }

    fn callee_attrs(&self, site: &CallSite) -> AttrList {
        self.as_function(site.callee).map_or(AttrList::EMPTY, |callee| self.function(callee).attrs)
    }

    /// Whether a call, or the function that it names, has this function attribute.
    pub fn call_has(&self, site: &CallSite, kind: AttrKind) -> bool {
        site.call.attrs.has(self, kind) || self.callee_attrs(site).has(self, kind)
    }

    /// Whether a call, or the function that it names, has this attribute on an argument.
    pub fn call_param_has(&self, site: &CallSite, index: usize, kind: AttrKind) -> bool {
        [site.call.attrs, self.callee_attrs(site)].iter().any(|attrs| attrs.param(self, index).has(self, kind))
    }

    /// What a call may do to memory, by its own attributes and its callee's. Operand bundles are not counted.
    pub fn call_memory(&self, site: &CallSite) -> MemoryEffects {
        let of = |attrs: AttrList| attrs.function(self).memory(self);
        of(site.call.attrs).intersection(of(self.callee_attrs(site)))
    }

    /// The nodes of a piece of named metadata.
    pub fn named_nodes(&self, name: &str) -> &[MdId] {
        self.named_metadata.get(&self.symbol(name)).map_or(&[], Vec::as_slice)
    }

    /// The value of a module flag.
    pub fn flag(&self, key: &str) -> Option<MdValue> {
        self.named_nodes("llvm.module.flags").iter().find_map(|flag| {
            let flag = self.node(*flag)?;
            (self.md_string(flag.operand(1)?)? == key).then(|| flag.operand(2))?
        })
    }

    /// Sets a module flag, in the place of any with the same key.
    pub fn set_flag(&mut self, behavior: u32, key: &str, value: MdValue) {
        let flag = self.tuple([MdValue::Const(self.i32(behavior)), self.new_md_string(key), value]);
        let has_key = |flag: &MdId| {
            self.node(*flag).and_then(|flag| self.md_string(flag.operand(1)?)).is_some_and(|found| found == key)
        };
        let place = self.named_nodes("llvm.module.flags").iter().position(has_key);
        let flags = self.named_metadata.entry(self.context.symbol("llvm.module.flags")).or_default();
        match place {
            Some(place) => flags[place] = flag,
            None => flags.push(flag),
        }
    }
}
