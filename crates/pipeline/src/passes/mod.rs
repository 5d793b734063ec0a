//! The passes that `-passes=` can name.
//!
//! To add one, write a file here with its [`PassInfo`], and list that in [`PASSES`]. If it has flags, list their
//! group in `options.rs`. The parser, the help and the docs follow from those two lists.

mod inline;
mod memprof;
mod print;
mod profile_summary;
mod sample_profile;
mod verify;

pub(crate) use inline::with_inliner;
pub use memprof::HeapProfileFile;

use crate::PassInfo;

/// Every pass, in the order of the help.
pub const PASSES: &[PassInfo] = &[
    // Sample profiles
    sample_profile::ADD_DISCRIMINATORS,
    sample_profile::PSEUDO_PROBE,
    sample_profile::PSEUDO_PROBE_UPDATE,
    sample_profile::SAMPLE_PROFILE,
    // Heap profiles
    memprof::USE,
    memprof::DISAMBIGUATION,
    // Inlining
    inline::INLINE,
    inline::WRAPPER,
    inline::PLAIN_WRAPPER,
    inline::ALWAYS,
    inline::BY_PRIORITY,
    inline::PRINT_CALL_GRAPH,
    // Analyses
    print::LOOPS,
    print::PROBABILITIES,
    print::FREQUENCIES,
    print::INLINE_COST,
    // Housekeeping
    profile_summary::REQUIRE,
    verify::VERIFY,
];
