//! Floating-point arithmetic, in each format's own precision.

use std::cmp::Ordering;

use optsim_ir::{BinaryOp, ConstId, Constant, FloatKind, FloatPredicate, Int, Intrinsic, Module, Type, TypeId};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round as Rounding, Status};

use super::is_undefined;

/// Evaluates `$body` with `$format` as the type of `$kind`. PowerPC's pair of doubles is not folded.
macro_rules! in_format {
    ($kind:expr, $format:ident => $body:expr) => {
        in_format!(@ $kind, $format, $body, Half Half, BFloat BFloat, Float Single, Double Double,
            X86Fp80 X87DoubleExtended, Fp128 Quad)
    };
    (@ $kind:expr, $format:ident, $body:expr, $($variant:ident $ty:ty),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = $ty;
                $body
            })*
            FloatKind::PpcFp128 => return None,
        }
    };
}

fn kind_of(module: &Module, ty: TypeId) -> Option<FloatKind> {
    if let Type::Float(kind) = module.ty(ty) { Some(*kind) } else { None }
}

fn read<F: Float>(module: &Module, constant: ConstId) -> Option<F> {
    if let Constant::Float(bits) = module.constant(constant) { Some(F::from_bits(*bits)) } else { None }
}

fn write(module: &Module, ty: TypeId, value: impl Float) -> ConstId {
    module.intern_constant(ty, Constant::Float(value.to_bits()))
}

/// A scalar in the widest format, which holds every other exactly.
pub(crate) fn widened(module: &Module, constant: ConstId) -> Option<Quad> {
    let kind = kind_of(module, module.constant_type(constant))?;
    Some(in_format!(kind, F => read::<F>(module, constant)?.convert(&mut false).value))
}

/// The nearest value of a scalar type.
pub(crate) fn narrowed(module: &Module, ty: TypeId, value: Quad) -> Option<ConstId> {
    Some(in_format!(kind_of(module, ty)?, F => write(module, ty, FloatConvert::<F>::convert(value, &mut false).value)))
}

pub(super) fn binary(module: &Module, op: BinaryOp, left: ConstId, right: ConstId) -> Option<ConstId> {
    let ty = module.constant_type(left);
    if is_undefined(module, left) || is_undefined(module, right) {
        let negates = op == BinaryOp::FSub && widened(module, left).is_some_and(Quad::is_neg_zero);
        return if left == right || negates { Some(module.undef(ty)) } else { narrowed(module, ty, Quad::NAN) };
    }
    in_format!(kind_of(module, ty)?, F => {
        let (a, b) = (read::<F>(module, left)?, read::<F>(module, right)?);
        let result = match op {
            BinaryOp::FAdd => a + b,
            BinaryOp::FSub => a - b,
            BinaryOp::FMul => a * b,
            BinaryOp::FDiv => a / b,
            _ => a.c_fmod(b),
        };
        Some(write(module, ty, result.value))
    })
}

pub(super) fn negate(module: &Module, value: ConstId) -> Option<ConstId> {
    let ty = module.constant_type(value);
    if is_undefined(module, value) {
        return Some(value);
    }
    Some(in_format!(kind_of(module, ty)?, F => write(module, ty, -read::<F>(module, value)?)))
}

pub(super) fn compare(module: &Module, predicate: FloatPredicate, left: ConstId, right: ConstId) -> Option<ConstId> {
    use FloatPredicate::*;
    let order = match (module.constant(left), module.constant(right)) {
        _ if matches!(predicate, False | True) => None,
        (Constant::Poison, _) | (_, Constant::Poison) => return Some(module.poison(TypeId::I1)),
        (Constant::Undef, _) | (_, Constant::Undef) if matches!(predicate, Oeq | One | Ueq | Une) => {
            return Some(module.undef(TypeId::I1));
        }
        (Constant::Undef, _) | (_, Constant::Undef) => None,
        _ => widened(module, left)?.partial_cmp(&widened(module, right)?),
    };
    let outcome = match order {
        Some(Ordering::Equal) => Oeq,
        Some(Ordering::Greater) => Ogt,
        Some(Ordering::Less) => Olt,
        None => Uno,
    };
    Some(module.bool(predicate as u8 & outcome as u8 != 0))
}

