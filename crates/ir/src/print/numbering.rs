//! Finds what a module's text refers to, and numbers it in the order that opt does. What nothing refers to is not
//! printed, as in opt.

use bstr::BStr;
use cranelift_entity::EntitySet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::locals::Locals;
use crate::{
    Attr, AttrList, AttrSet, BlockId, Body, ConstId, Constant, Global, GlobalId, GlobalKind, MdId, MdValue, Module,
    Node, NodeKind, Op, StructName, Symbol, Type, TypeId, Value,
};

/// The slot of a node that has no number.
pub(super) const NO_SLOT: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Numbering {
    /// The variables, then the aliases, then the ifuncs.
    pub(super) data: Vec<GlobalId>,
    pub(super) unnamed_globals: FxHashMap<GlobalId, usize>,
    pub(super) comdats: IndexSet<Symbol, FxBuildHasher>,
    pub(super) numbered_structs: IndexSet<TypeId, FxBuildHasher>,
    pub(super) named_structs: Vec<TypeId>,
    pub(super) groups: IndexSet<AttrSet, FxBuildHasher>,
    /// The labels of the blocks whose address is taken.
    pub(super) labels: FxHashMap<(GlobalId, BlockId), Vec<u8>>,
    pub(super) nodes: Vec<MdId>,
    /// For each [`MdId`], its place in `nodes`.
    pub(super) slots: Vec<u32>,
}

/// The order in which the sorts of global are printed.
pub(super) fn section_of(global: &Global) -> u8 {
    match global.kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias(_) => 1,
        GlobalKind::IFunc(_) => 2,
        GlobalKind::Function(_) => 3,
    }
}

impl Numbering {
    pub(super) fn of(module: &Module) -> Self {
        let mut globals: Vec<_> = module.globals().collect();
        globals.sort_by_key(|(_, global)| section_of(global));
        let (data, functions) = globals.split_at(globals.partition_point(|(_, global)| global.as_function().is_none()));

        let unnamed = globals.iter().filter(|(id, _)| module.name(*id).is_empty());
        let numbering = Self {
            data: data.iter().map(|(id, _)| *id).collect(),
            unnamed_globals: unnamed.zip(0..).map(|((id, _), number)| (*id, number)).collect(),
            comdats: functions.iter().chain(data).filter_map(|(_, global)| global.comdat).collect(),
            labels: module
                .definitions()
                .filter(|(_, body)| body.has_taken_address())
                .flat_map(|(function, body)| taken_labels(module, function, body))
                .collect(),
            slots: vec![NO_SLOT; module.metadata_bound()],
            ..Self::default()
        };
        let mut walk = Walk {
            module,
            numbering,
            types: EntitySet::new(),
            constants: EntitySet::new(),
            attrs: EntitySet::new(),
            pending: Vec::new(),
            leaf_tuples: FxHashMap::default(),
        };

        for (_, global) in &globals {
            match &global.kind {
                GlobalKind::Variable(variable) => walk.group(variable.attrs),
                GlobalKind::Function(function) => walk.group(function.attrs.function(module)),
                GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {}
            }
        }
        data.iter().for_each(|(_, global)| walk.global(global));
        module.named_metadata.values().flatten().for_each(|node| walk.node(*node));
        functions.iter().for_each(|(_, global)| walk.global(global));
        walk.numbering
    }
}

fn taken_labels(module: &Module, function: GlobalId, body: &Body) -> Vec<((GlobalId, BlockId), Vec<u8>)> {
    let locals = Locals::of(module, body);
    let taken = body.blocks().filter(|block| body.is_address_taken(*block));
    taken.map(|block| ((function, block), locals.name(block.into()).to_vec())).collect()
}

struct Walk<'a> {
    module: &'a Module,
    numbering: Numbering,
    types: EntitySet<TypeId>,
    constants: EntitySet<ConstId>,
    attrs: EntitySet<AttrList>,
    /// Nodes still to visit, each with its rank among its parent's references.
    pending: Vec<(usize, MdId)>,
    /// The slots of tuples that hold no nodes, such as branch weights. Equal ones share a slot, as they do in opt.
    leaf_tuples: FxHashMap<Vec<Leaf<'a>>, u32>,
}

#[derive(PartialEq, Eq, Hash)]
enum Leaf<'a> {
    Null,
    String(&'a BStr),
    Const(ConstId),
}

impl<'a> Leaf<'a> {
    fn all_of(module: &'a Module, node: Node) -> Option<Vec<Self>> {
        let leaf = |operand| match operand {
            MdValue::String(text) => Self::String(module.text(text)),
            MdValue::Const(constant) => Self::Const(constant),
            _ => Self::Null,
        };
        let qualifies = node.kind == NodeKind::Tuple
            && !node.distinct
            && node.operands().all(|operand| operand.as_node().is_none());
        qualifies.then(|| node.operands().map(leaf).collect())
    }
}

