//! Strings. LLVM's are bytes, and need not be UTF-8.

use std::sync::OnceLock;

use bstr::BStr;

use crate::Context;

/// A string that is read but seldom compared, such as a name.
///
/// Equal strings may have different handles. Compare what [`Context::text`] gives.
#[derive(Clone, Copy, Debug, Default)]
pub struct Text(u32);

/// How many bits give a parsed string's offset in its page. The bits above give the page, counted from 1.
const OFFSET_BITS: u32 = 15;
const PAGE_BYTES: usize = 1 << OFFSET_BITS;

/// A string in a page starts with its length: in one byte, or else this byte and then four.
const LONG: u8 = u8::MAX;

impl Text {
    /// The bit that marks an index into the context's added strings.
    const ADDED: u32 = 1 << 31;

    /// The empty string.
    pub const EMPTY: Self = Self(0);

    /// Whether this is the empty string.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// Packs the strings that one thread parses into pages, so that a module need not keep its source.
///
/// The context can read those strings once the packer has been dropped.
pub struct TextPacker<'a> {
    context: &'a Context,
    /// The place among the context's pages that `bytes` will take.
    page: Option<usize>,
    bytes: Vec<u8>,
}

impl<'a> TextPacker<'a> {
    /// A packer that holds nothing yet.
    pub fn new(context: &'a Context) -> Self {
        Self { context, page: None, bytes: Vec::new() }
    }

    /// Stores a string.
    #[inline]
    pub fn pack(&mut self, string: &[u8]) -> Text {
        if string.is_empty() {
            return Text::EMPTY;
        }
        if self.bytes.len() >= PAGE_BYTES {
            self.hand_over();
        }
        let page = *self.page.get_or_insert_with(|| self.context.shared.pages.push(OnceLock::new()));
        let text = Text(((page + 1) << OFFSET_BITS | self.bytes.len()) as u32);
        match u8::try_from(string.len()) {
            Ok(len) if len != LONG => self.bytes.push(len),
            _ => self.bytes.extend([LONG].into_iter().chain((string.len() as u32).to_le_bytes())),
        }
        self.bytes.extend_from_slice(string);
        text
    }

    /// A string that this packer has stored.
    pub fn get(&self, text: Text) -> &[u8] {
        match self.page {
            Some(page) if page + 1 == (text.0 >> OFFSET_BITS) as usize => unpack(&self.bytes, text),
            _ => self.context.text(text),
        }
    }

    fn hand_over(&mut self) {
        if let Some(page) = self.page.take() {
            self.context.shared.pages[page].get_or_init(|| self.bytes.as_slice().into());
            self.bytes.clear();
        }
    }
}

impl Drop for TextPacker<'_> {
    fn drop(&mut self) {
        self.hand_over();
    }
}

#[inline]
fn unpack(page: &[u8], text: Text) -> &[u8] {
    match page[text.0 as usize % PAGE_BYTES..] {
        [LONG, a, b, c, d, ref rest @ ..] => &rest[..u32::from_le_bytes([a, b, c, d]) as usize],
        [len, ref rest @ ..] => &rest[..len.into()],
        [] => &[],
    }
}

id! {
    /// An interned string, for those that repeat and are compared: attribute keys, sections, comdats.
    pub struct Symbol;
}

impl Context {
    /// The bytes of a string, without escapes.
    #[inline]
    pub fn text(&self, text @ Text(handle): Text) -> &BStr {
        BStr::new(match handle {
            0 => &[][..],
            Text::ADDED.. => &*self.added_text[(handle - Text::ADDED) as usize],
            _ => {
                let page = self.shared.pages[(handle >> OFFSET_BITS) as usize - 1].get();
                unpack(page.expect("the packer is done"), text)
            }
        })
    }

    /// Stores a string.
    pub fn add_text(&self, bytes: impl AsRef<[u8]>) -> Text {
        match bytes.as_ref() {
            [] => Text::EMPTY,
            bytes => Text(Text::ADDED | self.added_text.push(bytes.into()) as u32),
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
