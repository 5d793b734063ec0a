//! The mechanics of cloning, inlining and promoting one call.
