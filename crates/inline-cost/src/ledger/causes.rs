//! Every cause of a change in the cost or the threshold, with a name that programs can rely on and words for people.
//!
//! Explanations, the features of policies and their docs all follow from these two lists.

macro_rules! causes {
    (
        #[doc = $doc:literal]
        pub enum $cause:ident { $($(#[doc = $meaning:literal])+ $variant:ident = $name:literal, $words:literal;)* }
    ) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $cause {
            $($(#[doc = $meaning])+ $variant,)*
        }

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

causes! {
    /// Why the cost changes.
    pub enum CostCause {
        /// The call goes, with the passing of its arguments.
        CallRemoved = "call_removed", "the call itself goes";
        /// The callee goes too, as this is the last use of a local function.
        LastCall = "last_call", "the callee can be deleted afterwards";
        /// The callee's convention is `coldcc`.
        ColdConvention = "cold_convention", "the callee is coldcc";
        /// An instruction stays.
        Instruction = "instructions", "instructions that stay";
        /// A call in the callee passes arguments.
        Arguments = "arguments", "arguments of the callee's calls";
        /// A call in the callee stays a call.
        CallPenalty = "calls", "calls that stay";
        /// An indirect call in the callee becomes one that could be inlined in its turn.
        Devirtualized = "devirtualized", "indirect calls that become inlinable";
        /// `-inline-memaccess-cost`.
        MemoryAccess = "memory_accesses", "loads and stores";
        /// `-inline-asm-instr-cost`.
        Assembly = "assembly", "inline assembly";
        /// A `switch` becomes comparisons or a jump table.
        Switch = "switches", "switches";
        /// An intrinsic becomes several instructions.
        Expansion = "intrinsics", "intrinsics that expand";
        /// Floating-point work becomes a call to a library.
        FloatLibrary = "float_library", "floating point done by a library";
        /// One of the caller's stack slots escapes, so the savings on it so far are charged after all.
        StackSlotEscapes = "escaping_slots", "uses of stack slots that escape";
        /// Memory may change, so the savings on repeated loads so far are charged after all.
        LoadsClobbered = "clobbered_loads", "repeated loads that must stay";
        /// The callee has loops, and the caller is marked `minsize`.
        Loops = "loops", "loops, in a minsize caller";
        /// The call came out of a cycle of calls, and has a multiplier to stop the cycle from being unrolled.
        Multiplier = "cycle", "unrolling a cycle of calls";
        /// An attribute sets the cost outright.
        Attribute = "attribute", "set by an attribute";
    }
}

causes! {
    /// Why the threshold changes.
    pub enum ThresholdCause {
        /// What every call starts from.
        Base = "base", "base";
        /// The call is followed by `unreachable`.
        DeadEnd = "dead_end", "the call leads to unreachable";
        /// The caller is marked `minsize`.
        MinSize = "minsize", "the caller is minsize";
        /// The caller is marked `optsize`.
        OptSize = "optsize", "the caller is optsize";
        /// The callee is marked `inlinehint`.
        InlineHint = "inline_hint", "the callee is inlinehint";
        /// The profile finds the call hot.
        HotSite = "hot_site", "the call is hot";
        /// The call runs much more often than its caller.
        LocallyHotSite = "locally_hot_site", "the call is hot within its caller";
        /// The call is cold, by the profile or by estimate.
        ColdSite = "cold_site", "the call is cold";
        /// The callee's entry count is hot.
        HotCallee = "hot_callee", "the callee is hot";
        /// The callee is marked `cold`, or its entry count is cold.
        ColdCallee = "cold_callee", "the callee is cold";
        /// Granted at the start, and withdrawn at the first branch that stays.
        SingleBlock = "single_block", "bonus for a single block";
        /// Granted at the start, and withdrawn at the end unless enough of the callee works on vectors.
        Vectors = "vectors", "bonus for vector code";
        /// An attribute sets the threshold, or adds to it.
        Attribute = "attribute", "set by an attribute";
    }
}

impl ThresholdCause {
    /// Whether it is granted at the start, and may be withdrawn later.
    pub fn is_bonus(self) -> bool {
        matches!(self, Self::SingleBlock | Self::Vectors)
    }

    /// The flag behind this step of the threshold, other than the base.
    pub fn flag(self) -> Option<&'static str> {
        match self {
            Self::InlineHint | Self::HotCallee => Some("inlinehint-threshold"),
            Self::HotSite => Some("hot-callsite-threshold"),
            Self::LocallyHotSite => Some("locally-hot-callsite-threshold"),
            Self::ColdSite => Some("inline-cold-callsite-threshold"),
            Self::ColdCallee => Some("inlinecold-threshold"),
            _ => None,
        }
    }
}
