//! What each cause is called: a name that programs can rely on, and words for people.

use crate::{CostCause, ThresholdCause};

macro_rules! named {
    ($cause:ident { $($variant:ident = $name:literal, $words:literal;)* }) => {
        impl $cause {
            /// Every cause.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in JSON and in policies.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What it means, in a few words.
            pub fn describe(self) -> &'static str {
                match self { $(Self::$variant => $words,)* }
            }
        }
    };
}

named!(CostCause {
    CallRemoved = "call_removed", "the call itself goes";
    LastCall = "last_call", "the callee can be deleted afterwards";
    ColdConvention = "cold_convention", "the callee is coldcc";
    Instruction = "instructions", "instructions that stay";
    Arguments = "arguments", "arguments of the callee's calls";
    CallPenalty = "calls", "calls that stay";
    Devirtualized = "devirtualized", "indirect calls that become inlinable";
    MemoryAccess = "memory_accesses", "loads and stores";
    Assembly = "assembly", "inline assembly";
    Switch = "switches", "switches";
    Expansion = "intrinsics", "intrinsics that expand";
    FloatLibrary = "float_library", "floating point done by a library";
    StackSlotEscapes = "escaping_slots", "uses of stack slots that escape";
    LoadsClobbered = "clobbered_loads", "repeated loads that must stay";
    Loops = "loops", "loops, in a minsize caller";
    Multiplier = "cycle", "unrolling a cycle of calls";
    Attribute = "attribute", "set by an attribute";
});

impl ThresholdCause {
    /// Whether it is granted at the start, and may be withdrawn later.
    pub fn is_bonus(self) -> bool {
        matches!(self, Self::SingleBlock | Self::Vectors)
    }
}

named!(ThresholdCause {
    Base = "base", "base";
    DeadEnd = "dead_end", "the call leads to unreachable";
    MinSize = "minsize", "the caller is minsize";
    OptSize = "optsize", "the caller is optsize";
    InlineHint = "inline_hint", "the callee is inlinehint";
    HotSite = "hot_site", "the call is hot";
    LocallyHotSite = "locally_hot_site", "the call is hot within its caller";
    ColdSite = "cold_site", "the call is cold";
    HotCallee = "hot_callee", "the callee is hot";
    ColdCallee = "cold_callee", "the callee is cold";
    SingleBlock = "single_block", "bonus for a single block";
    Vectors = "vectors", "bonus for vector code";
    Attribute = "attribute", "set by an attribute";
});
