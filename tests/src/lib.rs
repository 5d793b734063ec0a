//! Snapshot and command-line tests of optsim.
