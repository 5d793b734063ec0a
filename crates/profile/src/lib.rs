//! Sample and heap profile formats.
