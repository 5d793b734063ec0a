//! Adding samples to a profile. A record that is already there grows, and a count that would overflow saturates.

use super::{CallTarget, Inlinee, Line, Name, Place, SampleProfile, Samples, SamplesId};

impl SampleProfile {
    /// Makes an empty node that belongs to no tree.
    pub fn add_detached(&mut self, function: Name) -> SamplesId {
        let (advice, lines, targets, inlinees) = Default::default();
        self.samples.push(Samples { function, total: 0, head: 0, checksum: 0, advice, lines, targets, inlinees })
    }

    /// Adds to a node's total and to its count of entries.
    pub fn add_counts(&mut self, id: SamplesId, total: u64, head: u64) {
        let samples = &mut self.samples[id];
        samples.total = samples.total.saturating_add(total);
        samples.head = samples.head.saturating_add(head);
    }

    /// Adds the tree at `from` to the tree at `into`, but for the nodes whose probes are of different shapes.
    pub fn merge(&mut self, into: SamplesId, from: SamplesId) {
        if !self.merge_records(into, from) {
            return;
        }
        // A recursive function is merged into its own ancestor, so `from` can gain inlinees during this walk.
        let mut next = 0;
        while let Some(&Inlinee { place, callee, samples }) = self[from].inlinees.get(next) {
            // LLVM looks the place up as if it were the module's, so a call that has moved is moved once more.
            let known = self.samples.len();
            let counterpart = self.inlinee_or_new(into, self.recorded_place(into, place), callee);
            if self.samples.len() > known {
                self.samples[counterpart].advice = self[samples].advice;
            }
            self.merge(counterpart, samples);
            next = self.search_inlinees(from, place, callee).map_or_else(|index| index, |index| index + 1);
        }
    }

    /// Adds all but the inlinees of one node to another, and says whether their checksums allowed it.
    pub(super) fn merge_records(&mut self, into: SamplesId, from: SamplesId) -> bool {
        let checksum = self[from].checksum;
        if ![0, checksum].contains(&self[into].checksum) {
            return false;
        }
        self.samples[into].checksum = checksum;
        self.add_counts(into, self[from].total, self[from].head);
        for index in 0..self[from].lines.len() {
            self.add_line(into, self[from].lines[index]);
        }
        for index in 0..self[from].targets.len() {
            self.add_target(into, self[from].targets[index]);
        }
        true
    }

    pub(super) fn add_line(&mut self, id: SamplesId, line: Line) {
        let lines = &mut self.samples[id].lines;
        match lines.binary_search_by_key(&line.place, |known| known.place) {
            Ok(index) => lines[index].count = lines[index].count.saturating_add(line.count),
            Err(index) => lines.insert(index, line),
        }
    }

    pub(super) fn add_target(&mut self, id: SamplesId, target: CallTarget) {
        let targets = &mut self.samples[id].targets;
        let order = |known: &CallTarget| {
            known.place.cmp(&target.place).then_with(|| self.names.compare(known.callee, target.callee))
        };
        match targets.binary_search_by(order) {
            Ok(index) => targets[index].count = targets[index].count.saturating_add(target.count),
            Err(index) => targets.insert(index, target),
        }
    }

    pub(super) fn inlinee_or_new(&mut self, id: SamplesId, place: Place, callee: Name) -> SamplesId {
        match self.search_inlinees(id, place, callee) {
            Ok(index) => self[id].inlinees[index].samples,
            Err(index) => {
                let samples = self.add_detached(callee);
                self.samples[id].inlinees.insert(index, Inlinee { place, callee, samples });
                samples
            }
        }
    }

    pub(super) fn search_inlinees(&self, id: SamplesId, place: Place, callee: Name) -> Result<usize, usize> {
        let order = |known: &Inlinee| known.place.cmp(&place).then_with(|| self.names.compare(known.callee, callee));
        self[id].inlinees.binary_search_by(order)
    }
}
