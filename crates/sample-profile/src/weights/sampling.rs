//! Giving each block the samples of its instructions.

use optsim_ir::{BlockId, Body, InstId, Module, SecondaryMap};
use optsim_profile::sample::{Place, SamplesId};
use optsim_remarks::Kind;
use rustc_hash::FxHashMap;

use crate::calls::{is_indirect_call, takes_samples};
use crate::loader::Visit;
use crate::probes::{Factor, Probe};

const PASS: &str = "sample-profile-impl";

/// What the profile says of a function's blocks.
#[derive(Default)]
pub(crate) struct BlockSamples {
    /// The count of each block that has a sampled instruction.
    pub(crate) counts: SecondaryMap<BlockId, Option<u64>>,
    pub(crate) applied: Applied,
}

/// The places that matched a record, each with the count that it was first given.
type Applied = FxHashMap<(SamplesId, Place), u64>;

impl BlockSamples {
    pub(crate) fn is_empty(&self) -> bool {
        self.counts.values().all(Option::is_none)
    }
}

/// A block takes the largest count of its instructions: they all run equally often, and sampling only misses.
pub(crate) fn sample_blocks(module: &Module, visit: &mut Visit<'_>) -> BlockSamples {
    let body = visit.body(module);
    let mut samples = BlockSamples::default();
    let count_of = if visit.profile.is_probe_based() { count_by_probe } else { count_by_line };
    for block in body.blocks() {
        let counts = body.insts(block).filter_map(|inst| count_of(module, body, visit, inst, &mut samples.applied));
        samples.counts[block] = counts.max();
    }
    samples
}

fn count_by_line(
    module: &Module,
    body: &Body,
    visit: &mut Visit<'_>,
    inst: InstId,
    applied: &mut Applied,
) -> Option<u64> {
    if !takes_samples(module, body, inst) {
        return None;
    }
    // The profile has this callee inlined, and it has not been inlined again: so the call is taken to be cold.
    if !visit.profile.is_context_sensitive()
        && !is_indirect_call(body, inst)
        && visit.callee_samples(module, inst).is_some()
    {
        return Some(0);
    }
    let site = visit.site(module, inst)?;
    let count = visit.profile[site.samples].count_at(site.place)?;
    if applied.insert((site.samples, site.present_place), count).is_none() {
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

fn count_by_probe(
    module: &Module,
    body: &Body,
    visit: &mut Visit<'_>,
    inst: InstId,
    applied: &mut Applied,
) -> Option<u64> {
    let (Probe { place, factor }, site) = (Probe::of(module, body, inst)?, visit.site(module, inst)?);
    let recorded = visit.profile[site.samples].count_at(site.place)?;
    let count = factor.of(recorded);
    applied.entry((site.samples, Place { discriminator: 0, ..place })).or_insert_with(|| {
        visit.report(module, Kind::Analysis, PASS, "AppliedSamples", inst, |remark| {
            let remark = remark.text("Applied ").number("NumSamples", count);
            let mut remark = remark.text(" samples from profile (ProbeId=").number("ProbeId", place.line_offset);
            if place.discriminator != 0 {
                remark = remark.text(".").number("Discriminator", place.discriminator);
            }
            let remark = remark.text(", Factor=").arg("Factor", scientific(factor));
            remark.text(", OriginalSamples=").number("OriginalSamples", recorded).text(")")
        });
        count
    });
    Some(count)
}

/// As C's `%e`, whose exponent has a sign and two digits.
fn scientific(Factor(factor): Factor) -> String {
    let text = format!("{factor:.6e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    format!("{digits}e{:+03}", exponent.parse().unwrap_or(0))
}
