//! Guesses from a branch's condition: pointers differ, numbers are positive, and floats are neither equal nor NaN.

use optsim_ir::{BinaryOp, BlockId, Body, CastOp, FloatPredicate, Int, IntPredicate, Module, Op, Value};

use super::{Odds, in_proportion};

/// The weights of a condition being true and false.
type Guess = [u32; 2];

const LIKELY: Guess = [20, 12];
const UNLIKELY: Guess = [12, 20];
const NEARLY_CERTAIN: Guess = [(1 << 20) - 1, 1];
const NEARLY_IMPOSSIBLE: Guess = [1, (1 << 20) - 1];

/// Their sign says nothing, and they are seldom any one number. The name is enough, whatever the type.
const ORDERING_FUNCTIONS: [&str; 6] = ["strcmp", "strncmp", "strcasecmp", "strncasecmp", "memcmp", "bcmp"];

pub(super) fn odds(module: &Module, body: &Body, block: BlockId) -> Option<Odds> {
    let branch = body.terminator(block).filter(|branch| matches!(body[*branch].op, Op::Br))?;
    let condition = body.operands(branch)[0].as_inst()?;
    let guess = match (body[condition].op, body.operands(condition)) {
        (Op::ICmp(predicate), &[left, _]) if module.address_space(body.type_of(module, left)).is_some() => {
            guess_equality(predicate)
        }
        (Op::ICmp(predicate), &[left, right]) => guess_integers(module, body, predicate, left, right),
        (Op::FCmp(predicate), _) => guess_floats(predicate),
        _ => None,
    };
    Some(in_proportion(&guess?))
}

fn guess_equality(predicate: IntPredicate) -> Option<Guess> {
    match predicate {
        IntPredicate::Eq => Some(UNLIKELY),
        IntPredicate::Ne => Some(LIKELY),
        _ => None,
    }
}

fn guess_integers(module: &Module, body: &Body, predicate: IntPredicate, left: Value, right: Value) -> Option<Guess> {
    let limit = constant(module, body, right)?;
    if let Value::Inst(left) = left {
        let is_one_bit = |mask| constant(module, body, mask).is_some_and(|mask| mask.unsigned().is_power_of_two());
        let callee_name = || Some(module.name(module.called_function(body, left)?));
        match body[left].op {
            Op::Binary(BinaryOp::And) if is_one_bit(body.operands(left)[1]) => return None,
            Op::Call(_) if callee_name().is_some_and(|name| ORDERING_FUNCTIONS.iter().any(|it| name == *it)) => {
                return guess_equality(predicate);
            }
            _ => {}
        }
    }
    // `i1 true` counts as 1, not as -1.
    match (if limit.unsigned() == 1 { 1 } else { limit.signed() }, predicate) {
        (0 | 1, IntPredicate::Slt) => Some(UNLIKELY),
        (0 | -1, IntPredicate::Sgt) => Some(LIKELY),
        (0 | -1, _) => guess_equality(predicate),
        _ => None,
    }
}

/// An integer constant, or one that a `bitcast` hides to keep it in a register.
fn constant(module: &Module, body: &Body, value: Value) -> Option<Int> {
    let hidden = value.as_inst().filter(|inst| matches!(body[*inst].op, Op::Cast(CastOp::BitCast)));
    module.as_int(hidden.map_or(value, |cast| body.operands(cast)[0]).as_const()?)
}

fn guess_floats(predicate: FloatPredicate) -> Option<Guess> {
    match predicate {
        FloatPredicate::Ueq => Some(UNLIKELY),
        // LLVM asks whether the predicate holds of any value and itself, which `oeq` does not of NaN.
        FloatPredicate::Oeq | FloatPredicate::One | FloatPredicate::Une => Some(LIKELY),
        FloatPredicate::Ord => Some(NEARLY_CERTAIN),
        FloatPredicate::Uno => Some(NEARLY_IMPOSSIBLE),
        _ => None,
    }
}
