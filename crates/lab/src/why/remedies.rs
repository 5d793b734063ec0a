//! The smallest changes that flip a verdict.
//!
//! A change is first tried on the spot, by asking the cost model again. That is only a lead: a flag or an attribute also
//! bears on what is inlined earlier, and so on the callee itself. So `retrial` confirms each by a whole run.

use optsim_decisions::{Advice, Moment};
use optsim_inline_cost::{Breakdown, CostModel, CostOptions, Scene, Site, Verdict};
use optsim_ir::{AttrKind, Module};
use optsim_options::OptionGroup;

use super::changes::{Change, Edit, Setting};
use super::{loader, outline};
use crate::runs::ruling::Whole;

const BASE_FLAG: &str = "inline-threshold";
const BENEFIT_FLAG: &str = "inline-enable-cost-benefit-analysis";
/// The thresholds that are searched. With its bonuses, the greatest still fits LLVM's 32 bits.
const THRESHOLDS: std::ops::Range<i32> = -100_000..10_000_000;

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

impl Setting {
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
        let narrowest = breakdown.thresholds.iter().rev().find_map(|(cause, _)| cause.flag());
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
