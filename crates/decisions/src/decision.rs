//! What a pass made of one site.

use optsim_inline_cost::Verdict;
use optsim_ir::{GlobalId, MdId};
use optsim_transform::Obstacle;

use crate::SiteId;

/// Who decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// `sample-profile`, which repeats the inlining of the profiled binary.
    Loader,
    /// Any of the inliner passes.
    Inliner,
}

/// What a pass or its policy says of a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// Inline it, and give this verdict in the remark.
    Inline(Verdict),
    /// Inline it, because an attribute demands so.
    Mandatory,
    /// Leave it, and give this verdict in the remark.
    Refuse(Verdict),
    /// Leave it although its verdict is yes, so that its caller can be inlined instead.
    Defer(Verdict),
    /// Leave it, with no remark.
    Ignore,
}

/// What became of a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It was inlined.
    Inlined,
    /// The advice was to leave it.
    Left,
    /// The advice was to inline it, and something was in the way.
    Blocked(Obstacle),
    /// It came from inlining its own callee.
    Recursive,
    /// It stays within a cycle that inlining into its caller has split before.
    SplitsCycleAgain,
}

/// What was done about one site, at one time. A site that is left may be taken up again.
#[derive(Clone, Debug)]
pub struct Decision {
    /// Who decided.
    pub pass: Pass,
    /// The site. The targets of an indirect call share one.
    pub site: SiteId,
    /// The function that it stood in.
    pub caller: GlobalId,
    /// The function that it called, or the target that was considered.
    pub callee: GlobalId,
    /// Its `DILocation`.
    pub location: Option<MdId>,
    /// What was advised. It is `Ignore` for a site that the pass ruled out without asking.
    pub advice: Advice,
    /// What became of it.
    pub outcome: Outcome,
}
