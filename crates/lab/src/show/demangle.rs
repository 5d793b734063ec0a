//! Symbol names as their source spells them.

use cpp_demangle::{DemangleOptions, Symbol};

/// Substitutions let a short C++ symbol stand for a name of any length. One longer than this stays mangled.
const MAX_BYTES: usize = 16 * 1024;

/// A Rust or C++ symbol's qualified name, without its parameters or hash. Any other symbol is returned as it is.
pub(crate) fn demangle(symbol: &str) -> String {
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    let cpp = || {
        let mut name = Bounded(String::new());
        let options = DemangleOptions::new().no_params().no_return_type();
        Symbol::new(symbol).ok()?.structured_demangle(&mut name, &options).ok()?;
        Some(name.0)
    };
    // Without its prefix, a plain name such as `f` would be read as a type.
    symbol.starts_with("_Z").then(cpp).flatten().unwrap_or_else(|| symbol.to_owned())
}

struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0 += text;
        if self.0.len() <= MAX_BYTES { Ok(()) } else { Err(std::fmt::Error) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_each_language_are_spelled_out() {
        assert_eq!(demangle("_ZNSt6vectorIiSaIiEE9push_backERKi"), "std::vector<int, std::allocator<int> >::push_back");
        assert_eq!(demangle("_ZN5words4main17h0123456789abcdefE"), "words::main");
        assert_eq!(demangle("f"), "f");
        assert_eq!(demangle("_Z"), "_Z");
    }
}
