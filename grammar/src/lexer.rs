//! From bytes to [`Token`]s: logos finds the shapes, and [`Lexer`] gives them their meaning.

use std::ops::Range;

use bstr::ByteSlice;
use logos::{FilterResult, Logos, Skip};
use optsim_ir::{CallingConv, DebugKind, Fault, MAX_NESTING, NodeKind};

use crate::keywords::{KEYWORDS, Keywords};
use crate::token::{Form, Ident, Kind, Passage, Span, Token};

const MAX_INT_BITS: u32 = 1 << 23;

/// How many tokens are read at a time. The lexer and the parser each run faster in a loop of their own.
const BATCH: usize = 512;

#[derive(Logos, Clone, Copy, Debug)]
#[logos(utf8 = false)]
#[logos(skip r"[ \t\r\n]+")]
#[logos(skip(";", callback = skip_line))]
#[logos(subpattern name = r"[-a-zA-Z$._][-a-zA-Z$._0-9]*")]
enum Shape {
    #[token("=", |_| Kind::Equals)]
    #[token(",", |_| Kind::Comma)]
    #[token("*", |_| Kind::Star)]
    #[token("|", |_| Kind::Bar)]
    #[token("!", |_| Kind::Bang)]
    #[token("...", |_| Kind::Ellipsis)]
    Punctuation(Kind),
    #[token("(", |_| Kind::OpenParen)]
    #[token("[", |_| Kind::OpenBracket)]
    #[token("{", |_| Kind::OpenBrace)]
    #[token("<", |_| Kind::Less)]
    Open(Kind),
    #[token(")", |_| Kind::CloseParen)]
    #[token("]", |_| Kind::CloseBracket)]
    #[token("}", |_| Kind::CloseBrace)]
    #[token(">", |_| Kind::Greater)]
    Close(Kind),
    #[regex(r"<[ \t\r\n]*\{")]
    PackedOpen,
    #[token("/*", skip_block_comment)]
    UnclosedComment,

    #[regex(r"[%@$](?&name)")]
    Name,
    #[regex(r"[%@][0-9]+")]
    Number,
    #[regex(r#"[%@$]""#)]
    QuotedName,
    #[token("\"")]
    String,
    #[regex(r"[-a-zA-Z$._0-9]+:")]
    Label,

    #[regex(r"![0-9]+")]
    MdNumber,
    #[regex(r"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*")]
    MdName,
    #[regex(r"#[0-9]+")]
    Group,
    #[regex(r"#dbg_[a-z_]+")]
    DebugRecord,
    #[regex(r"\^[0-9]+")]
    Summary,

    #[regex(r"-?[0-9]+|[us]0x[0-9a-fA-F]+", priority = 5)]
    Integer,
    #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|0x[KLMHR]?[0-9a-fA-F]+")]
    #[regex(r"f0x[0-9a-fA-F]+|[-+](inf|qnan|s?nan\(0x[0-9a-fA-F]+\))", priority = 5)]
    Float,
    #[regex(r"i[0-9]+", priority = 5)]
    IntType,
    #[regex(r"cc[0-9]+", priority = 7)]
    Convention,
    #[regex(r"[a-zA-Z_][a-zA-Z_0-9]*")]
    Word,
}

fn skip_line(shapes: &mut logos::Lexer<Shape>) -> Skip {
    let rest = shapes.remainder();
    shapes.bump(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
    Skip
}

fn skip_block_comment(shapes: &mut logos::Lexer<Shape>) -> FilterResult<(), ()> {
    let Some(end) = shapes.remainder().find("*/") else { return FilterResult::Emit(()) };
    shapes.bump(end + 2);
    FilterResult::Skip
}

/// A token between its offsets in the whole text.
pub(crate) type Placed = (u32, Token, u32);

/// The tokens of one chunk.
pub(crate) struct Lexer<'a> {
    source: Passage<'a>,
    shapes: logos::Lexer<'a, Shape>,
    keywords: &'static Keywords,
    depth: usize,
    batch: Vec<Placed>,
    /// How many of the batch have been given out.
    given: usize,
    /// What is wrong with the first [`Kind::Invalid`].
    pub(crate) fault: Option<Box<Fault>>,
}

type Lexed<T> = Result<T, Box<Fault>>;

#[cold]
fn fault<T>(offset: u32, message: impl Into<String>) -> Lexed<T> {
    Err(Box::new(Fault::at(offset, message)))
}

