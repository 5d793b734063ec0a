//! Ten copies of a C++ program in one module, and profiles to match. Each copy's symbols get a suffix of their own.
//! It has no dot, since a sample profile ignores what follows one.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use optsim_profile::Guid;
use regex::{Captures, Regex};
use tempfile::TempDir;

use crate::tools::{Llvm, Run, regex};

const COPIES: usize = 10;

/// Writes the tenfold form of the program's file with this `extension`.
pub(super) fn write(llvm: &Llvm, stem: &Path, extension: &str, to: &Path) -> Result<()> {
    // Only the front end's IR is sure to name every function.
    let front = fs::read_to_string(stem.with_added_extension("front.ll"))?;
    let symbols: HashSet<_> = tokens().captures_iter(&front).filter_map(|token| own_symbol(&token)).collect();
    let original = fs::read_to_string(stem.with_added_extension(extension))?;
    let copies = |text| (0..COPIES).map(|copy| renamed(text, &symbols, &format!("_copy{copy}"))).collect::<Vec<_>>();

    if extension.ends_with(".ll") {
        link(llvm, &copies(&original), to)
    } else if let Some((head, records)) = original.split_once("HeapProfileRecords:\n") {
        let records = copies(records.trim_end().trim_end_matches("...")).concat();
        Ok(fs::write(to, format!("{head}HeapProfileRecords:\n{records}...\n"))?)
    } else {
        Ok(fs::write(to, copies(&original).concat())?)
    }
}

/// Matches a symbol; a GUID, as a probe or a heap profile spells it; or a string constant, which must not change.
fn tokens() -> &'static Regex {
    regex!(r#"(?-u) c"[ !#-~]*"|\b(?<symbol>main\b|_Z[\w$]+)|i64 (?<decimal>-?\d{10,})|\b0x(?<hex>[0-9a-f]+)\b"#)
}

/// The symbol that `token` is, unless it is `operator new` or `operator delete`, which passes know by name.
fn own_symbol<'a>(token: &Captures<'a>) -> Option<&'a str> {
    Some(token.name("symbol")?.as_str()).filter(|symbol| !regex!("^_Z(nw|na|dl|da)").is_match(symbol))
}

fn renamed(text: &str, symbols: &HashSet<&str>, suffix: &str) -> String {
    let guids: HashMap<_, _> =
        symbols.iter().map(|symbol| (Guid::of(symbol).0, Guid::of(format!("{symbol}{suffix}")).0)).collect();
    let rename = |token: &Captures<'_>| {
        if let Some(decimal) = token.name("decimal") {
            let guid = guids.get(&decimal.as_str().parse::<i64>().ok()?.cast_unsigned())?;
            Some(format!("i64 {}", guid.cast_signed()))
        } else if let Some(hex) = token.name("hex") {
            Some(format!("{:#x}", guids.get(&u64::from_str_radix(hex.as_str(), 16).ok()?)?))
        } else {
            Some(format!("{}{suffix}", own_symbol(token)?))
        }
    };
    tokens().replace_all(text, |token: &Captures<'_>| rename(token).unwrap_or_else(|| token[0].to_owned())).into_owned()
}

fn link(llvm: &Llvm, modules: &[String], to: &Path) -> Result<()> {
    let scratch = TempDir::new()?;
    let mut link = llvm.tool("llvm-link");
    for (index, module) in modules.iter().enumerate() {
        let path = scratch.path().join(format!("{index}.ll"));
        fs::write(&path, module)?;
        // The few symbols that are not mangled keep their names, so the copies share one definition of each.
        link.args((index > 0).then_some("--override")).arg(path);
    }
    link.args(["-S", "-o"]).arg(to).succeed().map(drop)
}
