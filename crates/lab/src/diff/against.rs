//! `optsim diff --against`: a run beside the remarks that a compiler wrote with `-fsave-optimization-record`.
//!
//! A remark knows a site only by its caller, its callee and its innermost location. So the sites that share those count
//! as one here, which is inlined if any of them is.

use indexmap::IndexMap;
use optsim_ir::Module;
use optsim_pipeline::{Error, Options};
use serde::Serialize;

use super::Ruled;
use super::record::{Key, merge};
pub use super::record::{Record, Recorded};
use crate::{Answer, Decider, Lab, Ruling, SiteInfo};

/// How far a run agrees with a compiler.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// How many sites both have.
    pub compared: usize,
    /// On how many of those they agree.
    pub agreed: usize,
    /// That as a share, from 0 to 1.
    pub agreement: f64,
    /// How many sites only optsim has.
    pub only_in_optsim: usize,
    /// How many sites only the compiler has.
    pub only_in_compiler: usize,
    /// The difference that the compiler came to first. Later ones may follow from it.
    pub first_difference: Option<Difference>,
    /// All differences, hottest first.
    pub flips: Vec<Difference>,
}

/// A site with two verdicts.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// The site.
    #[serde(flatten)]
    pub site: SiteInfo,
    /// optsim's verdict.
    pub optsim: Ruling,
    /// The compiler's.
    pub compiler: Recorded,
}

impl Lab<'_> {
    /// Compares a run with a compiler's record of the same program.
    ///
    /// # Errors
    /// Those of a run.
    pub fn against(
        self,
        modules: &[&Module],
        options: &Options,
        Record(theirs): &Record,
    ) -> Result<Answer<Report>, Error> {
        let mut ours = IndexMap::new();
        for (_, ruled) in
            self.each(modules.to_vec(), |module| self.side(module, options))?.into_iter().flat_map(|side| side.sites)
        {
            // A compiler's loader makes no record of the calls that it leaves.
            if ruled.ruling.pass == Decider::SampleProfile && !ruled.ruling.inlined {
                continue;
            }
            let SiteInfo { caller_symbol: caller, callee_symbol: callee, location, .. } = ruled.site.clone();
            merge(&mut ours, Key::new(caller, callee, location), ruled, |each: &Ruled| each.ruling.inlined);
        }
        let pairs: Vec<_> = theirs.iter().filter_map(|(key, recorded)| Some((ours.get(key)?, recorded))).collect();
        if pairs.is_empty() {
            self.warn(
                "the remarks and the IR have no call in common; both must come from one source, with debug locations"
                    .into(),
            );
        }
        let differing = pairs.iter().filter(|(ruled, recorded)| ruled.ruling.inlined != recorded.inlined);
        let mut flips: Vec<_> = differing
            .map(|(ruled, recorded)| Difference {
                site: ruled.site.clone(),
                optsim: ruled.ruling.clone(),
                compiler: (*recorded).clone(),
            })
            .collect();
        let (first_difference, compared, agreed) = (flips.first().cloned(), pairs.len(), pairs.len() - flips.len());
        flips.sort_by(|x, y| x.site.by_heat(&y.site));
        let (only_in_optsim, only_in_compiler) = (ours.len() - compared, theirs.len() - compared);
        let agreement = agreed as f64 / compared.max(1) as f64;
        Ok(self.answer(Report {
            compared,
            agreed,
            agreement,
            only_in_optsim,
            only_in_compiler,
            first_difference,
            flips,
        }))
    }
}
