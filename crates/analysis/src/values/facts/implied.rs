//! Whether one condition settles another.

use optsim_ir::{BinaryOp, BlockId, CastOp, Flags, IntPredicate, Intrinsic, Op, Value};

use super::{Facts, Range};
use crate::fold::integer::{is_signed, swapped};

/// An `icmp`, taken apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Comparison {
    pub(crate) predicate: IntPredicate,
    pub(crate) left: Value,
    pub(crate) right: Value,
}

/// The predicate with the opposite answer.
fn inverse(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][predicate as usize]
}

/// Which of less, equal and greater a predicate accepts, a bit for each.
fn accepted_orders(predicate: IntPredicate) -> u8 {
    [0b010, 0b101, 0b001, 0b011, 0b100, 0b110, 0b001, 0b011, 0b100, 0b110][predicate as usize]
}

impl Comparison {
    pub(crate) fn is_equality(self) -> bool {
        matches!(self.predicate, IntPredicate::Eq | IntPredicate::Ne)
    }

    /// The same question with the operands in each other's place.
    pub(crate) fn swapped(self) -> Self {
        Self { predicate: swapped(self.predicate), left: self.right, right: self.left }
    }

    /// What is true if this comparison has `outcome`.
    pub(crate) fn with_outcome(self, outcome: bool) -> Self {
        if outcome { self } else { Self { predicate: inverse(self.predicate), ..self } }
    }

    /// The same question with `value` on the left, if it is an operand.
    pub(crate) fn about(self, value: Value) -> Option<Self> {
        [self, self.swapped()].into_iter().find(|comparison| comparison.left == value)
    }

    /// The same question as "less" or "less or equal".
    fn ascending(self) -> Self {
        if accepted_orders(self.predicate) & 0b100 == 0 { self.swapped() } else { self }
    }

    /// The outcome of `asked`, where this holds and compares the same operands in the same order.
    pub(crate) fn settles(self, asked: Self) -> Option<bool> {
        let comparable =
            self.is_equality() || asked.is_equality() || is_signed(self.predicate) == is_signed(asked.predicate);
        let (possible, accepted) = (accepted_orders(self.predicate), accepted_orders(asked.predicate));
        (comparable && (possible & accepted == 0 || possible & !accepted == 0)).then_some(possible & accepted != 0)
    }
}

