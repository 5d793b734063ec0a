//! The -passes= language, and running passes.