pub(super) fn from_int(module: &Module, value: Int, signed: bool, ty: TypeId) -> Option<ConstId> {
    in_format!(kind_of(module, ty)?, F => {
        let converted = if signed { F::from_i128(value.signed()) } else { F::from_u128(value.unsigned()) };
        Some(write(module, ty, converted.value))
    })
}

/// Rounds towards zero. A value that does not fit gives poison, or with `saturate` the nearest that does.
pub(super) fn to_int(module: &Module, value: ConstId, signed: bool, saturate: bool, ty: TypeId) -> Option<ConstId> {
    let (value, bits) = (widened(module, value)?, module.int_bits(ty).filter(|bits| *bits <= 128)?);
    let result =
        if signed { value.to_i128(bits as usize).map(|int| int as u128) } else { value.to_u128(bits as usize) };
    let fits = saturate || !result.status.contains(Status::INVALID_OP);
    Some(if fits { module.intern_int(Int::new(bits, result.value)) } else { module.poison(ty) })
}

/// An intrinsic whose operands and result are all of type `ty`.
pub(super) fn intrinsic(module: &Module, intrinsic: Intrinsic, ty: TypeId, args: &[ConstId]) -> Option<ConstId> {
    use Intrinsic::*;
    let exact = in_format!(kind_of(module, ty)?, F => {
        let arg = |index: usize| read::<F>(module, *args.get(index)?);
        let x = arg(0)?;
        let result = match intrinsic {
            Fabs => Some(x.abs()),
            Copysign => Some(x.copy_sign(arg(1)?)),
            Floor => Some(x.round_to_integral(Rounding::TowardNegative).value),
            Ceil => Some(x.round_to_integral(Rounding::TowardPositive).value),
            Trunc => Some(x.round_to_integral(Rounding::TowardZero).value),
            Round => Some(x.round_to_integral(Rounding::NearestTiesToAway).value),
            Rint | Nearbyint | Roundeven => Some(x.round_to_integral(Rounding::NearestTiesToEven).value),
            Minnum | Minimumnum => Some(x.min(arg(1)?)),
            Maxnum | Maximumnum => Some(x.max(arg(1)?)),
            Minimum => Some(x.minimum(arg(1)?)),
            Maximum => Some(x.maximum(arg(1)?)),
            Fma | Fmuladd => Some(x.mul_add(arg(1)?, arg(2)?).value),
            _ => None,
        };
        result.map(|result| write(module, ty, result))
    });
    exact.or_else(|| through_host(module, intrinsic, ty, args))
}

/// Like LLVM, takes elementary functions from the host's doubles, and declines where those raise an error.
fn through_host(module: &Module, intrinsic: Intrinsic, ty: TypeId, args: &[ConstId]) -> Option<ConstId> {
    use Intrinsic::*;
    let arg = |index: usize| {
        let value: Double = widened(module, *args.get(index)?)?.convert(&mut false).value;
        Some(f64::from_bits(value.to_bits() as u64))
    };
    let x = arg(0).filter(|x| x.is_finite() && kind_of(module, ty).is_some_and(|kind| kind.bits() <= 64))?;
    let result = match intrinsic {
        Sqrt => x.sqrt(),
        Sin => x.sin(),
        Cos => x.cos(),
        Tan => x.tan(),
        Atan => x.atan(),
        Sinh => x.sinh(),
        Cosh => x.cosh(),
        Exp => x.exp(),
        Exp2 => x.exp2(),
        Exp10 => 10f64.powf(x),
        Log => x.ln(),
        Log2 => x.log2(),
        Log10 => x.log10(),
        Pow => x.powf(arg(1)?),
        Powi => x.powf(module.as_int(*args.get(1)?)?.signed() as f64),
        _ => return None,
    };
    let wide = Double::from_bits(result.to_bits().into()).convert_r(Rounding::NearestTiesToEven, &mut false);
    result.is_finite().then(|| narrowed(module, ty, wide.value))?
}
