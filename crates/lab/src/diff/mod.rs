//! `optsim diff`: which verdicts two settings disagree on, and what that does to the totals.
//!
//! One flip changes the sites after it: an inlined call brings copies of its callee's calls. Those exist in one run
//! only, and are kept apart from the flips. `against` compares with a real compiler's remarks instead.

pub mod against;
mod html;
mod text;

use optsim_inline::Advice;
use optsim_inline_cost::Verdict;
use optsim_ir::Module;
use optsim_pipeline::{Error, Options};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::site::Whole;
use crate::trace::SiteKey;
use crate::{Answer, Lab, Ruling, SiteInfo, Totals};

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
}

/// A site with two verdicts.
#[derive(Clone, Debug, Serialize)]
pub struct Flip {
    /// The site, with its counts in A.
    #[serde(flatten)]
    pub site: SiteInfo,
    /// A's verdict.
    pub a: Ruling,
    /// B's verdict.
    pub b: Ruling,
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
                _ => Whole::of(&moment.costs.break_down(moment.scene, moment.site)),
            })
        })?;
        let totals = Totals::of(&trace.trial);
        let ruled = trace
            .verdicts(module)
            .into_iter()
            .map(|(key, seen)| (key, Ruled { ruling: Ruling::new(&seen.decision, seen.detail), site: seen.info }));
        Ok(Side { sites: ruled.collect(), totals })
    }

    /// Compares the runs of two settings.
    ///
    /// # Errors
    /// Those of a run.
    pub fn diff(self, modules: &[&Module], a: &Options, b: &Options) -> Result<Answer<Report>, Error> {
        let jobs = modules.iter().flat_map(|module| [(*module, a), (*module, b)]).collect();
        let sides = self.each(jobs, |(module, options)| self.side(module, options))?;
        let [a, b] = [0, 1].map(|first| Totals::sum(sides.iter().skip(first).step_by(2).map(|side| side.totals)));
        let mut report = Report { flips: Vec::new(), unchanged: 0, only_in_a: Vec::new(), only_in_b: Vec::new(), a, b };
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
                Some(b) if a.ruling.inlined == b.ruling.inlined => self.unchanged += 1,
                Some(b) => self.flips.push(Flip { site: a.site, a: a.ruling, b: b.ruling }),
            }
        }
        self.only_in_b.extend(unmatched.into_iter().flatten());
    }
}
