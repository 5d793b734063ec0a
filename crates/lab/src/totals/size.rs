//! About how many bytes of machine code a function would make.
//!
//! The weights are rounded from a fit to what `-O2` makes of swept C++ and Rust programs on x86-64. They serve to rank
//! the results of one program, and are no forecast of its size.

use optsim_analysis::{Target, is_real_call};
use optsim_ir::{Body, EntitySet, InstId, Intrinsic, Module, Op};

/// Saving and restoring registers, and the padding before the next function.
const FUNCTION: u64 = 18;
const OPERATION: u64 = 2;
const ACCESS: u64 = 6;
/// Most copies are short, and become a run of moves.
const COPY: u64 = 45;
const ARGUMENT: u64 = 4;
const CASE: u64 = 4;

pub(super) fn estimate(module: &Module, target: &Target, body: &Body) -> u64 {
    let in_registers = accesses_of_private_slots(module, body);
    let charged = body.all_insts().filter(|inst| !in_registers.contains(*inst) && !target.is_free(module, body, *inst));
    FUNCTION + charged.map(|inst| bytes(module, body, inst)).sum::<u64>()
}

fn bytes(module: &Module, body: &Body, inst: InstId) -> u64 {
    let operands = body.operands(inst).len() as u64;
    match body[inst].op {
        Op::Phi | Op::Alloca { .. } | Op::Unreachable | Op::InsertValue | Op::LandingPad => 0,
        // A comparison is counted with its branch, an address with its access, and most jumps fall through.
        Op::ICmp(_) | Op::GetElementPtr(_) => 0,
        Op::Br if operands == 1 => 0,
        Op::Load(_) | Op::Store(_) => ACCESS,
        Op::Switch => CASE * (operands / 2 - 1),
        Op::Call(call) | Op::Invoke(call) => match module.called_intrinsic(body, inst) {
            Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => COPY,
            _ if module.as_function(body.operands(inst)[0]).is_some_and(|callee| !is_real_call(module, callee)) => {
                OPERATION
            }
            _ => ARGUMENT * u64::from(call.arg_count.max(1)),
        },
        _ => OPERATION,
    }
}

/// The loads and stores that go once a stack slot whose address never escapes is kept in registers. Inlining makes
/// many such slots, and that is much of what it saves.
fn accesses_of_private_slots(module: &Module, body: &Body) -> EntitySet<InstId> {
    let accesses_of = |slot: InstId| {
        let (mut addresses, mut accesses) = (vec![slot], Vec::new());
        while let Some(address) = addresses.pop() {
            for found in body.uses(address) {
                match (body[found.user].op, found.operand) {
                    (Op::Load(_), 0) | (Op::Store(_), 1) => accesses.push(found.user),
                    (Op::GetElementPtr(_), 0) => addresses.push(found.user),
                    _ => _ = module.called_intrinsic(body, found.user)?,
                }
            }
        }
        Some(accesses)
    };
    let slots = body.insts(body.entry()).filter(|inst| matches!(body[*inst].op, Op::Alloca { .. }));
    let mut accesses = EntitySet::with_capacity(body.inst_bound());
    accesses.extend(slots.filter_map(accesses_of).flatten());
    accesses
}
