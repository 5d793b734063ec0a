//! What the model answers.

use std::fmt;

use crate::CostBenefit;

/// Whether a call should be inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Yes, whatever it costs.
    Always(Reason),
    /// No, whatever it costs.
    Never(Reason),
    /// Yes, if the cost is below the threshold.
    Weighed {
        /// How much the caller would grow. A walk that stopped early gives only the cost so far.
        cost: i32,
        /// How much it may grow. A walk that stopped early has not yet withdrawn the bonuses.
        threshold: i32,
    },
}

impl Verdict {
    /// Whether the answer is yes.
    pub fn inlines(self) -> bool {
        match self {
            Self::Always(_) => true,
            Self::Never(_) => false,
            Self::Weighed { cost, threshold } => cost < threshold,
        }
    }

    /// The cost as a number to sort by: the least there is for "always", and the greatest for "never".
    pub fn cost(self) -> i32 {
        match self {
            Self::Always(_) => i32::MIN,
            Self::Never(_) => i32::MAX,
            Self::Weighed { cost, .. } => cost,
        }
    }
}

/// As remarks word it: `(cost=25, threshold=225)` or `(cost=never): recursive`.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Always(reason) => write!(f, "(cost=always): {}", reason.text()),
            Self::Never(reason) => write!(f, "(cost=never): {}", reason.text()),
            Self::Weighed { cost, threshold } => write!(f, "(cost={cost}, threshold={threshold})"),
        }
    }
}

/// A verdict, with the figures that an order of call sites may want besides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assessment {
    /// The verdict.
    pub verdict: Verdict,
    /// What was taken off a weighed cost because the callee can be deleted afterwards.
    pub last_call_bonus: i32,
    /// The size and the savings, where they gave the verdict.
    pub cost_benefit: Option<CostBenefit>,
}

impl From<Verdict> for Assessment {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, last_call_bonus: 0, cost_benefit: None }
    }
}

/// Why a call is always or never inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The call or the callee is marked `alwaysinline`.
    AlwaysInline,
    /// `-inline-all-viable-calls` was given.
    AllViable,
    /// The callee has no blocks.
    EmptyCallee,
    /// The cycles saved are worth the size.
    BenefitOverCost,
    /// They are not.
    CostOverBenefit,
    /// The cost had reached the threshold before the callee was looked at.
    HighCost,

    /// The callee is a coroutine that has yet to be split.
    UnsplitCoroutine,
    /// A `byval` argument is outside the stack's address space.
    ForeignByval,
    /// The call is marked `noinline`.
    NoInlineCall,
    /// The callee is marked `noinline`.
    NoInlineCallee,
    /// The two functions are compiled in ways that don't mix.
    ConflictingAttributes,
    /// The caller is marked `optnone`.
    OptNoneCaller,
    /// Null is a valid address in the callee and not in the caller.
    NullPointerValid,
    /// The linker may replace the callee.
    Interposable,
    /// The loader may replace the callee.
    LoaderReplaceable,

    /// The walk met a call of the callee to itself.
    Recursive,
    /// The walk met a call such as `setjmp`.
    ReturnsTwice,
    /// The walk met an `alloca` whose size is not known, or which is not in the entry block.
    DynamicAlloca,
    /// The walk met an `indirectbr`.
    IndirectBranch,
    /// The walk met an intrinsic that is tied to its function's frame.
    UninlinableIntrinsic,
    /// The walk met `va_start`.
    VarArgs,
    /// The address of one of the callee's blocks is taken.
    BlockAddress,
    /// The caller is recursive, and the callee has a large frame.
    RecursiveStack,
    /// The callee's frame is larger than a flag or the caller allows.
    StackSize,
    /// A `noduplicate` call would be duplicated.
    NoDuplicate,

    /// A callee that must be inlined calls itself, on some path or none.
    ContainsRecursion,
    /// It has a call such as `setjmp`.
    ContainsReturnsTwice,
    /// It has an `indirectbr`.
    ContainsIndirectBranch,
    /// It calls `llvm.icall.branch.funnel`.
    ContainsBranchFunnel,
    /// It calls `llvm.localescape`.
    ContainsLocalEscape,
    /// It calls `llvm.va_start`.
    ContainsVarArgs,

    /// A pass has decided by other means, and gives its own words.
    Other(&'static str),
}

impl Reason {
    /// LLVM's words for it.
    pub fn text(self) -> &'static str {
        match self {
            Self::AlwaysInline => "always inline attribute",
            Self::AllViable => "Inlining forced by -inline-all-viable-calls",
            Self::EmptyCallee => "empty function",
            Self::BenefitOverCost => "benefit over cost",
            Self::CostOverBenefit => "cost over benefit",
            Self::HighCost => "high cost",
            Self::UnsplitCoroutine => "unsplited coroutine call",
            Self::ForeignByval => "byval arguments without alloca address space",
            Self::NoInlineCall => "noinline call site attribute",
            Self::NoInlineCallee => "noinline function attribute",
            Self::ConflictingAttributes => "conflicting attributes",
            Self::OptNoneCaller => "optnone attribute",
            Self::NullPointerValid => "nullptr definitions incompatible",
            Self::Interposable => "interposable",
            Self::LoaderReplaceable => "loader replaceable function attribute",
            Self::Recursive => "recursive",
            Self::ReturnsTwice => "exposes returns twice",
            Self::DynamicAlloca => "dynamic alloca",
            Self::IndirectBranch => "indirect branch",
            Self::UninlinableIntrinsic => "uninlinable intrinsic",
            Self::VarArgs => "varargs",
            Self::BlockAddress => "blockaddress used outside of callbr",
            Self::RecursiveStack => "recursive and allocates too much stack space",
            Self::StackSize => "stacksize",
            Self::NoDuplicate => "noduplicate",
            Self::ContainsRecursion => "recursive call",
            Self::ContainsReturnsTwice => "exposes returns-twice attribute",
            Self::ContainsIndirectBranch => "contains indirect branches",
            Self::ContainsBranchFunnel => "disallowed inlining of @llvm.icall.branch.funnel",
            Self::ContainsLocalEscape => "disallowed inlining of @llvm.localescape",
            Self::ContainsVarArgs => "contains VarArgs initialized with va_start",
            Self::Other(text) => text,
        }
    }
}
