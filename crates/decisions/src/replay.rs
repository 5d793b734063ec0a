//! Replaying the decisions of another run, from its remarks.
//!
//! ```text
//! a.c:3:10: 'leaf' inlined into 'top' at callsite mid:1:10 @ top:2:11;
//! a.c:9:11: 'other' will not be inlined into 'top' at callsite top:1:11;
//! ```

use optsim_ir::{ByteSlice, GlobalId, MdId, Module};
use optsim_options::choices;
use optsim_profile::without_byte_order_mark;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{SiteFormat, site_text};

const BEFORE_SITE: &str = " at callsite ";

choices! {
    /// Which callers a replay file speaks for.
    pub enum ReplayScope {
        /// Those that it names.
        Function = "Function",
        /// All of them.
        Module = "Module",
    }
}

choices! {
    /// What happens to a site that a replay file speaks for and does not list.
    pub enum ReplayFallback {
        /// The pass decides as it would without the file.
        Original = "Original",
        /// It is inlined.
        AlwaysInline = "AlwaysInline",
        /// It is not inlined.
        NeverInline = "NeverInline",
    }
}

/// How a replay file is applied.
#[derive(Clone, Copy, Debug)]
pub struct ReplaySettings {
    /// Which callers it speaks for.
    pub scope: ReplayScope,
    /// What happens to the sites that it does not list.
    pub fallback: ReplayFallback,
    /// How it writes call sites.
    pub format: SiteFormat,
}

/// What a replay file says of one site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplayAdvice {
    /// Inline it, and give this reason in the remark.
    Inline(&'static str),
    /// Leave it.
    Leave,
}

/// A line of a replay file that is not one remark about inlining.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a remark such as `a.c:3:7: 'callee' inlined into 'caller' at callsite caller:1:7;`")]
pub struct ReplayError {
    /// The line, counted from 1.
    pub line: usize,
    /// Where on it the faulty text starts, in bytes from 1.
    pub column: usize,
}

/// The decisions in a replay file.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// Whether each site was inlined, by its callee's name and its text.
    sites: FxHashMap<(Vec<u8>, Vec<u8>), bool>,
    callers: FxHashSet<Vec<u8>>,
}

impl Replay {
    /// Reads a file with one remark on each line that is not blank. Of two about one site, the later counts.
    ///
    /// # Errors
    /// At the first line that is anything else.
    pub fn parse(text: &[u8]) -> Result<Self, ReplayError> {
        let mut replay = Self::default();
        for (line, text) in (1..).zip(without_byte_order_mark(text).lines()) {
            // A carriage return alone ends a remark too, though messages count lines by their line feeds.
            let mut column = 1;
            for remark in text.split_str("\r") {
                if !remark.trim_ascii().is_empty() {
                    replay.add(remark).ok_or(ReplayError { line, column })?;
                }
                column += remark.len() + 1;
            }
        }
        Ok(replay)
    }

    fn add(&mut self, line: &[u8]) -> Option<()> {
        let (message, rest) = line.split_once_str(BEFORE_SITE).filter(|(_, rest)| !rest.contains_str(BEFORE_SITE))?;
        let refused = message.split_once_str("' will not be inlined into '");
        let (before, after) = refused.or_else(|| message.split_once_str("' inlined into '"))?;
        let (callee, caller) = (before.rsplit_once_str(": '")?.1, after.rsplit_once_str("'")?.0);
        let site = rest.split_str(";").next()?.trim_ascii();
        [callee, caller, site].iter().all(|part| !part.is_empty()).then(|| {
            self.sites.insert((callee.to_vec(), site.to_vec()), refused.is_none());
            self.callers.insert(caller.to_vec());
        })
    }

    /// What to do with the call of `callee` at `location`. With no advice, the pass decides.
    pub fn advise(
        &self,
        module: &Module,
        caller: GlobalId,
        callee: GlobalId,
        location: Option<MdId>,
        settings: ReplaySettings,
    ) -> Option<ReplayAdvice> {
        if settings.scope == ReplayScope::Function && !self.callers.contains(module.name(caller).as_bytes()) {
            return None;
        }
        let key = (module.name(callee).to_vec(), site_text(module, location, settings.format));
        match (self.sites.get(&key), settings.fallback) {
            (Some(true), _) => Some(ReplayAdvice::Inline("previously inlined")),
            (None, ReplayFallback::AlwaysInline) => Some(ReplayAdvice::Inline("AlwaysInline Fallback")),
            (Some(false), _) | (None, ReplayFallback::NeverInline) => Some(ReplayAdvice::Leave),
            (None, ReplayFallback::Original) => None,
        }
    }
}
