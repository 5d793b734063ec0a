//! A binary heap that moves its items exactly as the GNU C++ library's does.
//!
//! Most sites tie with others, and which of them LLVM takes first depends on nothing but those moves.

/// Rebuilding for every deleted function is quadratic, so past this effort it stops, and ties fall as they may.
const MAX_EFFORT: usize = 1 << 29;

/// Gives out its least item first.
pub(super) struct Heap<T> {
    items: Vec<T>,
    /// How many items rebuilding has gone over.
    effort: usize,
}

impl<T> Default for Heap<T> {
    fn default() -> Self {
        Self { items: Vec::new(), effort: 0 }
    }
}

impl<T: PartialOrd> Heap<T> {
    pub(super) fn push(&mut self, item: T) {
        self.items.push(item);
        self.raise(self.items.len() - 1, 0);
    }

    pub(super) fn pop(&mut self) -> Option<T> {
        let first = (!self.items.is_empty()).then(|| self.items.swap_remove(0))?;
        self.settle(0);
        Some(first)
    }

    /// Builds the heap anew without the items that are `gone`, if it still can. That reorders ties even if none is.
    pub(super) fn rebuild_without(&mut self, gone: impl Fn(&T) -> bool) {
        self.effort += self.items.len();
        if self.effort <= MAX_EFFORT {
            self.items.retain(|item| !gone(item));
            (0..self.items.len() / 2).rev().for_each(|parent| self.settle(parent));
        }
    }

    /// Sinks the item at `top` all the way to a leaf, then lets it rise as far as it should.
    fn settle(&mut self, top: usize) {
        let mut place = top;
        while let Some(left) = self.items.get(2 * place + 1) {
            let takes_left = self.items.get(2 * place + 2).is_none_or(|right| left < right);
            let child = 2 * place + if takes_left { 1 } else { 2 };
            self.items.swap(place, child);
            place = child;
        }
        self.raise(place, top);
    }

    fn raise(&mut self, mut place: usize, top: usize) {
        while place > top && self.items[place] < self.items[(place - 1) / 2] {
            self.items.swap(place, (place - 1) / 2);
            place = (place - 1) / 2;
        }
    }
}
