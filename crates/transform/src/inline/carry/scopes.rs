//! Alias scopes. What a function knows of its pointers holds within one call of it, so each copy gets new scopes.

use optsim_analysis::{Facts, effects};
use optsim_ir::KnownAttachment::{self, AccessGroup, AliasScope, MemParallelLoopAccess, NoAlias};
use optsim_ir::{
    AttrKind, BlockId, CaptureParts, Captures, CastOp, Constant, Context, EntitySet, Field, Flags, InstId, Intrinsic,
    MdId, MdValue, MemoryEffects, MemoryKind, ModRef, NodeKind, Op, TypeId, Use, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::inline::Inlining;

/// A list names scopes, and a scope names its domain.
const LIST_DEPTH: u8 = 3;

/// How many uses of a parameter are followed before it is taken to escape at once.
const MAX_USES: usize = 100;

/// A `noalias` parameter, and the scope that stands for it.
struct ScopedParameter {
    parameter: Value,
    scope: MdId,
    /// The instructions after which other pointers may be based on it, and the blocks that those lead to.
    escapes: SmallVec<InstId, 4>,
    escaped_in: EntitySet<BlockId>,
    /// Whether it has escaped by the instruction at hand.
    has_escaped: bool,
}

/// What an instruction's pointers are based on.
struct Reach {
    objects: SmallVec<Value, 4>,
    /// Whether it may also touch memory that escaped pointers lead to.
    follows_escapes: bool,
}

/// A node that refers to itself, and so is like no other.
fn anonymous(context: &Context, operands: impl IntoIterator<Item = MdValue>) -> MdId {
    let fields =
        |own| [MdValue::Node(own)].into_iter().chain(operands).map(|value| Field { key: None, value }).collect();
    context.add_node(NodeKind::Tuple, true, fields)
}

/// The twin of a list, scope or domain. One that is known by its name alone is its own twin.
fn twin(context: &Context, twins: &mut FxHashMap<MdId, MdId>, node: MdId, depth: u8) -> MdId {
    if let Some(known) = twins.get(&node).or((depth == 0).then_some(&node)) {
        return *known;
    }
    let is_anonymous = context.md_operands(node).next().and_then(MdValue::as_node) == Some(node);
    let translate = |operand: MdValue| {
        operand.as_node().map_or(operand, |inner| MdValue::Node(twin(context, twins, inner, depth - 1)))
    };
    let operands: SmallVec<_, 8> = context.md_operands(node).skip(is_anonymous.into()).map(translate).collect();
    let is_same = || operands.iter().zip(context.md_operands(node)).all(|(new, old)| new.as_node() == old.as_node());
    let new = match () {
        () if is_anonymous => anonymous(context, operands),
        () if is_same() => node,
        () => context.tuple(operands),
    };
    twins.insert(node, new);
    new
}

/// Joins lists of nodes, and makes each joined list once.
#[derive(Default)]
struct Lists(FxHashMap<(Option<MdId>, SmallVec<MdId, 4>), MdId>);

impl Lists {
    fn extended(&mut self, context: &Context, list: Option<MdId>, more: SmallVec<MdId, 4>) -> MdId {
        *self.0.entry((list, more)).or_insert_with_key(|(_, more)| {
            let old: SmallVec<_, 16> = list.iter().flat_map(|list| members(context, *list)).collect();
            context
                .tuple(old.iter().chain(more.iter().filter(|new| !old.contains(new))).map(|node| MdValue::Node(*node)))
        })
    }
}

/// The nodes in a list. An access group may stand alone, in the place of a list of one.
fn members(context: &Context, list: MdId) -> impl Iterator<Item = MdId> {
    let alone = context.node(list).is_some_and(|node| node.distinct && node.fields.is_empty());
    context.md_operands(list).filter_map(MdValue::as_node).chain(alone.then_some(list))
}

impl Inlining<'_> {
    /// Replaces the scopes that the callee had from earlier inlining.
    pub(crate) fn renew_alias_scopes(&mut self) {
        let mut twins = FxHashMap::default();
        for inst in (self.copies.first_inst..self.body.inst_bound()).map(InstId::at) {
            for kind in [AliasScope, NoAlias] {
                if let Some(list) = self.body.attachment(inst, kind) {
                    self.body.set_attachment(inst, kind, Some(twin(self.module, &mut twins, list, LIST_DEPTH)));
                }
            }
            if let &[_, Value::Metadata(list)] = self.body.operands(inst)
                && self.module.called_intrinsic(self.body, inst) == Some(Intrinsic::NoaliasScopeDecl)
            {
                self.body.set_operand(inst, 1, Value::Metadata(twin(self.module, &mut twins, list, LIST_DEPTH)));
            }
        }
    }

    /// Says of each access which `noalias` parameters it is based on, and which it can't be.
    pub(crate) fn scope_noalias_parameters(&mut self) {
        let (source, mut lists) = (self.source, Lists::default());
        let mut scoped = self.open_scopes(&mut lists);
        for block in source.blocks().take(if scoped.is_empty() { 0 } else { usize::MAX }) {
            scoped.iter_mut().for_each(|it| it.has_escaped = it.escaped_in.contains(block));
            for original in source.insts(block) {
                if let Some(copy) = self.copies.of(self.body, original)
                    && let Some(reach) = self.reach_of(original)
                {
                    self.scope_access(copy, &reach, &scoped, &mut lists);
                }
                scoped.iter_mut().for_each(|it| it.has_escaped |= it.escapes.contains(&original));
            }
        }
    }

    fn scope_access(&mut self, access: InstId, reach: &Reach, scoped: &[ScopedParameter], lists: &mut Lists) {
        let is_base = |it: &&ScopedParameter| reach.objects.contains(&it.parameter);
        let apart = scoped.iter().filter(|it| !(is_base(it) || (reach.follows_escapes && it.has_escaped)));
        let is_confined = !reach.follows_escapes && scoped.iter().filter(is_base).count() == reach.objects.len();
        let within = scoped.iter().filter(|it| is_confined && is_base(it));
        let scopes: [SmallVec<MdId, 4>; 2] = [apart.map(|it| it.scope).collect(), within.map(|it| it.scope).collect()];
        for (kind, scopes) in [NoAlias, AliasScope].into_iter().zip(scopes).filter(|(_, scopes)| !scopes.is_empty()) {
            let list = lists.extended(self.module, self.body.attachment(access, kind), scopes);
            self.body.set_attachment(access, kind, Some(list));
        }
    }

    /// Makes a scope for each `noalias` parameter that is used, and declares it before the call.
    fn open_scopes(&mut self, lists: &mut Lists) -> Vec<ScopedParameter> {
        let (source, call) = (self.source, self.request.call);
        let (mut scoped, mut domain) = (Vec::new(), None);
        for (index, parameter) in source.params().enumerate().filter(|_| self.request.options.alias_scopes) {
            if !source.is_used(parameter) || self.argument_attr(index, AttrKind::NoAlias).is_none() {
                continue;
            }
            let (module, function) = (&*self.module, self.module.name(self.callee));
            let domain = *domain.get_or_insert_with(|| anonymous(module, [module.new_md_string(function)]));
            let name = match module.text(source.name(parameter).text) {
                name if name.is_empty() => format!("{function}: argument {index}"),
                name => format!("{function}: %{name}"),
            };
            let scope = anonymous(module, [MdValue::Node(domain), module.new_md_string(name)]);
            if self.request.options.declare_scopes {
                let list = Value::Metadata(lists.extended(module, None, SmallVec::from([scope])));
                let declaration = self.call_intrinsic(call, Intrinsic::NoaliasScopeDecl, TypeId::VOID, &[list]);
                self.body.move_debug_records(call, declaration);
            }
            scoped.push(self.track_escapes(parameter, scope));
        }
        scoped
    }

    fn track_escapes(&self, parameter: Value, scope: MdId) -> ScopedParameter {
        let source = self.source;
        let (mut escapes, mut pending) = (SmallVec::<InstId, 4>::new(), SmallVec::<BlockId, 8>::new());
        let (mut derived, mut followed, mut uses) = (SmallVec::<Value, 8>::from([parameter]), 0, 0);
        while let Some(&pointer) = derived.get(followed).filter(|_| uses < MAX_USES) {
            followed += 1;
            for found in source.uses(pointer).take(MAX_USES) {
                uses += 1;
                let Captures { other, returned } = self.captures(found);
                if other.intersects(CaptureParts::PROVENANCE) {
                    escapes.push(found.user);
                    pending.extend(source.block_of(found.user).into_iter().flat_map(|block| source.successors(block)));
                } else if returned.intersects(CaptureParts::PROVENANCE) && !derived.contains(&found.user.into()) {
                    derived.push(found.user.into());
                }
            }
        }
        pending.extend((uses >= MAX_USES).then(|| source.entry()));
        let mut escaped_in = EntitySet::new();
        while let Some(block) = pending.pop() {
            if escaped_in.insert(block) {
                pending.extend(source.successors(block));
            }
        }
        ScopedParameter { parameter, scope, escapes, escaped_in, has_escaped: false }
    }

    /// What one use in the callee lets out of a pointer, and what it passes on to its own result.
    fn captures(&self, Use { user, operand }: Use) -> Captures {
        let (nothing, all) = (Captures::default(), CaptureParts::all());
        let is_volatile = self.source[user].flags.contains(Flags::VOLATILE);
        match (self.source[user].op, operand) {
            (Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg(..), 0) | (Op::Store(_), 1) if !is_volatile => nothing,
            (Op::ICmp(_) | Op::Ret | Op::VaArg, _) | (Op::Call(_) | Op::Invoke(_), 0) => nothing,
            (Op::GetElementPtr(_) | Op::Phi | Op::Select | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), _) => {
                Captures { returned: all, ..nothing }
            }
            _ => {
                let module = &*self.module;
                let stated = self.source.call_site(user).filter(|site| operand <= site.args.len()).and_then(|site| {
                    let declared = module.direct_callee(&site).map(|callee| module.function(callee).attrs);
                    let mut lists = [site.call.attrs].into_iter().chain(declared);
                    lists.find_map(|attrs| attrs.param(module, operand - 1).int(module, AttrKind::Captures))
                });
                stated.map_or(Captures { other: all, returned: all }, Captures::unpack)
            }
        }
    }

    /// What one of the callee's instructions may touch. None if it touches nothing, or if there is no telling.
    fn reach_of(&self, inst: InstId) -> Option<Reach> {
        let (source, facts) = (self.source, self.source_facts());
        let operands = source.operands(inst);
        let (pointers, mut follows_escapes) = match source[inst].op {
            Op::Load(_) | Op::VaArg | Op::CmpXchg(..) | Op::AtomicRmw(..) => (&operands[..1], false),
            Op::Store(_) => (&operands[1..], false),
            _ => {
                let site = source.call_site(inst)?;
                let memory = self.module.call_memory(&site);
                let touches_only = |kind| memory.with(kind, ModRef::None) == MemoryEffects::NONE;
                (!touches_only(MemoryKind::Inaccessible)).then_some((site.args, !touches_only(MemoryKind::Arg)))?
            }
        };
        let mut objects = SmallVec::new();
        for pointer in
            pointers.iter().filter(|arg| self.module.address_space(source.type_of(self.module, **arg)).is_some())
        {
            for object in facts.underlying_objects(*pointer)? {
                follows_escapes |= self.may_be_escaped_pointer(facts, object)?;
                let is_nothing = |constant| {
                    matches!(self.module.constant(constant), Constant::Zero | Constant::Undef | Constant::Poison)
                };
                if !objects.contains(&object) && !object.as_const().is_some_and(is_nothing) {
                    objects.push(object);
                }
            }
        }
        Some(Reach { objects, follows_escapes })
    }

    /// Whether `object` could be a parameter that has escaped and come back. None if it could be one by another way.
    fn may_be_escaped_pointer(&self, facts: Facts, object: Value) -> Option<bool> {
        let Value::Inst(inst) = object else { return Some(false) };
        match self.source[inst].op {
            Op::Alloca { .. } => Some(false),
            Op::Call(_) if self.module.called_intrinsic(self.source, inst).is_some() => None,
            Op::Call(_) | Op::Invoke(_) if facts.is_fresh_allocation(object) => Some(true),
            Op::Call(_) | Op::Invoke(_) => {
                let passes_on = |operand| {
                    let Captures { other, returned } = self.captures(Use { user: inst, operand });
                    returned.intersects(CaptureParts::PROVENANCE) && !other.intersects(CaptureParts::PROVENANCE)
                };
                (!(1..self.source.operands(inst).len()).any(passes_on)).then_some(true)
            }
            Op::Load(_) | Op::Cast(CastOp::IntToPtr) | Op::ExtractValue | Op::ExtractElement => Some(true),
            _ => None,
        }
    }

    /// What the call's own metadata says of its accesses holds for each access of the copy.
    pub(crate) fn pass_on_access_metadata(&mut self) {
        const KINDS: [KnownAttachment; 4] = [MemParallelLoopAccess, AccessGroup, AliasScope, NoAlias];
        let mut lists = Lists::default();
        for kind in KINDS {
            let Some(outer) = self.body.attachment(self.request.call, kind) else { continue };
            for access in self.new_insts(|inst| effects::memory_access(self.module, self.body, inst) != ModRef::None) {
                let own = self.body.attachment(access, kind).filter(|own| *own != outer);
                let joined =
                    own.map_or(outer, |_| lists.extended(self.module, own, members(self.module, outer).collect()));
                self.body.set_attachment(access, kind, Some(joined));
            }
        }
    }
}
