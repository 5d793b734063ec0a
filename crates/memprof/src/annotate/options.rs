//! The flags of `memprof-use`, and the rule that they set for telling cold memory from the rest.

use optsim_options::options;
use optsim_profile::heap::Usage;
use optsim_transform::memprof::Hint;

options! {
    /// Matching a heap profile
    pub struct AnnotateOptions {
        /// Memory is cold only below this many accesses per byte per second, on average.
        #[flag = "memprof-lifetime-access-density-cold-threshold"]
        pub cold_density: f32 = 0.05,
        /// Memory is cold only if it lives at least this many seconds, on average.
        #[flag = "memprof-ave-lifetime-cold-threshold"]
        pub cold_lifetime: u32 = 200,
        /// Hint an allocation hot if all its contexts are.
        #[flag = "memprof-use-hot-hints"]
        pub use_hot_hints: bool = false,
        /// Memory is hot above this many accesses per byte per second, on average.
        #[flag = "memprof-min-ave-lifetime-access-density-hot-threshold"]
        pub hot_density: u32 = 1000,
        /// Hint an allocation cold, with no cloning, if at least this percentage of its bytes are.
        #[flag = "memprof-matching-cold-threshold"]
        pub cold_percent: u32 = 100,
        /// Also match calls of the `operator new` variants that already take a hint.
        #[flag = "memprof-match-hot-cold-new"]
        pub match_hinted_new: bool = false,
        /// Add the callees that the profile saw at an indirect call to the call's value profile.
        #[flag = "memprof-attach-calleeguids"]
        pub attach_callees: bool = true,
        /// Print each context and each call stack that matched.
        #[flag = "memprof-print-match-info"]
        pub print_matches: bool = false,
        /// With `-memprof-print-match-info`, print each context's stack ids too.
        #[flag = "memprof-print-matched-alloc-stack"]
        pub print_matched_stacks: bool = false,
        /// Print the GUID under which each function is looked up.
        #[flag = "memprof-print-function-guids"]
        pub print_guids: bool = false,
        /// Warn of each function that the profile has no record of.
        #[flag = "pgo-warn-missing-function"]
        pub warn_missing: bool = false,
    }
}

impl AnnotateOptions {
    /// The means are taken in `f32`, as LLVM takes them: that decides the cases on a threshold.
    pub fn classify(&self, usage: Usage) -> Hint {
        let count = usage.count as f32;
        let density = usage.access_density as f32 / count / 100.0;
        let milliseconds = usage.lifetime as f32 / count;
        if density < self.cold_density && milliseconds >= (u64::from(self.cold_lifetime) * 1000) as f32 {
            Hint::Cold
        } else if self.use_hot_hints && density > self.hot_density as f32 {
            Hint::Hot
        } else {
            Hint::NotCold
        }
    }
}
