//! An interner that grows through `&self`, so that threads can parse into one context.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const RECENT_SLOTS: usize = 2048;

/// Gives each distinct value one index.
pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    indices: Mutex<HashTable<u32>>,
    /// The last index seen for each hash. Most lookups end here, and so threads seldom meet at the lock.
    recent: Box<[AtomicU32]>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        let recent = (0..RECENT_SLOTS).map(|_| AtomicU32::new(0)).collect();
        Self { items: boxcar::Vec::new(), indices: Mutex::default(), recent }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> &T {
        &self.items[index]
    }

    pub(crate) fn len(&self) -> usize {
        self.items.count()
    }

    /// The index of `key`. Only a new key is made into an owned value.
    #[inline]
    pub(crate) fn intern<K>(&self, key: &K, own: impl FnOnce() -> T) -> usize
    where
        T: Borrow<K>,
        K: Hash + Eq + ?Sized,
    {
        let hash = FxBuildHasher.hash_one(key);
        let recent = &self.recent[hash as usize % RECENT_SLOTS];
        let guess = recent.load(Ordering::Relaxed) as usize;
        if self.items.get(guess).is_some_and(|item| item.borrow() == key) {
            return guess;
        }
        let key_at = |index: &u32| -> &K { self.items[*index as usize].borrow() };
        let index = *(self.indices.lock().unwrap_or_else(PoisonError::into_inner))
            .entry(hash, |index| key_at(index) == key, |index| FxBuildHasher.hash_one(key_at(index)))
            .or_insert_with(|| self.items.push(own()) as u32)
            .get();
        recent.store(index, Ordering::Relaxed);
        index as usize
    }
}

impl<T> IntoIterator for Interner<T> {
    type Item = T;
    type IntoIter = boxcar::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.into_iter()
    }
}
