//! Declares each of optsim's flags once.
