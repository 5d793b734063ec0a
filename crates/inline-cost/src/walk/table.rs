//! A dense table that is cleared in the time that it took to fill.

/// A walk often stops a few instructions into a huge callee, so it must not pay for the callee's size.
#[derive(Debug, Default)]
pub(super) struct Table<T> {
    entries: Vec<T>,
    touched: Vec<u32>,
}

impl<T: Copy + Default> Table<T> {
    /// Makes the first `len` entries the default.
    pub(super) fn reset(&mut self, len: usize) {
        self.touched.drain(..).for_each(|index| self.entries[index as usize] = T::default());
        self.entries.resize(len.max(self.entries.len()), T::default());
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> &T {
        &self.entries[index]
    }

    #[inline]
    pub(super) fn get_mut(&mut self, index: usize) -> &mut T {
        self.touched.push(index as u32);
        &mut self.entries[index]
    }
}
