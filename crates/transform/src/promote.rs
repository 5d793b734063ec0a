//! Promoting an indirect call: testing for one likely target, and calling that one directly.
//!
//! ```text
//! %r = call i32 %f()    =>      br i1 (%f == @g), %direct, %indirect
//!                             direct:    %a = call i32 @g()
//!                             indirect:  %b = call i32 %f()
//!                             joined:    %r = phi [%b, %indirect], [%a, %direct]
//! ```

use optsim_analysis::{BranchWeights, FunctionUses};
use optsim_ir::{
    Attr, AttrKind, AttrSet, BlockId, Body, CastOp, Context, GlobalId, Inst, InstId, IntPredicate, KnownAttachment,
    MdId, Module, Name, Op, TailKind, Type, TypeId, Use, Value,
};

/// How often an indirect call goes to the target that is being promoted, and how often elsewhere.
#[derive(Clone, Copy, Debug)]
pub struct TargetCounts {
    /// The calls of that target.
    pub direct: u64,
    /// All the others.
    pub other: u64,
}

/// Whether `call` could call `target` directly, with at most a change of type that keeps the bits of each value.
pub fn can_promote(module: &Module, body: &Body, call: InstId, target: GlobalId) -> bool {
    let Some(site) = body.call_site(call) else { return false };
    let signature = module.signature(module.global(target).value_type);
    let converts =
        |from, to| from == to || (site.call.tail != Some(TailKind::MustTail) && cast(module, from, to).is_some());
    let passed_alike = |index| {
        let (ours, theirs) = (site.call.attrs.param(module, index), module.function(target).attrs.param(module, index));
        [AttrKind::ByVal, AttrKind::InAlloca].iter().all(|&kind| ours.has(module, kind) == theirs.has(module, kind))
    };
    let fits = |(index, &argument)| match signature.params.get(index) {
        Some(&parameter) => passed_alike(index) && converts(body.type_of(module, argument), parameter),
        None => signature.variadic && !site.call.attrs.param(module, index).has(module, AttrKind::SRet),
    };
    body.type_of(module, site.callee) == module.ptr_type(module.global(target).address_space)
        && converts(signature.result, body[call].ty)
        && site.args.len() >= signature.params.len()
        && site.args.iter().enumerate().all(fits)
}

/// Guards `call` with a test for `target`, which [`can_promote`] has allowed. Returns the new, direct call.
pub fn promote_call(
    module: &mut Module,
    uses: &mut FunctionUses,
    caller: GlobalId,
    call: InstId,
    target: GlobalId,
    counts: TargetCounts,
) -> InstId {
    module.edit_body(caller, |module, body| {
        let address = Value::from(module.address_of(target));
        let location = body[call].location;
        let compare = Inst::new(Op::ICmp(IntPredicate::Eq), TypeId::I1).at(location);
        let is_target = body.insert_inst(call, compare, &[body.operands(call)[0], address]);
        body.move_debug_records(call, is_target);

        let mut promotion = Promotion { module, body, location };
        let direct = promotion.fork(call, is_target, counts);
        promotion.body.set_operand(direct, 0, address);
        promotion.body.set_attachment(direct, KnownAttachment::Prof, None);
        promotion.body.set_attachment(direct, KnownAttachment::Callees, None);
        promotion.adapt_types(direct, module.global(target).value_type);
        uses.add(module, body.operands(is_target));
        uses.add(module, body.operands(direct));
        direct
    })
}

struct Promotion<'a> {
    module: &'a Module,
    body: &'a mut Body,
    /// The call's location, which the branches around it take.
    location: Option<MdId>,
}

