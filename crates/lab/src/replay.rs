//! `-emit-inline-replay`: the inliners' decisions, as the remarks that LLVM's `-cgscc-inline-replay` reads.
//!
//! LLVM knows a site by its callee and its location, so sites that share both get one verdict. The sample
//! loader's decisions are left out: LLVM's own loader makes them again, and its inliner never sees those calls.

use indexmap::IndexMap;
use optsim_decisions::{DecisionLog, Outcome, Pass, SiteFormat, site_text};
use optsim_ir::{Body, ByteSlice, GlobalId, Module};
use optsim_pipeline::Error;

/// The flags that go with `-cgscc-inline-replay=FILE`. A whole compile has sites that optsim never saw, and LLVM is to
/// decide those itself.
pub const FLAGS: [&str; 2] = ["-cgscc-inline-replay-scope=Module", "-cgscc-inline-replay-fallback=Original"];

/// A replay file.
#[derive(Clone, Debug)]
pub struct Export {
    /// Its content.
    pub text: Vec<u8>,
    /// How many sites were decided.
    pub sites: usize,
    /// How many of them LLVM can't tell from another, or can't name at all.
    pub ambiguous: usize,
    /// How many of those it will decide the other way.
    pub misreplayed: usize,
}

/// The verdicts on the sites that LLVM takes for one.
struct Votes {
    caller: GlobalId,
    inlined: usize,
    left: usize,
}

impl Export {
    /// The decisions in `log`, of the run that turned `input` into `output`.
    ///
    /// # Errors
    /// If no site has a location.
    pub fn new(input: &Module, output: &Module, log: &DecisionLog) -> Result<Self, Error> {
        // A function may have been made by the run, or deleted by it. One that was both has no name left.
        let name = |function| {
            [input, output].into_iter().find(|module| module.contains(function)).map(|module| module.name(function))
        };
        let mut keys = IndexMap::<_, Votes>::new();
        let mut standing = IndexMap::new();
        for decision in log.decisions().iter().rev().filter(|decision| decision.pass == Pass::Inliner) {
            standing.entry((decision.site, decision.callee)).or_insert(decision);
        }
        for decision in standing.into_values().rev() {
            let site = site_text(output, decision.location, SiteFormat::LineColumnDiscriminator);
            let votes =
                keys.entry((decision.callee, site)).or_insert(Votes { caller: decision.caller, inlined: 0, left: 0 });
            *if decision.outcome == Outcome::Inlined { &mut votes.inlined } else { &mut votes.left } += 1;
        }
        let has_location = |(_, body): (_, &Body)| body.all_insts().any(|inst| body[inst].location.is_some());
        if keys.keys().all(|(_, site)| site.is_empty()) && !(keys.is_empty() && input.definitions().any(has_location)) {
            let advice = "compile with -g or -gline-tables-only";
            return Err(Error::Pass(format!(
                "a replay file names calls by their debug locations, and the module's have none; {advice}"
            )));
        }

        let mut export = Self { text: Vec::new(), sites: 0, ambiguous: 0, misreplayed: 0 };
        for ((callee, site), Votes { caller, inlined, left }) in keys {
            let is_spellable = |text: &[u8]| !text.is_empty() && text.find_byteset(b"\r\n;'").is_none();
            let names = name(callee)
                .zip(name(caller))
                .filter(|(callee, caller)| [callee, caller, &site[..]].into_iter().all(is_spellable));
            export.sites += inlined + left;
            export.ambiguous += if names.is_none() || inlined + left > 1 { inlined + left } else { 0 };
            export.misreplayed += if names.is_none() { inlined } else { inlined.min(left) };
            let Some((callee, caller)) = names else { continue };
            let verb: &[u8] = if inlined >= left { b"' inlined into '" } else { b"' will not be inlined into '" };
            export.text.extend([&b"optsim: '"[..], callee, verb, caller, b"' at callsite ", &site, b";\n"].concat());
        }
        Ok(export)
    }
}
