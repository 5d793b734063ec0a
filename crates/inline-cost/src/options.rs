//! The flags that tune the cost model.

use optsim_analysis::TableLimits;
use optsim_options::options;

options! {
    /// The inline cost model
    pub struct CostOptions {
        /// The threshold that a call starts from. Giving it also lifts the lower ones for size and for cold callees.
        #[flag = "inline-threshold"]
        pub threshold: Option<i32> = None,
        /// The threshold that a call starts from without -inline-threshold.
        #[flag = "inlinedefault-threshold"]
        pub default_threshold: i32 = 225,
        /// The least threshold for a callee that is marked inlinehint or whose entry count is hot.
        #[flag = "inlinehint-threshold"]
        pub hint_threshold: i32 = 325,
        /// The greatest threshold for a cold callee: 45, unless only -inline-threshold is given.
        #[flag = "inlinecold-threshold"]
        pub cold_callee_threshold: Option<i32> = None,
        /// The threshold for a call that the profile finds hot.
        #[flag = "hot-callsite-threshold"]
        pub hot_site_threshold: i32 = 3000,
        /// The threshold for a call that runs much more often than its caller. Without it, no call counts as such.
        #[flag = "locally-hot-callsite-threshold"]
        pub locally_hot_site_threshold: Option<i32> = None,
        /// How many times as often as its caller a call runs to be locally hot.
        #[flag = "hot-callsite-rel-freq"]
        pub locally_hot_ratio: u64 = 60,
        /// The greatest threshold for a cold call.
        #[flag = "inline-cold-callsite-threshold"]
        pub cold_site_threshold: i32 = 45,
        /// Without a profile, a call is cold if it runs in less than this percentage of its caller's runs.
        #[flag = "cold-callsite-rel-freq"]
        pub cold_percent: u32 = 2,

        /// The cost of one instruction.
        #[flag = "inline-instr-cost"]
        pub instruction_cost: i32 = 5,
        /// What a call costs beyond its instruction and its arguments.
        #[flag = "inline-call-penalty"]
        pub call_penalty: i32 = 25,
        /// What a load or store costs beyond its instruction.
        #[flag = "inline-memaccess-cost"]
        pub memory_access_cost: i32 = 0,
        /// The cost of each line of inline assembly.
        #[flag = "inline-asm-instr-cost"]
        pub assembly_line_cost: i32 = 0,
        /// Add up the whole cost, even once it has passed the threshold.
        #[flag = "inline-cost-full"]
        pub full_cost: bool = false,
        /// Don't fold addresses whose operands are all constant.
        #[flag = "disable-gep-const-evaluation"]
        pub no_address_folding: bool = false,
        /// The fewest cases for which a switch is costed as a jump table.
        #[flag = "min-jump-table-entries"]
        pub table_fewest_cases: u32 = 4,
        /// The fewest cases for a jump table on AArch64: by default 10, or 4 in a minsize function.
        #[flag = "aarch64-min-jump-table-entries"]
        pub table_fewest_cases_on_aarch64: Option<u32> = None,
        /// The most entries in a jump table, unless the code is optimised for size.
        #[flag = "max-jump-table-size"]
        pub table_most_entries: u32 = u32::MAX,
        /// The least percentage of a jump table's entries that are cases.
        #[flag = "jump-table-density"]
        pub table_density: u32 = 10,
        /// The least percentage of a jump table's entries that are cases, in code that is optimised for size.
        #[flag = "optsize-jump-table-density"]
        pub table_density_for_size: u32 = 40,

        /// Decide hot calls by cycles saved against size. By default, only under an instrumentation profile.
        #[flag = "inline-enable-cost-benefit-analysis"]
        pub cost_benefit: Option<bool> = None,
        /// A hot call is inlined if its savings times this reach its size times the hot count.
        #[flag = "inline-savings-multiplier"]
        pub accept_multiplier: u32 = 8,
        /// A hot call is refused if its savings times this stay below its size times the hot count.
        #[flag = "inline-savings-profitable-multiplier"]
        pub refuse_multiplier: u32 = 8,
        /// How much of a hot callee's size is not held against its savings.
        #[flag = "inline-size-allowance"]
        pub size_allowance: i32 = 100,

        /// Leave a call alone where inlining it would keep its caller from being inlined.
        #[flag = "inline-deferral"]
        pub deferral: bool = false,
        /// Defer only if that costs less than this many copies of the callee. If negative, count only the caller's.
        #[flag = "inline-deferral-scale"]
        pub deferral_scale: i32 = 2,

        /// Inline every call that can be inlined, whatever it costs.
        #[flag = "inline-all-viable-calls"]
        pub all_viable: bool = false,
        /// The most bytes of stack that an inlined callee may use.
        #[flag = "inline-max-stacksize"]
        pub max_stack: Option<u64> = None,
        /// The most bytes of stack that a callee may use to be inlined into a recursive caller.
        #[flag = "recursive-inline-max-stacksize"]
        pub max_stack_if_recursive: u64 = 1024,
        /// Inline between functions whatever their processors and features.
        #[flag = "ignore-tti-inline-compatible"]
        pub ignore_features: bool = false,
        /// Inline into a caller that rules out more library functions than its callee does.
        #[flag = "inline-caller-superset-nobuiltin"]
        pub allow_fewer_builtins: bool = true,
    }
}

impl CostOptions {
    /// The flags that do no more than set the threshold of some calls.
    pub fn thresholds(&self) -> [Option<i32>; 7] {
        [
            self.threshold,
            Some(self.default_threshold),
            Some(self.hint_threshold),
            Some(self.hot_site_threshold),
            self.locally_hot_site_threshold,
            Some(self.cold_site_threshold),
            self.cold_callee_threshold,
        ]
    }

    /// The same options with those flags levelled. Whether any call can be locally hot stays as it is.
    #[must_use]
    pub fn without_thresholds(&self) -> Self {
        Self {
            threshold: None,
            default_threshold: 0,
            hint_threshold: 0,
            hot_site_threshold: 0,
            locally_hot_site_threshold: self.locally_hot_site_threshold.and(Some(0)),
            cold_site_threshold: 0,
            cold_callee_threshold: None,
            ..self.clone()
        }
    }

    pub(crate) fn table_limits(&self) -> TableLimits {
        TableLimits {
            fewest_cases: self.table_fewest_cases,
            fewest_cases_on_aarch64: self.table_fewest_cases_on_aarch64,
            most_entries: self.table_most_entries,
            density: self.table_density,
            density_for_size: self.table_density_for_size,
        }
    }

    /// The cost of this many instructions.
    pub(crate) fn instructions(&self, count: u64) -> i64 {
        (count as i64).saturating_mul(self.instruction_cost.into())
    }
}
