//! What an instruction computes, as far as that can be told without running it.
//!
//! [`fold`] needs every operand to be a constant. [`simplify`] does not, and relies on the [`facts`] that can be proved
//! of the operands. [`effects`] says whether the instruction may go once its value is known.

pub mod effects;
mod facts;
pub mod fold;
mod simplify;

pub use facts::{Facts, intersect_ranges};
pub use simplify::Simplifier;
