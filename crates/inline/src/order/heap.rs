//! A binary heap that moves its items exactly as the GNU C++ library's does.
//!
//! Most sites tie with others, and which of them LLVM takes first depends on nothing but those moves.

/// Gives out its least item first.
pub(super) struct Heap<T>(Vec<T>);

impl<T> Default for Heap<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialOrd> Heap<T> {
    pub(super) fn push(&mut self, item: T) {
        self.0.push(item);
        self.raise(self.0.len() - 1, 0);
    }

    pub(super) fn pop(&mut self) -> Option<T> {
        let first = (!self.0.is_empty()).then(|| self.0.swap_remove(0))?;
        self.settle(0);
        Some(first)
    }

    /// Drops items, and builds the heap anew. That reorders ties even if none is dropped.
    pub(super) fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.0.retain(keep);
        (0..self.0.len() / 2).rev().for_each(|parent| self.settle(parent));
    }

    /// Sinks the item at `top` all the way to a leaf, then lets it rise as far as it should.
    fn settle(&mut self, top: usize) {
        let mut place = top;
        while let Some(left) = self.0.get(2 * place + 1) {
            let takes_left = self.0.get(2 * place + 2).is_none_or(|right| left < right);
            let child = 2 * place + if takes_left { 1 } else { 2 };
            self.0.swap(place, child);
            place = child;
        }
        self.raise(place, top);
    }

    fn raise(&mut self, mut place: usize, top: usize) {
        while place > top && self.0[place] < self.0[(place - 1) / 2] {
            self.0.swap(place, (place - 1) / 2);
            place = (place - 1) / 2;
        }
    }
}
