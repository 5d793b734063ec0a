//! What `-memprof-print-match-info` prints.

use std::collections::{BTreeMap, BTreeSet};

use optsim_remarks::Remarks;
use optsim_transform::memprof::{ContextSize, HeapContext};

#[derive(Default)]
pub(super) struct MatchLog {
    /// By full id and by how many frames the matching call had, since inlining can make several calls match.
    contexts: BTreeMap<(u64, usize), HeapContext>,
    call_stacks: BTreeSet<Vec<u64>>,
}

impl MatchLog {
    pub(super) fn add_context(&mut self, context: &HeapContext, frames: usize) {
        self.contexts.extend(context.sizes.iter().map(|size| ((size.full_id, frames), context.clone())));
    }

    pub(super) fn add_call(&mut self, stack: &[u64]) {
        self.call_stacks.insert(stack.to_vec());
    }

    pub(super) fn print(&self, with_stacks: bool, remarks: &mut Remarks) {
        let spell = |stack: &[u64]| stack.iter().map(|id| format!(" {id}")).collect::<String>();
        for ((_, frames), HeapContext { stack, hint, sizes }) in &self.contexts {
            let stack = if with_stacks { format!(" and call stack{}", spell(stack)) } else { String::new() };
            for ContextSize { full_id, bytes } in sizes {
                remarks.print(format!(
                    "MemProf {hint} context with id {full_id} has total profiled size {bytes} \
                     is matched with {frames} frames{stack}\n"
                ));
            }
        }
        for stack in &self.call_stacks {
            remarks.print(format!("MemProf callsite match for inline call stack{}\n", spell(stack)));
        }
    }
}
