// With a profile: inline a call if it runs often enough to pay for its size.
// It is LLVM's cost-benefit analysis in one line, but it trusts the call's own count, so it works with samples too.

const price = 20; // how many saved units of cost, over the whole profile, one unit of size is worth
const free = 25;  // growth that is allowed to any call, because it opens the way to cleaning up

if !has_count {
    return llvm_inlines;
}

let saved_per_call = -cost_call_removed + 5 * folded_instructions;
cost <= free || count.to_float() * saved_per_call > cost.to_float() * price
