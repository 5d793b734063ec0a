//! The three forms of `!prof`. Each is read from its node, and makes a new node to attach.

use optsim_ir::{Body, Context, GlobalId, InstId, KnownAttachment, MdId, MdValue, Module};
use smallvec::SmallVec;

/// The operands of a node that starts with the string `tag`, after that string.
fn tagged(context: &Context, node: MdId, tag: &str) -> Option<impl ExactSizeIterator<Item = MdValue> + Clone> {
    let mut operands = context.md_operands(node);
    (context.md_string(operands.next()?)? == tag).then_some(operands)
}

fn tagged_node(context: &Context, tag: &str, operands: impl IntoIterator<Item = MdValue>) -> MdId {
    context.tuple(std::iter::once(context.new_md_string(tag)).chain(operands))
}

/// `branch_weights`: a weight for each successor of a terminator, or the one count of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BranchWeights {
    /// The weights, in the order of the successors.
    pub weights: SmallVec<u32, 2>,
    /// Whether they come from `llvm.expect` and not from a run.
    pub expected: bool,
}

impl BranchWeights {
    const TAG: &str = "branch_weights";

    /// Weights that a run measured.
    pub fn measured(weights: impl IntoIterator<Item = u32>) -> Self {
        Self { weights: weights.into_iter().collect(), expected: false }
    }

    /// An instruction's weights.
    pub fn of(context: &Context, body: &Body, inst: InstId) -> Option<Self> {
        Self::read(context, body.attachment(inst, KnownAttachment::Prof)?)
    }

    /// The weights in a `!prof` node.
    pub(crate) fn read(context: &Context, node: MdId) -> Option<Self> {
        let mut operands = tagged(context, node, Self::TAG)?.peekable();
        let expected = operands.next_if(|origin| matches!(origin, MdValue::String(_))).is_some();
        let weights = operands.map(|weight| Some(context.md_u64(weight)? as u32)).collect::<Option<_>>()?;
        Some(Self { weights, expected })
    }

    /// A `!prof` node with these weights.
    pub fn node(&self, context: &Context) -> MdId {
        let origin = self.expected.then(|| context.new_md_string("expected"));
        let weights = self.weights.iter().map(|weight| MdValue::Const(context.i32(*weight)));
        tagged_node(context, Self::TAG, origin.into_iter().chain(weights))
    }
}

/// `function_entry_count`: how often a function was called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryCount {
    /// The count, or [`Self::UNKNOWN`].
    pub count: u64,
    /// The GUIDs of functions that ThinLTO is to import for this one.
    pub imports: Vec<u64>,
}

impl EntryCount {
    const TAG: &str = "function_entry_count";

    /// The count of a function for which a sample profile has nothing.
    pub const UNKNOWN: u64 = u64::MAX;

    /// A function's count, where it is known.
    pub fn of(module: &Module, function: GlobalId) -> Option<u64> {
        let node = module.global(function).attachment(KnownAttachment::Prof)?;
        module.md_u64(tagged(module, node, Self::TAG)?.next()?).filter(|count| *count != Self::UNKNOWN)
    }

    /// Gives a function a count, and keeps its imports.
    pub fn set(module: &mut Module, function: GlobalId, count: u64) {
        let old = module.global(function).attachment(KnownAttachment::Prof).and_then(|node| Self::read(module, node));
        let node = Self { count, imports: old.map(|old| old.imports).unwrap_or_default() }.node(module);
        module.global_mut(function).set_attachment(KnownAttachment::Prof, Some(node));
    }

    /// The count in a `!prof` node.
    pub(crate) fn read(context: &Context, node: MdId) -> Option<Self> {
        let mut numbers = tagged(context, node, Self::TAG)?.map(|number| context.md_u64(number));
        Some(Self { count: numbers.next()??, imports: numbers.collect::<Option<_>>()? })
    }

