//! Carrying over to the copy what was known of the call: its [`counts`], the alias [`scopes`] of its pointers, the
//! [`promises`] of its attributes, and its [`heap_stacks`].

pub(super) mod counts;
mod heap_stacks;
mod promises;
mod scopes;
