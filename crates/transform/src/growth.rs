//! The limit on what inlining may add. Forty functions that each must inline the next one twice would need terabytes.

use optsim_ir::{GlobalId, Module, SecondaryMap, Text};
use smallvec::SmallVec;

/// The default limit: a base, and so much more for each instruction of the input. Real programs grow a few times.
const BASE_LIMIT: u64 = 8_000_000;
const LIMIT_PER_INSTRUCTION: u64 = 20;

/// How many names of a long chain are shown at each end.
const SHOWN: usize = 4;

/// Inlining has grown the module past the limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "inlining has added over {limit} instructions, most of them through {}; \
     make one of these noinline, or raise -inline-growth-limit",
    abridged(chain)
)]
pub struct Overgrown {
    /// The limit.
    pub limit: u64,
    /// The names of the function that has grown most, of the callee that added most to it, and so on.
    pub chain: Vec<String>,
}

fn abridged(chain: &[String]) -> String {
    let mut names: Vec<_> = chain.iter().map(|name| format!("'{name}'")).collect();
    if names.len() > 2 * SHOWN + 1 {
        names.splice(SHOWN..chain.len() - SHOWN, [format!("({} more)", chain.len() - 2 * SHOWN)]);
    }
    names.join(" -> ")
}

#[derive(Clone, Debug, Default)]
struct Account {
    /// What inlining has added to the function's body.
    added: u64,
    /// The callees that were inlined into it, less repeats in a row.
    callees: SmallVec<GlobalId, 4>,
    /// Its name, once the module no longer has it.
    last_name: Option<Text>,
}

/// What one pass has added to a module by inlining.
#[derive(Debug)]
pub struct Growth {
    limit: u64,
    /// What the bodies that are still there have gained. Metadata is never freed, and so is counted apart.
    in_bodies: u64,
    metadata_before: usize,
    accounts: SecondaryMap<GlobalId, Account>,
}

impl Growth {
    /// Nothing yet, under the given limit or else the default one.
    pub fn new(module: &Module, limit: Option<u64>) -> Self {
        let size: usize = module.definitions().map(|(_, body)| body.inst_count()).sum();
        let limit = limit.unwrap_or(BASE_LIMIT + LIMIT_PER_INSTRUCTION * size as u64);
        Self { limit, in_bodies: 0, metadata_before: module.metadata_bound(), accounts: SecondaryMap::new() }
    }

    /// Notes one inlining of this size.
    pub fn add(&mut self, module: &Module, caller: GlobalId, callee: GlobalId, size: u64) -> Result<(), Overgrown> {
        let account = &mut self.accounts[caller];
        account.added += size;
        account.callees.extend((account.callees.last() != Some(&callee)).then_some(callee));
        self.in_bodies += size;
        if self.in_bodies + (module.metadata_bound() - self.metadata_before) as u64 <= self.limit {
            return Ok(());
        }
        let name =
            |id| module.text(self.accounts[id].last_name.unwrap_or_else(|| module.global(id).name())).to_string();
        Err(Overgrown { limit: self.limit, chain: self.chain(caller).into_iter().map(name).collect() })
    }

    /// Notes that a function is about to be deleted.
    pub fn release(&mut self, module: &Module, function: GlobalId) {
        self.in_bodies -= self.accounts[function].added;
        self.accounts[function].last_name = Some(module.global(function).name());
    }

    /// From `caller` down through the callee that had grown most. Where none had, as when inlining goes from the top
    /// down, the chain is all in the last caller's own list.
    fn chain(&self, mut caller: GlobalId) -> Vec<GlobalId> {
        let (mut chain, mut listed) = (Vec::new(), optsim_ir::EntitySet::new());
        while listed.insert(caller) {
            chain.push(caller);
            let callees = self.accounts[caller].callees.iter().copied();
            match callees.clone().filter(|it| self.accounts[*it].added > 0).max_by_key(|it| self.accounts[*it].added) {
                Some(grown) => caller = grown,
                None => chain.extend(callees.filter(|callee| listed.insert(*callee))),
            }
        }
        chain
    }
}
