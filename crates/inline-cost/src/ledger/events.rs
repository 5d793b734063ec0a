//! What the model says as it works. Every explanation of a verdict is made from these events.

use optsim_ir::{InstId, Value};

use crate::{CostBenefit, CostCause, NoBenefitAnalysis, Site, ThresholdCause};

/// Takes the events of one assessment. `()` takes them for nothing, and a `Vec` keeps them.
pub trait Sink {
    /// Takes the next event.
    fn record(&mut self, event: Event);
}

impl Sink for () {
    #[inline]
    fn record(&mut self, _: Event) {}
}

impl Sink for Vec<Event> {
    fn record(&mut self, event: Event) {
        self.push(event);
    }
}

/// One step of an assessment. The cost and the threshold both start at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The cost changes by this much.
    Cost(CostCause, i64),
    /// The threshold changes by this much.
    Threshold(ThresholdCause, i64),
    /// What is known of the next argument.
    Argument {
        /// Whether it is a constant.
        is_constant: bool,
        /// Whether it is a pointer at a known distance from its base.
        has_base: bool,
        /// Whether that base is one of the caller's stack slots.
        is_on_stack: bool,
    },
    /// The walk comes to an instruction of the callee. The events up to [`Event::Leave`] are its doing.
    Enter(InstId),
    /// The instruction is known to give a constant, or a value of the caller.
    Known(Value),
    /// The instruction is an indirect call whose target is now known, and gets a walk of its own, which says nothing.
    Nested(Site),
    /// The instruction has the walk look into the caller, beyond the arguments.
    CallerSearched,
    /// The instruction is a call that must not be duplicated.
    NoDuplicate,
    /// The instruction is this many lines of assembly.
    Assembly(u32),
    /// The walk is done with the instruction, and has not charged for it if there is a saving.
    Leave(Option<Saving>),
    /// What cost-benefit analysis found, or why it did not run.
    Benefit(Result<CostBenefit, NoBenefitAnalysis>),
}

/// Why an instruction costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Saving {
    /// It folds to a constant, or to a value that is there already.
    Folded,
    /// It compares two pointers whose distance is known.
    PointerComparison,
    /// It subtracts two pointers whose distance is known.
    PointerDifference,
    /// It reads, writes or tests a stack slot of the caller, which can then live in registers.
    StackSlot,
    /// It loads what has been loaded before.
    RepeatedLoad,
    /// It leaves no machine code, whatever the arguments.
    NoCode,
    /// An attribute gives its cost instead.
    Overridden,
}
