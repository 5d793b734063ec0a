//! `verify`.

use crate::pass::{Build, PassInfo};

/// It is a function pass so that it fits in any list. One check of the module follows the list.
pub(super) const VERIFY: PassInfo = PassInfo {
    name: "verify",
    parameters: None,
    help: "Check that the IR is well formed.",
    reads: &[],
    build: Build::Function(|_| {
        Ok(Box::new(|_, _, run| {
            run.verify_next = true;
            Ok(())
        }))
    }),
};
