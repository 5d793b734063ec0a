//! Strings. LLVM's are bytes, and need not be UTF-8.

use std::ops::Range;

use bstr::BStr;

use crate::Context;

/// A string that is read but seldom compared, such as a name: a span of the source where possible.
///
/// Equal strings may have different handles. Compare what [`Context::text`] gives.
#[derive(Clone, Copy, Debug, Default)]
pub struct Text {
    start: u32,
    /// [`Text::ADDED`] where `start` indexes the context's added strings.
    len: u32,
}

impl Text {
    const ADDED: u32 = u32::MAX;

    /// The empty string.
    pub const EMPTY: Self = Self { start: 0, len: 0 };

    /// These bytes of [`Context::source`].
    #[inline]
    pub fn in_source(span: Range<u32>) -> Self {
        Self { start: span.start, len: span.end - span.start }
    }

    /// Whether this is the empty string.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

id! {
    /// An interned string, for those that repeat and are compared: attribute keys, sections, comdats.
    pub struct Symbol;
}

impl Context {
    /// The bytes of a string, without escapes.
    #[inline]
    pub fn text(&self, text: Text) -> &BStr {
        let start = text.start as usize;
        BStr::new(match text.len {
            Text::ADDED => &*self.added_text[start],
            len => &self.shared.source[start..start + len as usize],
        })
    }

    /// Stores a string.
    pub fn add_text(&self, bytes: impl AsRef<[u8]>) -> Text {
        match bytes.as_ref() {
            [] => Text::EMPTY,
            bytes => Text { start: self.added_text.push(bytes.into()) as u32, len: Text::ADDED },
        }
    }

    /// Interns a string.
    pub fn symbol(&self, bytes: impl AsRef<[u8]>) -> Symbol {
        let bytes = bytes.as_ref();
        Symbol::at(self.shared.symbols.intern(bytes, || bytes.into()))
    }

    /// The bytes of a symbol, without escapes.
    #[inline]
    pub fn symbol_text(&self, symbol: Symbol) -> &BStr {
        BStr::new(self.shared.symbols.get(symbol.index()))
    }
}
