//! Conversions that need no instruction, because the register already holds the result or a neighbour does the work.

use optsim_ir::{Arch, BinaryOp, Body, CastOp, InstId, Module, Op, TypeId, Use, Value};

use super::addressing::strides;
use super::{Target, is_binary};

impl Target {
    pub(super) fn is_cast_free(&self, module: &Module, body: &Body, cast: InstId, op: CastOp) -> bool {
        let source = body.operands(cast)[0];
        let (from, to) = (body.type_of(module, source), body[cast].ty);
        let bits = |ty| module.layout(ty).map_or(0, |layout| layout.bits as u32);
        let is_native = |bits| module.data_layout().native_ints.contains(&bits);
        let (from_bits, to_bits) = (bits(module.scalar_type(from)), bits(module.scalar_type(to)));
        match op {
            CastOp::BitCast => true,
            CastOp::IntToPtr => is_native(from_bits) && from_bits <= to_bits,
            CastOp::PtrToInt | CastOp::PtrToAddr => {
                is_native(to_bits) && (to_bits >= from_bits || op == CastOp::PtrToAddr)
            }
            CastOp::Trunc if self.is_generic() => is_native(bits(to)),
            _ if self.is_generic() => false,
            CastOp::AddrSpaceCast if self.arch == Arch::AArch64 => from_bits == to_bits,
            // On x86 the spaces from 256 up are segments, or pointers of another size.
            CastOp::AddrSpaceCast => {
                [from, to].iter().all(|ty| module.address_space(module.scalar_type(*ty)) < Some(256))
            }
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt if module.is_vector(to) => {
                self.is_vector_resize_free(module, body, cast, op)
            }
            CastOp::Trunc => {
                let (from, to) = (self.int_register(from_bits), self.int_register(to_bits));
                self.arch != Arch::AArch64 || is_native(to_bits) || from.bits > to.bits || from == to
            }
            CastOp::ZExt | CastOp::SExt => {
                // Writing the low half of a register clears the high half.
                let is_low_half = self.int_register(from_bits).bits == 32 && self.int_register(to_bits).bits == 64;
                let is_loaded = source.as_inst().is_some_and(|source| matches!(body[source].op, Op::Load(_)));
                op == CastOp::ZExt && is_low_half
                    || is_loaded && self.has_extending_load(op, from_bits, to_bits)
                    || self.arch == Arch::AArch64 && body.uses(cast).all(|at| extends_operand(module, body, at, from))
            }
            _ => false,
        }
    }

    fn has_extending_load(&self, op: CastOp, from_bits: u32, to_bits: u32) -> bool {
        let is_loadable = match from_bits {
            1 => op == CastOp::ZExt,
            2 | 4 => op == CastOp::SExt,
            _ => from_bits.is_power_of_two(),
        };
        is_loadable && to_bits.is_power_of_two() && self.int_register(to_bits).count == 1
    }
}

/// Whether an AArch64 instruction can extend this operand from the type `narrow` by itself, or needs only that part.
fn extends_operand(module: &Module, body: &Body, at: Use, narrow: TypeId) -> bool {
    let operands = body.operands(at.user);
    match body[at.user].op {
        Op::Cast(CastOp::Trunc) => body[at.user].ty == narrow,
        Op::GetElementPtr(source) => {
            // The index is shifted, by one to four bits.
            let stride = at.operand.checked_sub(1).and_then(|index| strides(module, source, &operands[1..]).nth(index));
            let size = stride.and_then(|stride| module.layout(stride.element).ok());
            size.is_some_and(|size| !size.scalable && (1..=4).contains(&size.store_size().trailing_zeros()))
        }
        _ => {
            is_binary(body, at.user, BinaryOp::Shl)
                && matches!(operands[1], Value::Const(by) if module.as_int(by).is_some())
        }
    }
}
