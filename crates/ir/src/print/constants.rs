//! Constants.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::Double;

use super::writer::{Writer, spellings};
use crate::{ConstExpr, ConstId, Constant, Flags, FloatKind, InlineAsm, Op, Type, TypeId};

impl Writer<'_> {
    pub(super) fn typed_constant(&mut self, id: ConstId) -> &mut Self {
        self.ty(self.context.constant_type(id)).put(" ").constant(id)
    }

    /// An integer constant as a signed number, even an `i1`.
    pub(super) fn integer(&mut self, id: ConstId) -> &mut Self {
        match self.context.constant(id) {
            Constant::Int(value) if value.bits() <= 64 => self.number(value.signed() as i64),
            Constant::Int(value) => self.number(value.signed()),
            Constant::WideInt(value) => self.put(value.to_string()),
            _ => self,
        }
    }

    pub(super) fn constant(&mut self, id: ConstId) -> &mut Self {
        let ty = self.context.constant_type(id);
        match (self.context.constant(id), self.context.ty(ty)) {
            (Constant::Int(value), Type::Int(1)) => self.put(if value.unsigned() == 0 { "false" } else { "true" }),
            (Constant::Int(_) | Constant::WideInt(_), _) => self.integer(id),
            (Constant::Global(global), _) => self.global_name(*global),
            (Constant::Float(bits), Type::Float(kind)) => self.put(spell_float(*bits, *kind)),
            (Constant::Zero, Type::Ptr(_)) => self.put("null"),
            (Constant::Zero, Type::Token) => self.put("none"),
            (Constant::Zero | Constant::Float(_), _) => self.put("zeroinitializer"),
            (Constant::Undef, _) => self.put("undef"),
            (Constant::Poison, _) => self.put("poison"),
            (Constant::Bytes(bytes), _) => self.put("c").string(bytes),
            (Constant::Aggregate(elements), Type::Array { .. }) => self.put("[").constants(elements).put("]"),
            (Constant::Aggregate(elements), Type::Vector { .. }) => self.put("<").constants(elements).put(">"),
            (Constant::Aggregate(fields), _) => {
                let packed = self.context.struct_body(ty).is_some_and(|body| body.packed);
                self.braces(packed, fields, |out, field| out.typed_constant(*field))
            }
            (Constant::Splat(lane), _) => self.splat(*lane, ty, false),
            (Constant::Expr(expr), _) => self.expression(expr, ty),
            (Constant::BlockAddress(function, block), _) => match self.numbering().labels.get(&(*function, *block)) {
                Some(label) => self.put("blockaddress(").global_name(*function).put(", %").put(label).put(")"),
                // What LLVM leaves in the place of the address of a deleted block.
                None => self.put("inttoptr (i32 1 to ").ty(ty).put(")"),
            },
            (Constant::DsoLocalEquivalent(global), _) => self.put("dso_local_equivalent ").constant(*global),
            (Constant::NoCfi(global), _) => self.put("no_cfi ").constant(*global),
            (Constant::PtrAuth(operands), _) => self.put("ptrauth (").constants(operands).put(")"),
            (Constant::InlineAsm(assembly), _) => self.assembly(assembly),
        }
    }

    fn constants(&mut self, constants: &[ConstId]) -> &mut Self {
        self.list(", ", constants, |out, constant| out.typed_constant(*constant))
    }

    /// The mask of a `shufflevector`.
    pub(super) fn mask(&mut self, mask: ConstId) -> &mut Self {
        let ty = self.context.constant_type(mask);
        match self.context.constant(mask) {
            Constant::Splat(lane) => self.ty(ty).put(" ").splat(*lane, ty, true),
            _ => self.typed_constant(mask),
        }
    }

    /// LLVM shortens only vectors of numbers, and no masks. The others are spelled out here too, if they are short.
    fn splat(&mut self, lane: ConstId, vector: TypeId, is_mask: bool) -> &mut Self {
        const MAX_SPELLED_LANES: u64 = 1024;
        let is_number =
            matches!(self.context.constant(lane), Constant::Int(_) | Constant::WideInt(_) | Constant::Float(_));
        match self.context.element_count(vector).filter(|len| (is_mask || !is_number) && *len <= MAX_SPELLED_LANES) {
            Some(len) => self.put("<").list(", ", 0..len, |out, _| out.typed_constant(lane)).put(">"),
            None => self.put("splat (").typed_constant(lane).put(")"),
        }
    }

    fn expression(&mut self, expr: &ConstExpr, ty: TypeId) -> &mut Self {
        self.put(expr.op.keyword()).flags_and_predicate(expr.op, expr.flags);
        if let Some((start, end)) = expr.in_range {
            self.put(" inrange(").number(start).put(", ").number(end).put(")");
        }
        self.put(" (");
        if let Op::GetElementPtr(stepped) = expr.op {
            self.ty(stepped).put(", ");
        }
        self.constants(&expr.operands);
        if let Op::Cast(_) = expr.op {
            self.put(" to ").ty(ty);
        }
        self.put(")")
    }

    /// The words between an opcode and its operands, each after a space.
    #[inline]
    pub(super) fn flags_and_predicate(&mut self, op: Op, flags: Flags) -> &mut Self {
        self.list("", spellings(Flags::SPELLINGS, flags), |out, word| out.put(" ").put(word));
        match op {
            Op::ICmp(predicate) => self.put(" ").put(predicate.keyword()),
            Op::FCmp(predicate) => self.put(" ").put(predicate.keyword()),
            Op::AtomicRmw(operation, _) => self.put(" ").put(operation.keyword()),
            _ => self,
        }
    }

    fn assembly(&mut self, assembly: &InlineAsm) -> &mut Self {
        self.put("asm ").put_if(assembly.side_effect, "sideeffect ").put_if(assembly.align_stack, "alignstack ");
        self.put_if(assembly.intel_dialect, "inteldialect ").put_if(assembly.unwind, "unwind ");
        self.symbol(assembly.text).put(", ").symbol(assembly.constraints)
    }
}

fn spell_float(bits: u128, kind: FloatKind) -> String {
    let (high, low) = ((bits >> 64) as u64, bits as u64);
    let double = match kind {
        FloatKind::Half => return format!("0xH{low:04X}"),
        FloatKind::BFloat => return format!("0xR{low:04X}"),
        FloatKind::X86Fp80 => return format!("0xK{high:04X}{low:016X}"),
        FloatKind::Fp128 => return format!("0xL{low:016X}{high:016X}"),
        FloatKind::PpcFp128 => return format!("0xM{low:016X}{high:016X}"),
        FloatKind::Double => f64::from_bits(low),
        // Widening by hand keeps a NaN's payload, and keeps it signalling.
        FloatKind::Float if f32::from_bits(low as u32).is_nan() => {
            f64::from_bits((low >> 31) << 63 | 0x7ff << 52 | (low & 0x7f_ffff) << 29)
        }
        FloatKind::Float => f32::from_bits(low as u32).into(),
    };
    // Decimal only where six digits give the value back exactly. LLVM's rounding to six is not quite Rust's.
    let decimal = format!("{:#1$.6}", Double::from_bits(double.to_bits().into()), 0);
    if double.is_finite() && decimal.parse() == Ok(double) { decimal } else { format!("0x{:X}", double.to_bits()) }
}
