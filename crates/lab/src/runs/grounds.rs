//! The sample loader's grounds, in words.

use optsim_decisions::{Grounds, Heat, HeatTest, Rule, SizeBound};

/// `by_cost` is what the cost model said, for the rules that go on to ask it.
pub(crate) fn in_words(Grounds { rule, heat, .. }: Grounds, by_cost: &str) -> String {
    let heat = heat.map(heat_in_words).unwrap_or_default();
    match rule {
        Rule::CallerUnmarked => "the caller lacks the attribute \"use-sample-profile\"".into(),
        Rule::CallerUnsampled => "the caller has no samples of its own".into(),
        Rule::CallerReshaped => "the caller's checksum is not that of its samples".into(),
        Rule::CallerWithoutDebugInfo => "the caller has no debug info".into(),
        Rule::NotInProfile => "the profile has no inlined copy or context of the callee at this call".into(),
        Rule::NotHot => heat,
        Rule::SizeLimit { size, limit, bound } => {
            let flag = match bound {
                SizeBound::Growth => "growth-limit",
                SizeBound::Least => "limit-min",
                SizeBound::Most => "limit-max",
            };
            format!(
                "before its turn the caller had {size} instructions, and -sample-profile-inline-{flag} stops at {limit}"
            )
        }
        Rule::MinorTarget { percentage, least } => {
            format!("this target takes {percentage}% of the indirect call, and needs {least}% to be promoted")
        }
        Rule::PromotionLimit(limit) => format!("the indirect call has had the {limit} promotions that it may"),
        Rule::OtherSignature => "the indirect call's types do not fit this target".into(),
        Rule::SelfCall => "the callee is the caller".into(),
        Rule::CalleeWithoutDebugInfo => "the callee has no debug info".into(),
        Rule::Disabled => "-disable-sample-loader-inlining is given".into(),
        Rule::Replayed => format!("{by_cost}, by the replay file"),
        Rule::Advised => "the profile's pre-inliner advises it, whatever it costs".into(),
        Rule::Hot | Rule::Cold | Rule::NotCheap => format!("{heat}; {by_cost}"),
        Rule::BesideHot => format!("{heat}, but another call in its block is; {by_cost}"),
        Rule::BesideReplay => format!("with a replay file it need not be hot; {by_cost}"),
        Rule::Cheap => format!("{heat}, but cheap; {by_cost}"),
    }
}

fn heat_in_words(Heat { test, count, bar, is_hot }: Heat) -> String {
    let (unit, bar_name, [fails, passes]) = match test {
        HeatTest::SamplesReachHot => ("samples", "hot", ["<", ">="]),
        HeatTest::SamplesAboveCold => ("samples", "cold", ["<=", ">"]),
        HeatTest::EntriesAboveHot => ("entries", "hot", ["<=", ">"]),
        HeatTest::EntriesReachHot => ("entries", "hot", ["<", ">="]),
    };
    let (verdict, sign) = if is_hot { ("hot", passes) } else { ("not hot", fails) };
    format!("it is {verdict} ({unit} {count} {sign} {bar_name} count {bar})")
}
