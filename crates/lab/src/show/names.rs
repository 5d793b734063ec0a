//! Names as people read and type them.

use std::sync::Arc;

use optsim_ir::{GlobalId, Module, SecondaryMap};

use crate::show::demangle;

/// One function's names.
#[derive(Debug)]
pub(crate) struct Name {
    pub(crate) symbol: Arc<str>,
    /// Demangled, with its template or generic arguments.
    full: String,
    /// Without them.
    pub(crate) short: Arc<str>,
}

impl Name {
    pub(crate) fn of(symbol: &str) -> Self {
        let full = demangle(symbol);
        Self { symbol: symbol.into(), short: shorten(&full).into(), full }
    }

    /// Whether `typed` is the symbol, or the demangled name with or without its arguments and leading scopes.
    pub(crate) fn matches(&self, typed: &str) -> bool {
        let ends_with =
            |name: &str, end: &str| name.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"));
        // A name pasted from a debugger has its parameters too.
        let unsigned =
            typed.trim_end_matches(" const").strip_suffix(')').and_then(|rest| Some(rest.rsplit_once('(')?.0));
        *self.symbol == *typed.trim_start_matches('@')
            || [Some(typed), unsigned]
                .into_iter()
                .flatten()
                .any(|typed| ends_with(&self.full, typed) || ends_with(&self.short, typed))
    }
}

/// The names of a module's functions, kept past their deletion.
#[derive(Default)]
pub(crate) struct Names(SecondaryMap<GlobalId, Option<Arc<Name>>>);

impl Names {
    pub(crate) fn of(&mut self, module: &Module, function: GlobalId) -> Arc<Name> {
        Arc::clone(self.0[function].get_or_insert_with(|| Name::of(&module.name(function).to_string()).into()))
    }
}

/// Drops template and generic arguments, and the inline namespaces of standard libraries.
fn shorten(name: &str) -> String {
    let (mut short, mut dropped_depth, mut previous) = (String::new(), 0usize, ' ');
    for character in name.chars() {
        let is_in_operator = || short.trim_end_matches(['<', '=']).ends_with("operator");
        match character {
            '<' if dropped_depth > 0 => dropped_depth += 1,
            '>' if dropped_depth > 0 && previous != '-' => dropped_depth -= 1,
            _ if dropped_depth > 0 => {}
            // Rust's `<T as Trait>::f` starts with a bracket that holds no arguments.
            '<' if !matches!(short.chars().last(), None | Some('<' | '&' | '[' | '('))
                && !short.ends_with("as ")
                && !is_in_operator() =>
            {
                short.truncate(short.trim_end_matches([':', ' ']).len());
                dropped_depth = 1;
            }
            _ => short.push(character),
        }
        previous = character;
    }
    ["::__cxx11::", "::__1::"].iter().fold(short, |short, namespace| short.replace(namespace, "::"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_go_and_operators_stay() {
        for (full, short) in [
            ("std::__cxx11::basic_string<char, std::allocator<char> >::size", "std::basic_string::size"),
            ("std::operator<< <std::char_traits<char> >", "std::operator<<"),
            ("Box<int>::operator->", "Box::operator->"),
            ("<alloc::vec::Vec<u8> as core::ops::Drop>::drop", "<alloc::vec::Vec as core::ops::Drop>::drop"),
            ("core::ptr::drop_in_place::<fn() -> u8>", "core::ptr::drop_in_place"),
        ] {
            assert_eq!(shorten(full), short);
        }
    }

    #[test]
    fn a_filter_takes_either_spelling_and_only_whole_names() {
        let name = Name::of("_ZNSt6vectorIiSaIiEE9push_backERKi");
        let spellings = [
            &*name.symbol,
            "push_back",
            "vector::push_back",
            "std::vector<int, std::allocator<int> >::push_back(int const&)",
        ];
        assert!(spellings.iter().all(|typed| name.matches(typed)));
        assert!(!["back", "vector", "list::push_back"].iter().any(|typed| name.matches(typed)));
    }
}
