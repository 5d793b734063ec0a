//! Questions about runs: each module here runs passes on a fork of a module, and answers one.
//!
//! An answer is data, which can be shown as text or as JSON. It is read off what the real passes did, and never worked
//! out by second code. This crate does no I/O.

pub mod contexts;
mod demangle;

pub use demangle::demangle;
