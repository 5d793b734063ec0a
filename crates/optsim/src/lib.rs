//! Simulates LLVM's sample-profile, MemProf and inliner passes over .ll text.
