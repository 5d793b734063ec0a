//! Finds the arm of a branch in a loop that rules itself out for the next round, as `if (++n == 10) n = 0;` does.

use optsim_ir::{BlockId, Body, ConstId, InstId, Module, Op, Value};
use smallvec::SmallVec;

use crate::{LoopId, Loops, fold};

/// The successors of `block`, in the loop `id`, that feed its condition a constant with which it goes the other way.
pub(super) fn arms(module: &Module, body: &Body, loops: &Loops, id: LoopId, block: BlockId) -> SmallVec<BlockId, 2> {
    let mut found = SmallVec::new();
    let Some(branch) = body.terminator(block).filter(|branch| matches!(body[*branch].op, Op::Br)) else { return found };
    let &[Value::Inst(condition), Value::Block(if_true), Value::Block(if_false)] = body.operands(branch) else {
        return found;
    };
    let is_inside = |inst| body.block_of(inst).is_some_and(|block| loops.contains(id, block));
    let Some(test) = Test::of(body, condition, is_inside) else { return found };

    let mut seen = rustc_hash::FxHashSet::default();
    let mut pending = SmallVec::<_, 8>::from([test.phi]);
    while let Some(phi) = pending.pop() {
        for (value, from) in body.incoming(phi).filter(|(_, from)| loops.contains(id, *from)) {
            match value {
                Value::Inst(inner) if matches!(body[inner].op, Op::Phi) && seen.insert(inner) => pending.push(inner),
                Value::Const(value) if from == if_true || from == if_false => {
                    let avoided = test.outcome(module, body, value).map(|holds| if holds { if_false } else { if_true });
                    found.extend(avoided.filter(|avoided| *avoided == from));
                }
                _ => {}
            }
        }
    }
    found
}

/// A condition that depends on one phi, and otherwise on constants.
struct Test {
    phi: InstId,
    /// From the comparison back to the phi. Each has the next as its left operand, and a constant as its right.
    steps: SmallVec<InstId, 4>,
}

impl Test {
    fn of(body: &Body, condition: InstId, is_inside: impl Fn(InstId) -> bool) -> Option<Self> {
        let mut steps = SmallVec::new();
        let mut step = Some(condition).filter(|inst| matches!(body[*inst].op, Op::ICmp(_) | Op::FCmp(_)))?;
        loop {
            let &[Value::Inst(left), Value::Const(_)] = body.operands(step) else { return None };
            steps.push(step);
            step = Some(left).filter(|left| is_inside(*left))?;
            match body[step].op {
                Op::Phi => return Some(Self { phi: step, steps }),
                Op::Binary(_) => {}
                _ => return None,
            }
        }
    }

    /// The condition's value when the phi is `value`.
    fn outcome(&self, module: &Module, body: &Body, value: ConstId) -> Option<bool> {
        let apply =
            |left, step: &InstId| fold::inst(module, &body[*step], &[left, body.operands(*step)[1].as_const()?]);
        Some(module.as_u64(self.steps.iter().rev().try_fold(value, apply)?)? != 0)
    }
}
