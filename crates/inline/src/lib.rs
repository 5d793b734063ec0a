//! The inliner pass.
