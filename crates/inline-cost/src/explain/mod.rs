//! Accounts of an assessment: a [`breakdown`] for programs, a [`listing`] for people, and the words of a [`remark`].

mod breakdown;
mod listing;
mod remark;

pub use breakdown::Breakdown;
pub use remark::InlineRemarkExt;
