// Spend size where the time goes, with no profile: allow more in loops, and less outside them.
// LLVM's threshold knows that a call is cold, but not that it is three loops deep.

const per_loop = 300;     // added to the threshold for each loop around the call
const outside_loops = 50; // the percentage of the threshold that is left for a call in no loop

if loop_depth > 0 {
    cost < threshold + per_loop * loop_depth
} else {
    cost < threshold * outside_loops / 100
}