impl Facts<'_> {
    /// A comparison of integers. A `trunc nuw` to `i1` is one with zero.
    pub(crate) fn comparison(self, value: Value) -> Option<Comparison> {
        match self.definition(value)? {
            (Op::ICmp(predicate), &[left, right]) => Some(Comparison { predicate, left, right }),
            (Op::Cast(CastOp::Trunc), &[left]) if self.is_bool(value) && self.flags(value).contains(Flags::NUW) => {
                Some(Comparison { predicate: IntPredicate::Ne, left, right: self.number_like(left, 0)? })
            }
            _ => None,
        }
    }

    /// The condition of the only edge into a block, and its outcome there.
    pub fn entry_condition(self, block: BlockId) -> Option<(Value, bool)> {
        let mut predecessors = self.body.predecessors(block);
        let only = predecessors.next().filter(|_| predecessors.next().is_none())?;
        self.edge_condition(only, block)
    }

    /// The value of the boolean `asked`, where `known` has `outcome`.
    pub(crate) fn implies(self, known: Value, outcome: bool, asked: Value) -> Option<bool> {
        if known == asked {
            return Some(outcome);
        } else if self.type_of(known) != self.type_of(asked) {
            return None;
        } else if let Some(comparison) = self.comparison(asked) {
            return self.implies_comparison(known, outcome, comparison);
        } else if let Some((Op::FCmp(predicate), &[left, right])) = self.definition(asked) {
            return self.implies_fcmp(known, outcome, predicate, left, right);
        } else if let Some((Op::FCmp(given), operands)) = self.definition(known)
            && let Some((Op::FCmp(wanted), same)) = self.definition(asked)
            && operands == same
        {
            // A predicate is a set of the four ways in which two numbers can compare.
            let possible = if outcome { given as u8 } else { !(given as u8) & 0b1111 };
            let accepted = possible & wanted as u8;
            return (accepted == possible || accepted == 0).then_some(accepted == possible);
        }
        let deeper = self.deeper()?;
        if let Some(inner) = self.complement_of(asked) {
            return deeper.implies(known, outcome, inner).map(|value| !value);
        }
        [(BinaryOp::Or, true), (BinaryOp::And, false)].into_iter().find_map(|(op, decisive)| {
            let sides = self.logical(op, asked)?;
            sides.iter().any(|side| deeper.implies(known, outcome, *side) == Some(decisive)).then_some(decisive)
        })
    }

    /// The outcome of `asked`, where `known` has `outcome`.
    pub(crate) fn implies_comparison(self, known: Value, outcome: bool, asked: Comparison) -> Option<bool> {
        let deeper = self.deeper()?;
        if self.module.is_vector(self.type_of(known)) != self.module.is_vector(self.type_of(asked.left)) {
            None
        } else if let Some(inner) = self.complement_of(known) {
            deeper.implies_comparison(inner, !outcome, asked)
        } else if let Some(comparison) = self.comparison(known) {
            let holds = comparison.with_outcome(outcome);
            self.follows_from(holds, asked).or_else(|| {
                // Operands of one sign compare the same way as signed and as unsigned numbers.
                let has_twin = self.flags(known).contains(Flags::SAME_SIGN) && !holds.is_equality();
                let twin = (holds.predicate as usize + 2) % 8 + 2;
                has_twin
                    .then(|| self.follows_from(Comparison { predicate: IntPredicate::ALL[twin], ..holds }, asked))?
            })
        } else {
            let sides = self.logical(if outcome { BinaryOp::And } else { BinaryOp::Or }, known)?;
            sides.into_iter().find_map(|side| deeper.implies_comparison(side, outcome, asked))
        }
    }

    fn follows_from(self, known: Comparison, asked: Comparison) -> Option<bool> {
        let shared = [known.left, known.right].into_iter().filter(|value| value.as_const().is_none());
        if let Some((known, asked)) = shared.filter_map(|value| known.about(value).zip(asked.about(value))).next() {
            if known.right == asked.right && self.int(known.right).is_none() {
                return known.settles(asked);
            }
            if self.int(known.right).or(self.int(asked.right)).is_some()
                && let Some(outcome) = self.follows_by_range(known, asked)
            {
                return Some(outcome);
            }
        }
        let (known, asked) = (known.ascending(), asked.ascending());
        let signed = is_signed(known.predicate);
        let widens = known.predicate == asked.predicate
            && !known.is_equality()
            && self.is_at_most(asked.left, known.left, signed)
            && self.is_at_most(known.right, asked.right, signed);
        widens.then_some(true)
    }

    /// Both compare one value: the first confines it to a range, which may settle the second.
    fn follows_by_range(self, known: Comparison, asked: Comparison) -> Option<bool> {
        use IntPredicate::*;
        let near = self.within(1);
        let bound = near.range(known.right, is_signed(known.predicate))?;
        let allowed = match (self.int(known.right), known.predicate) {
            (Some(number), predicate) => Range::satisfying(predicate, number)?,
            (None, Eq) => bound,
            (None, Ne) => return None,
            (None, predicate) => Range::satisfying(predicate, bound.loosest_bound(predicate))?,
        };
        allowed.decides_against(asked.predicate, near.range(asked.right, is_signed(asked.predicate))?)
    }

    /// Whether the way that one value is computed from the other shows that `low <= high`.
    pub(crate) fn is_at_most(self, low: Value, high: Value, signed: bool) -> bool {
        use BinaryOp::*;
        let (no_wrap, min, max) = if signed {
            (Flags::NSW, Intrinsic::Smin, Intrinsic::Smax)
        } else {
            (Flags::NUW, Intrinsic::Umin, Intrinsic::Umax)
        };
        let picks = |wanted, result, operand| {
            self.intrinsic(result).is_some_and(|(found, args)| found == wanted && args.contains(&operand))
        };
        let adds = |step: Value| !signed || self.int(step).is_some_and(|step| step.signed() >= 0);
        let raised = self.any_binary(high).filter(|it| it.op == Or || (it.op == Add && it.has(no_wrap)));
        let lowered = self.any_binary(low).filter(|it| match it.op {
            And => it.beside(high).is_some(),
            op => matches!(op, LShr | UDiv) && it.left == high,
        });
        low == high
            || raised.and_then(|raised| raised.beside(low)).is_some_and(adds)
            || (!signed && lowered.is_some())
            || picks(max, high, low)
            || picks(min, low, high)
    }
}
