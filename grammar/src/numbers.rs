//! The values of integer and floating-point literals.

use bstr::ByteSlice;
use num_bigint::BigInt;
use optsim_ir::{Constant, FloatKind, Int};
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

/// Reading decimal digits takes quadratic time. This many are enough for an `i65536`.
const MAX_DIGITS: usize = 20_000;

/// An integer literal, if it is decimal and small enough to need no big arithmetic.
#[inline]
pub(crate) fn small_integer(text: &[u8]) -> Option<i128> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    let add_digit = |value: u64, digit: &u8| value.checked_mul(10)?.checked_add((*digit as char).to_digit(10)?.into());
    Some(sign * i128::from(digits.iter().try_fold(0, add_digit)?))
}

/// An integer literal as a constant of `bits` bits. One that is too large wraps, as in LLVM.
pub(crate) fn integer(text: &[u8], bits: u32) -> Result<Constant, String> {
    if let (Some(value), ..=128) = (small_integer(text), bits) {
        return Ok(Constant::Int(Int::new(bits, value as u128)));
    }
    if text.len() > MAX_DIGITS {
        return Err(format!("this number is longer than the limit of {MAX_DIGITS} digits"));
    }
    let value = match text {
        [b'u', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16),
        // The highest bit that is set is the sign.
        [b's', b'0', b'x', digits @ ..] => {
            BigInt::parse_bytes(digits, 16).map(|value| signed(&value, value.bits().max(1)))
        }
        _ => BigInt::parse_bytes(text, 10),
    };
    let value = signed(&value.unwrap_or_default(), bits.into());
    Ok(match i128::try_from(&value) {
        Ok(value) if bits <= 128 => Constant::Int(Int::new(bits, value as u128)),
        _ => Constant::WideInt(value.into()),
    })
}

/// The low `bits` bits of a value, read as signed.
fn signed(value: &BigInt, bits: u64) -> BigInt {
    if value.bits() < bits {
        return value.clone();
    }
    let modulus = BigInt::from(1) << bits;
    let low: BigInt = value & (&modulus - 1);
    if low.bit(bits - 1) { low - modulus } else { low }
}

/// The bits of a floating-point literal in the format `kind`.
pub(crate) fn float(text: &[u8], kind: FloatKind) -> Result<u128, String> {
    let misfit = || format!("`{}` is not exactly a value of type `{}`", text.as_bstr(), kind.keyword());
    let hex = |digits: &[u8]| match digits {
        [] => Some(0),
        _ => u64::from_str_radix(digits.to_str().ok()?, 16).ok().map(u128::from),
    };
    let split = |digits: &[u8], at: usize| {
        let (first, second) = digits.split_at(at.min(digits.len()));
        hex(first).zip(hex(second))
    };
    let bits = match (text, kind) {
        ([b'0', b'x', b'H', digits @ ..], FloatKind::Half) | ([b'0', b'x', b'R', digits @ ..], FloatKind::BFloat) => {
            hex(digits).filter(|bits| *bits <= 0xffff)
        }
        ([b'0', b'x', b'K', digits @ ..], FloatKind::X86Fp80) => split(digits, 4).map(|(high, low)| high << 64 | low),
        ([b'0', b'x', b'L', digits @ ..], FloatKind::Fp128)
        | ([b'0', b'x', b'M', digits @ ..], FloatKind::PpcFp128) => {
            split(digits, if digits.len() < 16 { 0 } else { 16 }).map(|(low, high)| high << 64 | low)
        }
        ([b'0', b'x', digits @ ..], _) => hex(digits).and_then(|double| from_double(double, kind)),
        _ => (text.to_str().ok().and_then(|text| text.parse::<f64>().ok()))
            .and_then(|double| from_double(double.to_bits().into(), kind)),
    };
    bits.ok_or_else(misfit)
}

fn from_double(bits: u128, kind: FloatKind) -> Option<u128> {
    fn narrow<T: Float>(double: Double) -> Option<u128>
    where
        Double: FloatConvert<T>,
    {
        let mut inexact = false;
        let narrowed: T = double.convert(&mut inexact).value;
        // Conversion makes a signalling NaN quiet, and the text means it as written.
        let quiet_bit = if double.is_signaling() { 1 << (T::PRECISION - 2) } else { 0 };
        (!inexact).then_some(narrowed.to_bits() & !quiet_bit)
    }
    let double = Double::from_bits(bits);
    match kind {
        FloatKind::Double => Some(bits),
        FloatKind::Float => narrow::<Single>(double),
        FloatKind::Half => narrow::<Half>(double),
        FloatKind::BFloat => narrow::<BFloat>(double),
        FloatKind::X86Fp80 | FloatKind::Fp128 | FloatKind::PpcFp128 => None,
    }
}
