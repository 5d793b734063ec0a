//! The values of integer and floating-point literals.

use bstr::ByteSlice;
use num_bigint::BigInt;
use optsim_ir::{Constant, FloatKind, Int};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

/// Reading decimal digits takes quadratic time. This many are enough for an `i65536`.
const MAX_DIGITS: usize = 20_000;

fn check_length(text: &[u8]) -> Result<(), String> {
    if text.len() > MAX_DIGITS {
        return Err(format!("this number is longer than the limit of {MAX_DIGITS} digits"));
    }
    Ok(())
}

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
    check_length(text)?;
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
    check_length(text)?;
    let text = text.to_str_lossy();
    let bits = if let Some(digits) = text.strip_prefix("f0x") {
        u128::from_str_radix(digits, 16).ok().filter(|bits| bits.bit_width() <= kind.bits())
    } else if let Some(digits) = text.strip_prefix("0x") {
        from_tagged_bits(digits.as_bytes(), kind)
    } else {
        match kind {
            FloatKind::Half => from_value::<Half>(&text),
            FloatKind::BFloat => from_value::<BFloat>(&text),
            FloatKind::Float => from_value::<Single>(&text),
            // In a double, opt lets a decimal that is out of range become zero or infinity.
            FloatKind::Double if let Ok(double) = text.parse::<f64>() => Some(double.to_bits().into()),
            FloatKind::Double => from_value::<Double>(&text),
            FloatKind::X86Fp80 => from_value::<X87DoubleExtended>(&text),
            FloatKind::Fp128 => from_value::<Quad>(&text),
            FloatKind::PpcFp128 => from_value::<DoubleDouble>(&text),
        }
    };
    bits.ok_or_else(|| format!("`{text}` is not a value of type `{}`", kind.keyword()))
}

/// An infinity, a NaN, or the value nearest to a decimal that is within the format's range.
fn from_value<T: Float>(text: &str) -> Option<u128> {
    let payload = |digits: &str| {
        let payload = u128::from_str_radix(digits.strip_suffix(')')?, 16).ok()?;
        (payload.bit_width() as usize <= T::PRECISION - 2).then_some(payload)
    };
    let magnitude = match text.trim_start_matches(['+', '-']) {
        "inf" => T::INFINITY,
        "qnan" => T::qnan(None),
        nan if let Some(digits) = nan.strip_prefix("nan(0x") => T::qnan(Some(payload(digits)?)),
        nan if let Some(digits) = nan.strip_prefix("snan(0x") => T::snan(Some(payload(digits)?)),
        decimal => {
            let StatusAnd { status, value } = T::from_str_r(decimal, Round::NearestTiesToEven).ok()?;
            let is_out_of_range = value.is_infinite() || value.is_zero() && status != Status::OK;
            (!is_out_of_range).then_some(value)?
        }
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude }.to_bits())
}

/// What follows `0x`: a letter that names the format and then its bits, or the bits of a double.
fn from_tagged_bits(text: &[u8], kind: FloatKind) -> Option<u128> {
    let hex = |digits: &[u8]| match digits {
        [] => Some(0),
        _ => u64::from_str_radix(digits.to_str().ok()?, 16).ok().map(u128::from),
    };
    let split = |digits: &[u8], at: usize| {
        let (first, second) = digits.split_at(at.min(digits.len()));
        hex(first).zip(hex(second))
    };
    match (text, kind) {
        ([b'H', digits @ ..], FloatKind::Half) | ([b'R', digits @ ..], FloatKind::BFloat) => {
            hex(digits).filter(|bits| *bits <= 0xffff)
        }
        ([b'K', digits @ ..], FloatKind::X86Fp80) => split(digits, 4).map(|(high, low)| high << 64 | low),
        ([b'L', digits @ ..], FloatKind::Fp128) | ([b'M', digits @ ..], FloatKind::PpcFp128) => {
            split(digits, if digits.len() < 16 { 0 } else { 16 }).map(|(low, high)| high << 64 | low)
        }
        (digits, _) => hex(digits).and_then(|double| from_double(double, kind)),
    }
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
