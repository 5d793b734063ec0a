//! Instruction simplification: finding a value that already exists, or a constant, that equals an operation.
//!
//! Nothing is rewritten and no instruction is made. The rules are those that LLVM's inliner can apply, no fewer and
//! no more, since each changes the body that the next cost is computed on.

mod arithmetic;
mod bitwise;
mod call;
mod compare;
mod compare_pointers;
mod float;
mod regroup;
mod select;
mod structure;

use std::ops::Deref;

use optsim_ir::{BinaryOp, BlockId, Flags, InstId, IntPredicate, Op, Value};

use crate::values::facts::Comparison;
use crate::{Facts, fold};

/// Simplifies operations on the values of one function.
#[derive(Clone, Copy, Debug)]
pub struct Simplifier<'a> {
    facts: Facts<'a>,
    /// Where the operation stands, if the branch into that block may be relied on.
    block: Option<BlockId>,
    /// How many more times a rule may ask about an operation that it has made up.
    fuel: u8,
}

impl<'a> Deref for Simplifier<'a> {
    type Target = Facts<'a>;

    fn deref(&self) -> &Facts<'a> {
        &self.facts
    }
}

impl<'a> Simplifier<'a> {
    /// A simplifier that draws on `facts`.
    pub fn new(facts: Facts<'a>) -> Self {
        Self { facts, block: None, fuel: 3 }
    }

    /// What an instruction can be replaced with.
    #[inline]
    pub fn inst(self, inst: InstId) -> Option<Value> {
        let simpler = Self { block: self.body.block_of(inst), ..self }.with_operands(inst, self.body.operands(inst))?;
        // Only unreachable code can compute a value from itself.
        Some(if simpler == inst.into() { self.poison_like(simpler) } else { simpler })
    }

    /// What an instruction could be replaced with if it had these operands.
    #[inline]
    pub fn with_operands(self, inst: InstId, operands: &[Value]) -> Option<Value> {
        let instruction = &self.body[inst];
        match (instruction.op, operands) {
            (Op::Binary(op), &[left, right]) => self.binary_with(op, instruction.flags, left, right),
            (Op::ICmp(predicate), &[left, right]) => self.icmp(predicate, left, right),
            (Op::Select, &[condition, if_true, if_false]) => self.choice(condition, if_true, if_false),
            (Op::Phi, _) => self.merge(inst, operands),
            (Op::Call(_), _) => self.call(inst, operands),
            (Op::Invoke(_) | Op::CallBr(_) | Op::Store(_) | Op::Br | Op::Alloca { .. }, _) => None,
            _ if let Some(folded) = fold::inst_of_values(self.module, instruction, operands) => Some(folded.into()),
            (Op::FNeg, &[value]) => self.negated_float(value),
            (Op::FCmp(predicate), &[left, right]) => self.fcmp(predicate, instruction.flags, left, right),
            (Op::Cast(op), &[value]) => self.cast(op, value, instruction.ty),
            (Op::GetElementPtr(source), [base, indices @ ..]) => self.address(source, *base, indices, instruction.ty),
            (Op::Load(_), &[pointer]) if !instruction.flags.contains(Flags::VOLATILE) => {
                self.load(pointer, instruction.ty)
            }
            (Op::Freeze, &[value]) => self.is_well_defined(value).then_some(value),
            (Op::ExtractValue, [whole, path @ ..]) => self.extract_value(*whole, path),
            (Op::InsertValue, [whole, part, path @ ..]) => self.insert_value(*whole, *part, path),
            (Op::ExtractElement, &[vector, index]) => self.extract_element(vector, index),
            (Op::InsertElement, &[vector, lane, index]) => self.insert_element(vector, lane, index),
            _ => None,
        }
    }

    /// What `left op right` equals, where the operation has these flags.
    pub fn binary_with(self, op: BinaryOp, flags: Flags, mut left: Value, mut right: Value) -> Option<Value> {
        use BinaryOp::*;
        if let Value::Const(constant) = left {
            if let Some(folded) = right.as_const().and_then(|right| fold::binary(self.module, op, constant, right)) {
                return Some(folded.into());
            } else if op.is_commutative() {
                (left, right) = (right, left);
            }
        }
        if self.is_poison(left) || self.is_poison(right) {
            return Some(self.poison_like(left));
        }
        match op {
            Add => self.add(flags, left, right),
            Sub => self.subtract(flags, left, right),
            Mul => self.multiply(flags, left, right),
            UDiv | SDiv | URem | SRem => self.divide(op, flags, left, right),
            Shl | LShr | AShr => self.shift(op, flags, left, right),
            And | Or => self.and_or(op, left, right),
            Xor => self.xor(left, right),
            FAdd | FSub | FMul | FDiv | FRem => self.float_binary(op, flags, left, right),
        }
    }

    /// What `icmp predicate left, right` equals.
    pub(crate) fn icmp(self, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
        self.compare(Comparison { predicate, left, right })
    }

    /// The simplifier for an operation that a rule has made up, unless rules have nested too deep.
    fn nested(self) -> Option<Self> {
        Some(Self { fuel: self.fuel.checked_sub(1)?, ..self })
    }

    /// Simplifies an operation that a rule has made up.
    fn try_binary(self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        self.nested()?.binary_with(op, Flags::empty(), left, right)
    }

    /// The outcome of a comparison that a rule has made up, if it is constant.
    fn try_outcome(self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        self.int(self.nested()?.icmp(predicate, left, right)?).map(|outcome| outcome.unsigned() == 1)
    }

    /// The outcome of a comparison, if the branch into the block settles it.
    fn outcome_on_entry(self, comparison: Comparison) -> Option<bool> {
        let (condition, outcome) = self.entry_condition(self.block?)?;
        self.implies_comparison(condition, outcome, comparison)
    }

    /// Whether the branch into the block has found two values equal. Made-up operations don't ask.
    fn are_equal_on_entry(self, left: Value, right: Value) -> bool {
        self.fuel == 3 && self.outcome_on_entry(Comparison { predicate: IntPredicate::Eq, left, right }) == Some(true)
    }

    fn zero_like(self, value: Value) -> Value {
        self.module.zero(self.type_of(value)).into()
    }

    fn poison_like(self, value: Value) -> Value {
        self.module.poison(self.type_of(value)).into()
    }

    fn all_ones_like(self, value: Value) -> Option<Value> {
        self.number_like(value, u128::MAX)
    }
}