impl Walk<'_> {
    fn group(&mut self, attrs: AttrSet) {
        if attrs != AttrSet::EMPTY {
            self.numbering.groups.insert(attrs);
        }
    }

    fn global(&mut self, global: &Global) {
        self.ty(global.value_type);
        global.as_function().into_iter().for_each(|function| self.attr_types(function.attrs));
        global.operands().for_each(|operand| self.constant(operand));
        global.attachments.iter().for_each(|attachment| self.node(attachment.node));
        if let Some(body) = global.as_function().and_then(|function| function.body.as_deref()) {
            self.body(body);
        }
    }

    fn body(&mut self, body: &Body) {
        for inst in body.all_insts() {
            for record in body.debug_records(inst) {
                record.value.values().iter().for_each(|value| self.value(body.debug_value(self.module, *value)));
                self.node(record.variable);
                record.expression.into_iter().for_each(|expression| self.node(expression));
                if let Some(assignment) = &record.assignment {
                    self.node(assignment.id);
                    self.value(body.debug_value(self.module, assignment.address));
                    self.node(assignment.address_expression);
                }
                self.node(record.location);
            }
            self.ty(body[inst].ty);
            body.operands(inst).iter().for_each(|operand| self.value(*operand));
            match body[inst].op {
                Op::GetElementPtr(ty) | Op::Alloca { allocated: ty, .. } => self.ty(ty),
                Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                    self.attr_types(call.attrs);
                    self.group(call.attrs.function(self.module));
                }
                _ => {}
            }
            body[inst].location.into_iter().for_each(|location| self.node(location));
            body.attachments(inst).iter().for_each(|attachment| self.node(attachment.node));
        }
    }

    #[inline]
    fn value(&mut self, value: Value) {
        match value {
            Value::Const(constant) => self.constant(constant),
            Value::Metadata(node) => self.node(node),
            _ => {}
        }
    }

    fn attr_types(&mut self, attrs: AttrList) {
        let module = self.module;
        if self.attrs.insert(attrs) {
            for attr in attrs.sets(module).iter().flat_map(|set| set.attrs(module)) {
                if let Attr::Type(_, ty) = attr {
                    self.ty(*ty);
                }
            }
        }
    }

    fn constant(&mut self, constant: ConstId) {
        if !self.constants.insert(constant) {
            return;
        }
        self.ty(self.module.constant_type(constant));
        let constant = self.module.constant(constant);
        if let Constant::Expr(expr) = constant
            && let Op::GetElementPtr(stepped) = expr.op
        {
            self.ty(stepped);
        }
        constant.operands().iter().for_each(|operand| self.constant(*operand));
    }

    #[inline]
    fn ty(&mut self, ty: TypeId) {
        if self.types.insert(ty) {
            self.new_type(ty);
        }
    }

    fn new_type(&mut self, ty: TypeId) {
        let mut stack = vec![ty];
        while let Some(id) = stack.pop() {
            let ty = self.module.ty(id);
            let mut fields = &[][..];
            if let Type::Named(name) = ty {
                fields = self.module.struct_body(id).map_or(fields, |body| &body.fields);
                match name {
                    StructName::Name(_) => self.numbering.named_structs.push(id),
                    StructName::Number(_) => drop(self.numbering.numbered_structs.insert(id)),
                }
            }
            stack.extend(ty.parts().chain(fields.iter().copied()).rev().filter(|part| self.types.insert(*part)));
        }
    }

    #[inline]
    fn node(&mut self, node: MdId) {
        if self.numbering.slots[node.index()] == NO_SLOT {
            self.new_node(node);
        }
    }

    /// Numbers a node and all that it reaches, in preorder.
    fn new_node(&mut self, root: MdId) {
        let module = self.module;
        self.pending.push((0, root));
        while let Some((_, id)) = self.pending.pop() {
            let node = module.node(id);
            // An expression is printed where it is used.
            if self.numbering.slots[id.index()] != NO_SLOT || node.is_some_and(|node| node.kind == NodeKind::Expression)
            {
                continue;
            }
            let next_slot = self.numbering.nodes.len() as u32;
            let leaves = node.and_then(|node| Leaf::all_of(module, node));
            let slot = leaves.map_or(next_slot, |leaves| *self.leaf_tuples.entry(leaves).or_insert(next_slot));
            self.numbering.slots[id.index()] = slot;
            if slot != next_slot {
                continue;
            }
            self.numbering.nodes.push(id);
            let Some(node) = node else {
                let location = module.location(id);
                self.pending.extend(location.inlined_at.into_iter().chain([location.scope]).map(|next| (0, next)));
                continue;
            };
            let (start, keys) = (self.pending.len(), node.kind.reference_keys());
            for (position, field) in node.fields.iter().enumerate() {
                match field.value {
                    MdValue::Node(next) if self.numbering.slots[next.index()] == NO_SLOT => {
                        let rank = keys.iter().position(|key| Some(*key) == field.key).unwrap_or(keys.len() + position);
                        self.pending.push((rank, next));
                    }
                    MdValue::Const(constant) => self.constant(constant),
                    _ => {}
                }
            }
            self.pending[start..].sort_unstable_by_key(|(rank, _)| std::cmp::Reverse(*rank));
        }
    }
}
