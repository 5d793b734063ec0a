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

/// Declares [`Options`]. A group that bears on only some pipelines has a [`Group`], by which passes say that they read
/// it, and the pass to suggest when none does.
macro_rules! option_groups {
    ($($field:ident: $type:ty $(as $group:ident for $suggested:literal)?,)+) => {
        /// The value of every flag that bears on a run's result.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Options {
            $(#[doc = concat!("See [`", stringify!($type), "`].")] pub $field: $type,)+
        }

        /// A group of flags that only some passes read.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Group {
            $($($group,)?)+
        }

        impl Options {
            /// For each of [`Self::groups`], its name and its suggested pass, if it has those.
            const NEEDS: &[&[(Group, &str)]] = &[$(&[$((Group::$group, $suggested))?]),+];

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

option_groups! {
    pipeline: PipelineOptions,
    remarks: RemarkOptions,
    hotness: HotnessOptions,
    discriminators: DiscriminatorOptions as Discriminators for "add-discriminators",
    sample: SampleOptions as Sample for "sample-profile",
    stale: StaleOptions as Stale for "sample-profile",
    sample_inlining: SampleInliningOptions as SampleInlining for "sample-profile",
    inference: InferenceOptions as Inference for "sample-profile",
    inliner: InlinerOptions as Inliner for "inline",
    replay: ReplayOptions as Replay for "inline",
    policy: PolicyOptions as Policy for "inline",
    priority: PriorityOptions as Priority for "module-inline",
    cost: CostOptions as Cost for "inline",
    inlining: InliningOptions as Inlining for "inline",
    heap_matching: AnnotateOptions as HeapMatching for "memprof-use",
    heap_hints: HintOptions as HeapHints for "memprof-use",
    disambiguation: DisambiguateOptions as Disambiguation for "memprof-context-disambiguation",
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

    /// The flags that were changed although their group is not one that `is_read`, each with a pass that would read it.
    pub(crate) fn unread(&self, is_read: impl Fn(Group) -> bool) -> IndexMap<&'static str, &'static str> {
        let defaults = Self::default();
        let (mut unread, mut read) = (IndexMap::new(), Vec::new());
        for ((group, default), needs) in self.groups().zip(defaults.groups()).zip(Self::NEEDS) {
            let changed =
                group.flags().iter().map(|flag| flag.name).filter(|name| group.get(name) != default.get(name));
            match needs.first() {
                Some(&(group, reader)) if !is_read(group) => {
                    unread.extend(changed.map(|name| (name, reader)));
                }
                _ => read.extend(changed),
            }
        }
        unread.retain(|name, _| !read.contains(name));
        unread
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PASSES;

    #[test]
    fn the_pass_that_is_suggested_for_a_group_reads_it() {
        for (group, suggested) in Options::NEEDS.concat() {
            assert!(PASSES.iter().any(|pass| pass.name == suggested && pass.reads.contains(&group)), "{group:?}");
        }
    }
}
