//! The name of a C++ function without its scope, template arguments and parameters.

use std::fmt;

use cpp_demangle::{DemangleNodeType, DemangleOptions, DemangleWrite, Symbol};

/// `push` for `Stack<int>::push(int)`. A symbol with a suffix has none, nor has a thunk or anything but a function.
pub(super) fn base_name(symbol: &[u8]) -> Option<String> {
    let is_plain = symbol.starts_with(b"_Z") && !matches!(symbol.get(2), Some(b'T' | b'G')) && !symbol.contains(&b'.');
    let symbol = Symbol::new(is_plain.then_some(symbol)?).ok()?;
    let bare = DemangleOptions::new().no_params().no_return_type();
    if symbol.demangle().ok()? == symbol.demangle_with_options(&bare).ok()? {
        return None;
    }
    let mut last = LastName::default();
    symbol.structured_demangle(&mut last, &bare).ok()?;
    last.text.split("[abi:").next().filter(|name| !name.is_empty()).map(str::to_owned)
}

/// Keeps the last name that is not part of another, nor of template arguments.
#[derive(Default)]
struct LastName {
    text: String,
    open: Vec<DemangleNodeType>,
}

impl LastName {
    fn outermost(&self) -> Option<DemangleNodeType> {
        self.open
            .iter()
            .copied()
            .find(|node| matches!(node, DemangleNodeType::UnqualifiedName | DemangleNodeType::TemplateArgs))
    }
}

impl DemangleWrite for LastName {
    fn push_demangle_node(&mut self, node: DemangleNodeType) {
        if node == DemangleNodeType::UnqualifiedName && self.outermost().is_none() {
            self.text.clear();
        }
        self.open.push(node);
    }

    fn write_string(&mut self, text: &str) -> fmt::Result {
        if self.outermost() == Some(DemangleNodeType::UnqualifiedName) {
            self.text.push_str(text);
        }
        Ok(())
    }

    fn pop_demangle_node(&mut self) {
        self.open.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_name_of_a_function_is_kept() {
        for (symbol, expected) in [
            ("_Z3fooi", Some("foo")),
            ("_ZL3fooP3Bar", Some("foo")),
            ("_ZN5StackIiE4pushEi", Some("push")),
            ("_ZN2ns3maxI3BarEET_S2_", Some("max")),
            ("_ZN3Bar4nameB5cxx11Ev", Some("name")),
            ("_ZN5StackI3BarEC2Ev", Some("Stack")),
            ("_ZN3BarD2Ev", Some("~Bar")),
            ("_ZZ4mainENK3$_0clEv", Some("operator()")),
            ("_ZThn8_N3Bar3runEv", None),
            ("_ZN4core3fmt17h0123456789abcdefE", None),
            ("_Z3fooi.llvm.7", None),
            ("main", None),
        ] {
            assert_eq!(base_name(symbol.as_bytes()).as_deref(), expected, "{symbol}");
        }
    }
}
