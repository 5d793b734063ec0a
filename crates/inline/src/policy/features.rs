//! The facts of a [`Candidate`] by name. Scripts, tables of features and the docs all read this one list.

use optsim_inline_cost::CostCause;
use optsim_profile::SummaryKind;

use crate::{Candidate, Party};

/// The value of a [`Feature`].
#[derive(Clone, Debug, PartialEq)]
pub enum FeatureValue {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// Any number.
    Real(f64),
    /// Text.
    Text(String),
    /// A list of words.
    Words(Vec<&'static str>),
}

impl FeatureValue {
    /// The same value in another dynamic type, such as a script's or JSON's.
    pub fn convert<T>(self) -> T
    where
        T: From<bool> + From<i64> + From<f64> + From<String> + From<Vec<&'static str>>,
    {
        match self {
            Self::Bool(value) => value.into(),
            Self::Integer(value) => value.into(),
            Self::Real(value) => value.into(),
            Self::Text(value) => value.into(),
            Self::Words(words) => words.into(),
        }
    }
}

type Read = dyn Fn(&Candidate) -> FeatureValue + Send + Sync;

/// One fact about a site.
pub struct Feature {
    /// Its name as a variable and as a column.
    pub name: String,
    /// What it means.
    pub meaning: String,
    read: Box<Read>,
}

fn integer(number: impl TryInto<i64>) -> FeatureValue {
    FeatureValue::Integer(number.try_into().unwrap_or(i64::MAX))
}

/// A name, a meaning, and how to read the value.
type SiteRow = (&'static str, &'static str, fn(&Candidate) -> FeatureValue);
type PartyRow = (&'static str, &'static str, fn(Party) -> FeatureValue);

#[rustfmt::skip]
const OF_SITE: &[SiteRow] = &[
    ("cost", "LLVM's cost of the whole callee at this call", |site| integer(site.cost())),
    ("threshold", "LLVM's threshold for this call", |site| integer(site.threshold())),
    ("llvm_inlines", "Whether LLVM would inline it", |site| FeatureValue::Bool(site.llvm_inlines())),
    ("profile", "`\"none\"`, `\"sample\"` or `\"instrumentation\"`", |site| FeatureValue::Text(profile_name(site).into())),
    ("has_count", "Whether the profile has a count for the call", |site| FeatureValue::Bool(site.count().is_some())),
    ("count", "That count, or 0", |site| integer(site.count().unwrap_or(0))),
    ("is_hot", "Whether the profile finds it hot", |site| FeatureValue::Bool(site.is_hot())),
    ("is_cold", "Whether the profile finds it cold", |site| FeatureValue::Bool(site.is_cold())),
    ("frequency", "Its runs for each run of the caller, measured or estimated", |site| FeatureValue::Real(site.frequency())),
    ("loop_depth", "How many loops are around it", |site| integer(site.loop_depth())),
    ("arguments", "How many arguments it passes", |site| integer(site.arguments())),
    ("constant_arguments", "How many of them are constants", |site| integer(site.breakdown().constant_arguments)),
    ("stack_arguments", "How many point into the caller's frame", |site| integer(site.breakdown().stack_arguments)),
    ("folded_instructions", "How many of the callee's instructions would go", |site| integer(site.breakdown().folded)),
];

#[rustfmt::skip]
const OF_PARTY: &[PartyRow] = &[
    ("name", "symbol, which is mangled", |party| FeatureValue::Text(party.name().to_string())),
    ("size", "number of instructions, with all that has been inlined into it", |party| integer(party.size())),
    ("blocks", "number of blocks", |party| integer(party.blocks())),
    ("uses", "number of calls and other uses in the module", |party| integer(party.uses())),
    ("discardable", "linkage lets it be deleted once it is unused: true or false", |party| FeatureValue::Bool(party.is_discardable())),
    ("entry_count", "entry count, or 0", |party| integer(party.entry_count().unwrap_or(0))),
    ("attributes", "attribute keywords, as a list", |party| FeatureValue::Words(party.attributes().collect())),
];

fn profile_name(site: &Candidate) -> &'static str {
    match site.profile() {
        None => "none",
        Some(SummaryKind::Sample) => "sample",
        Some(_) => "instrumentation",
    }
}

impl Feature {
    /// Every feature, in the order of a table's columns.
    pub fn all() -> Vec<Self> {
        let new = |name: String, meaning: String, read: Box<Read>| Self { name, meaning, read };
        let of_site = OF_SITE.iter().map(|&(name, meaning, read)| new(name.into(), meaning.into(), Box::new(read)));
        let of_parties = [("caller", true), ("callee", false)].into_iter().flat_map(|(role, is_caller)| {
            OF_PARTY.iter().map(move |&(name, meaning, read)| {
                let read = move |site: &Candidate| read(if is_caller { site.caller() } else { site.callee() });
                new(format!("{role}_{name}"), format!("The {role}'s {meaning}"), Box::new(read))
            })
        });
        let of_costs = CostCause::ALL.iter().map(|&cause| {
            let read = move |site: &Candidate| integer(site.cost_of(cause));
            new(format!("cost_{}", cause.name()), format!("Part of `cost`: {}", cause.describe()), Box::new(read))
        });
        of_site.chain(of_parties).chain(of_costs).collect()
    }

    /// Its value at a site.
    pub fn read(&self, site: &Candidate) -> FeatureValue {
        (self.read)(site)
    }
}
