//! The set of features that a function is compiled with: its processor's, changed by its `target-features`.

use std::sync::LazyLock;

use optsim_ir::{Arch, ByteSlice};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each feature and each `@processor`, what it implies directly.
type Table = FxHashMap<&'static str, Vec<&'static str>>;

static X86: LazyLock<Table> = LazyLock::new(|| read_table(include_str!("x86.txt")));
static AARCH64: LazyLock<Table> = LazyLock::new(|| read_table(include_str!("aarch64.txt")));

fn read_table(text: &'static str) -> Table {
    let mut table = Table::default();
    for (key, words) in text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(':')) {
        match key {
            "features" => table.extend(words.split_whitespace().map(|feature| (feature, Vec::new()))),
            _ => table.entry(key).or_default().extend(words.split_whitespace()),
        }
    }
    table
}

/// The features that matter to inlining, with all that they imply.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Features(FxHashSet<&'static str>);

impl Features {
    /// `changes` is a list such as `+avx2,-sse4a`, and applies from left to right.
    pub(super) fn new(arch: Arch, processor: &[u8], changes: &[u8]) -> Self {
        let table: &Table = match arch {
            Arch::X86 | Arch::X86_64 => &X86,
            Arch::AArch64 => &AARCH64,
            Arch::None | Arch::Other => return Self::default(),
        };
        let mut features = Self::default();
        features.add(
            table,
            &format!("@{}", if processor.is_empty() { "generic".into() } else { processor.to_str_lossy() }),
        );
        features.0.retain(|name| !name.starts_with('@'));
        if arch == Arch::X86_64 {
            features.add(table, "sse2");
        }
        for change in changes.to_str_lossy().split(',') {
            match change.strip_prefix('-') {
                Some(name) => features.remove(table, name),
                None => features.add(table, change.trim_start_matches('+')),
            }
        }
        features
    }

    /// Adds a feature and those that it implies.
    fn add(&mut self, table: &Table, name: &str) {
        if let Some((name, implied)) = table.get_key_value(name)
            && self.0.insert(name)
        {
            implied.iter().for_each(|name| self.add(table, name));
        }
    }

    /// Removes a feature and those that imply it.
    fn remove(&mut self, table: &Table, name: &str) {
        if self.0.remove(name) {
            let dependents: Vec<_> = self.0.iter().copied().filter(|other| table[other].contains(&name)).collect();
            dependents.into_iter().for_each(|name| self.remove(table, name));
        }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Whether code that was compiled for `other` may run here.
    pub(super) fn cover(&self, other: &Self) -> bool {
        // The one feature that forbids something. Code that obeys it may go anywhere, but no other code may come in.
        const RESTRICTION: &str = "execute-only";
        other.0.iter().all(|name| *name == RESTRICTION || self.has(name))
            && (other.has(RESTRICTION) || !self.has(RESTRICTION))
    }
}
