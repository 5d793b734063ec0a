//! What a pointer points into.

use optsim_ir::{Attr, AttrKind, CastOp, Constant, Flags, InstId, Op, Value};
use smallvec::SmallVec;

use super::Facts;
use crate::fold::{constant_offset, gep_offset};

/// How many steps lead from a pointer to its object at most, and how many pointers may be merged on the way.
const MAX_STEPS: usize = 10;
const MAX_MERGED: usize = 32;

/// How many offsets are added up. Each question about the end of a longer chain would walk all of it.
const MAX_OFFSETS: usize = 128;

impl Facts<'_> {
    /// A pointer as a base and a known number of bytes beyond it. With `in_bounds`, only `inbounds` steps count.
    pub fn base_and_offset(self, mut pointer: Value, in_bounds: bool) -> (Value, i64) {
        let mut offset = 0i64;
        for _ in 0..MAX_OFFSETS {
            let step = match (pointer, self.definition(pointer)) {
                (Value::Const(constant), _) => {
                    let (base, step) = constant_offset(self.module, constant);
                    return (base.into(), offset.wrapping_add(step));
                }
                (_, Some((Op::GetElementPtr(source), [base, indices @ ..])))
                    if !in_bounds || self.flags(pointer).contains(Flags::INBOUNDS) =>
                {
                    Some(*base).zip(gep_offset(self.module, source, indices.iter().map(|index| self.int(*index))))
                }
                (_, Some((Op::Cast(CastOp::BitCast), &[source]))) => Some((source, 0)),
                _ => self.returned_argument(pointer).map(|argument| (argument, 0)),
            };
            let Some((base, step)) = step.filter(|(base, _)| self.type_of(*base) == self.type_of(pointer)) else {
                break;
            };
            (pointer, offset) = (base, offset.wrapping_add(step));
        }
        (pointer, offset)
    }

    /// The pointer that this one is derived from by offsets and casts.
    pub fn underlying_object(self, mut pointer: Value) -> Value {
        let derives = |op| matches!(op, Op::GetElementPtr(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast));
        for _ in 0..MAX_STEPS {
            pointer = match (pointer, self.definition(pointer)) {
                (Value::Const(constant), _) => match self.module.constant(constant) {
                    Constant::Expr(expr) if derives(expr.op) => expr.operands[0].into(),
                    _ => break,
                },
                (_, Some((op, operands))) if derives(op) => operands[0],
                (_, Some((Op::Phi, &[only, _]))) => only,
                _ if let Some(argument) = self.returned_argument(pointer) => argument,
                _ => break,
            };
        }
        pointer
    }

    /// Every object that a pointer may be derived from, through selects and phis. None if there are too many.
    pub fn underlying_objects(self, pointer: Value) -> Option<SmallVec<Value, 4>> {
        let mut pending: SmallVec<Value, 8> = SmallVec::from([pointer]);
        let (mut seen, mut objects) = (SmallVec::<Value, 8>::new(), SmallVec::new());
        while let Some(object) = pending.pop().map(|pointer| self.underlying_object(pointer)) {
            if seen.contains(&object) {
                continue;
            } else if seen.len() == MAX_MERGED {
                return None;
            }
            seen.push(object);
            match (self.select(object), self.phi(object)) {
                (Some(select), _) => pending.extend([select.if_true, select.if_false]),
                (_, Some(phi)) => pending.extend(self.body.incoming(phi).map(|(value, _)| value)),
                _ => objects.push(object),
            }
        }
        Some(objects)
    }

    /// The size of a stack slot, a `byval` parameter or a variable.
    pub fn object_size(self, object: Value) -> Option<u64> {
        let size_of =
            |ty| self.module.layout(ty).ok().filter(|layout| !layout.scalable).map(|layout| layout.alloc_size());
        match (object, self.definition(object)) {
            (_, Some((Op::Alloca { allocated, .. }, &[count]))) => {
                size_of(allocated)?.checked_mul(self.module.as_u64(count.as_const()?)?)
            }
            (Value::Const(constant), _) => {
                let global = self.module.global(self.module.as_global(constant)?);
                size_of(global.as_variable().map(|_| global.value_type)?)
            }
            _ if let Attr::Type(_, ty) = self.attribute(object, AttrKind::ByVal)? => size_of(ty),
            _ => None,
        }
    }

    /// Whether an instruction is a stack slot of fixed size in the entry block.
    pub fn is_static_alloca(self, inst: InstId) -> bool {
        matches!(self.body[inst].op, Op::Alloca { .. })
            && self.int(self.body.operands(inst)[0]).is_some()
            && !self.body[inst].flags.contains(Flags::INALLOCA)
            && self.body.block_of(inst) == Some(self.body.entry())
    }

    /// Whether a value is the result of a call that returns fresh memory.
    pub fn is_fresh_allocation(self, value: Value) -> bool {
        value.as_inst().is_some() && self.attribute(value, AttrKind::NoAlias).is_some()
    }
}
