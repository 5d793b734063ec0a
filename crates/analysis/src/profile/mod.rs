//! The profile as a module carries it: counts on functions and instructions, and a summary that says what is hot.

mod counts;
mod hotness;
mod summary;

pub use counts::{BranchWeights, EntryCount, ProfiledValue, ValueProfile, scale_counts, total_weight};
pub use hotness::{Hotness, HotnessOptions};
pub use summary::{read_summary, write_summary};
