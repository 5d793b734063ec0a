//! The instructions that exist only to feed `llvm.assume`. They leave no code, so the walk passes over them.

use optsim_analysis::effects;
use optsim_ir::{Body, EntitySet, InstId, Intrinsic, Module};

#[derive(Clone, Debug, Default)]
pub(crate) struct Ephemerals(EntitySet<InstId>);

impl Ephemerals {
    pub(crate) fn of(module: &Module, body: &Body) -> Self {
        if module.global_named("llvm.assume").is_none() {
            return Self::default();
        }
        let is_assumption = |inst: &InstId| module.called_intrinsic(body, *inst) == Some(Intrinsic::Assume);
        let mut queue: Vec<_> = body.all_insts().filter(is_assumption).collect();
        let (mut found, mut seen) = (EntitySet::new(), EntitySet::new());
        // As in LLVM, an instruction gets one chance, breadth first. It is missed if one of its users comes later.
        let mut done = 0;
        while let Some(&inst) = queue.get(done) {
            done += 1;
            if body.users(inst).all(|user| found.contains(user)) {
                found.insert(inst);
                let operands = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
                queue.extend(operands.filter(|operand| seen.insert(*operand) && is_pure(module, body, *operand)));
            }
        }
        Self(found)
    }

    #[inline]
    pub(super) fn contains(&self, inst: InstId) -> bool {
        self.0.contains(inst)
    }
}

fn is_pure(module: &Module, body: &Body, inst: InstId) -> bool {
    !body[inst].op.is_terminator()
        && effects::always_continues(module, body, inst)
        && !effects::memory_access(module, body, inst).writes()
}
