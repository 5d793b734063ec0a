//! The types that a flag can have, and how each is spelled.

use std::fmt;
use std::path::PathBuf;

/// What values a flag takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// True or false. The flag alone means true.
    Switch,
    /// A whole number within bounds.
    Integer {
        /// The least value.
        min: i128,
        /// The greatest value.
        max: i128,
    },
    /// A finite number that may have a fraction.
    Real,
    /// Any text.
    Text,
    /// The name of a file.
    Path,
    /// One of these names.
    Choice(&'static [&'static str]),
    /// Text with a syntax of its own.
    Other {
        /// What stands for a value in the help, such as `REGEX`.
        placeholder: &'static str,
        /// What is expected, such as "a regular expression".
        description: &'static str,
    },
}

impl ValueKind {
    /// What follows the flag's name in the help: `=N`, or nothing for a switch.
    pub fn suffix(self) -> String {
        match self {
            Self::Switch => String::new(),
            Self::Integer { .. } => "=N".to_owned(),
            Self::Real => "=X".to_owned(),
            Self::Text => "=TEXT".to_owned(),
            Self::Path => "=FILE".to_owned(),
            Self::Choice(names) => format!("={}", names.join("|")),
            Self::Other { placeholder, .. } => format!("={placeholder}"),
        }
    }
}

impl fmt::Display for ValueKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Switch => f.write_str("true or false"),
            Self::Integer { min, max } => write!(f, "a whole number from {min} to {max}"),
            Self::Real => f.write_str("a number"),
            Self::Text => f.write_str("text"),
            Self::Path => f.write_str("the name of a file"),
            Self::Choice(names) => write!(f, "one of {}", names.join(", ")),
            Self::Other { description, .. } => f.write_str(description),
        }
    }
}

/// Text that is no value of a flag's type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}, but found '{found}'")]
pub struct InvalidValue {
    /// What the flag takes.
    pub expected: ValueKind,
    /// What it was given.
    pub found: String,
}

/// A type that a flag can have.
pub trait FlagValue: Sized {
    /// What values the type has.
    const KIND: ValueKind;

    /// The value that `text` spells, if it spells one.
    fn parse(text: &str) -> Option<Self>;

    /// The text that spells this value, or `None` for a flag that was not given.
    fn to_flag(&self) -> Option<String>;

    /// [`parse`](Self::parse), with an error that says what was expected.
    fn from_flag(text: &str) -> Result<Self, InvalidValue> {
        Self::parse(text).ok_or_else(|| InvalidValue { expected: Self::KIND, found: text.to_owned() })
    }

    /// Takes one more use of the flag. For all but lists, the last use counts.
    fn update(&mut self, text: &str) -> Result<(), InvalidValue> {
        Self::from_flag(text).map(|value| *self = value)
    }
}

/// For flags that may be repeated.
impl<T: FlagValue> FlagValue for Vec<T> {
    const KIND: ValueKind = T::KIND;

    fn parse(text: &str) -> Option<Self> {
        T::parse(text).map(|item| vec![item])
    }

    fn to_flag(&self) -> Option<String> {
        self.iter().filter_map(T::to_flag).reduce(|list, item| list + " " + &item)
    }

    fn update(&mut self, text: &str) -> Result<(), InvalidValue> {
        T::from_flag(text).map(|item| self.push(item))
    }
}

/// For flags whose being given matters apart from their value.
impl<T: FlagValue> FlagValue for Option<T> {
    const KIND: ValueKind = T::KIND;

    fn parse(text: &str) -> Option<Self> {
        T::parse(text).map(Some)
    }

    fn to_flag(&self) -> Option<String> {
        self.as_ref()?.to_flag()
    }
}

impl FlagValue for bool {
    const KIND: ValueKind = ValueKind::Switch;

    fn parse(text: &str) -> Option<Self> {
        match text {
            "" | "1" | "true" | "True" | "TRUE" => Some(true),
            "0" | "false" | "False" | "FALSE" => Some(false),
            _ => None,
        }
    }

    fn to_flag(&self) -> Option<String> {
        Some(self.to_string())
    }
}

impl FlagValue for String {
    const KIND: ValueKind = ValueKind::Text;

    fn parse(text: &str) -> Option<Self> {
        Some(text.to_owned())
    }

    fn to_flag(&self) -> Option<String> {
        Some(self.clone())
    }
}

impl FlagValue for PathBuf {
    const KIND: ValueKind = ValueKind::Path;

    fn parse(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| text.into())
    }

    fn to_flag(&self) -> Option<String> {
        Some(self.display().to_string())
    }
}

/// Reads an integer as opt does, where a prefix picks the base: `0x10`, `0b10000`, `0o20` and `020` are all 16.
fn parse_integer(text: &str) -> Option<i128> {
    let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |magnitude| (-1, magnitude));
    let (radix, digits) = [("0x", 16), ("0X", 16), ("0b", 2), ("0B", 2), ("0o", 8), ("0", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((radix, magnitude.strip_prefix(prefix).filter(|rest| !rest.is_empty())?)))
        .unwrap_or((10, magnitude));
    Some(sign * i128::from(u64::from_str_radix(digits, radix).ok()?))
}

macro_rules! integer_flags {
    ($($type:ty),+) => {$(
        impl FlagValue for $type {
            const KIND: ValueKind = ValueKind::Integer { min: <$type>::MIN as i128, max: <$type>::MAX as i128 };

            fn parse(text: &str) -> Option<Self> {
                parse_integer(text)?.try_into().ok()
            }

            fn to_flag(&self) -> Option<String> {
                Some(self.to_string())
            }
        }
    )+};
}

macro_rules! real_flags {
    ($($type:ty),+) => {$(
        impl FlagValue for $type {
            const KIND: ValueKind = ValueKind::Real;

            fn parse(text: &str) -> Option<Self> {
                text.parse().ok().filter(|value: &Self| value.is_finite())
            }

            fn to_flag(&self) -> Option<String> {
                Some(self.to_string())
            }
        }
    )+};
}

integer_flags!(i32, i64, u8, u16, u32, u64, usize);
real_flags!(f32, f64);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_picks_the_base() {
        for text in ["16", "0x10", "0b10000", "0o20", "020"] {
            assert_eq!(i32::parse(text), Some(16), "{text}");
        }
        assert_eq!((i32::parse("0"), i32::parse("-0x10")), (Some(0), Some(-16)));
    }

    #[test]
    fn a_value_outside_the_type_is_refused_with_the_bounds() {
        let error = u8::from_flag("-1").unwrap_err();
        assert_eq!(error.to_string(), "expected a whole number from 0 to 255, but found '-1'");
        assert_eq!((i32::parse("2147483648"), i32::parse(""), f32::parse("nan")), (None, None, None));
    }
}
