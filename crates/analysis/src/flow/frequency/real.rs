//! Positive reals with 64 significant bits, rounded half up. An `f64` has too few bits to give LLVM's integers.

use std::fmt;
use std::ops::{Div, Mul};

use num_bigint::BigUint;

/// `digits × 2^exponent`, with the top bit of `digits` set. So the derived order is that of the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Real {
    exponent: i64,
    digits: u64,
}

impl Real {
    pub(super) const ONE: Self = Self::power_of_two(0);

    pub(super) const fn power_of_two(exponent: i64) -> Self {
        Self { exponent: exponent - 63, digits: 1 << 63 }
    }

    /// The nearest to `digits × 2^exponent`, which is not 0.
    pub(super) fn new(digits: u128, exponent: i64) -> Self {
        let exponent = exponent + 64 - i64::from(digits.leading_zeros());
        let digits = digits << digits.leading_zeros();
        let rounded = ((digits >> 64) as u64).checked_add((digits >> 63) as u64 & 1);
        rounded.map_or(Self::power_of_two(exponent + 64), |digits| Self { exponent, digits })
    }

    /// The whole part of a value below 2⁶⁴.
    pub(super) fn floor(self) -> u64 {
        u32::try_from(-self.exponent).ok().and_then(|shift| self.digits.checked_shr(shift)).unwrap_or(0)
    }
}

impl Mul for Real {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(u128::from(self.digits) * u128::from(other.digits), self.exponent + other.exponent)
    }
}

impl Div for Real {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let (dividend, divisor) = (u128::from(self.digits) << 64, u128::from(other.digits));
        // The quotient may have only 64 bits, and rounding needs one more.
        let digits = dividend / divisor * 2 + dividend % divisor * 2 / divisor;
        Self::new(digits, self.exponent - other.exponent - 65)
    }
}

/// As LLVM shows a frequency: five significant digits, but at least one after the point.
impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SIGNIFICANT: usize = 5;
        // Exactly: a binary fraction of n places has n decimal places.
        let places = (-self.exponent).max(1) as usize;
        let exact = (BigUint::from(self.digits) * BigUint::from(5u8).pow(places as u32))
            << (self.exponent + places as i64) as usize;
        let has_point = (-127..=0).contains(&self.exponent);
        let excess = exact.to_string().len().saturating_sub(SIGNIFICANT);
        let dropped = if has_point { excess.min(places - 1) } else { excess };
        let unit = BigUint::from(10u8).pow(dropped as u32);
        let digits = ((exact + &unit / 2u8) / unit).to_string();
        let places = places as i64 - dropped as i64;

        let padded = format!("{digits:0>width$}", width = if has_point { places as usize + 1 } else { 1 });
        let (whole, fraction) = padded.split_at(if has_point { padded.len() - places as usize } else { 1 });
        write!(f, "{whole}.{:0<1}", fraction.trim_end_matches('0'))?;
        if has_point { Ok(()) } else { write!(f, "E{:+}", digits.len() as i64 - 1 - places) }
    }
}
