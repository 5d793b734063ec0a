//! The rule of SSA form: a value is defined on every path to each of its uses.

use rustc_hash::FxHashMap;

use super::Verifier;
use crate::{BlockId, Body, Dominators, Fault, InstId, Op, Printer, TypeId, Value};

impl Verifier<'_> {
    pub(super) fn check_dominance(&self) -> Result<(), Fault> {
        let body = self.body;
        let mut paths = (body.block_count() > 1).then(|| Paths {
            body,
            tree: Dominators::of(body),
            sole_entries: FxHashMap::default(),
        });
        let mut is_defined = vec![false; body.inst_bound()];
        for block in body.blocks() {
            if paths.as_ref().is_some_and(|paths| !paths.tree.is_reachable(block)) {
                continue;
            }
            for inst in body.insts(block) {
                let operands = body.operands(inst);
                for (index, operand) in operands.iter().enumerate() {
                    let Value::Inst(used) = *operand else { continue };
                    let is_available = match (&mut paths, body[inst].op) {
                        (Some(paths), Op::Phi) => {
                            operands[index + 1].as_block().is_some_and(|from| paths.define_on_edge(used, from, block))
                        }
                        (Some(paths), _) if body.block_of(used) != Some(block) => paths.define(used, block),
                        _ => is_defined[used.index()],
                    };
                    if !is_available && !self.is_passed_as_metadata(inst, index) {
                        let name = Printer::new(self.module).function(self.function).value(used);
                        return Err(self.fault(inst, format!("`{name}` is not defined on every path to this use")));
                    }
                }
                is_defined[inst.index()] = true;
            }
        }
        Ok(())
    }

    /// Such an operand only names a value, and may stand anywhere.
    fn is_passed_as_metadata(&self, inst: InstId, operand: usize) -> bool {
        let params = self.body[inst].op.call().map(|call| &self.module.signature(call.signature).params);
        params.and_then(|params| params.get(operand.checked_sub(1)?)) == Some(&TypeId::METADATA)
    }
}

/// The paths from a function's entry.
struct Paths<'a> {
    body: &'a Body,
    tree: Dominators,
    /// For an `invoke`, whether its normal target can first be entered only from it.
    sole_entries: FxHashMap<InstId, bool>,
}

impl Paths<'_> {
    /// The block in which the result of an `invoke` starts to exist.
    fn normal_target(&self, inst: InstId) -> Option<BlockId> {
        let block = self.body.block_of(inst).filter(|_| matches!(self.body[inst].op, Op::Invoke(_)))?;
        self.body.successors(block).next()
    }

    /// Whether all that reach the end of `block` define `used`.
    fn define(&mut self, used: InstId, block: BlockId) -> bool {
        let (body, tree) = (self.body, &self.tree);
        let Some(home) = body.block_of(used) else { return false };
        let Some(normal) = self.normal_target(used) else { return tree.dominates(home, block) };
        let is_sole_entry = || body.predecessors(normal).all(|from| from == home || tree.dominates(normal, from));
        !tree.is_reachable(block)
            || (tree.dominates(normal, block) && *self.sole_entries.entry(used).or_insert_with(is_sole_entry))
    }

    fn define_on_edge(&mut self, used: InstId, from: BlockId, to: BlockId) -> bool {
        (self.body.block_of(used) == Some(from) && self.normal_target(used) == Some(to)) || self.define(used, from)
    }
}
