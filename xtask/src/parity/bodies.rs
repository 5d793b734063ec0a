//! Puts IR in a form where equal text means an equal program. opt does the reading, so that a fault in optsim's own
//! reader cannot hide one in its output.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use regex::Captures;

use crate::tools::{Llvm, Run, regex};

/// The text of each defined function, by its name with the `@`.
pub(super) type Bodies = BTreeMap<String, String>;

/// What opt prints for `ir`, without comments, or `None` if that is not a valid module.
pub(super) fn reprint(llvm: &Llvm, ir: &[u8]) -> Result<Option<String>> {
    let output = llvm.tool("opt").arg("-S").fed(ir)?;
    Ok((output.status.success() && !ir.is_empty()).then(|| without_comments(&output.stdout)))
}

/// The functions of `ir`, with attributes and profile metadata written in place, and no value names or other metadata.
/// An invalid module has none.
pub(super) fn normalized(llvm: &Llvm, ir: &[u8]) -> Result<Bodies> {
    // Names can only be discarded while reading bitcode.
    let bitcode = llvm.tool("opt").arg("-strip-debug").fed(ir)?.stdout;
    let module = without_comments(&llvm.tool("opt").args(["-S", "-discard-value-names"]).fed(&bitcode)?.stdout);
    let tables = Tables::of(&module);
    let definitions = regex!(r"(?ms)^define .*?^\}").find_iter(&module).map(|found| found.as_str());
    Ok(definitions.filter_map(|text| Some((symbol_called(text)?.to_owned(), tables.inline_into(text)))).collect())
}

/// The first name in `text` that an argument list follows.
pub(super) fn symbol_called(text: &str) -> Option<&str> {
    regex!(r#"[@%]("[^"]*"|[-a-zA-Z0-9_.$]+)\("#).find(text)?.as_str().strip_suffix('(')
}

fn without_comments(ir: &[u8]) -> String {
    regex!(r"(?m)^(;|source_filename).*\n| +; preds = .*").replace_all(&String::from_utf8_lossy(ir), "").into_owned()
}

/// What a module's numbered attribute groups (`#1`) and metadata tuples (`!1`) stand for.
struct Tables<'a>(HashMap<&'a str, &'a str>);

impl<'a> Tables<'a> {
    fn of(module: &'a str) -> Self {
        let entries = module.lines().filter_map(|line| line.trim_start_matches("attributes ").split_once(" = "));
        Self(entries.filter(|(name, value)| name.starts_with('#') || value.starts_with("!{")).collect())
    }

    fn inline_into(&self, body: &str) -> String {
        let body = regex!(r"!(prof|memprof|callsite) (![0-9]+)")
            .replace_all(body, |found: &Captures<'_>| format!("{}={}", &found[1], self.spell(&found[2])));
        let body = regex!(r"(,? ![a-zA-Z0-9_.]+)? ![0-9]+").replace_all(&body, "").replace("\n          ", " ");
        let body = regex!("#[0-9]+")
            .replace_all(&body, |found: &Captures<'_>| self.0.get(&found[0]).copied().unwrap_or(&found[0]).to_owned());
        body.into_owned()
    }

    /// Profile metadata is at most three tuples deep.
    fn spell(&self, tuple: &str) -> String {
        let text = self.0.get(tuple).unwrap_or(&"_");
        regex!("![0-9]+").replace_all(text, |inner: &Captures<'_>| self.spell(&inner[0])).into_owned()
    }
}
