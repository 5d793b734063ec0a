//! The add-discriminators and sample-profile passes.
