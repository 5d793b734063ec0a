//! From bytes to [`Token`]s: logos finds the shapes, and [`Lexer`] gives them their meaning.

use std::ops::Range;

use bstr::ByteSlice;
use logos::{FilterResult, Logos, Skip};
use optsim_ir::{CallingConv, DebugKind, Fault, MAX_NESTING, NodeKind};

use crate::keywords::{KEYWORDS, Keywords};
use crate::token::{Form, Ident, Span, Token};

const MAX_INT_BITS: u32 = 1 << 23;

#[derive(Logos, Clone, Copy, Debug)]
#[logos(utf8 = false)]
#[logos(skip r"[ \t\r\n]+")]
#[logos(skip(";", callback = skip_line))]
#[logos(subpattern name = r"[-a-zA-Z$._][-a-zA-Z$._0-9]*")]
enum Shape {
    #[token("=", |_| Token::Equals)]
    #[token("*", |_| Token::Star)]
    #[token("|", |_| Token::Bar)]
    #[token("!", |_| Token::Bang)]
    #[token("...", |_| Token::Ellipsis)]
    Punctuation(Token),
    #[token(",")]
    Comma,
    #[token("(", |_| Token::OpenParen)]
    #[token("[", |_| Token::OpenBracket)]
    #[token("{", |_| Token::OpenBrace)]
    #[token("<", |_| Token::Less)]
    Open(Token),
    #[token(")", |_| Token::CloseParen)]
    #[token("]", |_| Token::CloseBracket)]
    #[token("}", |_| Token::CloseBrace)]
    #[token(">", |_| Token::Greater)]
    Close(Token),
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

/// The tokens of one chunk, each between its offsets in the whole text.
pub(crate) struct Lexer<'a> {
    source: &'a [u8],
    shapes: logos::Lexer<'a, Shape>,
    keywords: &'static Keywords,
    depth: usize,
}

type Lexed<T> = Result<T, Box<Fault>>;

#[cold]
fn fault<T>(offset: u32, message: impl Into<String>) -> Lexed<T> {
    Err(Box::new(Fault::at(offset, message)))
}

