//! All options, the `-passes=` language, and running passes.
//!
//! A run has three stages. [`Plan::parse`] checks the text of a pipeline. [`Pipeline::build`] makes its passes and
//! loads their profiles. [`Pipeline::run`] applies them to a module, any number of times and on any thread. A
//! [`Series`] runs one pipeline after another on the same module, and lets them share work.
//!
//! # Invariants
//!
//! - This crate opens no file: [`Profiles`] is given the function that does.
//! - It holds no algorithm. Each file in `passes` only connects a pass crate to the rest.
//! - A mistake in a pipeline's text, or in a profile that it loads whole, is found before any pass runs.

mod cgscc;
mod error;
mod options;
mod pass;
mod passes;
mod pipeline;
mod plan;
mod profiles;
mod run;
mod series;

pub use error::Error;
pub use options::{Options, PipelineOptions};
pub use optsim_decisions::{Advice, Decision, DecisionLog, WrittenCall};
pub use pass::PassInfo;
pub use passes::{HeapProfileFile, PASSES, Parameter, PolicyOptions};
pub use pipeline::Pipeline;
pub use plan::Plan;
pub use profiles::Profiles;
pub use series::{Finished, Series};
