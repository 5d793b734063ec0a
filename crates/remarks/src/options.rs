//! The flags that choose remarks.

use std::path::PathBuf;
use std::str::FromStr;

use optsim_options::{FlagValue, InvalidValue, ValueKind, options};
use regex_lite::Regex;

use crate::{Kind, Remark};

options! {
    /// Remarks
    pub struct RemarkOptions {
        /// Print the changes made by passes whose names match.
        #[flag = "pass-remarks"]
        pub passed: Option<PassPattern> = None,
        /// Print the changes that passes whose names match decided against.
        #[flag = "pass-remarks-missed"]
        pub missed: Option<PassPattern> = None,
        /// Print the findings of passes whose names match.
        #[flag = "pass-remarks-analysis"]
        pub analysis: Option<PassPattern> = None,
        /// Write remarks of every kind to this file, as YAML.
        #[flag = "pass-remarks-output"]
        pub output: Option<PathBuf> = None,
        /// Write only the remarks of passes whose names match to the YAML file.
        #[flag = "pass-remarks-filter"]
        pub output_filter: Option<PassPattern> = None,
        /// Give each remark the profile count of its block.
        #[flag = "pass-remarks-with-hotness"]
        pub with_hotness: bool = false,
        /// Drop remarks with a lower count. `auto` takes the count that the profile summary calls hot.
        #[flag = "pass-remarks-hotness-threshold"]
        pub hotness_threshold: HotnessThreshold = HotnessThreshold::Count(0),
    }
}

impl RemarkOptions {
    /// Whether `remark` is printed as text.
    pub fn prints(&self, remark: &Remark) -> bool {
        self.prints_from(remark.kind, remark.pass) && remark.is_worth_printing()
    }

    /// Whether `remark` goes to the YAML file.
    pub fn records(&self, remark: &Remark) -> bool {
        self.records_from(remark.pass)
    }

    pub(crate) fn prints_from(&self, kind: Kind, pass: &str) -> bool {
        let pattern = match kind {
            Kind::Passed => &self.passed,
            Kind::Missed => &self.missed,
            Kind::Analysis => &self.analysis,
        };
        pattern.as_ref().is_some_and(|pattern| pattern.matches(pass))
    }

    pub(crate) fn records_from(&self, pass: &str) -> bool {
        self.output.is_some() && self.output_filter.as_ref().is_none_or(|pattern| pattern.matches(pass))
    }
}

/// A regular expression that is searched for in the names of passes.
#[derive(Clone, Debug)]
pub struct PassPattern(Regex);

impl PassPattern {
    fn matches(&self, pass: &str) -> bool {
        // To opt an empty pattern is no pattern.
        !self.0.as_str().is_empty() && self.0.is_match(pass)
    }
}

impl PartialEq for PassPattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl FromStr for PassPattern {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        Self::from_flag(text)
    }
}

impl FlagValue for PassPattern {
    const KIND: ValueKind = ValueKind::Other { placeholder: "REGEX", description: "a regular expression" };

    fn parse(text: &str) -> Option<Self> {
        Regex::new(text).ok().map(Self)
    }

    fn to_flag(&self) -> Option<String> {
        Some(self.0.as_str().to_owned())
    }
}

/// The least hotness of a remark that is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HotnessThreshold {
    /// This count.
    Count(u64),
    /// The count from which the profile summary calls a block hot.
    Auto,
}

impl FlagValue for HotnessThreshold {
    const KIND: ValueKind = ValueKind::Other { placeholder: "N|auto", description: "a count or 'auto'" };

    fn parse(text: &str) -> Option<Self> {
        match text {
            "auto" => Some(Self::Auto),
            _ => text.parse().ok().map(|count: i64| Self::Count(count.try_into().unwrap_or(0))),
        }
    }

    fn to_flag(&self) -> Option<String> {
        match self {
            Self::Count(count) => count.to_flag(),
            Self::Auto => Some("auto".to_owned()),
        }
    }
}
