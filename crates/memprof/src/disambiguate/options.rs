//! The flags of `memprof-context-disambiguation`.

use optsim_options::{choices, options};

choices! {
    /// How much of the context graph is exported.
    pub enum DotScope {
        /// All of it.
        All = "all",
        /// The contexts of the allocation that `-memprof-dot-alloc-id` names.
        Allocation = "alloc",
        /// The context that `-memprof-dot-context-id` names.
        Context = "context",
    }
}

options! {
    /// Cloning for heap contexts
    pub struct DisambiguateOptions {
        /// Whether the allocator takes hints. If not, `memprof-context-disambiguation` does nothing.
        #[flag = "supports-hot-cold-new"]
        pub allocator_takes_hints: bool = true,
        /// How many tail calls in a row may be missing between two frames of a context.
        #[flag = "memprof-tail-call-search-depth"]
        pub tail_call_depth: u32 = 5,
        /// How many clones a module may have before cold contexts that LLVM's method misses are left out. The default
        /// is a tenth more than that method makes, or up to 8 if those put every context right, and pays at most
        /// 8 clones for each context that it gains over that method.
        #[flag = "memprof-clone-budget"]
        pub clone_budget: Option<u32> = None,
        /// Print the context graph after each stage.
        #[flag = "memprof-dump-ccg"]
        pub dump: bool = false,
        /// Check the context graph after each stage, and the final plan against every context.
        #[flag = "memprof-verify-ccg"]
        pub verify: bool = false,
        /// The same as `-memprof-verify-ccg`.
        #[flag = "memprof-verify-nodes"]
        pub verify_nodes: bool = false,
        /// Write the context graph after each stage to a file `ccg.STAGE.dot`.
        #[flag = "memprof-export-to-dot"]
        pub export: bool = false,
        /// What to put before the names of those files, such as a folder.
        #[flag = "memprof-dot-file-path-prefix"]
        pub dot_prefix: String = String::new(),
        /// How much of the graph those files show.
        #[flag = "memprof-dot-scope"]
        pub dot_scope: DotScope = DotScope::All,
        /// The allocation to show alone or to highlight: the N of its label `AllocN`.
        #[flag = "memprof-dot-alloc-id"]
        pub dot_allocation: Option<u32> = None,
        /// The context to show alone or to highlight.
        #[flag = "memprof-dot-context-id"]
        pub dot_context: Option<u32> = None,
    }
}

impl DisambiguateOptions {
    /// Says what is wrong, if the flags contradict each other.
    pub fn check(&self) -> Result<(), &'static str> {
        match (self.dot_scope, self.dot_allocation, self.dot_context) {
            (DotScope::Allocation, None, _) => Err("-memprof-dot-scope=alloc requires -memprof-dot-alloc-id"),
            (DotScope::Context, _, None) => Err("-memprof-dot-scope=context requires -memprof-dot-context-id"),
            (DotScope::All, Some(_), Some(_)) => {
                Err("-memprof-dot-scope=all can't have both -memprof-dot-alloc-id and -memprof-dot-context-id")
            }
            _ => Ok(()),
        }
    }
}
