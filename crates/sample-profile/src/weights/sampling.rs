//! Giving each block the samples of its instructions.

use optsim_ir::{BlockId, Body, InstId, Module, SecondaryMap};
use optsim_remarks::Kind;
use rustc_hash::FxHashSet;

use crate::calls::{is_indirect_call, takes_samples};
use crate::lookup::Site;
use crate::visit::Visit;

const PASS: &str = "sample-profile-impl";

/// What the profile says of a function's blocks.
#[derive(Default)]
pub(crate) struct BlockSamples {
    /// The count of each block that has a sampled instruction.
    pub(crate) counts: SecondaryMap<BlockId, Option<u64>>,
    /// The records that some instruction matched.
    pub(crate) applied: FxHashSet<Site>,
}

impl BlockSamples {
    pub(crate) fn is_empty(&self) -> bool {
        self.counts.values().all(Option::is_none)
    }
}

/// A block takes the largest count of its instructions: they all run equally often, and sampling only misses.
pub(crate) fn sample_blocks(module: &Module, visit: &mut Visit<'_>) -> BlockSamples {
    let body = visit.body(module);
    let mut samples = BlockSamples::default();
    for block in body.blocks() {
        let counts = body.insts(block).filter_map(|inst| count_of(module, body, visit, inst, &mut samples.applied));
        samples.counts[block] = counts.max();
    }
    samples
}

fn count_of(
    module: &Module,
    body: &Body,
    visit: &mut Visit<'_>,
    inst: InstId,
    applied: &mut FxHashSet<Site>,
) -> Option<u64> {
    if !takes_samples(module, body, inst) {
        return None;
    }
    // The profile has this callee inlined, and it has not been inlined again: so the call is taken to be cold.
    if !is_indirect_call(body, inst) && visit.callee_samples(module, inst).is_some() {
        return Some(0);
    }
    let site = visit.site(module, inst)?;
    let count = visit.profile[site.samples].count_at(site.place)?;
    if applied.insert(site) {
        visit.report(module, Kind::Analysis, PASS, "AppliedSamples", inst, |remark| {
            let remark = remark.text("Applied ").number("NumSamples", count);
            let remark =
                remark.text(" samples from profile (offset: ").number("LineOffset", site.present_place.line_offset);
            match site.present_place.discriminator {
                0 => remark.text(")"),
                discriminator => remark.text(".").number("Discriminator", discriminator).text(")"),
            }
        });
    }
    Some(count)
}
