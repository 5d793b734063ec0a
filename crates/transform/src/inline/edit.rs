//! Small edits that the stages share. Those that may touch the caller's own instructions keep use counts true.

use optsim_ir::{
    AttrList, BlockId, Call, Function, Global, GlobalId, GlobalKind, Inst, InstId, Intrinsic, MdId, Name, Op,
    Signature, Type, TypeId, Value,
};
use smallvec::SmallVec;

use super::Inlining;

impl Inlining<'_> {
    /// Whether an instruction was in the caller before. The operands of the others are counted once, at the end.
    fn is_old(&self, inst: InstId) -> bool {
        inst.index() < self.copies.first_inst
    }

    pub(super) fn count_new_uses(&mut self) {
        let new = (self.copies.first_inst..self.body.inst_bound()).map(InstId::at);
        new.for_each(|inst| self.uses.add(self.module, self.body.operands(inst)));
    }

    /// Makes every use of `old` a use of `new`.
    pub(super) fn replace(&mut self, old: InstId, new: Value) {
        let first_new = self.copies.first_inst;
        if let Value::Const(_) = new {
            self.body
                .users(old)
                .filter(|user| user.index() < first_new)
                .for_each(|_| self.uses.add(self.module, &[new]));
        }
        self.body.replace_all_uses(old, new);
    }

    /// Drops an instruction's operands after the first `len`.
    pub(super) fn truncate(&mut self, inst: InstId, len: usize) {
        if self.is_old(inst) {
            self.uses.remove(self.module, &self.body.operands(inst)[len..]);
        }
        self.body.truncate_operands(inst, len);
    }

    /// Erases an instruction. What still uses it gets `poison`.
    pub(super) fn erase(&mut self, inst: InstId) {
        if self.body.is_used(inst) {
            self.body.replace_all_uses(inst, self.module.poison(self.body[inst].ty));
        }
        self.truncate(inst, 0);
        self.body.erase_inst(inst);
    }

    pub(super) fn add_incoming(&mut self, phi: InstId, value: Value, from: BlockId) {
        if self.is_old(phi) {
            self.uses.add(self.module, &[value]);
        }
        self.body.push_operands(phi, &[value, from.into()]);
    }

    /// Removes the pair of operands that starts at `index`. As in LLVM, the last pair takes its place.
    pub(super) fn remove_pair(&mut self, inst: InstId, index: usize) {
        let last = self.body.operands(inst).len() - 2;
        for offset in 0..2 {
            let [removed, moved] = [index, last].map(|start| self.body.operands(inst)[start + offset]);
            self.body.set_operand(inst, index + offset, moved);
            self.body.set_operand(inst, last + offset, removed);
        }
        self.truncate(inst, last);
    }

    /// Tells the phis of `block` that one edge from `from` is gone, and drops those that have nothing left to choose.
    pub(super) fn remove_edge(&mut self, from: BlockId, block: BlockId) {
        for phi in self.body.phis(block).collect::<SmallVec<_, 8>>() {
            let place = self.body.entries_from(phi, from).first().copied();
            place.into_iter().for_each(|place| self.remove_pair(phi, 2 * place));
            let mut values = self.body.incoming(phi).map(|(value, _)| value).filter(|value| *value != phi.into());
            let first = values.next();
            if values.all(|value| Some(value) == first) {
                drop(values);
                first.into_iter().for_each(|only| self.replace(phi, only));
                self.erase(phi);
            }
        }
    }

    /// Turns a terminator into a branch with these operands. It keeps its location and loses its metadata.
    pub(super) fn make_branch(&mut self, terminator: InstId, operands: &[Value]) {
        self.body[terminator] = Inst::new(Op::Br, TypeId::VOID).at(self.body[terminator].location);
        self.body.set_operands(terminator, operands);
        self.body.set_attachments(terminator, &[]);
    }

    pub(super) fn append_branch(&mut self, from: BlockId, to: BlockId, location: Option<MdId>) -> InstId {
        self.body.append_inst(from, Inst::new(Op::Br, TypeId::VOID).at(location), &[to.into()])
    }

    /// Calls an intrinsic just before an instruction, at that instruction's location.
    pub(super) fn call_intrinsic(
        &mut self,
        before: InstId,
        intrinsic: Intrinsic,
        result: TypeId,
        args: &[Value],
    ) -> InstId {
        let params: SmallVec<_, 4> = args.iter().map(|arg| self.body.type_of(self.module, *arg)).collect();
        let callee = self.module.declare_intrinsic(intrinsic, result, &params);
        self.insert_call(before, callee, args)
    }

    /// Calls a function just before an instruction, at that instruction's location.
    pub(super) fn insert_call(&mut self, before: InstId, callee: GlobalId, args: &[Value]) -> InstId {
        let signature = self.module.global(callee).value_type;
        let call = Inst::new(Op::Call(Call::new(signature, args.len())), self.module.signature(signature).result);
        let operands: SmallVec<_, 8> = [self.module.address_of(callee).into()].iter().chain(args).copied().collect();
        self.body.insert_inst(before, call.at(self.body[before].location), &operands)
    }

    /// The function of this name, declared with this signature and these attributes if the module has none.
    pub(super) fn declare(&mut self, name: &str, signature: Signature, attrs: AttrList) -> GlobalId {
        self.module.global_named(name).unwrap_or_else(|| {
            let ty = self.module.intern_type(Type::Function(signature));
            self.module.add_global(
                self.module.add_text(name),
                Global::new(ty, GlobalKind::Function(Function::declared(attrs))),
            )
        })
    }

    pub(super) fn block_of(&self, inst: InstId) -> BlockId {
        self.body.block_of(inst).expect("the instruction is placed")
    }

    pub(super) fn first_inst(&self, block: BlockId) -> InstId {
        self.body.first_inst(block).expect("the block has a terminator")
    }

    pub(super) fn terminator(&self, block: BlockId) -> InstId {
        self.body.last_inst(block).expect("the block has a terminator")
    }

    /// The name of a value with `suffix` after it.
    pub(super) fn suffixed(&self, value: impl Into<Value>, suffix: &str) -> Name {
        let Name { text, inlinings } = self.body.name(value);
        let copies = if text.is_empty() { String::new() } else { ".i".repeat(inlinings as usize) };
        Name::new(self.module.add_text([self.module.text(text), copies.as_bytes(), suffix.as_bytes()].concat()))
    }
}
