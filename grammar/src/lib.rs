//! Reads LLVM IR text into a [`Module`]. This crate does no I/O.
//!
//! 1. `chunks` cuts the text where top-level items seem to start.
//! 2. On each chunk, in parallel, the `lexer` feeds the grammar in `llvm.lalrpop`, whose actions call into `build`,
//!    which writes straight into the IR's tables. `upgrade` brings older spellings up to date on the way.
//! 3. `link` joins the chunks, and turns the names and numbers that they used into ids.
//!
//! # Invariants
//!
//! - A wrong cut costs only time. If any chunk fails, the whole text is read again as one, and that result stands.
//! - The result does not depend on the number of threads.
//! - A parsed module has every name defined, and every operand of the type that was written beside it. The other rules
//!   of the IR are for [`optsim_ir::verify`].

mod build;
mod chunks;
mod expected;
mod keywords;
mod lexer;
mod link;
mod numbers;
mod token;
mod upgrade;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub, unused_imports)]
    llvm
);

use std::ops::Range;

use optsim_ir::{Context, Fault, Module, parallel_map};

use build::{Builder, Chunk};
use lexer::Lexer;

/// The most bytes of IR that optsim reads. Offsets into the text are 32 bits wide.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

/// A module, and what was odd about its text.
#[derive(Debug)]
pub struct Parsed {
    /// The module, not yet verified.
    pub module: Module,
    /// Mistakes that opt lets pass in silence, and that LLVM's own tests rely on.
    pub warnings: Vec<Fault>,
}

/// Why a text is not LLVM IR.
#[derive(thiserror::Error)]
#[error("{fault}")]
pub struct ParseError {
    /// What is wrong, and where.
    pub fault: Fault,
    /// The text, handed back so that the caller can show the line.
    pub text: Vec<u8>,
}

impl std::fmt::Debug for ParseError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.fault.fmt(f)
    }
}

/// Reads a module.
///
/// # Errors
/// With the first fault in the text.
pub fn parse(text: impl Into<Vec<u8>>) -> Result<Parsed, ParseError> {
    parse_for(text.into(), None)
}

/// Reads a module as if its `target triple` were `triple`, where one is given.
///
/// # Errors
/// With the first fault in the text.
pub fn parse_for(text: Vec<u8>, triple: Option<&str>) -> Result<Parsed, ParseError> {
    if text.len() > MAX_SOURCE_BYTES {
        let fault = Fault::at(None, format!("the IR is over the limit of {} GiB", MAX_SOURCE_BYTES >> 30));
        return Err(ParseError { fault, text });
    }
    let mut context = Context::new(text);
    if let Some(chunks) = parse_in_parallel(&context, triple) {
        return link::link(context, chunks);
    }
    context = Context::new(context.into_source());
    match parse_chunk(Builder::first(&context, triple), 0..context.source().len()) {
        Ok(chunk) => link::link(context, vec![chunk]),
        Err(fault) => Err(ParseError { fault, text: context.into_source() }),
    }
}

/// The first chunk goes alone, because it holds what the others need to know: the target and the named types.
fn parse_in_parallel(context: &Context, triple: Option<&str>) -> Option<Vec<Chunk>> {
    let mut ranges = chunks::cut(context.source())?;
    let first = parse_chunk(Builder::first(context, triple), ranges.remove(0)).ok()?;
    let later = parallel_map(true, ranges, |range| parse_chunk(Builder::later(context, &first), range).ok());
    std::iter::once(Some(first)).chain(later).collect()
}

fn parse_chunk(mut builder: Builder, range: Range<usize>) -> Result<Chunk, Fault> {
    let source = builder.source();
    let mut tokens = Lexer::new(source, range);
    let parsed = llvm::ModuleParser::new().parse(&mut builder, &mut tokens);
    parsed.map_err(|failure| expected::explain(failure, tokens.fault, source))?;
    Ok(builder.finish())
}
