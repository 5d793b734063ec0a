//! Watching a pass decide. Explanations need the module as it was at that moment, which the log cannot keep.

use optsim_inline_cost::{CostModel, Scene, Site};
use optsim_ir::GlobalId;

use crate::{Decision, Grounds};

/// Is shown each site after the advice on it, and before anything is done. It has no say.
pub trait Observer {
    /// Sees one site. The decision will stand at `index` in the log, with its outcome filled in.
    fn observe(&mut self, moment: Moment);

    /// The functions whose sites it cares for, if that is all it wants of the run. The last pass may then end once it is
    /// done with them, and the module is not verified.
    fn callers(&self) -> Option<&[GlobalId]> {
        None
    }
}

/// A pass at the point of acting on one site.
#[derive(Debug)]
pub struct Moment<'a> {
    /// The place that the decision will have in the log.
    pub index: usize,
    /// The decision, whose outcome is not yet known.
    pub decision: &'a Decision,
    /// How the sample loader came to it, if it is the loader's.
    pub grounds: Option<Grounds>,
    /// The site.
    pub site: Site,
    /// The module and its analyses.
    pub scene: &'a Scene<'a>,
    /// The cost model, as the pass has set it up for this site.
    pub costs: &'a mut CostModel,
}

impl std::fmt::Debug for dyn Observer + '_ {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Observer")
    }
}
