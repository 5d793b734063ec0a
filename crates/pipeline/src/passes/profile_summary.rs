//! `require<profile-summary>`.

use crate::pass::{Build, PassInfo};

pub(super) const REQUIRE: PassInfo = PassInfo {
    name: "require<profile-summary>",
    parameters: None,
    help: "Load the module's profile summary, so that later passes know what is hot.",
    reads: &[],
    build: Build::Module(|_| {
        Ok(Box::new(|module, run| {
            run.load_summary(module);
            Ok(())
        }))
    }),
};
