//! Context-sensitive profiles, whose trees hold every call that was seen, and not only those that were inlined.
//!
//! `[main:3 @ f]` is the child `f` at place 3 of the root `main`. A copy that is inlined there takes those samples. Every
//! other context of `f` is *promoted* when its turn comes: cut from its caller, and merged into the root `f`.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Inlinee, Name, Place, SampleProfile, SamplesId};
use crate::ProfileSummary;

/// One function of a context, with the place at which it calls the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Frame {
    pub(super) function: Name,
    pub(super) call: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    /// The file has no record of it, only of contexts below it.
    #[default]
    Implied,
    Waiting,
    /// Its samples are spoken for: they were inlined, or added to those of another context.
    Spent,
    /// Its samples took the place of a context that had none.
    Became(SamplesId),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Contexts {
    states: SecondaryMap<SamplesId, State>,
    callers: SecondaryMap<SamplesId, Option<SamplesId>>,
    /// The recorded contexts of each function, the shortest first.
    of_function: SecondaryMap<Name, Vec<SamplesId>>,
}

impl SampleProfile {
    /// Whether its trees are of calling contexts.
    pub fn is_context_sensitive(&self) -> bool {
        self.contexts.is_some()
    }

    /// Whether a node has samples of its own, and is not merely on the way to a longer context.
    pub fn is_recorded(&self, id: SamplesId) -> bool {
        self.contexts.as_ref().is_none_or(|contexts| contexts.states[id] != State::Implied)
    }

    /// Notes that a context's samples apply to an inlined copy, so that they are not promoted.
    pub fn mark_inlined(&mut self, id: SamplesId) {
        if let Some(contexts) = self.contexts.as_mut().filter(|contexts| contexts.states[id] == State::Waiting) {
            contexts.states[id] = State::Spent;
        }
    }

    /// Promotes each context of a function that was not inlined. Any other kind of profile is left as it is.
    pub fn gather(&mut self, function: Name) {
        let Some(contexts) = &mut self.contexts else { return };
        for mut id in std::mem::take(&mut contexts.of_function[function]) {
            while let State::Became(successor) = self.tree().states[id] {
                id = successor;
            }
            if let (State::Waiting, Some(caller)) = (self.tree().states[id], self.tree().callers[id]) {
                self.promote(id, caller);
            }
        }
    }

    fn promote(&mut self, id: SamplesId, caller: SamplesId) {
        let function = self[id].function;
        match self.root(function) {
            Some(root) => self.merge_contexts(root, id),
            None => {
                self.roots[function] = id.into();
                self.reattach(id, None);
            }
        }
        // This comes last, as in LLVM, so what a recursive context has merged into itself goes with it.
        self.samples[caller].inlinees.retain(|inlinee| inlinee.samples != id);
    }

    /// The depth of the recursion is bounded by that of the profile.
    fn merge_contexts(&mut self, into: SamplesId, from: SamplesId) {
        if self.is_recorded(from) {
            self.merge_records(into, from);
            self.samples[into].advice.is_outdated = true;
            self.samples[into].advice.should_inline |= self[from].advice.should_inline;
            let states = &mut self.tree().states;
            (states[into], states[from]) = match states[into] {
                State::Implied => (states[from], State::Became(into)),
                state => (state, State::Spent),
            };
        }
        for child @ Inlinee { place, callee, samples } in self.in_hash_order(from) {
            match self.search_inlinees(into, place, callee) {
                Ok(index) => self.merge_contexts(self[into].inlinees[index].samples, samples),
                Err(index) => {
                    self.samples[into].inlinees.insert(index, child);
                    self.reattach(samples, Some(into));
                }
            }
        }
        self.samples[from].inlinees.clear();
    }

    /// Advice was for the whole of a context, and no longer holds once its outer calls are cut off.
    fn reattach(&mut self, id: SamplesId, caller: Option<SamplesId>) {
        self.tree().callers[id] = caller;
        self.outdate_advice(id);
    }

    /// Notes that the advice in a tree no longer holds.
    pub fn outdate_advice(&mut self, id: SamplesId) {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            self.samples[id].advice.is_outdated = true;
            pending.extend(self[id].inlinees.iter().map(|inlinee| inlinee.samples));
        }
    }

    /// The callees of a context in LLVM's order, which matters to a recursive function and to ties.
    pub fn in_hash_order(&self, id: SamplesId) -> Vec<Inlinee> {
        let mut callees = self[id].inlinees.clone();
        callees.sort_by_cached_key(|Inlinee { place, callee, .. }| {
            let place = u64::from(place.discriminator) << 32 | u64::from(place.line_offset);
            self.names.guid(*callee).0.wrapping_add(place.wrapping_mul(33))
        });
        callees
    }

    fn tree(&mut self) -> &mut Contexts {
        self.contexts.get_or_insert_default()
    }

    /// The node of a context that the file has a record of. `frames` is not empty, and has the outermost first.
    pub(super) fn add_context(&mut self, frames: &[Frame]) -> SamplesId {
        let mut id = self.root_or_new(frames[0].function);
        for (caller, callee) in frames.iter().zip(&frames[1..]) {
            let child = self.inlinee_or_new(id, caller.call, callee.function);
            self.tree().callers[child] = Some(std::mem::replace(&mut id, child));
        }
        self.tree().states[id] = State::Waiting;
        id
    }

    pub(super) fn find_context(&self, frames: &[Frame]) -> Option<SamplesId> {
        frames.iter().zip(&frames[1..]).try_fold(self.root(frames[0].function)?, |id, (caller, callee)| {
            Some(self[id].inlinees[self.search_inlinees(id, caller.call, callee.function).ok()?].samples)
        })
    }

    /// Lists the contexts of each function, once all are read.
    pub(super) fn index_contexts(&mut self) {
        let mut roots: Vec<_> = self.roots().collect();
        roots.sort_by_cached_key(|&root| self.names.guid(self[root].function));
        let mut pending = VecDeque::from(roots);
        while let Some(id) = pending.pop_front() {
            pending.extend(self.in_hash_order(id).iter().map(|callee| callee.samples));
            let function = self[id].function;
            if self.is_recorded(id) {
                self.tree().of_function[function].push(id);
            }
        }
    }

    /// Contexts split a function's counts finely, so what is hot is judged with all of them added up.
    pub(super) fn summary_without_contexts(&self) -> ProfileSummary {
        let mut counts = FxHashMap::<(Name, Place), u64>::default();
        let mut entries = FxHashMap::<Name, u64>::default();
        let add = |sum: &mut u64, count| *sum = sum.saturating_add(count);
        for (_, samples) in self.all_samples().filter(|&(id, _)| self.is_recorded(id)) {
            add(entries.entry(samples.function).or_default(), samples.head);
            samples
                .lines
                .iter()
                .for_each(|line| add(counts.entry((samples.function, line.place)).or_default(), line.count));
        }
        ProfileSummary::of_samples(counts.into_values().collect(), &Vec::from_iter(entries.into_values()))
    }
}
