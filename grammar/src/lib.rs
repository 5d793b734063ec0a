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
//! - A module keeps nothing of the text but its strings.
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

use std::io::Read;

use optsim_ir::{Context, Fault, Module};
use rayon::prelude::*;

use build::{Builder, Chunk};
use chunks::{CHUNK_BYTES, Cutter};
use lexer::Lexer;
use token::Passage;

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

/// Reads a module.
///
/// # Errors
/// With the first fault in the text.
pub fn parse(text: impl AsRef<[u8]>) -> Result<Parsed, Fault> {
    parse_for(text.as_ref(), None)
}

/// Reads a module as if its `target triple` were `triple`, where one is given.
///
/// # Errors
/// With the first fault in the text.
pub fn parse_for(text: &[u8], triple: Option<&str>) -> Result<Parsed, Fault> {
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Fault::at(None, format!("the IR is over the limit of {} GiB", MAX_SOURCE_BYTES >> 30)));
    }
    if let Some(parsed) = parse_in_chunks(text, text.len(), triple) {
        return Ok(parsed);
    }
    let context = Context::default();
    let chunk = parse_chunk(Builder::first(&context, Passage::whole(text), triple))?;
    link::link(context, vec![chunk], text)
}

/// Reads a module of `size` bytes on all cores, and holds only a few chunks of its text at a time.
///
/// It gives none for a text that is too small to gain by that, or that it fails on. [`parse_for`] then has the answer.
pub fn parse_in_chunks(text: impl Read + Send, size: usize, triple: Option<&str>) -> Option<Parsed> {
    if !(CHUNK_BYTES..=MAX_SOURCE_BYTES).contains(&size) {
        return None;
    }
    let (context, mut pieces) = (Context::default(), Cutter::new(text.take(size as u64)));
    // The first chunk goes alone, because it holds what the others need to know: the target and the named types.
    let first = parse_chunk(Builder::first(&context, pieces.next()?.ok()?.passage(), triple)).ok()?;
    let later = pieces.enumerate().par_bridge().map(|(index, piece)| {
        Some((index, parse_chunk(Builder::later(&context, piece.ok()?.passage(), &first)).ok()?))
    });
    let mut later: Vec<_> = later.collect::<Option<_>>()?;
    later.sort_unstable_by_key(|(index, _)| *index);
    link::link(context, [first].into_iter().chain(later.into_iter().map(|(_, chunk)| chunk)).collect(), &[]).ok()
}

fn parse_chunk(mut builder: Builder) -> Result<Chunk, Fault> {
    let source = builder.source();
    let mut tokens = Lexer::new(source);
    let parsed = llvm::ModuleParser::new().parse(&mut builder, &mut tokens);
    parsed.map_err(|failure| expected::explain(failure, tokens.fault, source))?;
    Ok(builder.finish())
}
