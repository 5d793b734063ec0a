//! Making a virtual call direct, where inlining has brought it next to the construction of its object.
//!
//! ```text
//! store ptr @vtable, ptr %object       ; %object is an alloca
//! %table = load ptr, ptr %object
//! %method = load ptr, ptr %table       ; or at an offset
//! call void %method(ptr %object)
//! ```

use std::iter::successors;

use optsim_analysis::{Facts, FunctionUses, effects, fold};
use optsim_ir::{Body, GlobalId, GlobalKind, InstId, Intrinsic, KnownAttachment, Module, Op, Value};

/// Makes `call` direct if it has that shape, and returns its callee.
pub fn devirtualize(module: &mut Module, caller: GlobalId, call: InstId, uses: &mut FunctionUses) -> Option<GlobalId> {
    let method = find_method(module, caller, call)?;
    let address = Value::from(module.address_of(method));
    uses.add(module, &[address]);
    let body = module.body_mut(caller);
    body.set_operand(call, 0, address);
    body.set_attachment(call, KnownAttachment::Prof, None);
    body.set_attachment(call, KnownAttachment::Callees, None);
    Some(method)
}

fn find_method(module: &Module, caller: GlobalId, call: InstId) -> Option<GlobalId> {
    let body = module.body(caller)?;
    let (facts, site) = (Facts::new(module, caller, body), body.call_site(call)?);
    let loaded_from = |value: Value| {
        let load = value.as_inst().filter(|load| matches!(body[*load].op, Op::Load(_)))?;
        Some(facts.base_and_offset(body.operands(load)[0], false))
    };
    let (table, slot) = loaded_from(site.callee)?;
    let (object, 0) = loaded_from(table)? else { return None };
    object.as_inst().filter(|object| matches!(body[*object].op, Op::Alloca { .. }))?;

    let stored = last_stored(module, body, facts, table.as_inst()?, object)?;
    let found = fold::load_at(module, stored.as_const()?, slot, body.type_of(module, site.callee))?;
    let method = match module.global(module.as_global(found)?).kind {
        GlobalKind::Alias(target) => target,
        _ => found,
    };
    module.as_function(method.into()).filter(|method| module.global(*method).value_type == site.call.signature)
}

/// What the block has stored at the start of `object` before `load` reads it, if nothing else may have written there.
fn last_stored(module: &Module, body: &Body, facts: Facts, load: InstId, object: Value) -> Option<Value> {
    let size = |ty| module.layout(ty).map_or(i64::MAX, |layout| layout.store_size() as i64);
    for inst in successors(body.previous_inst(load), |inst| body.previous_inst(*inst)) {
        match (body[inst].op, body.operands(inst)) {
            (Op::Load(_), &[pointer]) if pointer == object => return None,
            (Op::Store(_), &[value, pointer]) => {
                let (base, offset) = facts.base_and_offset(pointer, true);
                let is_elsewhere = if base == object {
                    offset >= size(body[load].ty)
                } else {
                    offset == 0 && facts.object_size(base).is_some() && !matches!(base, Value::Param(_))
                };
                if !is_elsewhere {
                    return ((base, offset) == (object, 0)).then_some(value);
                }
            }
            _ if module.called_intrinsic(body, inst) == Some(Intrinsic::Pseudoprobe) => {}
            _ if effects::memory_access(module, body, inst).writes() => return None,
            _ => {}
        }
    }
    None
}
