//! The smallest changes that flip a verdict.
//!
//! A change is first tried on the spot, by asking the cost model again. That is only a lead: a flag or an attribute also
//! bears on what is inlined earlier, and so on the callee itself. So each lead is confirmed by a whole run.

use indexmap::IndexMap;
use optsim_decisions::{Advice, Decision, Moment, Outcome, Pass};
use optsim_inline_cost::{Breakdown, CostModel, CostOptions, Scene, Site, ThresholdCause, Verdict};
use optsim_ir::{Attr, AttrKind, GlobalId, Module};
use optsim_options::OptionGroup;
use optsim_pipeline::Options;
use serde::Serialize;

use super::{loader, outline};
use crate::site::Whole;
use crate::trace::{Seen, Sighting, SiteKey};
use crate::{Lab, Place};

const BASE_FLAG: &str = "inline-threshold";
const BENEFIT_FLAG: &str = "inline-enable-cost-benefit-analysis";
/// The thresholds that are searched. With its bonuses, the greatest still fits LLVM's 32 bits.
const THRESHOLDS: std::ops::Range<i32> = -100_000..10_000_000;
/// How often to follow a callee that grows with the threshold, or one rule of the loader to the next.
const MAX_ROUNDS: usize = 5;

/// A change that flips a verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// What sort it is.
    pub kind: ChangeKind,
    /// What to do, in words.
    pub description: String,
    /// The flags to add, if it is a change of flags.
    pub flags: Vec<String>,
    /// The callee's lines to move, if it is a move of cold code.
    pub lines: Vec<Place>,
    /// Whether it only keeps the sample loader from the call, which the inliner then inlines.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inlined_later: bool,
}

/// The sorts of [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// Other flags.
    Flag,
    /// Other attributes on the caller or the callee.
    Attribute,
    /// Cold code moved out of the callee.
    Outline,
}

impl Change {
    pub(super) fn new(kind: ChangeKind, description: String) -> Self {
        Self { kind, description, flags: Vec::new(), lines: Vec::new(), inlined_later: false }
    }
}

