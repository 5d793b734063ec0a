//! The smallest changes that flip a verdict.
//!
//! A change is first tried on the spot, by asking the cost model again. That is only a lead: a flag or an attribute also
//! bears on what is inlined earlier, and so on the callee itself. So each lead is confirmed by a whole run.

use optsim_inline::{Advice, Decision, Moment, Outcome};
use optsim_inline_cost::{Breakdown, CostModel, CostOptions, Scene, Site, ThresholdCause, Verdict};
use optsim_ir::{Attr, AttrKind, GlobalId, Module};
use optsim_options::OptionGroup;
use optsim_pipeline::Options;
use serde::Serialize;

use super::outline;
use crate::trace::{Seen, Sighting, SiteKey};
use crate::{Lab, Place};

const BASE_FLAG: &str = "inline-threshold";
const BENEFIT_FLAG: &str = "inline-enable-cost-benefit-analysis";
/// The thresholds that are searched. With its bonuses, the greatest still fits LLVM's 32 bits.
const THRESHOLDS: std::ops::Range<i32> = -100_000..10_000_000;
/// How often to follow a callee that grows with the threshold.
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
        Self { kind, description, flags: Vec::new(), lines: Vec::new() }
    }
}

/// Flags, all at one value.
#[derive(Clone, PartialEq)]
struct Setting {
    flags: Vec<&'static str>,
    value: String,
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

/// The changes that flip a verdict on the spot.
pub(super) struct Leads {
    threshold: Option<Setting>,
    benefit: Option<Setting>,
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
    setting.flags.iter().for_each(|flag| options.set(flag, &setting.value).expect("the value fits the flag"));
    would_inline(moment.scene, moment.scene.module, moment.site, options)
}

/// The value of `flags` that is nearest to the edge and gives the verdict `wanted`.
fn threshold_for(moment: &Moment, flags: &[&'static str], wanted: bool) -> Option<Setting> {
    let setting = |value: i32| Setting { flags: flags.to_vec(), value: value.to_string() };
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
    pub(super) fn find(moment: &Moment, breakdown: &Breakdown) -> Self {
        let Moment { scene, site, .. } = *moment;
        let wanted = !matches!(moment.decision.advice, Advice::Inline(_) | Advice::Mandatory);

        // The narrowest flag disturbs the fewest other sites. A bound may need the base moved along with it.
        let narrowest = breakdown.thresholds.iter().rev().find_map(|(cause, _)| flag_of(*cause));
        let choices =
            [narrowest.map(|flag| vec![flag]), Some(vec![BASE_FLAG]), narrowest.map(|flag| vec![flag, BASE_FLAG])];
        let benefit =
            Setting { flags: vec![BENEFIT_FLAG], value: (!matches!(breakdown.benefit, Some(Ok(_)))).to_string() };
        let is_too_costly = matches!(moment.decision.advice, Advice::Refuse(Verdict::Weighed { .. }));
        let flips = |edit: &&Edit| {
            let fork = edit.apply(scene.module, site.caller, site.callee);
            fork.is_some_and(|(fork, _)| would_inline(scene, &fork, site, moment.costs.options().clone()) == wanted)
        };
        Self {
            threshold: choices.into_iter().flatten().find_map(|flags| threshold_for(moment, &flags, wanted)),
            benefit: Some(benefit).filter(|setting| inlines_with(moment, setting) == wanted),
            edits: if wanted { &TOWARDS_INLINING[..] } else { &AGAINST_INLINING }
                .iter()
                .filter(flips)
                .copied()
                .collect(),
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
        for setting in leads.threshold.iter().chain(&leads.benefit) {
            changes.extend(trial.with_flags(setting.clone()));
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

impl Retrial<'_> {
    /// Whether the site has flipped, and what `look` made of it. A change under which the site is gone, or the run
    /// fails by growing too much, is no remedy.
    fn run<T>(
        &self,
        module: &Module,
        options: &Options,
        look: impl Fn(&Moment) -> Option<T>,
    ) -> Option<(bool, Option<T>)> {
        let Decision { caller, callee, .. } = *self.decision;
        let watch = |Sighting { moment, .. }: &mut Sighting| {
            (moment.site.callee == callee).then(|| (moment.site.caller == caller).then(|| look(moment)).flatten())
        };
        // A call that is now inlined where it was written is inlined in each copy of that function too.
        let is_inlined = |seen: &Seen<_>| seen.decision.outcome == Outcome::Inlined;
        let settles =
            |(key, seen): &(SiteKey, Seen<_>)| key == self.key || (is_inlined(seen) && self.key.is_copy_of(key));
        let (_, seen) =
            self.lab.trace(module, options, watch).ok()?.verdicts(self.module).into_iter().rfind(settles)?;
        Some((is_inlined(&seen) == self.wanted, seen.detail))
    }

    fn with_flags(&self, mut setting: Setting) -> Option<Change> {
        for _ in 0..MAX_ROUNDS {
            let mut options = self.options.clone();
            setting.flags.iter().try_for_each(|flag| options.set(flag, &setting.value)).ok()?;
            let next = |moment: &Moment| {
                let has_flipped = matches!(moment.decision.advice, Advice::Inline(_)) == self.wanted;
                (!has_flipped && setting.flags != [BENEFIT_FLAG])
                    .then(|| threshold_for(moment, &setting.flags, self.wanted))?
            };
            match self.run(self.module, &options, next)? {
                (true, _) => {
                    let flags: Vec<_> = setting.flags.iter().map(|flag| format!("-{flag}={}", setting.value)).collect();
                    return Some(Change { flags: flags.clone(), ..Change::new(ChangeKind::Flag, flags.join(" ")) });
                }
                (false, next) => setting = next.filter(|next| *next != setting)?,
            }
        }
        None
    }

    fn with_edit(&self, edit: Edit) -> Option<Change> {
        let (fork, words) = edit.apply(self.module, self.decision.caller, self.decision.callee)?;
        self.run(&fork, self.options, |_| None::<()>)?.0.then(|| Change::new(ChangeKind::Attribute, words))
    }
}
