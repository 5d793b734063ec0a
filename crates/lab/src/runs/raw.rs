//! Telling a front end's output from IR that has been tidied for the inliner.

use optsim_ir::{Body, Flags, InstId, Module, Op, Value};

/// Whether a compiler wrote `module`, and left its variables in memory. Tidying leaves next to none there.
pub fn looks_raw(module: &Module) -> bool {
    if module.named_nodes("llvm.ident").is_empty() {
        return false;
    }
    let has_variable = |body: &Body| body.insts(body.entry()).any(|inst| is_variable(body, inst));
    let untidy = module.definitions().filter(|(_, body)| has_variable(body)).count();
    4 * untidy > module.definitions().count()
}

/// Whether `slot` is a stack slot that could be a register.
fn is_variable(body: &Body, slot: InstId) -> bool {
    let is_plain_use = |user: InstId| match body[user].op {
        _ if body[user].flags.contains(Flags::VOLATILE) => false,
        Op::Load(_) => true,
        Op::Store(_) => body.operands(user)[0] != Value::from(slot),
        _ => false,
    };
    matches!(body[slot].op, Op::Alloca { .. })
        && body.users(slot).next().is_some()
        && body.users(slot).all(is_plain_use)
}