/// Flags with their values.
#[derive(Clone, PartialEq)]
pub(super) struct Setting(IndexMap<&'static str, String>);

impl Setting {
    pub(super) fn of(flag: &'static str, value: impl ToString) -> Self {
        Self([(flag, value.to_string())].into())
    }
}

/// A change of one function's attributes.
#[derive(Clone, Copy)]
struct Edit {
    of_caller: bool,
    removed: &'static [AttrKind],
    added: Option<AttrKind>,
}

/// The edits that could get a site inlined, mildest first.
const TOWARDS_INLINING: [Edit; 5] = [
    Edit { of_caller: false, removed: &[AttrKind::NoInline, AttrKind::OptNone], added: None },
    Edit { of_caller: false, removed: &[AttrKind::Cold], added: None },
    Edit { of_caller: true, removed: &[AttrKind::OptSize, AttrKind::MinSize, AttrKind::OptNone], added: None },
    Edit { of_caller: false, removed: &[], added: Some(AttrKind::InlineHint) },
    Edit { of_caller: false, removed: &[AttrKind::NoInline, AttrKind::OptNone], added: Some(AttrKind::AlwaysInline) },
];

const AGAINST_INLINING: [Edit; 3] = [
    Edit { of_caller: false, removed: &[AttrKind::AlwaysInline], added: None },
    Edit { of_caller: false, removed: &[AttrKind::InlineHint], added: None },
    Edit { of_caller: false, removed: &[AttrKind::AlwaysInline], added: Some(AttrKind::NoInline) },
];

impl Edit {
    /// A fork of `module` with this edit, and the edit in words; unless it would change nothing.
    fn apply(self, module: &Module, caller: GlobalId, callee: GlobalId) -> Option<(Module, String)> {
        let (function, role) = if self.of_caller { (caller, "caller") } else { (callee, "callee") };
        let old = module.contains(function).then(|| module.function(function).attrs)?;
        let removed: Vec<_> =
            self.removed.iter().filter(|kind| old.has(module, **kind)).map(|kind| kind.keyword()).collect();
        let words = match (self.added.filter(|kind| !old.has(module, *kind)), removed.join(" and ")) {
            (Some(added), removed) if removed.is_empty() => format!("mark the {role} {}", added.keyword()),
            (Some(added), removed) => format!("mark the {role} {} in place of {removed}", added.keyword()),
            (None, removed) if removed.is_empty() => return None,
            (None, removed) => format!("remove {removed} from the {role}"),
        };
        let mut fork = module.clone();
        fork.function_mut(function).attrs = old.map_function(module, |set| {
            let kept = set.filtered(module, |attr| attr.kind().is_none_or(|kind| !self.removed.contains(&kind)));
            self.added.map_or(kept, |added| kept.with(module, Attr::Flag(added)))
        });
        Some((fork, words))
    }
}

/// The changes that look enough on the spot.
pub(super) struct Leads {
    settings: Vec<Setting>,
    edits: Vec<Edit>,
    /// This one changes nothing before the site's turn, so the spot is proof enough.
    outline: Option<Change>,
}

/// Whether LLVM would inline a site of `module`, which may be a changed fork of the scene's.
pub(super) fn would_inline(scene: &Scene, module: &Module, site: Site, options: CostOptions) -> bool {
    CostModel::new(module, options).assess(&Scene { module, ..*scene }, site, &mut ()).verdict.inlines()
}

fn inlines_with(moment: &Moment, setting: &Setting) -> bool {
    let mut options = moment.costs.options().clone();
    setting.0.iter().for_each(|(flag, value)| options.set(flag, value).expect("the value fits the flag"));
    would_inline(moment.scene, moment.scene.module, moment.site, options)
}

/// The value of `flags` that is nearest to the edge and gives the verdict `wanted`.
fn threshold_for(moment: &Moment, flags: &[&'static str], wanted: bool) -> Option<Setting> {
    let setting = |value: i32| Setting(flags.iter().map(|&flag| (flag, value.to_string())).collect());
    let (mut refuses, mut inlines) = (THRESHOLDS.start, THRESHOLDS.end);
    if inlines_with(moment, &setting(refuses)) || !inlines_with(moment, &setting(inlines)) {
        return None;
    }
    while refuses + 1 < inlines {
        let middle = refuses.midpoint(inlines);
        *if inlines_with(moment, &setting(middle)) { &mut inlines } else { &mut refuses } = middle;
    }
    Some(setting(if wanted { inlines } else { refuses }))
}

/// The flag behind a step of the threshold, other than the base.
fn flag_of(cause: ThresholdCause) -> Option<&'static str> {
    match cause {
        ThresholdCause::InlineHint | ThresholdCause::HotCallee => Some("inlinehint-threshold"),
        ThresholdCause::HotSite => Some("hot-callsite-threshold"),
        ThresholdCause::LocallyHotSite => Some("locally-hot-callsite-threshold"),
        ThresholdCause::ColdSite => Some("inline-cold-callsite-threshold"),
        ThresholdCause::ColdCallee => Some("inlinecold-threshold"),
        _ => None,
    }
}

impl Leads {
    pub(super) fn find(moment: &Moment, whole: Whole, breakdown: Option<&Breakdown>) -> Self {
        let advice = moment.decision.advice;
        let wanted = !matches!(advice, Advice::Inline(_) | Advice::Mandatory);
        let edits = if wanted { &TOWARDS_INLINING[..] } else { &AGAINST_INLINING };
        if let (None, Some(breakdown)) = (moment.grounds, breakdown) {
            return Self::of_inliner(moment, breakdown, wanted, edits);
        }
        // The loader reads attributes only of the calls that it prices, and takes no hints.
        let may_count = |edit: &&Edit| advice != Advice::Ignore && edit.added != Some(AttrKind::InlineHint);
        let settings = moment.grounds.map(|grounds| loader::settings(grounds, advice, whole)).unwrap_or_default();
        Self { settings, edits: edits.iter().filter(may_count).copied().collect(), outline: None }
    }

    fn of_inliner(moment: &Moment, breakdown: &Breakdown, wanted: bool, edits: &[Edit]) -> Self {
        let Moment { scene, site, .. } = *moment;

        // The narrowest flag disturbs the fewest other sites. A bound may need the base moved along with it.
        let narrowest = breakdown.thresholds.iter().rev().find_map(|(cause, _)| flag_of(*cause));
        let choices =
            [narrowest.map(|flag| vec![flag]), Some(vec![BASE_FLAG]), narrowest.map(|flag| vec![flag, BASE_FLAG])];
        let benefit = Setting::of(BENEFIT_FLAG, !matches!(breakdown.benefit, Some(Ok(_))));
        let is_too_costly = matches!(moment.decision.advice, Advice::Refuse(Verdict::Weighed { .. }));
        let flips = |edit: &&Edit| {
            let fork = edit.apply(scene.module, site.caller, site.callee);
            fork.is_some_and(|(fork, _)| would_inline(scene, &fork, site, moment.costs.options().clone()) == wanted)
        };
        let threshold = choices.into_iter().flatten().find_map(|flags| threshold_for(moment, &flags, wanted));
        let benefit = Some(benefit).filter(|setting| inlines_with(moment, setting) == wanted);
        Self {
            settings: threshold.into_iter().chain(benefit).collect(),
            edits: edits.iter().filter(flips).copied().collect(),
            outline: is_too_costly.then(|| outline::cold_code(moment, breakdown)).flatten(),
        }
    }
}

impl Lab<'_> {
    /// The leads that hold in a whole run.
    pub(super) fn confirm(
        &self,
        module: &Module,
        options: &Options,
        key: &SiteKey,
        decision: &Decision,
        leads: &Leads,
    ) -> Vec<Change> {
        let trial = Retrial { lab: self, module, options, key, decision, wanted: decision.outcome != Outcome::Inlined };
        let mut changes = Vec::new();
        for setting in &leads.settings {
            // A second lead may come to nothing but the first remedy with more flags.
            let repeats = |change: &Change| {
                changes.iter().any(|known: &Change| known.flags.iter().all(|flag| change.flags.contains(flag)))
            };
            changes.extend(trial.with_flags(setting.clone()).filter(|change| !repeats(change)));
        }
        changes.extend(leads.edits.iter().find_map(|edit| trial.with_edit(*edit)));
        changes.extend(leads.outline.clone());
        changes
    }
}

