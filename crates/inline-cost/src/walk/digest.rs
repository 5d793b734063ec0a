//! What holds of a callee's instructions at every call, and so is worked out once for all its walks.

use std::cell::Cell;

use optsim_analysis::effects;
use optsim_ir::{Body, EntitySet, InstId, Intrinsic, Module};

/// What is known of the instructions of one body.
#[derive(Clone, Debug)]
pub(crate) struct Digest {
    /// Those that exist only to feed `llvm.assume`.
    ephemeral: EntitySet<InstId>,
    /// Set for each once it has been found not to simplify with its operands as written.
    irreducible: Vec<Cell<bool>>,
}

impl Digest {
    pub(crate) fn of(module: &Module, body: &Body) -> Self {
        Self::with_ephemerals_below(module, body, usize::MAX)
    }

    /// A digest in which only instructions with an index below `bound` can be ephemeral.
    pub(crate) fn with_ephemerals_below(module: &Module, body: &Body, bound: usize) -> Self {
        let mut digest = Self { ephemeral: EntitySet::new(), irreducible: vec![Cell::new(false); body.inst_bound()] };
        // A walk may stop after a few instructions of a huge callee, which is then not worth a search.
        if module.global_named("llvm.assume").is_some() {
            let is_assumption = |inst: &InstId| module.called_intrinsic(body, *inst) == Some(Intrinsic::Assume);
            digest.find_ephemerals(module, body, body.all_insts().filter(is_assumption).collect(), bound);
        }
        digest
    }

    /// As in LLVM, an instruction gets one chance, breadth first. It is missed if one of its users comes later.
    fn find_ephemerals(&mut self, module: &Module, body: &Body, mut queue: Vec<InstId>, bound: usize) {
        let (mut seen, mut done) = (EntitySet::new(), 0);
        while let Some(&inst) = queue.get(done) {
            done += 1;
            if inst.index() < bound && body.users(inst).all(|user| self.skips(module, body, user)) {
                self.ephemeral.insert(inst);
                let operands = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
                queue.extend(operands.filter(|operand| seen.insert(*operand) && is_pure(module, body, *operand)));
            }
        }
    }

    /// Whether the walk passes over an instruction: it is ephemeral, or a probe.
    #[inline]
    pub(super) fn skips(&self, module: &Module, body: &Body, inst: InstId) -> bool {
        self.ephemeral.contains(inst) || module.called_intrinsic(body, inst) == Some(Intrinsic::Pseudoprobe)
    }

    #[inline]
    pub(super) fn is_irreducible(&self, inst: InstId) -> &Cell<bool> {
        &self.irreducible[inst.index()]
    }
}

fn is_pure(module: &Module, body: &Body, inst: InstId) -> bool {
    !body[inst].op.is_terminator()
        && effects::always_continues(module, body, inst)
        && !effects::memory_access(module, body, inst).writes()
}
