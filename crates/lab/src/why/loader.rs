//! The flags that could flip a verdict of the sample loader.
//!
//! Its rules stand one behind another: a call that is made hot may then be too costly. So a lead only gets past the
//! rule that has decided, and the run that tries it shows the next.

use optsim_decisions::{Advice, Grounds, Heat, HeatTest, Rule};
use optsim_inline_cost::{Reason, Verdict};

use super::changes::Setting;
use crate::runs::ruling::Whole;

const HOT_THRESHOLD: &str = "sample-profile-hot-inline-threshold";
const COLD_THRESHOLD: &str = "sample-profile-cold-inline-threshold";

/// The settings that get a call past the rule that has decided it, the narrowest first.
pub(super) fn settings(Grounds { rule, heat, .. }: Grounds, advice: Advice, whole: Whole) -> Vec<Setting> {
    let is_inlined = matches!(advice, Advice::Inline(_));
    let cost = if let Whole::Figures(cost, _) = whole { Some(cost) } else { None };
    // A call is inlined below the threshold, and is cheap up to it.
    let threshold = |flag| cost.map(|cost| Setting::of(flag, cost + i64::from(!is_inlined)));
    let cheap = cost.map(|cost| Setting::of(COLD_THRESHOLD, cost - i64::from(is_inlined)));
    let other_heat = heat.filter(|heat| heat.is_hot == is_inlined).and_then(across_the_bar);
    let one = |flag, value: &dyn ToString| [Some(Setting::of(flag, value.to_string())), None];
    let settings = match rule {
        _ if advice == Advice::Refuse(Verdict::Never(Reason::Recursive)) => {
            one("sample-profile-recursive-inline", &true)
        }
        Rule::NotInProfile | Rule::CallerReshaped => one("salvage-stale-profile", &true),
        Rule::NotHot => [other_heat, Some(Setting::of("sample-profile-inline-size", true))],
        Rule::NotCheap => [cheap, other_heat],
        Rule::Cheap if is_inlined => [cheap, None],
        // The calls ahead of it in the queue would use up a limit that was only just higher.
        Rule::SizeLimit { size, .. } => one("sample-profile-inline-limit-min", &(2 * size)),
        Rule::MinorTarget { percentage, .. } => one("sample-profile-icp-relative-hotness", &percentage),
        Rule::PromotionLimit(limit) => one("sample-profile-icp-max-prom", &limit.saturating_add(1)),
        Rule::Disabled => one("disable-sample-loader-inlining", &false),
        Rule::Advised => one("sample-profile-use-preinliner", &false),
        Rule::Hot | Rule::BesideHot | Rule::BesideReplay | Rule::Cheap => {
            [threshold(HOT_THRESHOLD), other_heat.filter(|_| is_inlined)]
        }
        Rule::Cold => [threshold(COLD_THRESHOLD), other_heat],
        Rule::CallerUnmarked
        | Rule::CallerUnsampled
        | Rule::CallerWithoutDebugInfo
        | Rule::CalleeWithoutDebugInfo
        | Rule::OtherSignature
        | Rule::SelfCall
        | Rule::Replayed => [None, None],
    };
    settings.into_iter().flatten().collect()
}

/// The nearest hot or cold count at which a test has the other result.
fn across_the_bar(Heat { test, count, is_hot, .. }: Heat) -> Option<Setting> {
    let flag =
        if test == HeatTest::SamplesAboveCold { "profile-summary-cold-count" } else { "profile-summary-hot-count" };
    let bar = match test {
        HeatTest::SamplesReachHot | HeatTest::EntriesReachHot => count.checked_add(is_hot.into())?,
        HeatTest::SamplesAboveCold | HeatTest::EntriesAboveHot => count.checked_sub((!is_hot).into())?,
    };
    Some(Setting::of(flag, bar))
}