impl Iterator for Lexer<'_> {
    type Item = Placed;

    #[inline]
    fn next(&mut self) -> Option<Placed> {
        if self.given == self.batch.len() {
            self.read_batch();
        }
        let placed = *self.batch.get(self.given)?;
        self.given += 1;
        Some(placed)
    }
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(source: Passage<'a>) -> Self {
        let mut shapes = Shape::lexer(source.bytes);
        let byte_order_mark = "\u{feff}".as_bytes();
        if source.start == 0 && source.bytes.starts_with(byte_order_mark) {
            shapes.bump(byte_order_mark.len());
        }
        Self {
            source,
            shapes,
            keywords: &KEYWORDS,
            depth: 0,
            batch: Vec::with_capacity(BATCH + 1),
            given: 0,
            fault: None,
        }
    }

    #[inline(never)]
    fn read_batch(&mut self) {
        self.batch.clear();
        self.given = 0;
        let mut is_after_comma = false;
        while self.batch.len() < BATCH + usize::from(is_after_comma)
            && let Some(shape) = self.shapes.next()
        {
            let span = self.span();
            let Token(kind, number) = self.token(shape, span).unwrap_or_else(|fault| {
                self.fault.get_or_insert(fault);
                Kind::Invalid.into()
            });
            let joined = match kind {
                Kind::Label if is_after_comma => Kind::NextLabel,
                Kind::MdName if is_after_comma && !self.is_before_bracket() => Kind::NextAttachment,
                _ => kind,
            };
            self.batch.truncate(self.batch.len() - usize::from(joined != kind));
            self.batch.push((span.start, Token(joined, number), self.span().end));
            is_after_comma = kind == Kind::Comma;
        }
    }

    #[inline]
    fn span(&self) -> Span {
        let Range { start, end } = self.shapes.span();
        Span { start: self.source.start + start as u32, end: self.source.start + end as u32 }
    }

    /// The token that starts with `shape`.
    #[inline]
    fn token(&mut self, shape: Result<Shape, ()>, span: Span) -> Lexed<Token> {
        let Ok(shape) = shape else { return fault(span.start, self.describe_stray()) };
        let text = self.shapes.slice();
        let named = |packed| match text[0] {
            b'%' => Token(Kind::Local, packed),
            b'@' => Token(Kind::Global, packed),
            _ => Token(Kind::Comdat, packed),
        };
        Ok(match shape {
            Shape::Word => self.keywords.get(text).copied().unwrap_or(Kind::Word.into()),
            Shape::Punctuation(kind) => kind.into(),
            Shape::Open(kind) => self.open(1, span).map(|()| kind.into())?,
            Shape::PackedOpen => self.open(2, span).map(|()| Kind::PackedOpen.into())?,
            Shape::Close(kind) => {
                self.depth = self.depth.saturating_sub(1);
                kind.into()
            }
            Shape::UnclosedComment => return fault(span.start, "this comment has no closing `*/`"),
            Shape::Name => named(Ident::pack(1, Form::Plain, 0)),
            Shape::Number => named(Ident::pack(1, Form::Number, 0)),
            Shape::QuotedName => named(Ident::pack(2, self.rest_of_string()?, 1)),
            Shape::String => match (self.rest_of_string()?, self.eat(":")) {
                (form, true) => Token(Kind::Label, Ident::pack(1, form, 2)),
                (form, false) => Token(Kind::String, Ident::pack(1, form, 1)),
            },
            Shape::Label => {
                let is_number = text[..text.len() - 1].iter().all(u8::is_ascii_digit);
                Token(Kind::Label, Ident::pack(0, if is_number { Form::Number } else { Form::Plain }, 1))
            }
            Shape::MdNumber => Token(Kind::MdNumber, number(&text[1..], span)?),
            Shape::MdName => self.metadata_name(&text[1..]),
            Shape::Group => Token(Kind::Group, number(&text[1..], span)?),
            Shape::DebugRecord => match DebugKind::from_keyword(&text["#dbg_".len()..]) {
                Some(kind) => Token(Kind::DebugRecord, kind as u32),
                None => return fault(span.start, format!("`{}` is not a kind of debug record", text.as_bstr())),
            },
            Shape::Summary => self.rest_of_summary(span).map(|()| Kind::Summary.into())?,
            Shape::Integer => Kind::Integer.into(),
            Shape::Float => Kind::Float.into(),
            Shape::IntType => match number(&text[1..], span) {
                Ok(bits @ 1..=MAX_INT_BITS) => Token(Kind::IntType, bits),
                _ => return fault(span.start, format!("an integer type has from 1 to {MAX_INT_BITS} bits")),
            },
            Shape::Convention => {
                Token(Kind::Convention, convention(number(&text[2..], span)?.into(), span.start)?.0.into())
            }
        })
    }

    #[inline]
    fn open(&mut self, brackets: usize, span: Span) -> Lexed<()> {
        self.depth += brackets;
        if self.depth > MAX_NESTING {
            return fault(span.start, format!("brackets nest deeper here than the limit of {MAX_NESTING}"));
        }
        Ok(())
    }

    #[inline]
    fn eat(&mut self, text: &str) -> bool {
        let found = self.shapes.remainder().starts_with(text.as_bytes());
        if found {
            self.shapes.bump(text.len());
        }
        found
    }

    #[inline]
    fn is_before_bracket(&self) -> bool {
        self.shapes.remainder().trim_ascii_start().starts_with(b"(")
    }

    fn metadata_name(&mut self, name: &[u8]) -> Token {
        if name == b"DIExpression" && self.eat("()") {
            return Kind::EmptyExpression.into();
        }
        match self.is_before_bracket().then(|| NodeKind::from_keyword(name)).flatten() {
            Some(kind) => Token(Kind::MdKind, kind as u32),
            None if name == b"DIArgList" => Kind::ArgList.into(),
            None => {
                let form = if name.contains(&b'\\') { Form::Escaped } else { Form::Plain };
                Token(Kind::MdName, Ident::pack(1, form, 0))
            }
        }
    }

    #[inline]
    fn rest_of_string(&mut self) -> Lexed<Form> {
        let rest = self.shapes.remainder();
        let (end, form) = match memchr::memchr2(b'"', b'\\', rest) {
            Some(end) if rest[end] == b'"' => (Some(end), Form::Plain),
            _ => (memchr::memchr(b'"', rest), Form::Escaped),
        };
        let Some(end) = end else { return fault(self.span().end - 1, "this string has no closing quote") };
        self.shapes.bump(end + 1);
        Ok(form)
    }

    /// An entry is `^7 = tag: 12` or `^7 = tag: (...)`.
    fn rest_of_summary(&mut self, first: Span) -> Lexed<()> {
        let mut depth = 0usize;
        loop {
            match self.shapes.next() {
                Some(Ok(Shape::Open(_))) => depth += 1,
                Some(Ok(Shape::Close(_))) if depth > 1 => depth -= 1,
                Some(Ok(Shape::String)) => drop(self.rest_of_string()?),
                Some(Ok(Shape::Close(_))) if depth == 1 => break,
                Some(Ok(Shape::Integer)) if depth == 0 => break,
                Some(Ok(Shape::Punctuation(_) | Shape::Label | Shape::Word)) => {}
                Some(_) if depth > 0 => {}
                _ => return fault(first.start, "this summary entry is not of the form `^0 = tag: (...)`"),
            }
        }
        Ok(())
    }

    fn describe_stray(&self) -> String {
        let (offset, rest) = (self.span().start, &self.source.bytes[self.shapes.span().start..]);
        match (offset, rest, bstr::decode_utf8(rest).0) {
            (0, [0xff, 0xfe, ..] | [0xfe, 0xff, ..], _) => "the file is in UTF-16; save it as UTF-8".into(),
            (_, [b'%' | b'@' | b'$', ..], Some(sigil)) => format!("expected a name after `{sigil}`"),
            (_, _, Some(stray)) if stray.is_ascii_graphic() => format!("`{stray}` has no meaning here"),
            (_, _, Some(stray)) => {
                format!("the character U+{:04X} may stand only in a string or a comment", stray as u32)
            }
            (_, _, None) => format!("the byte 0x{:02X} may stand only in a string or a comment", rest[0]),
        }
    }
}

/// The value of some digits. The top bit is left for the parser's own use.
#[inline]
pub(crate) fn number(digits: &[u8], span: Span) -> Lexed<u32> {
    let value =
        digits.iter().try_fold(0i32, |value, digit| value.checked_mul(10)?.checked_add(i32::from(digit - b'0')));
    value.map_or_else(|| fault(span.start, "this number is too large"), |value| Ok(value as u32))
}

pub(crate) fn convention(number: u64, offset: u32) -> Lexed<CallingConv> {
    match number {
        0..=1023 => Ok(CallingConv(number as u16)),
        _ => fault(offset, "calling conventions are numbered from 0 to 1023"),
    }
}
