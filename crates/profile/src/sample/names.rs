//! The names in a profile, and how a symbol in the IR is shortened to find its own.

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use hashbrown::HashTable;
use memchr::memmem;
use rustc_hash::FxBuildHasher;

use crate::Guid;

/// A function's name in one profile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(u32);
entity_impl!(Name, "name");

/// Which of the suffixes that compilers add to a symbol are dropped before it is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SuffixPolicy {
    /// Everything from the first dot.
    All,
    /// `.llvm.N` and `.part.N`, and `.__uniq.N` unless the profile has such names.
    Selected,
    /// Nothing.
    None,
}

/// A function's symbol, as a module has it.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    /// The whole symbol.
    pub text: &'a [u8],
    /// What to drop from it.
    pub policy: SuffixPolicy,
}

/// A set of names, each stored once.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// The keys, end to end. A key is the name, or else its GUID in big-endian order, which sorts as the number does.
    bytes: Vec<u8>,
    keys: PrimaryMap<Name, Range<usize>>,
    index: HashTable<Name>,
    /// Whether the profile has GUIDs in place of names.
    pub(super) hashed: bool,
    /// Whether the profile is known to have no `.__uniq.N` suffixes.
    pub(super) lacks_unique_suffixes: bool,
}

impl Names {
    /// The form of `symbol` under which this profile would have it.
    pub fn shorten<'a>(&self, symbol: Symbol<'a>) -> &'a [u8] {
        let Symbol { text, policy } = symbol;
        let Some(first_dot) = memchr::memchr(b'.', text) else { return text };
        match policy {
            SuffixPolicy::All => &text[..first_dot],
            SuffixPolicy::Selected => {
                let text = without_suffix(without_suffix(text, ".llvm."), ".part.");
                if self.lacks_unique_suffixes { without_suffix(text, ".__uniq.") } else { text }
            }
            SuffixPolicy::None => text,
        }
    }

    /// The name that is spelled exactly so.
    pub fn find(&self, text: &[u8]) -> Option<Name> {
        if self.hashed { self.find_key(&Guid::of(text).0.to_be_bytes()) } else { self.find_key(text) }
    }

    /// The spelling of a name, unless the profile has only its GUID.
    pub fn text(&self, name: Name) -> Option<&[u8]> {
        (!self.hashed).then(|| self.key(name))
    }

    /// The GUID of a name.
    pub fn guid(&self, name: Name) -> Guid {
        match self.key(name).try_into() {
            Ok(guid) if self.hashed => Guid(u64::from_be_bytes(guid)),
            _ => Guid::of(self.key(name)),
        }
    }

    /// The order that breaks ties between names: that of their bytes, or of their GUIDs if that is all there is.
    pub fn compare(&self, a: Name, b: Name) -> Ordering {
        if a == b { Ordering::Equal } else { self.key(a).cmp(self.key(b)) }
    }

    /// All the names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Name> + use<> {
        self.keys.keys()
    }

    pub(super) fn add(&mut self, text: &[u8]) -> Name {
        if self.hashed { self.add_guid(Guid::of(text)) } else { self.add_key(text) }
    }

    pub(super) fn add_guid(&mut self, guid: Guid) -> Name {
        self.add_key(&guid.0.to_be_bytes())
    }

    fn key(&self, name: Name) -> &[u8] {
        &self.bytes[self.keys[name].clone()]
    }

    fn find_key(&self, key: &[u8]) -> Option<Name> {
        self.index.find(FxBuildHasher.hash_one(key), |&name| self.key(name) == key).copied()
    }

    fn add_key(&mut self, key: &[u8]) -> Name {
        self.find_key(key).unwrap_or_else(|| {
            let name = self.keys.push(self.bytes.len()..self.bytes.len() + key.len());
            self.bytes.extend_from_slice(key);
            let hash = |&name: &Name| FxBuildHasher.hash_one(&self.bytes[self.keys[name].clone()]);
            self.index.insert_unique(hash(&name), name, hash);
            name
        })
    }
}

/// Drops `marker` and what follows it, provided that no further dot follows.
fn without_suffix<'a>(text: &'a [u8], marker: &str) -> &'a [u8] {
    match memmem::rfind(text, marker.as_bytes()) {
        Some(start) if !text[start + marker.len()..].contains(&b'.') => &text[..start],
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_policy_drops_its_own_suffixes() {
        let check = |lacks_unique_suffixes, policy, text: &str, expected: &str| {
            let names = Names { lacks_unique_suffixes, ..Names::default() };
            assert_eq!(names.shorten(Symbol { text: text.as_bytes(), policy }), expected.as_bytes(), "{text}");
        };
        check(false, SuffixPolicy::All, "f.cold.1", "f");
        check(false, SuffixPolicy::None, "f.llvm.7", "f.llvm.7");
        check(false, SuffixPolicy::Selected, "f.cold.1", "f.cold.1");
        check(false, SuffixPolicy::Selected, "f.part.1.llvm.7", "f");
        check(false, SuffixPolicy::Selected, "f.llvm.7.cold", "f.llvm.7.cold");
        check(false, SuffixPolicy::Selected, "f.__uniq.3.llvm.7", "f.__uniq.3");
        check(true, SuffixPolicy::Selected, "f.__uniq.3.llvm.7", "f");
    }
}
