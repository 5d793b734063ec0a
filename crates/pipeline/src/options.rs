//! The options of a run: every crate's group of flags, side by side.

use indexmap::IndexMap;
use optsim_analysis::HotnessOptions;
use optsim_inline::{InlinerOptions, PriorityOptions, ReplayOptions};
use optsim_inline_cost::CostOptions;
use optsim_memprof::{AnnotateOptions, DisambiguateOptions, HintOptions};
use optsim_options::{InvalidValue, OptionGroup, options};
use optsim_remarks::RemarkOptions;
use optsim_sample_profile::{
    DiscriminatorOptions, InferenceOptions, SampleInliningOptions, SampleOptions, StaleOptions,
};
use optsim_transform::InliningOptions;

use crate::PolicyOptions;

/// Declares [`Options`]. After each group stand the passes that read it: none if it has an effect in any pipeline.
macro_rules! option_groups {
    ($($field:ident: $type:ty => $readers:expr,)+) => {
        /// The value of every flag that bears on a run's result.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Options {
            $(#[doc = concat!("See [`", stringify!($type), "`].")] pub $field: $type,)+
        }

        impl Options {
            const READERS: &[&[&str]] = &[$(&$readers),+];

            /// Each group, in the order of the help.
            pub fn groups(&self) -> impl Iterator<Item = &dyn OptionGroup> {
                [$(&self.$field as &dyn OptionGroup),+].into_iter()
            }

            fn groups_mut(&mut self) -> impl Iterator<Item = &mut dyn OptionGroup> {
                [$(&mut self.$field as &mut dyn OptionGroup),+].into_iter()
            }
        }
    };
}

pub(crate) const INLINERS_BY_COST: [&str; 4] =
    ["inline", "inliner-wrapper", "inliner-wrapper-no-mandatory-first", "module-inline"];
const INLINERS: [&str; 5] =
    ["inline", "inliner-wrapper", "inliner-wrapper-no-mandatory-first", "module-inline", "always-inline"];
const ALL_THAT_INLINE: [&str; 7] = [
    "inline",
    "inliner-wrapper",
    "inliner-wrapper-no-mandatory-first",
    "module-inline",
    "always-inline",
    "sample-profile",
    "print<inline-cost>",
];

option_groups! {
    pipeline: PipelineOptions => [],
    remarks: RemarkOptions => [],
    hotness: HotnessOptions => [],
    discriminators: DiscriminatorOptions => ["add-discriminators", "sample-profile"],
    sample: SampleOptions => ["sample-profile"],
    stale: StaleOptions => ["sample-profile"],
    sample_inlining: SampleInliningOptions => ["sample-profile"],
    inference: InferenceOptions => ["sample-profile"],
    inliner: InlinerOptions => INLINERS,
    replay: ReplayOptions => ["inline", "inliner-wrapper", "inliner-wrapper-no-mandatory-first"],
    policy: PolicyOptions => INLINERS_BY_COST,
    priority: PriorityOptions => ["module-inline"],
    cost: CostOptions => ALL_THAT_INLINE,
    inlining: InliningOptions => ALL_THAT_INLINE,
    heap_matching: AnnotateOptions => ["memprof-use"],
    heap_hints: HintOptions => ["memprof-use", "memprof-context-disambiguation", "inline"],
    disambiguation: DisambiguateOptions => ["memprof-context-disambiguation"],
}

options! {
    /// The pipeline
    pub struct PipelineOptions {
        /// The passes to run, such as `sample-profile,cgscc(inline)`.
        #[flag = "passes"]
        pub passes: String = String::new(),
        /// Verify the module after every item of the outermost list, and not only after the last.
        #[flag = "verify-each"]
        pub verify_each: bool = false,
        /// Do not verify the module after the last pass. The input is always verified.
        #[flag = "disable-verify"]
        pub disable_verify: bool = false,
        /// The alias analyses for opt to use. optsim's passes use none, so this is only for shared command lines.
        #[flag = "aa-pipeline"]
        pub alias_analyses: Option<String> = None,
    }
}

impl Options {
    /// Sets the flag `name` in each group that has it.
    pub fn set(&mut self, name: &str, text: &str) -> Result<(), InvalidValue> {
        self.groups_mut().try_for_each(|group| group.set(name, text))
    }

    /// The flags that were changed although no pass that reads them `is_planned`, each with a pass that would.
    pub(crate) fn unread(&self, is_planned: impl Fn(&str) -> bool) -> IndexMap<&'static str, &'static str> {
        let defaults = Self::default();
        let (mut unread, mut read) = (IndexMap::new(), Vec::new());
        for ((group, default), readers) in self.groups().zip(defaults.groups()).zip(Self::READERS) {
            let changed =
                group.flags().iter().map(|flag| flag.name).filter(|name| group.get(name) != default.get(name));
            match readers.first() {
                Some(&reader) if !readers.iter().copied().any(&is_planned) => {
                    unread.extend(changed.map(|name| (name, reader)));
                }
                _ => read.extend(changed),
            }
        }
        unread.retain(|name, _| !read.contains(name));
        unread
    }
}