impl Iterator for Lexer<'_> {
    type Item = Lexed<(u32, Token, u32)>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let shape = self.shapes.next()?;
        let span = self.span();
        let token = match shape {
            Ok(shape) => self.token(shape, span),
            Err(()) => fault(span.start, self.describe_stray(span.start as usize)),
        };
        Some(token.map(|token| (span.start, token, self.span().end)))
    }
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(source: &'a [u8], range: Range<usize>) -> Self {
        let mut shapes = Shape::lexer(&source[..range.end]);
        let byte_order_mark = "\u{feff}".as_bytes();
        shapes.bump(if source.starts_with(byte_order_mark) {
            range.start.max(byte_order_mark.len())
        } else {
            range.start
        });
        Self { source, shapes, keywords: &KEYWORDS, depth: 0 }
    }

    #[inline]
    fn span(&self) -> Span {
        let Range { start, end } = self.shapes.span();
        Span { start: start as u32, end: end as u32 }
    }

    #[inline]
    fn token(&mut self, shape: Shape, span: Span) -> Lexed<Token> {
        let text = self.shapes.slice();
        let after_sigil = Span { start: span.start + 1, ..span };
        let named = |ident| match text[0] {
            b'%' => Token::Local(ident),
            b'@' => Token::Global(ident),
            _ => Token::Comdat(ident),
        };
        Ok(match shape {
            Shape::Word => self.keywords.get(text).copied().unwrap_or(Token::Word),
            Shape::Punctuation(token) => token,
            Shape::Comma => self.comma(),
            Shape::Open(token) => self.open(1, span).map(|()| token)?,
            Shape::PackedOpen => self.open(2, span).map(|()| Token::PackedOpen)?,
            Shape::Close(token) => {
                self.depth = self.depth.saturating_sub(1);
                token
            }
            Shape::UnclosedComment => return fault(span.start, "this comment has no closing `*/`"),
            Shape::Name => named(Ident { span: after_sigil, form: Form::Plain }),
            Shape::Number => named(Ident { span: after_sigil, form: Form::Number }),
            Shape::QuotedName => named(self.rest_of_string()?),
            Shape::String => {
                let string = self.rest_of_string()?;
                if self.eat(":") { Token::Label(string) } else { Token::String(string) }
            }
            Shape::Label => {
                let form =
                    if text[..text.len() - 1].iter().all(u8::is_ascii_digit) { Form::Number } else { Form::Plain };
                Token::Label(Ident { span: Span { end: span.end - 1, ..span }, form })
            }
            Shape::MdNumber => Token::MdNumber(number(&text[1..], span)?),
            Shape::MdName => self.metadata_name(after_sigil),
            Shape::Group => Token::Group(number(&text[1..], span)?),
            Shape::DebugRecord => match DebugKind::from_keyword(&text["#dbg_".len()..]) {
                Some(kind) => Token::DebugRecord(kind),
                None => return fault(span.start, format!("`{}` is not a kind of debug record", text.as_bstr())),
            },
            Shape::Summary => Token::Summary(self.rest_of_summary(span)?),
            Shape::Integer => Token::Integer(span),
            Shape::Float => Token::Float(span),
            Shape::IntType => match number(&text[1..], span) {
                Ok(bits @ 1..=MAX_INT_BITS) => Token::IntType(bits),
                _ => return fault(span.start, format!("an integer type has from 1 to {MAX_INT_BITS} bits")),
            },
            Shape::Convention => Token::Convention(convention(number(&text[2..], span)?.into(), span.start)?),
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
    fn comma(&mut self) -> Token {
        let could_be_attachment = match self.shapes.remainder() {
            [b' ', b'!', next, ..] => !next.is_ascii_digit(),
            [b' ', next, ..] => next.is_ascii_whitespace() || matches!(next, b';' | b'/'),
            _ => true,
        };
        if could_be_attachment {
            let mut ahead = self.shapes.clone();
            if matches!(ahead.next(), Some(Ok(Shape::MdName)))
                && !ahead.remainder().trim_ascii_start().starts_with(b"(")
            {
                self.shapes = ahead;
                let span = self.span();
                return Token::NextAttachment(self.metadata_ident(Span { start: span.start + 1, ..span }));
            }
        }
        Token::Comma
    }

    fn metadata_ident(&self, span: Span) -> Ident {
        Ident { span, form: if span.of(self.source).contains(&b'\\') { Form::Escaped } else { Form::Plain } }
    }

    fn metadata_name(&mut self, span: Span) -> Token {
        let name = span.of(self.source);
        if name == b"DIExpression" && self.eat("()") {
            return Token::EmptyExpression;
        }
        let is_node = self.shapes.remainder().trim_ascii_start().starts_with(b"(");
        match NodeKind::from_keyword(name) {
            Some(kind) if is_node => Token::MdKind(kind),
            None if name == b"DIArgList" => Token::ArgList,
            _ => Token::MdName(self.metadata_ident(span)),
        }
    }

    #[inline]
    fn rest_of_string(&mut self) -> Lexed<Ident> {
        let (rest, start) = (self.shapes.remainder(), self.span().end);
        let (end, form) = match memchr::memchr2(b'"', b'\\', rest) {
            Some(end) if rest[end] == b'"' => (Some(end), Form::Plain),
            _ => (memchr::memchr(b'"', rest), Form::Escaped),
        };
        let Some(end) = end else { return fault(start - 1, "this string has no closing quote") };
        self.shapes.bump(end + 1);
        Ok(Ident { span: Span { start, end: start + end as u32 }, form })
    }

    /// An entry is `^7 = tag: 12` or `^7 = tag: (...)`.
    fn rest_of_summary(&mut self, first: Span) -> Lexed<Span> {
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
        Ok(Span { start: first.start, end: self.span().end })
    }

    fn describe_stray(&self, offset: usize) -> String {
        let rest = &self.source[offset..];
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