impl Promotion<'_> {
    /// Makes a copy of `call` that runs in its place when `condition` holds.
    fn fork(&mut self, call: InstId, condition: InstId, counts: TargetCounts) -> InstId {
        let head = self.block_of(call);
        let is_must_tail = self.body[call].op.call().is_some_and(|call| call.tail == Some(TailKind::MustTail));
        let rest = self.body.split_block(call, if is_must_tail { Name::default() } else { self.name("if.end.icp") });
        let direct_block = self.new_block("if.true.direct_targ", Some(rest));
        let indirect_block = if is_must_tail { rest } else { self.new_block("if.false.orig_indirect", Some(rest)) };

        let branch = self.branch(head, &[condition.into(), direct_block.into(), indirect_block.into()]);
        let scale = counts.direct.max(counts.other) / u64::from(u32::MAX) + 1;
        let weights = BranchWeights::measured([counts.direct, counts.other].map(|count| (count / scale) as u32));
        self.body.set_attachment(branch, KnownAttachment::Prof, Some(weights.node(self.module)));

        let copy = self.copy_into(direct_block, call);
        if is_must_tail {
            self.copy_return(call, copy);
        } else {
            self.body.place_inst(call, indirect_block, None);
            self.join(call, copy, rest);
        }
        copy
    }

    /// Nothing may come between a `musttail` call and its return, so the copy gets a return of its own.
    fn copy_return(&mut self, call: InstId, copy: InstId) {
        let (mut original, mut last_copy) = (call, copy);
        while let Some(next) = self.body.next_inst(original) {
            let next_copy = self.copy_into(self.block_of(copy), next);
            if !self.body.operands(next).is_empty() {
                self.body.set_operand(next_copy, 0, last_copy);
            }
            (original, last_copy) = (next, next_copy);
        }
    }

    /// Leads both calls on to `rest`, where a phi picks the result.
    fn join(&mut self, call: InstId, copy: InstId, rest: BlockId) {
        let (direct_block, indirect_block) = (self.block_of(copy), self.block_of(call));
        if let (Op::Invoke(_), &[.., normal, Value::Block(unwind)]) = (self.body[call].op, self.body.operands(call)) {
            self.branch(rest, &[normal]);
            self.body.retarget_phis(unwind, rest, direct_block);
            for phi in self.body.phis(unwind).collect::<Vec<_>>() {
                let value = self.body.incoming(phi).find(|&(_, from)| from == direct_block);
                value.inspect(|&(value, _)| self.body.push_operands(phi, &[value, indirect_block.into()]));
            }
            self.set_normal_destination(call, rest);
            self.set_normal_destination(copy, rest);
        } else {
            self.branch(direct_block, &[rest.into()]);
            self.branch(indirect_block, &[rest.into()]);
        }
        if self.body.is_used(call)
            && let Some(first) = self.body.first_inst(rest)
        {
            let phi = Inst::new(Op::Phi, self.body[call].ty).at(self.body[first].location);
            let phi = self.body.insert_inst(first, phi, &[]);
            self.redirect(self.body.uses(call).collect(), phi);
            self.body.push_operands(phi, &[call.into(), indirect_block.into(), copy.into(), direct_block.into()]);
        }
    }

    /// Gives `call` the target's own signature, and converts each value whose type differs.
    fn adapt_types(&mut self, call: InstId, signature: TypeId) {
        let module = self.module;
        let Some(mut details) = self.body[call].op.call().copied() else { return };
        let wanted = module.signature(signature);
        for (index, &parameter) in wanted.params.iter().enumerate() {
            let argument = self.body.operands(call)[1 + index];
            if let Some(op) = cast(module, self.body.type_of(module, argument), parameter) {
                let converted = self.body.insert_inst(call, Inst::new(Op::Cast(op), parameter), &[argument]);
                self.body.set_operand(call, 1 + index, converted);
                details.attrs = details.attrs.map_param(module, index, |attrs| for_any_type(module, attrs));
            }
        }
        if let Some(op) = cast(module, wanted.result, self.body[call].ty) {
            self.convert_result(call, op);
            self.body[call].ty = wanted.result;
            details.attrs = details.attrs.map_result(module, |attrs| for_any_type(module, attrs));
        }
        if let Some(call) = self.body[call].op.call_mut() {
            *call = optsim_ir::Call { signature, ..details };
        }
    }

    fn convert_result(&mut self, call: InstId, op: CastOp) {
        // The result of an invoke exists only on its normal edge, which needs a block to hold the conversion.
        let next = self.body.next_inst(call).unwrap_or_else(|| {
            let block = self.block_of(call);
            let rest = self.body.successors(block).next().expect("an invoke has a normal destination");
            let edge = self.new_block("if.true.direct_targ.if.end.icp_crit_edge", self.body.next_block(block));
            self.body.retarget_phis(rest, block, edge);
            self.set_normal_destination(call, edge);
            self.branch(edge, &[rest.into()])
        });
        let uses = self.body.uses(call).collect();
        let converted = self.body.insert_inst(next, Inst::new(Op::Cast(op), self.body[call].ty), &[call.into()]);
        self.redirect(uses, converted);
    }

    fn redirect(&mut self, uses: Vec<Use>, to: InstId) {
        uses.into_iter().for_each(|Use { user, operand }| self.body.set_operand(user, operand, to));
    }

    fn set_normal_destination(&mut self, invoke: InstId, block: BlockId) {
        self.body.set_operand(invoke, self.body.operands(invoke).len() - 2, block);
    }

    fn copy_into(&mut self, block: BlockId, inst: InstId) -> InstId {
        let (operands, attachments) = (self.body.operands(inst).to_vec(), self.body.attachments(inst).to_vec());
        let copy = self.body.append_inst(block, self.body[inst], &operands);
        self.body.set_attachments(copy, &attachments);
        copy
    }

    fn branch(&mut self, from: BlockId, operands: &[Value]) -> InstId {
        self.body.append_inst(from, Inst::new(Op::Br, TypeId::VOID).at(self.location), operands)
    }

    fn new_block(&mut self, name: &str, before: Option<BlockId>) -> BlockId {
        let block = self.body.create_block(self.name(name));
        self.body.place_block(block, before);
        block
    }

    fn name(&self, text: &str) -> Name {
        Name::new(self.module.add_text(text))
    }

    fn block_of(&self, inst: InstId) -> BlockId {
        self.body.block_of(inst).expect("the instruction is placed")
    }
}

/// The conversion between two different types that keeps a value's bits, if there is one.
fn cast(context: &Context, from: TypeId, to: TypeId) -> Option<CastOp> {
    let size = |ty| context.layout(ty).ok().map(|layout| (layout.bits, layout.scalable));
    let is_number = |ty| matches!(context.ty(context.scalar_type(ty)), Type::Int(_) | Type::Float(_));
    let op = match (context.ty(from), context.ty(to)) {
        (Type::Ptr(_), Type::Int(_)) => CastOp::PtrToInt,
        (Type::Int(_), Type::Ptr(_)) => CastOp::IntToPtr,
        _ if from != to && is_number(from) && is_number(to) => CastOp::BitCast,
        _ => return None,
    };
    (size(from) == size(to)).then_some(op)
}

/// The attributes that survive a change of type: the others each belong to integers, floats or pointers alone.
fn for_any_type(context: &Context, attrs: AttrSet) -> AttrSet {
    use AttrKind::{InReg, NoUndef, Returned};
    attrs.filtered(context, |attr: &Attr| matches!(attr.kind(), None | Some(InReg | NoUndef | Returned)))
}
