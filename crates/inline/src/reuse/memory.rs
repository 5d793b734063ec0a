//! What earlier runs on the same module have found out.

use indexmap::IndexMap;
use optsim_analysis::{BlockFrequencies, GroupEdges, UseChanges};
use optsim_inline_cost::{Precedent, Precedents, Site};
use optsim_ir::{Attr, AttrList, BlockId, Global, GlobalId, InstId, id};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::order::Exposed;
use crate::policy::Builtin;

id! {
    /// One state of one function, named by the changes that led to it from the input.
    pub(super) struct Version;
}

impl Version {
    pub(super) fn of_input(function: GlobalId) -> Self {
        Self::at(function.index())
    }
}

/// All the ways in which the pass changes a function.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Change {
    /// This version of a callee was inlined at one of its calls.
    Inlined(InstId, Version),
    /// One of its calls was given an attribute.
    Marked(InstId, Attr),
    /// Inlining it elsewhere has left it this entry count, and has scaled the calls in these blocks.
    Deducted(Option<u64>, Vec<BlockId>),
    /// A batch of inlining into it has ended, and its patched frequencies are forgotten.
    Settled,
}

/// All that an answer about a site depends on, but for the thresholds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Question {
    pub(super) caller: Version,
    pub(super) call: InstId,
    pub(super) callee: Version,
    pub(super) is_last_call: bool,
    pub(super) policy: Builtin,
}

/// A [`Question`] with the callee's attributes in the place of its version.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Ban {
    pub(super) caller: Version,
    pub(super) call: InstId,
    pub(super) callee: AttrList,
    pub(super) policy: Builtin,
}

#[derive(Debug)]
pub(super) struct Answer {
    pub(super) precedent: Precedent,
    /// The versions of the precedent's other functions.
    pub(super) others: SmallVec<Version, 2>,
    /// None if the call was left, for whatever reason.
    pub(super) inlining: Option<Inlining>,
}

/// All that the rest of the pass needs to know of an inlining.
#[derive(Debug)]
pub(super) struct Inlining {
    pub(super) caller: Version,
    pub(super) callee: Version,
    pub(super) exposed: Exposed,
    pub(super) uses: UseChanges,
}

/// What has been worked out from one version of a function.
#[derive(Debug, Default)]
pub(crate) struct Facts {
    /// Its calls of defined functions.
    pub(crate) sites: Option<Vec<Site>>,
    pub(crate) edges: Option<GroupEdges>,
    /// As they are when computed anew.
    pub(super) frequencies: Option<BlockFrequencies>,
    /// Those in which it was the callee.
    pub(super) walks: Precedents,
    /// The uses that go if it is deleted.
    pub(super) release: Option<UseChanges>,
}

/// A function as a batch has left it.
#[derive(Debug)]
pub(super) struct Snapshot {
    pub(super) global: Global,
    pub(super) frequencies: Option<BlockFrequencies>,
    /// The last run that needed it.
    pub(super) last_run: u32,
}

/// Lets runs of the bottom-up inliner share their work.
///
/// All the runs must start from the same functions in the same context, with flags that differ only in their thresholds.
/// Work is shared best where the thresholds fall from each run to the next.
#[derive(Debug, Default)]
pub struct Memory {
    versions: FxHashMap<(Version, Change), Version>,
    /// In the order of their finding, which is mostly the order in which they are needed again.
    pub(super) answers: IndexMap<Question, Answer, FxBuildHasher>,
    /// The sites that attributes alone keep from being inlined. Such callees are often large, and so change often.
    pub(super) bans: FxHashSet<Ban>,
    pub(super) snapshots: FxHashMap<Version, Snapshot>,
    facts: Vec<Option<Box<Facts>>>,
    /// How many versions the input has.
    inputs: usize,
    pub(super) run: u32,
}

impl Memory {
    pub(super) fn begin_run(&mut self, global_bound: usize) {
        if self.run == 0 {
            self.inputs = global_bound;
        }
        // Bodies take far more room than answers, so only those of the last run are kept.
        self.snapshots.retain(|_, snapshot| snapshot.last_run == self.run);
        self.run += 1;
    }

    pub(super) fn facts(&mut self, version: Version) -> &mut Facts {
        self.facts.resize_with(self.inputs + self.versions.len(), Default::default);
        self.facts[version.index()].get_or_insert_default()
    }

    /// The place of a question among the answers, which is likely to be `guess`.
    pub(super) fn find(&self, question: &Question, guess: usize) -> Option<usize> {
        let is_there = self.answers.get_index(guess).is_some_and(|(asked, _)| asked == question);
        is_there.then_some(guess).or_else(|| self.answers.get_index_of(question))
    }

    /// The version that `change` makes of `version`.
    pub(super) fn after(&mut self, version: Version, change: Change) -> Version {
        let next = Version::at(self.inputs + self.versions.len());
        *self.versions.entry((version, change)).or_insert(next)
    }
}
