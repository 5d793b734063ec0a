//! The passes that `-passes=` can name.
//!
//! To add one, write a file here with its [`PassInfo`], and list that in [`PASSES`]. If it has flags, list their
//! group in `options.rs`. The parser, the help and the docs follow from those two lists.

mod memprof;
mod profile_summary;
mod verify;

use crate::PassInfo;

/// Every pass, in the order of the help.
pub const PASSES: &[PassInfo] = &[
    // Heap profiles
    memprof::USE,
    memprof::DISAMBIGUATION,
    // Housekeeping
    profile_summary::REQUIRE,
    verify::VERIFY,
];
