//! The passes that `-passes=` can name.
//!
//! The parser, the help and the docs all follow from [`PASSES`].

mod inline;
mod memprof;
mod policy;
mod print;
mod profile_summary;
mod sample_profile;
mod verify;

pub(crate) use inline::with_inliner;
pub use memprof::HeapProfileFile;
pub use policy::{Parameter, PolicyOptions};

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
