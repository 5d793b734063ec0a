//! How the program has changed since it was profiled: where code has moved, and what has been renamed.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Name, Place, SampleProfile, SamplesId};

/// For each place of a function whose code has moved, the place at which the profile has that code.
pub type Moves = FxHashMap<Place, Place>;

#[derive(Clone, Debug, Default)]
pub(super) struct Drift {
    moves: SecondaryMap<SamplesId, Option<Arc<Moves>>>,
    former_names: FxHashMap<Name, Name>,
}

impl SampleProfile {
    /// Tells each copy of a function how its code has moved. As in LLVM, a node that is made later is not told.
    pub fn note_moves(&mut self, moves: impl IntoIterator<Item = (Name, Moves)>) {
        let moves: FxHashMap<_, _> = moves.into_iter().map(|(name, moves)| (name, Arc::new(moves))).collect();
        for (id, samples) in &self.samples {
            self.drift.moves[id] = moves.get(&samples.function).cloned();
        }
    }

    /// Where a node has the records of the code that is now at `place`.
    pub fn recorded_place(&self, id: SamplesId, place: Place) -> Place {
        self.drift.moves[id].as_ref().and_then(|moves| moves.get(&place).copied()).unwrap_or(place)
    }

    /// Notes that the function now called `name` was profiled as `former`.
    pub fn note_renaming(&mut self, name: Name, former: Name) {
        self.drift.former_names.insert(name, former);
    }

    /// The name under which a renamed function was profiled.
    pub fn former_name(&self, name: Name) -> Option<Name> {
        self.drift.former_names.get(&name).copied()
    }

    /// A function's own samples, under its name or else its former one.
    pub fn own_samples(&self, name: Name) -> Option<SamplesId> {
        self.root(name).or_else(|| self.root(self.former_name(name)?))
    }

    /// A function's own samples, even if it was not among those needed, given [`keep_rest`](super::ReadOptions).
    pub fn recall(&mut self, function: Name) -> Option<SamplesId> {
        if let Some(root) = self.root(function) {
            return Some(root);
        }
        // Both were read from one table of names, so a name means the same in each.
        let whole = self.whole.clone()?;
        let from = whole.root(function)?;
        let root = self.root_or_new(function);
        let mut pending = vec![(root, from)];
        while let Some((into, from)) = pending.pop() {
            let samples = &whole[from];
            self.add_counts(into, samples.total, samples.head);
            self.samples[into].checksum = samples.checksum;
            self.samples[into].advice = samples.advice;
            self.samples[into].lines.clone_from(&samples.lines);
            self.samples[into].targets.clone_from(&samples.targets);
            pending
                .extend(samples.inlinees.iter().map(|it| (self.inlinee_or_new(into, it.place, it.callee), it.samples)));
        }
        Some(root)
    }
}
