//! `optsim doctor`: whether a profile fits a module, and what to do where it does not.
//!
//! `samples` and `heap` hold each record of a profile against the places that its loader finds in the module, and give
//! it a fate. `shift` finds lines that have moved, whose records may land on the wrong code. `cause` has the words.
//! `salvage` asks the sample loader how much of a stale profile it could recover.

mod cause;
mod heap;
mod salvage;
mod samples;
mod shift;
mod text;

use std::cmp::Reverse;
use std::path::Path;

use indexmap::IndexMap;
use optsim_ir::Module;
use optsim_options::options;
use optsim_pipeline::{Error, Options};
use optsim_profile::FileKind;
use optsim_profile::sample::Place;
use serde::Serialize;

pub use cause::Cause;
pub use salvage::{Reshaped, Salvage};
pub(crate) use samples::Surveyed;

use crate::show::names::Name;
use crate::{Answer, Lab};

/// Heap profiles wrap their offsets as sample profiles do.
const FIRST_NEGATIVE_OFFSET: u32 = Place::FIRST_NEGATIVE_OFFSET;

options! {
    /// optsim doctor
    pub struct DoctorOptions {
        /// Exit with 1 if the profile does not fit.
        #[flag = "strict"]
        pub strict: bool = false,
        /// The percentage of a profile that may be lost while it still fits. Optimisation blurs a little of any.
        #[flag = "tolerance"]
        pub tolerance: u32 = 5,
    }
}

/// What became of a profile. The four amounts add up to all of it.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// Whether enough applies, and no busy allocation is taken for a cold one.
    pub fits: bool,
    /// What the amounts count.
    pub unit: Unit,
    /// Whether it is a sample profile that goes by pseudo-probes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub probe_based: bool,
    /// What lands on the code that it was recorded for.
    pub applied: u64,
    /// What no module could use: samples on branches, in prologues, without a line or on probes that have been
    /// optimised away, and allocations that take no hint.
    pub unusable: u64,
    /// What belongs to other files of the program.
    pub elsewhere: u64,
    /// What lands nowhere, or on the wrong code.
    pub lost: u64,
    /// The share that is applied, of what is applied or lost.
    pub share: f64,
    /// The losses, gravest first.
    pub losses: Vec<Loss>,
    /// What salvaging would recover of a sample profile that does not fit, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub salvage: Option<Salvage>,
}

/// What a profile is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// The counts of a sample profile's lines.
    Samples,
    /// A heap profile's allocation contexts.
    Contexts,
}

/// What one cause loses in one function.
#[derive(Clone, Debug, Serialize)]
pub struct Loss {
    /// The function, demangled and shortened, unless the cause is about the whole profile.
    pub function: Option<String>,
    /// The cause.
    #[serde(flatten)]
    pub cause: Cause,
    /// How much is lost.
    pub amount: u64,
    /// The cause in words.
    pub description: String,
    /// What to do about it.
    pub fix: &'static str,
}

/// What becomes of one record.
#[derive(Clone, Debug)]
enum Fate {
    Applied,
    Unusable,
    Elsewhere,
    Lost { symbol: String, cause: Cause },
}

#[derive(Default)]
struct Tally {
    applied: u64,
    unusable: u64,
    elsewhere: u64,
    losses: IndexMap<(Option<String>, Cause), u64>,
    /// How much is of functions that the module knows nothing of, whatever its fate.
    unknown: u64,
    probe_based: bool,
}

impl Lab<'_> {
    /// Holds a sample or heap profile against a module, after any passes that `options` name.
    ///
    /// # Errors
    /// If the profile cannot be read, or a pass fails.
    pub fn doctor(
        self,
        module: &Module,
        options: &Options,
        profile: &Path,
        wanted: &DoctorOptions,
    ) -> Result<Answer<Report>, Error> {
        let has_passes = !options.pipeline.passes.is_empty();
        let module = if has_passes { self.run(module, options, None)?.module } else { module.clone() };
        let (tally, unit) = if self.is_heap_profile(profile)? {
            (heap::examine(&module, profile, self.profiles, options)?, Unit::Contexts)
        } else {
            (samples::examine(&module, &self.survey(&module, profile, options)?), Unit::Samples)
        };
        let mut report = tally.into_report(unit, wanted.tolerance);
        if unit == Unit::Samples && !report.fits {
            report.salvage = self.salvage(&module, profile, options)?;
        }
        Ok(self.answer(report))
    }

    /// Whether the file at `path` is a heap profile.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn is_heap_profile(&self, path: &Path) -> Result<bool, Error> {
        let kind = self.profiles.load(path, (), |bytes| Ok(FileKind::of(bytes)))?;
        Ok(matches!(*kind, FileKind::YamlHeapProfile | FileKind::IndexedHeapProfile | FileKind::RawHeapProfile))
    }
}

impl Tally {
    fn add(&mut self, fate: Fate, amount: u64) {
        let sum = match fate {
            _ if amount == 0 => return,
            Fate::Applied => &mut self.applied,
            Fate::Unusable => &mut self.unusable,
            Fate::Elsewhere => &mut self.elsewhere,
            Fate::Lost { cause: cause @ Cause::NoProbes, .. } => self.losses.entry((None, cause)).or_default(),
            Fate::Lost { symbol, cause } => self.losses.entry((Some(symbol), cause)).or_default(),
        };
        *sum = sum.saturating_add(amount);
    }

    fn into_report(self, unit: Unit, tolerance: u32) -> Report {
        let Self { applied, unusable, mut elsewhere, losses, unknown, probe_based } = self;
        let mut lost = losses.values().copied().fold(0, u64::saturating_add);
        let loss = |function, cause: Cause, amount| Loss {
            function,
            amount,
            description: cause.to_string(),
            fix: cause.fix(),
            cause,
        };
        let mut losses = Vec::from_iter(
            losses.into_iter().map(|((symbol, cause), amount)| loss(symbol.as_deref().map(short_name), cause, amount)),
        );
        losses.sort_by_key(|loss| Reverse((loss.cause.is_harmful(), loss.amount)));

        // Programs share `main` and library code, so a little of a stranger's profile does match.
        let all = [applied, unusable, elsewhere, lost].map(u128::from).iter().sum::<u128>();
        let is_mostly_unknown = 2 * u128::from(unknown) > all;
        let is_explained = losses.first().is_some_and(|loss| loss.cause.is_about_the_build());
        if is_mostly_unknown && !is_explained && (lost > applied || applied == 0) {
            lost = lost.saturating_add(std::mem::take(&mut elsewhere));
            losses = vec![loss(None, Cause::AnotherProgram, lost)];
        }
        let share = applied as f64 / (applied as f64 + lost as f64).max(1.0);
        let is_enough = u128::from(lost) * 100 <= u128::from(tolerance) * (u128::from(applied) + u128::from(lost));
        let fits = applied > 0 && is_enough && !losses.iter().any(|loss| loss.cause.is_harmful());
        Report { fits, unit, probe_based, applied, unusable, elsewhere, lost, share, losses, salvage: None }
    }
}

fn short_name(symbol: &str) -> String {
    Name::of(symbol).short.to_string()
}

/// A whole program's profile names many functions that one file lacks. Only the file with `main` can tell which of
/// those are missing: they are the ones that no call out of it leads to.
fn defines_main(module: &Module) -> bool {
    module.global_named("main").is_some_and(|main| module.definitions().any(|(function, _)| function == main))
}
