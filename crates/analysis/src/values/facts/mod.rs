//! What can be proved about a value from the instructions that compute it.
//!
//! Proofs look a few steps up the operands and at the branch just before a block, and never at a dominator tree or an
//! `llvm.assume`: LLVM's inliner has neither at hand, and proving more than it does would change later costs.

mod bits;
mod defined;
mod floats;
mod implied;
mod non_zero;
mod pointer;
mod range;

pub(crate) use floats::Kinds;
pub(crate) use implied::Comparison;
use optsim_ir::{
    Attr, AttrKind, BinaryOp, BlockId, Body, CastOp, Flags, GlobalId, InstId, Int, Intrinsic, Module, Op, TypeId, Value,
};
pub(crate) use range::Range;
pub use range::intersect_ranges;

use crate::fold::{self, integer};

/// Answers questions about the values of one function.
#[derive(Clone, Copy, Debug)]
pub struct Facts<'a> {
    pub(crate) module: &'a Module,
    pub(crate) body: &'a Body,
    function: GlobalId,
    /// How many more steps up the operands a proof may take.
    reach: u8,
}

/// A binary operation, taken apart.
#[derive(Clone, Copy)]
pub(crate) struct Binary {
    pub(crate) op: BinaryOp,
    pub(crate) flags: Flags,
    pub(crate) left: Value,
    pub(crate) right: Value,
}

impl Binary {
    /// The operand beside `value`, on either side.
    pub(crate) fn beside(self, value: Value) -> Option<Value> {
        if self.left == value { Some(self.right) } else { (self.right == value).then_some(self.left) }
    }

    pub(crate) fn has(self, flag: Flags) -> bool {
        self.flags.contains(flag)
    }
}

/// A `select`, taken apart.
#[derive(Clone, Copy)]
pub(crate) struct Select {
    pub(crate) condition: Value,
    pub(crate) if_true: Value,
    pub(crate) if_false: Value,
}

impl<'a> Facts<'a> {
    const REACH: u8 = 6;

    /// Facts about `body`, which is that of `function` but may be out of the module for editing.
    pub fn new(module: &'a Module, function: GlobalId, body: &'a Body) -> Self {
        Self { module, body, function, reach: Self::REACH }
    }

    /// The same facts one step further from the question, unless that is too far.
    fn deeper(self) -> Option<Self> {
        Some(Self { reach: self.reach.checked_sub(1)?, ..self })
    }

    /// Facts that look at most `reach` steps further. Phis use it, since each may lead to many more.
    fn within(self, reach: u8) -> Self {
        Self { reach: self.reach.min(reach), ..self }
    }

    #[inline]
    pub(crate) fn type_of(self, value: Value) -> TypeId {
        self.body.type_of(self.module, value)
    }

    /// The width of an integer or pointer, or of a vector's lanes, up to 128 bits.
    #[inline]
    pub(crate) fn width(self, value: Value) -> Option<u32> {
        let ty = self.module.scalar_type(self.type_of(value));
        let pointer = || Some(self.module.data_layout().pointer_bits(self.module.address_space(ty)?));
        self.module.int_bits(ty).or_else(pointer).filter(|bits| *bits <= 128)
    }

    pub(crate) fn is_bool(self, value: Value) -> bool {
        self.module.scalar_type(self.type_of(value)) == TypeId::I1
    }

    /// An integer constant, or the one in every lane of a vector.
    #[inline]
    pub fn int(self, value: Value) -> Option<Int> {
        let constant = value.as_const()?;
        self.module.as_int(constant).or_else(|| self.module.as_int(fold::uniform_lane(self.module, constant)?))
    }

    #[inline]
    pub(crate) fn is_zero(self, value: Value) -> bool {
        value.as_const().is_some_and(|constant| self.module.is_zero(constant))
    }

    pub(crate) fn is_one(self, value: Value) -> bool {
        self.int(value).is_some_and(|int| int.unsigned() == 1)
    }

    pub(crate) fn is_all_ones(self, value: Value) -> bool {
        self.int(value).is_some_and(|int| int.signed() == -1)
    }

    pub(crate) fn is_poison(self, value: Value) -> bool {
        value.as_const().is_some_and(|constant| fold::is_poison(self.module, constant))
    }

    /// Whether it is the constant `undef` or `poison`.
    pub(crate) fn is_undefined(self, value: Value) -> bool {
        value.as_const().is_some_and(|constant| fold::is_undefined(self.module, constant))
    }

    /// The operation and operands of the instruction that computes a value.
    #[inline]
    pub(crate) fn definition(self, value: Value) -> Option<(Op, &'a [Value])> {
        value.as_inst().map(|inst| (self.body[inst].op, self.body.operands(inst)))
    }

    #[inline]
    pub(crate) fn flags(self, value: Value) -> Flags {
        value.as_inst().map_or(Flags::empty(), |inst| self.body[inst].flags)
    }

