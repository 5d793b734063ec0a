//! All options, the `-passes=` language, and running passes.
//!
//! A run has three stages. [`Plan::parse`] checks the text of a pipeline. [`Pipeline::build`] makes its passes and
//! loads their profiles. [`Pipeline::run`] applies them to a module, any number of times and on any thread. A
//! [`Series`] runs one pipeline after another on the same module, and lets them share work.
//!
//! This crate opens no file: [`Profiles`] is given the function that does. It holds no algorithm either. Each file in
//! `passes/` only connects a pass crate to the rest, and `passes/mod.rs` says how to add one.

mod cgscc;
mod error;
mod options;
mod pass;
mod passes;
mod pipeline;
mod plan;
mod policy;
mod profiles;
mod run;
mod series;
mod syntax;

pub use error::Error;
pub use options::{Options, PipelineOptions};
pub use optsim_decisions::{Advice, Decision, DecisionLog, WrittenCall};
pub use pass::PassInfo;
pub use passes::{HeapProfileFile, PASSES};
pub use pipeline::Pipeline;
pub use plan::Plan;
pub use policy::{Parameter, PolicyOptions};
pub use profiles::Profiles;
pub use series::{Finished, Series};
