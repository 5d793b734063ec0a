//! What the model says as it works. Every explanation of a verdict is made from these events.

use optsim_ir::{InstId, Value};

use crate::{CostBenefit, NoBenefitAnalysis, Site};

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
    /// The instruction is a call that must not be duplicated.
    NoDuplicate,
    /// The instruction is this many lines of assembly.
    Assembly(u32),
    /// The walk is done with the instruction, and has not charged for it if there is a saving.
    Leave(Option<Saving>),
    /// What cost-benefit analysis found, or why it did not run.
    Benefit(Result<CostBenefit, NoBenefitAnalysis>),
}

/// Why the cost changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CostCause {
    /// The call goes, with the passing of its arguments.
    CallRemoved,
    /// The callee goes too, as this is the last use of a local function.
    LastCall,
    /// The callee's convention is `coldcc`.
    ColdConvention,
    /// An instruction stays.
    Instruction,
    /// A call in the callee passes arguments.
    Arguments,
    /// A call in the callee stays a call.
    CallPenalty,
    /// An indirect call in the callee becomes one that could be inlined in its turn.
    Devirtualized,
    /// `-inline-memaccess-cost`.
    MemoryAccess,
    /// `-inline-asm-instr-cost`.
    Assembly,
    /// A `switch` becomes comparisons or a jump table.
    Switch,
    /// An intrinsic becomes several instructions.
    Expansion,
    /// Floating-point work becomes a call to a library.
    FloatLibrary,
    /// One of the caller's stack slots escapes, so the [`Saving::StackSlot`]s on it so far are charged after all.
    StackSlotEscapes,
    /// Memory may change, so the [`Saving::RepeatedLoad`]s so far are charged after all.
    LoadsClobbered,
    /// The callee has loops, and the caller is marked `minsize`.
    Loops,
    /// The call came out of a cycle of calls, and has a multiplier to stop the cycle from being unrolled.
    Multiplier,
    /// An attribute sets the cost outright.
    Attribute,
}

/// Why the threshold changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ThresholdCause {
    /// What every call starts from.
    Base,
    /// The call is followed by `unreachable`.
    DeadEnd,
    /// The caller is marked `minsize`.
    MinSize,
    /// The caller is marked `optsize`.
    OptSize,
    /// The callee is marked `inlinehint`.
    InlineHint,
    /// The profile finds the call hot.
    HotSite,
    /// The call runs much more often than its caller.
    LocallyHotSite,
    /// The call is cold, by the profile or by estimate.
    ColdSite,
    /// The callee's entry count is hot.
    HotCallee,
    /// The callee is marked `cold`, or its entry count is cold.
    ColdCallee,
    /// Granted at the start, and withdrawn at the first branch that stays.
    SingleBlock,
    /// Granted at the start, and withdrawn at the end unless enough of the callee works on vectors.
    Vectors,
    /// An attribute sets the threshold, or adds to it.
    Attribute,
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
