//! Facts about LLVM IR: loops, probabilities, frequencies, the call graph, folding and target costs.