    /// A `!prof` node with this count.
    pub fn node(&self, context: &Context) -> MdId {
        let mut imports = self.imports.clone();
        imports.sort_unstable();
        imports.dedup();
        let numbers = std::iter::once(self.count).chain(imports);
        tagged_node(context, Self::TAG, numbers.map(|number| MdValue::Const(context.i64(number))))
    }
}

/// `VP`: the values that an instruction saw most often, such as the targets of an indirect call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueProfile {
    /// What the values are, such as [`Self::CALL_TARGETS`].
    pub kind: u32,
    /// How often the instruction ran, with values that are not listed too.
    pub total: u64,
    /// The values.
    pub values: Vec<ProfiledValue>,
}

/// One value of a [`ValueProfile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProfiledValue {
    /// The value: for a call target, its GUID.
    pub value: u64,
    /// How often it was seen, or [`ValueProfile::PROMOTED`].
    pub count: u64,
}

impl ValueProfile {
    const TAG: &str = "VP";

    /// The kind whose values are the GUIDs of called functions.
    pub const CALL_TARGETS: u32 = 0;
    /// The count of a target that has its own direct call already, and must not get another.
    pub const PROMOTED: u64 = u64::MAX;

    /// An instruction's value profile.
    pub fn of(context: &Context, body: &Body, inst: InstId) -> Option<Self> {
        Self::read(context, body.attachment(inst, KnownAttachment::Prof)?)
    }

    /// The value profile in a `!prof` node.
    pub(crate) fn read(context: &Context, node: MdId) -> Option<Self> {
        let numbers: Vec<_> = tagged(context, node, Self::TAG)?.map(|n| context.md_u64(n)).collect::<Option<_>>()?;
        let ([kind, total], pairs) = numbers.split_first_chunk()?;
        let values = pairs.as_chunks().0.iter().map(|&[value, count]| ProfiledValue { value, count }).collect();
        Some(Self { kind: *kind as u32, total: *total, values })
    }

    /// A `!prof` node with this profile.
    pub fn node(&self, context: &Context) -> MdId {
        let values = self.values.iter().flat_map(|seen| [seen.value, seen.count]);
        let numbers = std::iter::once(self.total).chain(values).map(|number| context.i64(number));
        tagged_node(context, Self::TAG, std::iter::once(context.i32(self.kind)).chain(numbers).map(MdValue::Const))
    }
}

/// How often an instruction ran by its own `!prof`: the sum of its weights, or its value profile's total.
pub fn total_weight(context: &Context, body: &Body, inst: InstId) -> Option<u64> {
    let node = body.attachment(inst, KnownAttachment::Prof)?;
    match tagged(context, node, BranchWeights::TAG) {
        Some(weights) => Some(weights.filter_map(|weight| context.md_u64(weight)).fold(0, u64::wrapping_add)),
        None => context.md_u64(tagged(context, node, ValueProfile::TAG).filter(|rest| rest.len() > 2)?.nth(1)?),
    }
}

/// A call's `!prof` with its counts multiplied by `numerator / denominator`. There is none where the node is to stay
/// as it is: the two weights of an invoke are odds, not counts.
pub fn scale_counts(context: &Context, node: MdId, numerator: u64, denominator: u64) -> Option<MdId> {
    let denominator = std::num::NonZeroU128::new(denominator.into())?;
    let scale = |count: u64| u64::try_from(u128::from(count) * u128::from(numerator) / denominator).unwrap_or(u64::MAX);
    if let Some(BranchWeights { weights, .. }) = BranchWeights::read(context, node) {
        let [count] = weights[..] else { return None };
        return Some(BranchWeights::measured([scale(count.into()).try_into().unwrap_or(u32::MAX)]).node(context));
    }
    let mut profile = ValueProfile::read(context, node)?;
    let counts = profile.values.iter_mut().map(|seen| &mut seen.count).chain([&mut profile.total]);
    counts.filter(|count| **count != ValueProfile::PROMOTED).for_each(|count| *count = scale(*count));
    Some(profile.node(context))
}