/// One site, to be tried again under a change.
struct Retrial<'a> {
    lab: &'a Lab<'a>,
    module: &'a Module,
    options: &'a Options,
    key: &'a SiteKey,
    decision: &'a Decision,
    wanted: bool,
}

/// What became of the site in another run.
enum Retried {
    Flipped {
        inlined_later: bool,
    },
    /// With the flags to try next, if there are any.
    Unchanged(Option<Setting>),
}

impl Retrial<'_> {
    /// A change under which the site is gone, or the run fails by growing too much, is no remedy.
    fn run(
        &self,
        module: &Module,
        options: &Options,
        next: impl Fn(&mut Moment) -> Option<Setting>,
    ) -> Option<Retried> {
        let Decision { pass, caller, callee, .. } = *self.decision;
        let watch = |Sighting { moment, .. }: &mut Sighting| {
            let has_flipped = matches!(moment.decision.advice, Advice::Inline(_)) == self.wanted;
            let may_be_it = moment.site.caller == caller && moment.decision.pass == pass && !has_flipped;
            (moment.site.callee == callee).then(|| may_be_it.then(|| next(moment)).flatten())
        };
        // A call that the inliner now inlines where it was written is inlined in each copy of that function too.
        let settles = |(key, seen): &(SiteKey, Seen<_>)| {
            key == self.key || (pass == Pass::Inliner && seen.is_inlined() && self.key.is_copy_of(key))
        };
        let verdicts = self.lab.trace(module, options, watch).ok()?.verdicts(self.module);
        let (_, standing) = verdicts.into_iter().filter(settles).max_by_key(|(key, _)| key == self.key)?;
        let ends_inlined = standing.is_inlined();
        let seen = if pass == Pass::Loader { standing.into_loaders()? } else { standing };
        Some(if seen.is_inlined() == self.wanted {
            Retried::Flipped { inlined_later: ends_inlined && !self.wanted }
        } else {
            Retried::Unchanged(seen.detail)
        })
    }

    fn with_flags(&self, mut setting: Setting) -> Option<Change> {
        for _ in 0..MAX_ROUNDS {
            let mut options = self.options.clone();
            setting.0.iter().try_for_each(|(flag, value)| options.set(flag, value)).ok()?;
            // Flags that are already so have had their run.
            if options == *self.options {
                return None;
            }
            let next = |moment: &mut Moment| match moment.grounds {
                Some(grounds) => {
                    loader::settings(grounds, moment.decision.advice, Whole::find(moment).0).into_iter().next()
                }
                None if setting.0.contains_key(BENEFIT_FLAG) => None,
                None => threshold_for(moment, &Vec::from_iter(setting.0.keys().copied()), self.wanted),
            };
            match self.run(self.module, &options, next)? {
                Retried::Flipped { inlined_later } => {
                    let flags: Vec<_> = setting.0.iter().map(|(flag, value)| format!("-{flag}={value}")).collect();
                    let change = Change::new(ChangeKind::Flag, flags.join(" "));
                    return Some(Change { flags, inlined_later, ..change });
                }
                Retried::Unchanged(next) => {
                    let Setting(next) =
                        next.filter(|next| next.0.iter().any(|(flag, to)| setting.0.get(flag) != Some(to)))?;
                    setting.0.extend(next);
                }
            }
        }
        None
    }

    fn with_edit(&self, edit: Edit) -> Option<Change> {
        let (fork, words) = edit.apply(self.module, self.decision.caller, self.decision.callee)?;
        let Retried::Flipped { inlined_later } = self.run(&fork, self.options, |_| None)? else { return None };
        Some(Change { inlined_later, ..Change::new(ChangeKind::Attribute, words) })
    }
}
