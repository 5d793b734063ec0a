//! Debug information of the copy: each location gains the call as the outermost step of its `inlinedAt` chain.

use optsim_ir::{
    Attachment, AttachmentKind, BlockId, Context, Field, Flags, GlobalId, InstId, Intrinsic, KnownAttachment, Location,
    MdId, MdValue, Module, NodeKind, Op,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Inlining;

/// Translates the callee's debug metadata for one call.
pub(super) struct Relocator {
    /// The call's location, which code without one of its own gets.
    call: Option<MdId>,
    /// A distinct twin of it, which tells this inlining from any other at the same place.
    inlined_at: Option<MdId>,
    callee_has_debug_info: bool,
    /// Whether the caller wants all inlined code to have the call's location.
    flatten: bool,
    locations: FxHashMap<MdId, MdId>,
    /// The steps of `inlinedAt` chains, and `DIAssignID`s. Both must be new for each inlining, and shared within it.
    distinct: FxHashMap<MdId, MdId>,
}

impl Relocator {
    pub(super) fn new(module: &Module, caller: GlobalId, callee: GlobalId, call: Option<MdId>) -> Self {
        let plain = |id| Location { atom_group: 0, atom_rank: 0, ..module.location(id) };
        let caller_attrs = module.function(caller).attrs.function(module);
        Self {
            call: call.map(|id| if plain(id) == module.location(id) { id } else { module.add_location(plain(id)) }),
            inlined_at: call
                .map(|id| module.add_location(Location { distinct: true, implicit_code: false, ..plain(id) })),
            callee_has_debug_info: module.global(callee).subprogram().is_some(),
            flatten: call.is_some() && caller_attrs.string(module, "no-inline-line-tables").is_some(),
            locations: FxHashMap::default(),
            distinct: FxHashMap::default(),
        }
    }

    /// A location of the callee, as seen from the caller.
    #[inline]
    pub(super) fn location(&mut self, context: &Context, id: MdId) -> MdId {
        let Some(outermost) = self.inlined_at else { return id };
        if let Some(known) = self.locations.get(&id) {
            return *known;
        }
        let inlined_at = context.location(id).inlined_at.map_or(outermost, |step| self.chain(context, step, outermost));
        let moved = context.add_inlined_location(id, inlined_at);
        self.locations.insert(id, moved);
        moved
    }

    /// The chain that starts at `innermost`, with `outermost` added at its far end.
    fn chain(&mut self, context: &Context, innermost: MdId, outermost: MdId) -> MdId {
        let (mut unseen, mut next) = (SmallVec::<MdId, 8>::new(), Some(innermost));
        while let Some(step) = next.filter(|step| !self.distinct.contains_key(step)) {
            unseen.push(step);
            next = context.location(step).inlined_at;
        }
        let known = next.map_or(outermost, |step| self.distinct[&step]);
        unseen.into_iter().rev().fold(known, |outer, step| {
            let moved = context.add_inlined_step(step, outer);
            self.distinct.insert(step, moved);
            moved
        })
    }

    fn assignment(&mut self, context: &Context, id: MdId) -> MdId {
        *self.distinct.entry(id).or_insert_with(|| context.add_node(NodeKind::AssignId, true, |_| Vec::new()))
    }

    /// A new identity for a loop, with its start and end relocated.
    fn loop_node(&mut self, context: &Context, id: MdId) -> MdId {
        let relocated = |operand| match operand {
            MdValue::Node(node) if context.as_location(node).is_some() => MdValue::Node(self.location(context, node)),
            other => other,
        };
        let properties: SmallVec<_, 4> = context.md_operands(id).skip(1).map(relocated).collect();
        let fields =
            |own| [MdValue::Node(own)].into_iter().chain(properties).map(|value| Field { key: None, value }).collect();
        context.add_node(NodeKind::Tuple, true, fields)
    }
}

impl Inlining<'_> {
    /// Gives the copy of an instruction its location and its metadata.
    #[inline]
    pub(super) fn relocate(&mut self, original: InstId, copy: InstId) {
        let (module, relocator) = (&*self.module, &mut self.relocator);
        let attachments = self.source.attachments(original);
        if !attachments.is_empty() {
            let translate = |&Attachment { kind, node }: &Attachment| match kind {
                AttachmentKind::Known(KnownAttachment::Loop) if relocator.call.is_some() => {
                    Attachment { kind, node: relocator.loop_node(module, node) }
                }
                AttachmentKind::Known(KnownAttachment::AssignId) => {
                    Attachment { kind, node: relocator.assignment(module, node) }
                }
                _ => Attachment { kind, node },
            };
            self.body.set_attachments(copy, &attachments.iter().map(translate).collect::<SmallVec<_, 8>>());
        }
        match self.body[copy].location {
            Some(own) if !relocator.flatten => self.body[copy].location = Some(relocator.location(module, own)),
            None if relocator.callee_has_debug_info && !relocator.flatten => {}
            _ => self.locate_at_call(copy),
        }
    }

    /// Stack slots that will move to the entry block keep their location, and so do probes.
    fn locate_at_call(&mut self, inst: InstId) {
        let moves = matches!(self.body[inst].op, Op::Alloca { .. })
            && self.body.operands(inst)[0].as_const().is_some()
            && !self.body[inst].flags.contains(Flags::INALLOCA);
        if !moves && self.module.called_intrinsic(self.body, inst) != Some(Intrinsic::Pseudoprobe) {
            self.body[inst].location = self.relocator.call.or(self.body[inst].location);
        }
    }

    /// Copies a block's debug records. Those of an instruction that was folded go to the next that was not.
    pub(super) fn copy_debug_records(&mut self, block: BlockId, copy: BlockId) {
        let source = self.source;
        let mut next = self.body.first_inst(copy).filter(|_| !self.relocator.flatten);
        for original in source.insts(block) {
            let Some(holder) = next else { return };
            for record in source.debug_records(original) {
                let mut record = record.clone();
                record.values_mut().for_each(|value| *value = self.translate(source.debug_value(self.module, *value)));
                record.location = self.relocator.location(self.module, record.location);
                if let Some(assignment) = &mut record.assignment {
                    assignment.id = self.relocator.assignment(self.module, assignment.id);
                }
                self.body.push_debug_record(holder, record);
                self.copies.size += 1;
            }
            if self.copies.of(self.body, original) == next {
                next = self.body.next_inst(holder);
            }
        }
    }
}
