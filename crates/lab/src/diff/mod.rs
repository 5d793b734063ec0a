//! `optsim diff`: which verdicts two settings disagree on, and what that does to the totals.
//!
//! One flip changes the sites after it: an inlined call brings copies of its callee's calls. Those exist in one run
//! only, and are kept apart from the flips. `against` compares with a real compiler's remarks instead.
//!
//! Where the sample loader's verdicts on a site differ, they are the flip. Otherwise it is the verdicts that stand.

pub mod against;
mod html;
mod record;
mod text;

use optsim_decisions::Advice;
use optsim_inline_cost::Verdict;
use optsim_ir::Module;
use optsim_pipeline::{Error, Options};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::runs::ruling::Whole;
use crate::runs::trace::{Seen, SiteKey};
use crate::{Answer, Decider, Lab, Ruling, SiteInfo, Totals};

/// How run B differs from run A.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The sites that both runs have and decide differently, hottest first.
    pub flips: Vec<Flip>,
    /// How many they decide alike.
    pub unchanged: usize,
    /// The sites that exist in A only, hottest first.
    pub only_in_a: Vec<Ruled>,
    /// The sites that exist in B only, hottest first.
    pub only_in_b: Vec<Ruled>,
    /// The totals of A.
    pub a: Totals,
    /// The totals of B.
    pub b: Totals,
    /// Whether either run has a sample profile.
    #[serde(skip)]
    is_sampled: bool,
}

/// A site with two verdicts.
#[derive(Clone, Debug, Serialize)]
pub struct Flip {
    /// The site, with its counts in A, or in the run whose loader alone inlined it.
    #[serde(flatten)]
    pub site: SiteInfo,
    /// A's verdict.
    pub a: Ruling,
    /// B's verdict.
    pub b: Ruling,
    /// If those are the sample loader's, the inliner's verdict in the run whose loader left the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub later: Option<Ruling>,
}

/// A site with its verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Ruled {
    /// The site.
    #[serde(flatten)]
    pub site: SiteInfo,
    /// The verdict.
    #[serde(flatten)]
    pub ruling: Ruling,
    /// Why the sample loader had left the call, if the verdict is the inliner's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loader: Option<Ruling>,
}

impl Ruled {
    fn new(seen: Seen<Whole>) -> Self {
        let loader = seen.loader.as_ref().map(|seen| Ruling::new(seen, seen.detail));
        Self { ruling: Ruling::new(&seen, seen.detail), loader, site: seen.info }
    }

    fn is_inlined_by_loader(&self) -> bool {
        self.ruling.inlined && self.ruling.pass == Decider::SampleProfile
    }
}

impl Flip {
    fn between(a: Ruled, b: Ruled) -> Option<Self> {
        let (by_a, by_b) = (a.is_inlined_by_loader(), b.is_inlined_by_loader());
        match (a.loader, b.loader) {
            (_, Some(left)) if by_a => Some(Self { site: a.site, a: a.ruling, b: left, later: Some(b.ruling) }),
            // A call that the loader has left has lost its count.
            (Some(left), _) if by_b => Some(Self { site: b.site, a: left, b: b.ruling, later: Some(a.ruling) }),
            _ if a.ruling.inlined == b.ruling.inlined => None,
            _ => Some(Self { site: a.site, a: a.ruling, b: b.ruling, later: None }),
        }
    }
}

struct Side {
    sites: Vec<(SiteKey, Ruled)>,
    totals: Totals,
}

impl Lab<'_> {
    fn side(&self, module: &Module, options: &Options) -> Result<Side, Error> {
        let trace = self.trace(module, options, |sighting| {
            let moment = &mut *sighting.moment;
            Some(match moment.decision.advice {
                // The walk of a site that is inlined has run to its end already.
                Advice::Inline(Verdict::Weighed { cost, threshold }) => Whole::Figures(cost.into(), threshold.into()),
                _ => Whole::find(moment).0,
            })
        })?;
        let totals = Totals::of(&trace.trial);
        let ruled = trace.verdicts(module).into_iter().map(|(key, seen)| (key, Ruled::new(seen)));
        Ok(Side { sites: ruled.collect(), totals })
    }

    /// Compares the runs of two settings.
    ///
    /// # Errors
    /// Those of a run.
    pub fn diff(self, modules: &[&Module], a: &Options, b: &Options) -> Result<Answer<Report>, Error> {
        let is_sampled = a.sample.file.is_some() || b.sample.file.is_some();
        let jobs = modules.iter().flat_map(|module| [(*module, a), (*module, b)]).collect();
        let sides = self.each(jobs, |(module, options)| self.side(module, options))?;
        let [a, b] = [0, 1].map(|first| Totals::sum(sides.iter().skip(first).step_by(2).map(|side| side.totals)));
        let mut report =
            Report { flips: Vec::new(), unchanged: 0, only_in_a: Vec::new(), only_in_b: Vec::new(), a, b, is_sampled };
        let mut sides = sides.into_iter();
        while let Some((a, b)) = sides.next().zip(sides.next()) {
            report.add(a.sites, b.sites);
        }
        report.flips.sort_by(|x, y| x.site.by_heat(&y.site));
        [&mut report.only_in_a, &mut report.only_in_b]
            .into_iter()
            .for_each(|sites| sites.sort_by(|x, y| x.site.by_heat(&y.site)));
        Ok(self.answer(report))
    }
}

impl Report {
    fn add(&mut self, a: Vec<(SiteKey, Ruled)>, b: Vec<(SiteKey, Ruled)>) {
        let (keys, mut unmatched): (Vec<_>, Vec<_>) = b.into_iter().map(|(key, ruled)| (key, Some(ruled))).unzip();
        let places: FxHashMap<SiteKey, usize> = keys.into_iter().zip(0..).collect();
        for (key, a) in a {
            match places.get(&key).and_then(|place| unmatched[*place].take()) {
                None => self.only_in_a.push(a),
                Some(b) => match Flip::between(a, b) {
                    Some(flip) => self.flips.push(flip),
                    None => self.unchanged += 1,
                },
            }
        }
        self.only_in_b.extend(unmatched.into_iter().flatten());
    }
}
