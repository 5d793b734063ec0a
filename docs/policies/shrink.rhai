// Inline only what should make the program smaller.
//
// A cost is growth at one call. If every call of a function is inlined, the function itself goes, and that pays for
// some growth at each of them. LLVM counts this only at the last call, and only for internal functions.

const instruction = 5; // LLVM's cost of one instruction
const overhead = 30;   // a function's prologue, epilogue and padding

let growth = cost - cost_last_call;
let refund = if callee_discardable { (callee_size * instruction + overhead) / callee_uses } else { 0 };
growth <= refund
