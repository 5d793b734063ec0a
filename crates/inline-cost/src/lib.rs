//! LLVM's inline cost model.
