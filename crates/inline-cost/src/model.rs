//! The cost model as a pass holds it: the rules, and what it keeps from one question to the next.

use indexmap::IndexMap;
use optsim_analysis::Target;
use optsim_ir::{AttrSet, Body, Global, GlobalId, Module, SecondaryMap};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::deferral::DirectCalls;
use crate::knobs::Knobs;
use crate::walk::{self, Digest, Interruption, Outcome, Request, Scratch};
use crate::{Assessment, CostOptions, Reason, Scene, Sink, Site, Verdict, check_viable};

/// Assesses the calls of one module. The module may change between questions.
#[derive(Debug)]
pub struct CostModel {
    pub(crate) rules: Rules,
    pub(crate) targets: Targets,
    /// For the attributes of a caller and a callee, whether they mix.
    pub(crate) mixing: FxHashMap<[AttrSet; 2], bool>,
    pub(crate) direct_calls: PerBody<DirectCalls>,
    digests: PerBody<Digest>,
    /// How many instructions each callee had made when it was first walked, where that matters.
    first_sizes: Option<FxHashMap<GlobalId, usize>>,
    scratch: Scratch,
    /// The walks that met an obstacle and have not been reported yet.
    pub(crate) interruptions: Vec<Interruption>,
}

/// All that stays the same from one question to the next.
#[derive(Debug)]
pub(crate) struct Rules {
    pub(crate) options: CostOptions,
    pub(crate) knobs: Knobs,
    pub(crate) reports_interruptions: bool,
    pub(crate) allows_recursion: bool,
    /// Whether the dynamic linker may replace any function that is not `dso_local`.
    has_semantic_interposition: bool,
}

impl Rules {
    pub(crate) fn is_interposable(&self, global: &Global) -> bool {
        global.linkage.is_interposable() || self.has_semantic_interposition && !global.is_dso_local()
    }
}

impl CostModel {
    /// A model for `module`.
    pub fn new(module: &Module, options: CostOptions) -> Self {
        let interposition = module.flag("SemanticInterposition").and_then(|flag| module.md_u64(flag));
        let rules = Rules {
            options,
            knobs: Knobs::new(module),
            reports_interruptions: false,
            allows_recursion: false,
            has_semantic_interposition: interposition.is_some_and(|flag| flag != 0),
        };
        let (targets, mixing, direct_calls, digests, scratch) = Default::default();
        Self { rules, targets, mixing, direct_calls, digests, first_sizes: None, scratch, interruptions: Vec::new() }
    }

    /// Works as LLVM's inliners do when `-pass-remarks-missed` matches `inline`: every walk goes on past the threshold,
    /// and one that meets an obstacle is kept for [`Self::report_interruptions`].
    #[must_use]
    pub fn with_missed_remarks(mut self, wanted: bool) -> Self {
        self.rules.reports_interruptions = wanted;
        self.rules.options.full_cost |= wanted;
        self
    }

    /// Whether a callee may call itself, as the sample loader can be told to allow.
    #[must_use]
    pub fn allowing_recursion(mut self, allowed: bool) -> Self {
        self.rules.allows_recursion = allowed;
        self
    }

    /// Works as `module-inline` does, which finds what feeds `llvm.assume` in a callee only once. What is inlined into
    /// that callee later is charged in full.
    #[must_use]
    pub fn with_first_ephemerals(self) -> Self {
        Self { first_sizes: Some(FxHashMap::default()), ..self }
    }

    /// Decides a call, and tells `sink` how. Pass `&mut ()` to hear nothing.
    pub fn assess(&mut self, scene: &Scene, site: Site, sink: &mut impl Sink) -> Assessment {
        match self.without_walking(scene, site) {
            Some(verdict) => verdict.into(),
            None => self.weigh(scene, site, site.callee, sink).assessment,
        }
    }

    /// Asks questions whose walks are not the pass's own, and so get no remarks.
    pub fn unreported<R>(&mut self, ask: impl FnOnce(&mut Self) -> R) -> R {
        let reported = self.interruptions.len();
        let answer = ask(self);
        self.interruptions.truncate(reported);
        answer
    }

    /// The flags that it works by.
    pub fn options(&self) -> &CostOptions {
        &self.rules.options
    }

    pub(crate) fn without_walking(&mut self, scene: &Scene, site: Site) -> Option<Verdict> {
        self.by_attributes(scene, site).or_else(|| {
            let is_forced = self.rules.options.all_viable && check_viable(scene.module, site.callee).is_ok();
            is_forced.then_some(Verdict::Always(Reason::AllViable))
        })
    }

    /// Decides a call by its cost alone, on the target of the function `priced_as`.
    pub(crate) fn weigh(&mut self, scene: &Scene, site: Site, priced_as: GlobalId, sink: &mut impl Sink) -> Outcome {
        let module = scene.module;
        let target = self.targets.index_of(module, scene.attrs(priced_as));
        let digest = module.body(site.callee).map(|body| {
            let first_size =
                self.first_sizes.as_mut().map(|sizes| *sizes.entry(site.callee).or_insert(body.inst_bound()));
            self.digests.get(site.callee, body, || {
                Digest::with_ephemerals_below(module, body, first_size.unwrap_or(usize::MAX))
            })
        });
        let request = Request { scene, rules: &self.rules, target: self.targets.get(target), site, is_nested: false };
        walk::weigh(request, digest, &mut self.scratch, &mut self.interruptions, sink)
    }
}

/// The target of each set of function attributes.
#[derive(Debug, Default)]
pub(crate) struct Targets(IndexMap<AttrSet, Target, FxBuildHasher>);

impl Targets {
    pub(crate) fn index_of(&mut self, module: &Module, attrs: AttrSet) -> usize {
        let entry = self.0.entry(attrs);
        let index = entry.index();
        entry.or_insert_with(|| Target::of(module, attrs));
        index
    }

    pub(crate) fn get(&self, index: usize) -> &Target {
        &self.0[index]
    }
}

/// Something computed from each function's body, and computed again once the body has changed.
#[derive(Debug)]
pub(crate) struct PerBody<T: Clone>(SecondaryMap<GlobalId, Option<(Revision, T)>>);

/// Ids are never reused, so making or erasing any instruction changes one of these.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Revision {
    made: usize,
    placed: usize,
}

impl<T: Clone> Default for PerBody<T> {
    fn default() -> Self {
        Self(SecondaryMap::new())
    }
}

impl<T: Clone> PerBody<T> {
    pub(crate) fn get(&mut self, function: GlobalId, body: &Body, compute: impl FnOnce() -> T) -> &T {
        let now = Revision { made: body.inst_bound(), placed: body.inst_count() };
        let slot = &mut self.0[function];
        slot.take_if(|(then, _)| *then != now);
        &slot.get_or_insert_with(|| (now, compute())).1
    }
}
