//! LLVM IR as flat data, with its printer and verifier.
