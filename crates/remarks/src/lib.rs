//! Optimization remarks: what a pass says about its work.
//!
//! A pass is handed a [`Remarks`] collector. It asks whether anybody listens, and only then builds a [`Remark`]:
//!
//! ```
//! use optsim_remarks::{Kind, Location, Remark, RemarkOptions, Remarks};
//!
//! let mut remarks = Remarks::new(RemarkOptions { passed: "inline".parse().ok(), ..Default::default() });
//! if remarks.enabled(Kind::Passed, "inline") {
//!     let remark = Remark::new(Kind::Passed, "inline", "Inlined", "main")
//!         .at(Some(Location { file: b"a.c", line: 3, column: 7 }))
//!         .text("'")
//!         .arg("Callee", "f")
//!         .text("' inlined at cost ")
//!         .number("Cost", -30);
//!     remarks.emit(remark);
//! }
//! assert_eq!(remarks.finish().remarks[0].to_string(), "remark: a.c:3:7: 'f' inlined at cost -30");
//! ```
//!
//! # Invariants
//!
//! - This crate does not know the IR. Names are bytes, as they are there, and need not be UTF-8.
//! - The text form and the YAML form are opt's, down to its padding and quoting.

mod collector;
mod options;
mod remark;
mod text;
mod yaml;

pub use collector::{Export, Listener, Remarks, Transcript};
pub use options::{HotnessThreshold, PassPattern, RemarkOptions};
pub use remark::{Arg, Kind, Location, Remark};
