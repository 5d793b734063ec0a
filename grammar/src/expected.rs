//! Turns the parser's list of acceptable tokens into the words that a person would use.

use bstr::ByteSlice;
use lalrpop_util::ParseError;
use optsim_ir::Fault;

use crate::build::Failure;
use crate::token::{Kind, Passage, Span, Token};

/// Each phrase applies where its token is acceptable. The first that applies is the one that says most.
const PHRASES: &[(&str, &str)] = &[
    ("define", "a function, a global, a type, an attribute group or metadata"),
    ("ret", "an instruction"),
    ("call", "`call`"),
    ("zeroinitializer", "a value"),
    ("personality", "an attribute or the function's body in `{ }`"),
    ("constant", "`global`, `constant`, `alias` or `ifunc`"),
    ("section", "`align`, `section`, `comdat` or a metadata attachment"),
    ("MdNumber", "metadata, such as `!0`"),
    ("x86_amx", "a type"),
    ("MdKind", "a metadata node, such as `!{...}` or `!DILocation(...)`"),
    ("Ordering", "an atomic ordering, such as `seq_cst`"),
    ("ComdatKind", "a kind of comdat, such as `any`"),
    ("Global", "a global's name, such as `@name`"),
    ("Label", "a field's name, such as `line:`"),
    ("Word", "a keyword, such as a predicate or an operation"),
    ("Integer", "a number"),
    ("Group", "an attribute"),
    ("Comdat", "a comdat's name, such as `$name`"),
];

/// These can follow any type, and are seldom what was left out.
const TYPE_SUFFIXES: &[&str] = &["*", "(", "addrspace"];

/// `lexical` is the fault of the first text that was no token.
pub(crate) fn explain(failure: Failure, lexical: Option<Box<Fault>>, source: Passage) -> Fault {
    match failure {
        ParseError::User { error } => *error,
        ParseError::UnrecognizedToken { token: (_, Token(Kind::Invalid, _), _), .. } if let Some(fault) = lexical => {
            *fault
        }
        ParseError::UnrecognizedEof { location, expected } => {
            Fault::at(location, format!("expected {}, but the file ends here", phrase(&expected)))
        }
        ParseError::UnrecognizedToken { token: (start, Token(kind, _), end), expected } => {
            let found = excerpt(Span { start, end }.of(source));
            let accepts = |name: &str| expected.iter().any(|each| each.trim_matches('"') == name);
            let message = match kind {
                Kind::Word if accepts("FlagAttr") && accepts("ret") => {
                    format!("`{found}` is not an instruction or an attribute")
                }
                Kind::Word if accepts("ret") => format!("`{found}` is not an instruction"),
                Kind::MdName if accepts("MdKind") => format!("`{found}` is not a kind of metadata node"),
                Kind::Star if accepts("addrspace") && !accepts("*") => "`ptr*` is not a type: write `ptr`".into(),
                Kind::Define | Kind::Declare if accepts("ret") && accepts("}") => {
                    "the function before this one has no closing `}`".into()
                }
                _ if accepts("zeroinitializer")
                    && let Some(name) = local_before(Span { start: source.start, end: start }.of(source)) =>
                {
                    format!(
                        "expected a value after the type `{name}`; if `{name}` is a value, write its type before it"
                    )
                }
                _ => format!("expected {}, found `{found}`", phrase(&expected)),
            };
            Fault::at(start, message)
        }
        ParseError::InvalidToken { location } | ParseError::ExtraToken { token: (location, ..) } => {
            Fault::at(location, "this is not LLVM IR")
        }
    }
}

/// The `%name` that a text ends with.
fn local_before(text: &[u8]) -> Option<String> {
    let word = text.trim_ascii_end().rsplit(|byte| byte.is_ascii_whitespace() || b"(,".contains(byte)).next()?;
    word.starts_with(b"%").then(|| excerpt(word))
}

/// The start of a token that may be very long.
pub(crate) fn excerpt(text: &[u8]) -> String {
    const MAX_CHARS: usize = 60;
    let shown: String = text.chars().take_while(|c| !c.is_control()).take(MAX_CHARS).collect();
    if shown.len() < text.len() { shown + "..." } else { shown }
}

fn phrase(expected: &[String]) -> String {
    let names: Vec<&str> = expected.iter().map(|name| name.trim_matches('"')).collect();
    if let Some((_, phrase)) = PHRASES.iter().find(|(token, _)| names.contains(token)) {
        let closes = names.contains(&"ret") && names.contains(&"}");
        return if closes { format!("{phrase} or the function's closing `}}`") } else { (*phrase).into() };
    }

    let closes = names.iter().any(|name| matches!(*name, ")" | "]" | "}" | ">"));
    let spell = |name: &str| match name {
        _ if names.len() > 1 && TYPE_SUFFIXES.contains(&name) => None,
        "Local" if !closes => Some("a name such as `%x`".into()),
        "String" if !names.contains(&"FlagAttr") => Some("a string".into()),
        "FlagAttr" if !names.contains(&",") => Some("an attribute".into()),
        _ if name.starts_with(char::is_uppercase) => None,
        _ if names.contains(&"FlagAttr") && name.starts_with(char::is_alphabetic) => None,
        _ => Some(format!("`{name}`")),
    };
    let words: Vec<String> = names.iter().copied().filter_map(spell).take(3).collect();
    match words.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
        None => "the rest of the type".into(),
    }
}