    #[inline]
    pub(crate) fn any_binary(self, value: Value) -> Option<Binary> {
        let (Op::Binary(op), &[left, right]) = self.definition(value)? else { return None };
        Some(Binary { op, flags: self.flags(value), left, right })
    }

    #[inline]
    pub(crate) fn binary(self, op: BinaryOp, value: Value) -> Option<Binary> {
        self.any_binary(value).filter(|binary| binary.op == op)
    }

    /// `x` and the number, for `x op number`.
    pub(crate) fn with_number(self, op: BinaryOp, value: Value) -> Option<(Value, Int)> {
        let binary = self.binary(op, value)?;
        Some((binary.left, self.int(binary.right)?))
    }

    /// What a value is a cast of.
    pub(crate) fn cast_source(self, op: CastOp, value: Value) -> Option<Value> {
        match value {
            Value::Const(constant) => fold::cast_source(self.module, op, constant).map(Value::Const),
            _ => self.definition(value).filter(|(found, _)| *found == Op::Cast(op)).map(|(_, operands)| operands[0]),
        }
    }

    pub(crate) fn select(self, value: Value) -> Option<Select> {
        let (Op::Select, &[condition, if_true, if_false]) = self.definition(value)? else { return None };
        Some(Select { condition, if_true, if_false })
    }

    pub(crate) fn phi(self, value: Value) -> Option<InstId> {
        value.as_inst().filter(|inst| matches!(self.body[*inst].op, Op::Phi))
    }

    /// The intrinsic whose call computes a value, and its arguments.
    pub(crate) fn intrinsic(self, value: Value) -> Option<(Intrinsic, &'a [Value])> {
        let inst = value.as_inst()?;
        Some((self.module.called_intrinsic(self.body, inst)?, self.body.call_site(inst)?.args))
    }

    /// `x`, for `xor x, -1`.
    pub(crate) fn complement_of(self, value: Value) -> Option<Value> {
        let Binary { left, right, .. } = self.binary(BinaryOp::Xor, value)?;
        if self.is_all_ones(right) { Some(left) } else { self.is_all_ones(left).then_some(right) }
    }

    /// `x`, for `sub 0, x`.
    pub(crate) fn negation_of(self, value: Value) -> Option<Value> {
        self.binary(BinaryOp::Sub, value).filter(|sub| self.is_zero(sub.left)).map(|sub| sub.right)
    }

    /// The two sides of a boolean `and` or `or`, whether it is written so or as a `select`.
    pub(crate) fn logical(self, op: BinaryOp, value: Value) -> Option<[Value; 2]> {
        if !self.is_bool(value) {
            return None;
        }
        self.binary(op, value).map(|binary| [binary.left, binary.right]).or_else(|| {
            let select = self.select(value).filter(|select| self.type_of(select.condition) == self.type_of(value))?;
            match op {
                BinaryOp::And => self.is_zero(select.if_false).then_some([select.condition, select.if_true]),
                _ => self.is_one(select.if_true).then_some([select.condition, select.if_false]),
            }
        })
    }

    /// An attribute of a parameter, or of a call's result.
    pub fn attribute(self, value: Value, kind: AttrKind) -> Option<Attr> {
        self.attributes(value, kind).next()
    }

    /// As [`Self::attribute`], for a call both its own and its callee's.
    fn attributes(self, value: Value, kind: AttrKind) -> impl Iterator<Item = Attr> {
        let module = self.module;
        let sets = match value {
            Value::Param(index) => [Some(module.function(self.function).attrs.param(module, index as usize)), None],
            Value::Inst(inst) if let Some(site) = self.body.call_site(inst) => {
                let declared = module.direct_callee(&site).map(|callee| module.function(callee).attrs);
                [Some(site.call.attrs), declared].map(|attrs| Some(attrs?.result(module)))
            }
            _ => [None, None],
        };
        sets.into_iter().filter_map(move |set| set?.get(module, kind))
    }

    /// The argument that a call is declared to return.
    pub(crate) fn returned_argument(self, value: Value) -> Option<Value> {
        let site = self.body.call_site(value.as_inst()?)?;
        let index = (0..site.args.len()).find(|index| self.module.call_param_has(&site, *index, AttrKind::Returned))?;
        Some(site.args[index]).filter(|arg| self.type_of(*arg) == self.type_of(value))
    }

    /// The condition of the branch from `from` to `to`, and the outcome that takes that edge.
    fn edge_condition(self, from: BlockId, to: BlockId) -> Option<(Value, bool)> {
        let (Op::Br, &[condition, if_true, if_false]) = self.definition(self.body.terminator(from)?.into())? else {
            return None;
        };
        (if_true != if_false).then_some((condition, if_true == to.into()))
    }

    /// A number in the type of `like`.
    pub(crate) fn number_like(self, like: Value, value: u128) -> Option<Value> {
        integer::of_type(self.module, self.type_of(like), value).map(Value::Const)
    }
}
