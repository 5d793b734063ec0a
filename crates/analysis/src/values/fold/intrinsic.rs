//! Calls to intrinsics.

use optsim_ir::Intrinsic::{self, *};
use optsim_ir::{BinaryOp, ConstId, Constant, Int, Module, TypeId};

use super::integer::{mask, of_type, sign_bit};
use super::{aggregate, binary, float, is_poison, is_undefined, lanewise};

/// Whether some calls of an intrinsic fold, once their arguments are constants.
pub fn can_fold_intrinsic(intrinsic: Intrinsic) -> bool {
    (intrinsic <= StripInvariantGroup && !matches!(intrinsic, Ptrmask | ArithmeticFence))
        || matches!(intrinsic, IsConstant | LaunderInvariantGroup)
}

/// The value of a call that returns `ty`.
pub(crate) fn intrinsic(module: &Module, intrinsic: Intrinsic, ty: TypeId, args: &[ConstId]) -> Option<ConstId> {
    let first = *args.first().filter(|_| can_fold_intrinsic(intrinsic))?;
    match intrinsic {
        IsConstant => is_manifest(module, first).then(|| module.bool(true)),
        LaunderInvariantGroup | StripInvariantGroup => {
            (is_undefined(module, first) || (module.is_zero(first) && ty == TypeId::PTR)).then_some(first)
        }
        _ if args.iter().any(|arg| is_poison(module, *arg)) => Some(module.poison(ty)),
        _ if (SaddWithOverflow..=UmulWithOverflow).contains(&intrinsic) => {
            let (result, overflowed) = overflowing(intrinsic, module.as_int(first)?, module.as_int(*args.get(1)?)?);
            Some(module.aggregate(ty, &[module.intern_int(result), module.bool(overflowed)]))
        }
        _ if (VectorReduceAdd..=VectorReduceUmin).contains(&intrinsic) => reduce(module, intrinsic, ty, first),
        _ => lanewise(module, ty, args, |ty, lanes| match intrinsic {
            FptosiSat | FptouiSat => float::to_int(module, lanes[0], intrinsic == FptosiSat, true, ty),
            _ if module.int_bits(ty).is_some() => of_integers(module, intrinsic, ty, lanes),
            _ => float::intrinsic(module, intrinsic, ty, lanes),
        }),
    }
}

/// Whether a constant is known before linking.
fn is_manifest(module: &Module, constant: ConstId) -> bool {
    match module.constant(constant) {
        Constant::Global(_) | Constant::BlockAddress(..) => false,
        other => other.operands().iter().all(|part| is_manifest(module, *part)),
    }
}

/// The wrapped result of a `with.overflow` or saturating operation, and whether it did wrap.
fn overflowing(intrinsic: Intrinsic, left: Int, right: Int) -> (Int, bool) {
    let (a, b, x, y) = (left.unsigned(), right.unsigned(), left.signed(), right.signed());
    let unsigned = |(value, wrapped): (u128, bool)| {
        let result = Int::new(left.bits(), value);
        (result, wrapped || result.unsigned() != value)
    };
    let signed = |(value, wrapped): (i128, bool)| {
        let result = Int::new(left.bits(), value as u128);
        (result, wrapped || result.signed() != value)
    };
    match intrinsic {
        SaddWithOverflow | SaddSat => signed(x.overflowing_add(y)),
        SsubWithOverflow | SsubSat => signed(x.overflowing_sub(y)),
        SmulWithOverflow => signed(x.overflowing_mul(y)),
        UaddWithOverflow | UaddSat => unsigned(a.overflowing_add(b)),
        UsubWithOverflow | UsubSat => unsigned(a.overflowing_sub(b)),
        _ => unsigned(a.overflowing_mul(b)),
    }
}

fn of_integers(module: &Module, intrinsic: Intrinsic, ty: TypeId, args: &[ConstId]) -> Option<ConstId> {
    let arg = |index: usize| module.as_int(*args.get(index)?);
    let first = arg(0)?;
    let (a, bits) = (first.unsigned(), first.bits());
    let value = match intrinsic {
        Ctlz | Cttz if a == 0 && arg(1)?.unsigned() == 1 => return Some(module.poison(ty)),
        Abs if a == sign_bit(bits) && arg(1)?.unsigned() == 1 => return Some(module.poison(ty)),
        Ctpop => a.count_ones().into(),
        Ctlz => (a.leading_zeros() - (128 - bits)).into(),
        Cttz => a.trailing_zeros().min(bits).into(),
        Abs => first.signed().unsigned_abs(),
        Bswap => a.swap_bytes() >> (128 - bits),
        Bitreverse => a.reverse_bits() >> (128 - bits),
        Umax => a.max(arg(1)?.unsigned()),
        Umin => a.min(arg(1)?.unsigned()),
        Smax => first.signed().max(arg(1)?.signed()) as u128,
        Smin => first.signed().min(arg(1)?.signed()) as u128,
        Ucmp => a.cmp(&arg(1)?.unsigned()) as i128 as u128,
        Scmp => first.signed().cmp(&arg(1)?.signed()) as i128 as u128,
        UaddSat | UsubSat | SaddSat | SsubSat => match (overflowing(intrinsic, first, arg(1)?), intrinsic) {
            ((result, false), _) => result.unsigned(),
            (_, UaddSat) => mask(bits),
            (_, UsubSat) => 0,
            _ => sign_bit(bits) - u128::from(first.signed() >= 0),
        },
        Fshl | Fshr => match ((arg(2)?.unsigned() % u128::from(bits)) as u32, arg(1)?.unsigned()) {
            (0, low) => {
                if intrinsic == Fshl {
                    a
                } else {
                    low
                }
            }
            (by, low) if intrinsic == Fshl => a << by | low >> (bits - by),
            (by, low) => a << (bits - by) | low >> by,
        },
        _ => return None,
    };
    of_type(module, ty, value)
}

fn reduce(module: &Module, reduction: Intrinsic, ty: TypeId, vector: ConstId) -> Option<ConstId> {
    let combine = |left, right| match reduction {
        VectorReduceAdd => binary(module, BinaryOp::Add, left, right),
        VectorReduceMul => binary(module, BinaryOp::Mul, left, right),
        VectorReduceAnd => binary(module, BinaryOp::And, left, right),
        VectorReduceOr => binary(module, BinaryOp::Or, left, right),
        VectorReduceXor => binary(module, BinaryOp::Xor, left, right),
        VectorReduceSmax => of_integers(module, Smax, ty, &[left, right]),
        VectorReduceSmin => of_integers(module, Smin, ty, &[left, right]),
        VectorReduceUmax => of_integers(module, Umax, ty, &[left, right]),
        _ => of_integers(module, Umin, ty, &[left, right]),
    };
    let lane = |index| module.element(vector, index).filter(|lane| module.as_int(*lane).is_some());
    let count = aggregate::small_count(module, module.constant_type(vector))?;
    (1..count).try_fold(lane(0)?, |total, index| combine(total, lane(index)?))
}
