//! What holds of a callee's instructions at every call, and so is worked out once for all its walks.

use std::cell::Cell;

use optsim_analysis::effects;
use optsim_ir::{Body, EntitySet, InstId, Intrinsic, Module, Op};

#[derive(Clone, Debug, Default)]
pub(super) struct Traits {
    /// Whether the walk passes over it: it is a probe, or exists only to feed `llvm.assume`.
    pub(super) is_skipped: bool,
    pub(super) is_vector: bool,
    /// Set once it has been found not to simplify with its operands as written.
    pub(super) is_irreducible: Cell<bool>,
}

/// The traits of each instruction of one body.
#[derive(Clone, Debug)]
pub(crate) struct Digest(Vec<Traits>);

impl Digest {
    pub(crate) fn of(module: &Module, body: &Body) -> Self {
        Self::with_ephemerals_below(module, body, usize::MAX)
    }

    /// A digest in which only instructions with an index below `bound` can be ephemeral.
    pub(crate) fn with_ephemerals_below(module: &Module, body: &Body, bound: usize) -> Self {
        let (mut digest, mut assumptions) = (Self(vec![Traits::default(); body.inst_bound()]), Vec::new());
        for inst in body.all_insts() {
            let traits = &mut digest.0[inst.index()];
            traits.is_vector = matches!(body[inst].op, Op::ExtractElement) || module.is_vector(body[inst].ty);
            match module.called_intrinsic(body, inst) {
                Some(Intrinsic::Assume) => assumptions.push(inst),
                called => traits.is_skipped = called == Some(Intrinsic::Pseudoprobe),
            }
        }
        digest.skip_ephemerals(module, body, assumptions, bound);
        digest
    }

    /// As in LLVM, an instruction gets one chance, breadth first. It is missed if one of its users comes later.
    fn skip_ephemerals(&mut self, module: &Module, body: &Body, mut queue: Vec<InstId>, bound: usize) {
        let (mut seen, mut done) = (EntitySet::new(), 0);
        while let Some(&inst) = queue.get(done) {
            done += 1;
            if inst.index() < bound && body.users(inst).all(|user| self.get(user).is_skipped) {
                self.0[inst.index()].is_skipped = true;
                let operands = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
                queue.extend(operands.filter(|operand| seen.insert(*operand) && is_pure(module, body, *operand)));
            }
        }
    }

    #[inline]
    pub(super) fn get(&self, inst: InstId) -> &Traits {
        &self.0[inst.index()]
    }
}

fn is_pure(module: &Module, body: &Body, inst: InstId) -> bool {
    !body[inst].op.is_terminator()
        && effects::always_continues(module, body, inst)
        && !effects::memory_access(module, body, inst).writes()
}
