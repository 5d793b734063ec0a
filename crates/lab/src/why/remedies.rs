//! The smallest changes that flip a verdict.
//!
//! A change is first tried on the spot, by asking the cost model again. That is only a lead: a flag or an attribute also
//! bears on what is inlined earlier, and so on the callee itself. So `retrial` confirms each by a whole run.

use indexmap::IndexMap;
use optsim_decisions::{Advice, Moment};
use optsim_inline_cost::{Breakdown, CostModel, CostOptions, Scene, Site, ThresholdCause, Verdict};
use optsim_ir::{Attr, AttrKind, GlobalId, Module};
use optsim_options::OptionGroup;
use optsim_pipeline::Options;
use serde::Serialize;

use super::{loader, outline};
use crate::Place;
use crate::site::Whole;

const BASE_FLAG: &str = "inline-threshold";
const BENEFIT_FLAG: &str = "inline-enable-cost-benefit-analysis";
/// The thresholds that are searched. With its bonuses, the greatest still fits LLVM's 32 bits.
const THRESHOLDS: std::ops::Range<i32> = -100_000..10_000_000;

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

    /// As a command line has them.
    pub(super) fn flags(&self) -> Vec<String> {
        self.0.iter().map(|(flag, value)| format!("-{flag}={value}")).collect()
    }

    pub(super) fn applied_to(&self, options: &Options) -> Option<Options> {
        let mut options = options.clone();
        self.0.iter().try_for_each(|(flag, value)| options.set(flag, value)).ok().and(Some(options))
    }

    /// These flags and `more`, unless that is nothing new.
    pub(super) fn extended(mut self, Self(more): Self) -> Option<Self> {
        let is_new = more.iter().any(|(flag, to)| self.0.get(flag) != Some(to));
        self.0.extend(more);
        is_new.then_some(self)
    }

    /// What to try next, at a site whose verdict these flags have not made `wanted`.
    pub(super) fn sequel(&self, moment: &mut Moment, wanted: bool) -> Option<Self> {
        match moment.grounds {
            Some(grounds) => {
                loader::settings(grounds, moment.decision.advice, Whole::find(moment).0).into_iter().next()
            }
            None if self.0.contains_key(BENEFIT_FLAG) => None,
            None => threshold_for(moment, &Vec::from_iter(self.0.keys().copied()), wanted),
        }
    }
}

/// A change of one function's attributes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Edit {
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
    pub(super) fn target(self, caller: GlobalId, callee: GlobalId) -> GlobalId {
        if self.of_caller { caller } else { callee }
    }

    /// A fork of `module` with this edit of its target, and the edit in words; unless it would change nothing.
    pub(super) fn apply(self, module: &Module, function: GlobalId) -> Option<(Module, String)> {
        let role = if self.of_caller { "caller" } else { "callee" };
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
    pub(super) settings: Vec<Setting>,
    pub(super) edits: Vec<Edit>,
    /// This one changes nothing before the site's turn, so the spot is proof enough.
    pub(super) outline: Option<Change>,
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
            let fork = edit.apply(scene.module, edit.target(site.caller, site.callee));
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
