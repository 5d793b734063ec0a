//! Vector instructions that only rename a register or a part of one.

use std::ops::Range;

use optsim_ir::{Arch, BinaryOp, Body, CastOp, InstId, Module, Op, Type, TypeId, Value};

use super::features::Features;
use super::{Target, is_binary, only_user};
use crate::fold;

/// The width of the widest vector register that code uses. Processors with both kinds of AVX-512 prefer 256 bits.
pub(super) fn register_bits(features: &Features) -> u64 {
    match (features.has("avx"), features.has("avx512f") && !features.has("avx512vl")) {
        (_, true) => 512,
        (true, _) => 256,
        _ => 128,
    }
}

/// A fixed vector type.
#[derive(Clone, Copy)]
struct Shape {
    lanes: u64,
    lane_bits: u64,
    lane_type: TypeId,
}

impl Shape {
    fn of(module: &Module, ty: TypeId) -> Option<Self> {
        let Type::Vector { element, len, scalable: false } = *module.ty(ty) else { return None };
        Some(Self { lanes: len.into(), lane_bits: module.layout(element).ok()?.bits, lane_type: element })
    }

    fn bits(self) -> u64 {
        self.lanes * self.lane_bits
    }
}

impl Target {
    /// How many of a vector's lanes one register holds.
    fn lanes_per_register(&self, shape: Shape) -> u64 {
        (self.vector_bits / shape.lane_bits.max(8)).max(1)
    }

    /// Whether a vector type fills exactly one register.
    pub(super) fn is_native_vector(&self, module: &Module, ty: TypeId) -> bool {
        let narrowest = if self.arch == Arch::AArch64 { 64 } else { 128 };
        let is_register = |bits: u64| bits.is_power_of_two() && (narrowest..=self.vector_bits).contains(&bits);
        Shape::of(module, ty).is_none_or(|shape| (8..=64).contains(&shape.lane_bits) && is_register(shape.bits()))
    }

    /// A floating-point scalar lives in the first lane of a vector register.
    pub(super) fn is_lane_access_free(&self, module: &Module, body: &Body, inst: InstId) -> bool {
        let operands = body.operands(inst);
        let lane = operands.last().and_then(|lane| module.as_u64(lane.as_const()?));
        let shape = Shape::of(module, body.type_of(module, operands[0])).filter(|_| !self.is_generic());
        let Some((shape, lane)) = shape.zip(lane) else { return false };
        let is_first = lane.is_multiple_of(self.lanes_per_register(shape));
        if self.arch == Arch::AArch64 {
            return is_first && module.int_bits(shape.lane_type).is_none();
        }
        let is_float = matches!(module.ty(shape.lane_type), Type::Float(_));
        let is_in_place = match *operands {
            [vector, scalar, _] => is_undefined(module, vector) && (is_float || is_load(body, scalar)),
            _ => is_float,
        };
        shape.lanes == 1 || is_first && is_in_place
    }

    /// A shuffle is free if it only picks whole registers.
    pub(super) fn is_shuffle_free(&self, module: &Module, body: &Body, shuffle: InstId) -> bool {
        let &[left, _, Value::Const(mask)] = body.operands(shuffle) else { return false };
        let shapes = Shape::of(module, body.type_of(module, left)).zip(Shape::of(module, body[shuffle].ty));
        let Some((from, to)) = shapes.filter(|_| !fold::is_undefined(module, mask)) else {
            return fold::is_undefined(module, mask);
        };
        // Whether some of the result's lanes, where defined, are a run of the operands' from a multiple of `unit`.
        let is_copy = |places: Range<u64>, unit: u64| {
            let start = |place: u64| {
                let (lane, offset) = (module.as_u64(module.element(mask, place)?)?, place - places.start);
                Some(lane.checked_sub(offset).filter(|start| start.is_multiple_of(unit) && offset < from.lanes))
            };
            let mut starts = places.clone().filter_map(start);
            starts.next().is_none_or(|first| first.is_some() && starts.all(|other| other == first))
        };
        let register = self.lanes_per_register(from);
        match self.arch {
            _ if is_copy(0..to.lanes, from.lanes) => to.lanes >= from.lanes || !self.is_generic(),
            Arch::X86 | Arch::X86_64 if from.lanes.is_multiple_of(register) => {
                (0..to.lanes).step_by(register as usize).all(|at| is_copy(at..to.lanes.min(at + register), register))
            }
            Arch::AArch64 => to.lanes == from.lanes && from.lanes > register && is_copy(0..to.lanes, register),
            _ => false,
        }
    }

    /// Narrow lanes are kept widened, so some truncations change nothing. AArch64 also extends within arithmetic.
    pub(super) fn is_vector_resize_free(&self, module: &Module, body: &Body, cast: InstId, op: CastOp) -> bool {
        let from = Shape::of(module, body.type_of(module, body.operands(cast)[0]));
        let Some((from, to)) = from.zip(Shape::of(module, body[cast].ty)) else { return false };
        let is_byte_mask = to.lane_bits == 1 && from.lane_bits == 8 && from.lanes >= 16;
        match (self.arch, op) {
            (Arch::AArch64, CastOp::Trunc) => is_byte_mask || from.bits() <= 64,
            (Arch::AArch64, _) => {
                let is_doubling = to.lane_bits == 2 * from.lane_bits;
                from.lane_bits >= 8
                    && to.lane_bits <= 64
                    && to.bits() >= 128
                    && is_widened_by_user(body, cast, is_doubling)
            }
            (_, CastOp::Trunc) => is_byte_mask || from.lanes == 1 || to.lane_bits == 1 && from.bits() == 128,
            _ => op == CastOp::ZExt && from.lanes == 1 && (from.lane_bits, to.lane_bits) == (32, 64),
        }
    }
}

/// Whether an extension's only user has a form that widens both of its operands or, in a sum, the second.
fn is_widened_by_user(body: &Body, extension: InstId, is_doubling: bool) -> bool {
    let Some(user) = only_user(body, extension) else { return false };
    let is_alike = |operand: &Value| operand.as_inst().is_some_and(|other| body[other].op == body[extension].op);
    let is_sum = is_binary(body, user, BinaryOp::Add) || is_binary(body, user, BinaryOp::Sub);
    (is_sum || is_binary(body, user, BinaryOp::Mul)) && body.operands(user).iter().all(is_alike)
        || is_sum && is_doubling && body.operands(user)[1] == extension.into()
}

fn is_undefined(module: &Module, value: Value) -> bool {
    value.as_const().is_some_and(|constant| fold::is_undefined(module, constant))
}

fn is_load(body: &Body, value: Value) -> bool {
    value.as_inst().is_some_and(|inst| matches!(body[inst].op, Op::Load(_)))
}
