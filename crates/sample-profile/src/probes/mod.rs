//! Pseudo-probes: numbers for the blocks and calls of a function, by which a profile can know them in place of lines.
//!
//! [`insertion`] hands the numbers out early, and leaves a checksum of each function's shape in its [`descriptors`].
//! A block's probe is a call of `llvm.pseudoprobe`, and a call's is packed into its discriminator. When optimisation
//! copies a probe, each copy stands for a share of its count, the *factor*, which [`update`] works out again.
//! [`removal`] takes them out.

mod descriptors;
mod insertion;
mod numbering;
mod removal;
mod update;

use optsim_ir::{Body, CallProbe, GlobalId, InstId, Intrinsic, MdId, Module};
use optsim_profile::sample::Place;

use crate::calls::{intrinsic_call, may_be_inlined};
use crate::discriminators::with_discriminator;
pub(crate) use descriptors::Descriptors;
pub use descriptors::{Outdated, lacks_probes};
pub use insertion::insert_probes;
pub(crate) use removal::remove_probes;
pub use update::update_probes;

/// The operands of `llvm.pseudoprobe`, after the callee and the function's GUID.
const INDEX_OPERAND: usize = 2;
const FACTOR_OPERAND: usize = 4;

/// The share of a probe's count that one copy of it stands for.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Factor(pub(crate) f32);

impl Factor {
    pub(crate) const WHOLE: Self = Self(1.0);

    pub(crate) fn ratio(part: u64, whole: u64) -> Self {
        Self(part as f32 / whole as f32)
    }

    /// The product is in single precision, as LLVM's is, which rounds a large count even if the factor is whole.
    pub(crate) fn of(self, count: u64) -> u64 {
        (count as f32 * self.0) as u64
    }

    /// As `of`, but a whole factor leaves the count exact.
    pub(crate) fn reduce(self, count: u64) -> u64 {
        if self < Self::WHOLE { self.of(count) } else { count }
    }
}

/// The probe of a block or of a call.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    /// Its index stands where a line-based profile has an offset.
    pub(crate) place: Place,
    pub(crate) factor: Factor,
}

impl Probe {
    pub(crate) fn of(module: &Module, body: &Body, inst: InstId) -> Option<Self> {
        let discriminator = || body[inst].location.map_or(0, |at| module.discriminator(module.location(at)));
        if is_block_probe(module, body, inst) {
            let operand = |index: usize| module.as_u64(body.operands(inst).get(index)?.as_const()?);
            let place = Place { line_offset: operand(INDEX_OPERAND)? as u32, discriminator: discriminator() };
            return Some(Self { place, factor: Factor::ratio(operand(FACTOR_OPERAND)?, u64::MAX) });
        }
        let probe = may_be_inlined(module, body, inst).then(discriminator).and_then(CallProbe::decode)?;
        let factor = Factor::ratio(probe.percentage.into(), CallProbe::WHOLE.into());
        Some(Self { place: Place { line_offset: probe.index, discriminator: 0 }, factor })
    }
}

/// The factor of an instruction, which is whole if it has no probe.
pub(crate) fn factor(module: &Module, body: &Body, inst: InstId) -> Factor {
    Probe::of(module, body, inst).map_or(Factor::WHOLE, |probe| probe.factor)
}

/// Sets the factor of an instruction's probe, if it has one.
pub(crate) fn set_factor(module: &mut Module, function: GlobalId, inst: InstId, factor: Factor) {
    module.edit_body(function, |module, body| {
        if is_block_probe(module, body, inst) {
            body.set_operand(inst, FACTOR_OPERAND, module.i64(factor.reduce(u64::MAX)));
        } else if let Some(location) = body[inst].location
            && let Some(probe) = call_probe(module, location)
            && let percentage = factor.reduce(CallProbe::WHOLE.into()) as u32
            && percentage != probe.percentage
        {
            body[inst].location =
                Some(with_discriminator(module, location, CallProbe { percentage, ..probe }.encode()));
        }
    });
}

fn call_probe(module: &Module, location: MdId) -> Option<CallProbe> {
    CallProbe::decode(module.discriminator(module.location(location)))
}

pub(crate) fn is_block_probe(module: &Module, body: &Body, inst: InstId) -> bool {
    intrinsic_call(module, body, inst) == Some(Intrinsic::Pseudoprobe)
}
