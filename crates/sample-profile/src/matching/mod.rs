//! Which part of the profile speaks of which part of the module.
//!
//! [`identities`] matches functions to names, and [`lookup`] instructions to records. [`survey`] lists all that those
//! two could match, for a diagnosis of the profile.

pub(crate) mod identities;
pub(crate) mod lookup;
mod survey;

pub use survey::{Candidate, Code, Outline, Survey};
