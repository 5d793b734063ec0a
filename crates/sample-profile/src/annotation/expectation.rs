//! Reporting an `llvm.expect` that the profile contradicts.

use optsim_analysis::{BlockFrequencies, BranchWeights, Probability, source_location};
use optsim_ir::{ByteSlice, InstId, Module, Op};
use optsim_remarks::Kind;

use crate::loader::Visit;

const PASS: &str = "misexpect";

/// Reports a branch whose expected successor was taken less often than the weights from `llvm.expect` promise.
pub(super) fn check(module: &Module, visit: &mut Visit<'_>, branch: InstId, measured: &BranchWeights) {
    let (body, options) = (visit.body(module), visit.settings.sample);
    let Some(promised) = BranchWeights::of(module, body, branch).filter(|weights| weights.expected) else { return };
    let likely = promised.weights.iter().zip(&measured.weights).rev().max_by_key(|(promised, _)| **promised);
    let Some(((&likely, &taken), &unlikely)) = likely.zip(promised.weights.iter().min()) else { return };

    let promised_total = u64::from(likely) + u64::from(unlikely) * (measured.weights.len() as u64 - 1);
    let total: u64 = measured.weights.iter().copied().map(u64::from).sum();
    let excess_bits = u32::BITS.saturating_sub(promised_total.leading_zeros());
    let narrow = |weight: u64| (weight >> excess_bits) as u32;
    let due = Probability::new(narrow(likely.into()), narrow(promised_total).max(1)).of(total);
    let leniency = 1.0 - f64::from(options.misexpect_tolerance.min(99)) / 100.0;
    if u64::from(taken) >= (due as f64 * leniency) as u64 {
        return;
    }

    let share = format!("{:.2}% ({taken} / {total})", f64::from(taken) / total as f64 * 100.0);
    let condition = body.operands(branch)[0].as_inst().filter(|_| body[branch].op != Op::IndirectBr).unwrap_or(branch);
    if options.warn_misexpect {
        let at = body[condition].location.and_then(|location| source_location(module, location));
        let at = at.map_or("<unknown>:0:0".into(), |at| format!("{}:{}:{}", at.file.as_bstr(), at.line, at.column));
        visit.remarks.warn(format!("{at}: {share}"));
    }
    if visit.remarks.enabled(Kind::Passed, PASS) {
        // Unlike the loader's own remarks, this one takes its hotness from the weights written so far.
        let frequencies = visit.remarks.wants_hotness().then(|| BlockFrequencies::of(module, body));
        let reporter = visit.reporter(module, PASS).with_frequencies(frequencies.as_ref());
        let remark = reporter.at_inst(Kind::Passed, PASS, condition).text(format!(
            "Potential performance regression from use of the llvm.expect intrinsic: \
             Annotation was correct on {share} of profiled executions."
        ));
        visit.remarks.emit(remark);
    }
}
