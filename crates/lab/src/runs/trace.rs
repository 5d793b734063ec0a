//! Watching one run: the sites that a question cares about, each with its last verdict.

use std::sync::Arc;

use optsim_decisions::{Decision, Grounds, Moment, Observer, Outcome, Pass, SiteFormat, WrittenCall, site_text};
use optsim_ir::{GlobalId, Module};
use optsim_pipeline::{Error, Options};
use rustc_hash::FxHashMap;

use crate::runs::{Lab, Trial};
use crate::show::names::{Name, Names};
use crate::{Place, SiteInfo};

/// What names one site in every run on one module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SiteKey {
    /// A call that an earlier pass made has no number that holds across runs, and stands as `None`.
    path: Vec<Option<WrittenCall>>,
    /// For such a call, its location takes over.
    location: Vec<u8>,
    caller: GlobalId,
    callee: GlobalId,
    /// How many earlier sites have the same of all these.
    ordinal: usize,
}

impl SiteKey {
    /// Whether inlining has copied the site `original` to make this one.
    pub(crate) fn is_copy_of(&self, original: &Self) -> bool {
        self.callee == original.callee && !original.path.contains(&None) && self.path.ends_with(&original.path)
    }
}

/// A site that a question has looked at, with what it made of it.
pub(crate) struct Seen<T> {
    pub(crate) decision: Decision,
    pub(crate) grounds: Option<Grounds>,
    pub(crate) info: SiteInfo,
    pub(crate) detail: T,
    /// Why the sample loader had left the site, if this verdict is an inliner's.
    pub(crate) loader: Option<Box<Self>>,
    index: usize,
}

impl<T> Seen<T> {
    pub(crate) fn is_inlined(&self) -> bool {
        self.decision.outcome == Outcome::Inlined
    }

    /// The sample loader's verdict, whether or not it is the one that stands.
    fn into_loaders(self) -> Option<Self> {
        if self.decision.pass == Pass::Loader { Some(self) } else { self.loader.map(|seen| *seen) }
    }
}

pub(crate) struct Trace<T> {
    pub(crate) trial: Trial,
    /// In the order of the run. A site that was taken up again stands more than once.
    pub(crate) seen: Vec<Seen<T>>,
}

/// What a question is shown of a site.
pub(crate) struct Sighting<'a, 'b> {
    pub(crate) moment: &'a mut Moment<'b>,
    names: &'a mut Names,
}

impl Sighting<'_, '_> {
    pub(crate) fn name(&mut self, function: GlobalId) -> Arc<Name> {
        self.names.of(self.moment.scene.module, function)
    }

    fn info(&mut self) -> SiteInfo {
        let Moment { site, scene, decision, grounds, .. } = *self.moment;
        let (caller, callee) = (self.name(site.caller), self.name(site.callee));
        let mut places = Place::stack(scene.module, decision.location);
        SiteInfo {
            module: scene.module.identifier.clone(),
            caller: Arc::clone(&caller.short),
            callee: Arc::clone(&callee.short),
            caller_symbol: Arc::clone(&caller.symbol),
            callee_symbol: Arc::clone(&callee.symbol),
            location: places.next(),
            inlined_through: places.collect(),
            count: grounds.map_or_else(|| scene.measured_count(site), |grounds| grounds.count),
            frequency: match grounds {
                Some(Grounds { count, caller_count, .. }) => count.unwrap_or(0) as f64 / caller_count.max(1) as f64,
                None => scene.relative_frequency(site),
            },
        }
    }
}

struct Watcher<'a, T, F> {
    callers: Option<&'a [GlobalId]>,
    look: F,
    names: Names,
    seen: Vec<Seen<T>>,
}

impl<T, F: FnMut(&mut Sighting) -> Option<T>> Observer for Watcher<'_, T, F> {
    fn callers(&self) -> Option<&[GlobalId]> {
        self.callers
    }

    fn observe(&mut self, mut moment: Moment) {
        let Moment { index, decision, grounds, .. } = moment;
        let mut sighting = Sighting { moment: &mut moment, names: &mut self.names };
        if let Some(detail) = (self.look)(&mut sighting) {
            self.seen.push(Seen {
                decision: decision.clone(),
                grounds,
                info: sighting.info(),
                detail,
                loader: None,
                index,
            });
        }
    }
}

impl Lab<'_> {
    /// Runs the passes, and keeps the sites of which `look` makes something.
    pub(crate) fn trace<T>(
        &self,
        module: &Module,
        options: &Options,
        look: impl FnMut(&mut Sighting) -> Option<T>,
    ) -> Result<Trace<T>, Error> {
        self.trace_in(None, module, options, look)
    }

    /// The same, but if there are `callers` the run may end as soon as it is done with them.
    pub(crate) fn trace_in<T>(
        &self,
        callers: Option<&[GlobalId]>,
        module: &Module,
        options: &Options,
        look: impl FnMut(&mut Sighting) -> Option<T>,
    ) -> Result<Trace<T>, Error> {
        let mut watcher = Watcher { callers, look, names: Names::default(), seen: Vec::new() };
        let trial = self.run(module, options, Some(&mut watcher))?;
        for seen in &mut watcher.seen {
            seen.decision.outcome = trial.log.decisions()[seen.index].outcome;
        }
        Ok(Trace { trial, seen: watcher.seen })
    }
}

impl<T> Trace<T> {
    /// Each site once, with the verdict that stands. `input` is the module that the run started from.
    pub(crate) fn verdicts(self, input: &Module) -> Vec<(SiteKey, Seen<T>)> {
        let Trial { module, log } = &self.trial;
        let is_written = |call: &WrittenCall| {
            let body = input.contains(call.function).then(|| input.body(call.function)).flatten();
            body.is_some_and(|body| call.call.index() < body.inst_bound())
        };
        let mut earlier = FxHashMap::<SiteKey, usize>::default();
        let keyed = standing(self.seen).into_iter().map(|seen| {
            let Decision { site, caller, callee, location, .. } = seen.decision;
            let path: Vec<_> = log.path(site).into_iter().map(|call| Some(call).filter(is_written)).collect();
            let location =
                site_text(module, location.filter(|_| path.contains(&None)), SiteFormat::LineColumnDiscriminator);
            let key = SiteKey { path, location, caller, callee, ordinal: 0 };
            let ordinal = *earlier.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            (SiteKey { ordinal, ..key }, seen)
        });
        keyed.collect()
    }
}

/// The last verdict on each site, in the order in which the passes first came to them.
fn standing<T>(all: Vec<Seen<T>>) -> Vec<Seen<T>> {
    let (mut sites, mut open) = (Vec::<Seen<T>>::new(), FxHashMap::<_, usize>::default());
    for seen in all {
        // A call that was inlined is gone. Another can have its name, if it was the indirect call that it was made for.
        let name = (seen.decision.site, seen.decision.callee);
        match open.get(&name).map(|&index| &mut sites[index]).filter(|earlier| !earlier.is_inlined()) {
            Some(site) => {
                let earlier = std::mem::replace(site, seen);
                site.loader = earlier.into_loaders().filter(|_| site.decision.pass == Pass::Inliner).map(Box::new);
            }
            None => {
                open.insert(name, sites.len());
                sites.push(seen);
            }
        }
    }
    sites
}
