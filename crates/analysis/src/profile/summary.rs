//! The profile summary as a module flag: a list of `!{!"Key", value}` pairs.

use optsim_ir::{Constant, FloatKind, MdValue, Module, Type};
use optsim_profile::{Cutoff, ProfileSummary, SummaryKind};

const FLAG: &str = "ProfileSummary";
/// The flag of a profile that was collected after inlining. It counts before the other.
const CONTEXT_FLAG: &str = "CSProfileSummary";
/// Linking two modules whose summaries differ is an error.
const MUST_AGREE: u32 = 1;

const FORMATS: [(SummaryKind, &str); 3] = [
    (SummaryKind::Instrumentation, "InstrProf"),
    (SummaryKind::ContextInstrumentation, "CSInstrProf"),
    (SummaryKind::Sample, "SampleProfile"),
];

/// A module's summary, if it has a well-formed one.
pub fn read_summary(module: &Module) -> Option<ProfileSummary> {
    [CONTEXT_FLAG, FLAG].into_iter().find_map(|flag| read_flag(module, flag))
}

fn read_flag(module: &Module, flag: &str) -> Option<ProfileSummary> {
    let mut pairs = module.md_operands(module.flag(flag)?.as_node()?).peekable();
    // The keys have a fixed order.
    let mut take = |key: &str| {
        let pair = module.node(pairs.peek()?.as_node()?)?;
        (module.md_string(pair.operand(0)?)? == key).then(|| pairs.next())?;
        pair.operand(1)
    };
    let format = module.md_string(take("ProfileFormat")?)?;
    let float = |value: MdValue| match module.constant(value.as_const()?) {
        Constant::Float(bits) => Some(f64::from_bits(*bits as u64)),
        _ => None,
    };
    let cutoff = |entry: MdValue| {
        let entry = module.node(entry.as_node()?)?;
        let number = |index| module.md_u64(entry.operand(index)?);
        Some(Cutoff { share: number(0)? as u32, min_count: number(1)?, num_counts: number(2)? })
    };
    Some(ProfileSummary {
        kind: FORMATS.iter().find(|(_, name)| format == *name)?.0,
        total_count: module.md_u64(take("TotalCount")?)?,
        max_count: module.md_u64(take("MaxCount")?)?,
        max_internal_count: module.md_u64(take("MaxInternalCount")?)?,
        max_function_count: module.md_u64(take("MaxFunctionCount")?)?,
        num_counts: module.md_u64(take("NumCounts")?)? as u32,
        num_functions: module.md_u64(take("NumFunctions")?)? as u32,
        is_partial: take("IsPartialProfile").and_then(|value| module.md_u64(value)).is_some_and(|value| value != 0),
        partial_ratio: take("PartialProfileRatio").and_then(float).unwrap_or(0.0),
        cutoffs: module.md_operands(take("DetailedSummary")?.as_node()?).map(cutoff).collect::<Option<_>>()?,
    })
}

/// Gives a module a summary, in the place of any that it has.
pub fn write_summary(module: &mut Module, summary: &ProfileSummary) {
    let number = |value: u64| MdValue::Const(module.i64(value));
    let double = module.intern_type(Type::Float(FloatKind::Double));
    let ratio = module.intern_constant(double, Constant::Float(summary.partial_ratio.to_bits().into()));
    let format = FORMATS.iter().find(|(kind, _)| *kind == summary.kind).map_or("", |(_, name)| name);
    let cutoffs = summary.cutoffs.iter().map(|cutoff| {
        let numbers = [module.i32(cutoff.share), module.i64(cutoff.min_count), module.i32(cutoff.num_counts as u32)];
        MdValue::Node(module.tuple(numbers.map(MdValue::Const)))
    });
    let pairs = [
        ("ProfileFormat", module.new_md_string(format)),
        ("TotalCount", number(summary.total_count)),
        ("MaxCount", number(summary.max_count)),
        ("MaxInternalCount", number(summary.max_internal_count)),
        ("MaxFunctionCount", number(summary.max_function_count)),
        ("NumCounts", number(summary.num_counts.into())),
        ("NumFunctions", number(summary.num_functions.into())),
        ("IsPartialProfile", number(summary.is_partial.into())),
        ("PartialProfileRatio", MdValue::Const(ratio)),
        ("DetailedSummary", MdValue::Node(module.tuple(cutoffs))),
    ];
    let node = module.tuple(pairs.map(|(key, value)| MdValue::Node(module.tuple([module.new_md_string(key), value]))));
    let flag = if summary.kind == SummaryKind::ContextInstrumentation { CONTEXT_FLAG } else { FLAG };
    module.set_flag(MUST_AGREE, flag, MdValue::Node(node));
}
