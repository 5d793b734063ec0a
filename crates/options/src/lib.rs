//! Declares each of optsim's flags once.
//!
//! A crate lists its flags with [`options!`], which makes a plain struct and describes it as an [`OptionGroup`].
//! Parsing, help and the reference in the docs all come from that description, so none can disagree with another.
//!
//! ```
//! use optsim_options::{OptionGroup, choices, options};
//!
//! choices! {
//!     /// Which call site goes first.
//!     pub enum Order {
//!         /// The one with the smallest callee.
//!         Size = "size",
//!         /// The cheapest one.
//!         Cost = "cost",
//!     }
//! }
//!
//! options! {
//!     /// The inliner
//!     pub struct InlineOptions {
//!         /// What each call in the callee adds to its cost.
//!         #[flag = "inline-call-penalty"]
//!         pub call_penalty: i32 = 25,
//!         /// The cost at which a site is refused. `None` tells a pass that the flag was not given.
//!         #[flag = "inline-threshold"]
//!         pub threshold: Option<i32> = None,
//!         /// Which call site goes first.
//!         #[flag = "inline-priority-mode"]
//!         pub order: Order = Order::Size,
//!     }
//! }
//!
//! let mut options = InlineOptions::default();
//! options.set("inline-threshold", "500")?;
//! assert_eq!((options.threshold, options.call_penalty), (Some(500), 25));
//! # Ok::<(), optsim_options::InvalidValue>(())
//! ```
//!
//! # Invariants
//!
//! - Nothing here knows a particular flag.
//! - Options are values that are passed down. None is global, so many runs can share a process.

mod group;
mod nearest;
mod value;

pub use group::{Flag, OptionGroup};
pub use nearest::nearest;
pub use value::{FlagValue, InvalidValue, ValueKind};
