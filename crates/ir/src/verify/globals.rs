//! The rules for globals.

use cranelift_entity::SecondaryMap;

use super::locations::{Broken, Locations};
use super::require;
use crate::{ConstId, Fault, Global, GlobalId, GlobalKind, Linkage, Module};

pub(super) fn check(module: &Module, locations: &Locations) -> Result<(), Fault> {
    let mut walked_from = SecondaryMap::new();
    module.globals().try_for_each(|(id, global)| {
        let checked =
            check_global(module, locations, global).and_then(|()| check_alias_chain(module, id, &mut walked_from));
        checked.map_err(|message| Fault::at(global.offset, message))
    })
}

fn check_global(module: &Module, locations: &Locations, global: &Global) -> Result<(), String> {
    let may_be_declared = matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
    require(!global.is_declaration() || may_be_declared, "a declaration's linkage is `external` or `extern_weak`")?;
    require(global.operands().all(|operand| module.is_intact(operand)), "this uses a global that has been removed")?;
    let Some(function) = global.as_function() else { return Ok(()) };
    require(function.intrinsic.is_none() || function.body.is_none(), "an intrinsic cannot have a body")?;
    // Passes take any other node for the lack of a subprogram, but would follow a circle of scopes for ever.
    match global.subprogram().map(|scope| locations.check_scope(scope)) {
        Some(Err(circle @ Broken::Circle)) => Err(circle.to_string()),
        _ => Ok(()),
    }
}

/// The global that an address is derived from.
fn base_of(module: &Module, mut address: ConstId) -> Option<GlobalId> {
    while let Some(operand) = module.constant(address).operands().first() {
        address = *operand;
    }
    module.as_global(address)
}

/// Follows aliases until a definition, or one that an earlier walk has cleared.
fn check_alias_chain(
    module: &Module,
    start: GlobalId,
    walked_from: &mut SecondaryMap<GlobalId, Option<GlobalId>>,
) -> Result<(), String> {
    let mut next = Some(start);
    while let Some(id) = next.filter(|id| module.contains(*id))
        && let GlobalKind::Alias(target) = module.global(id).kind
    {
        if let Some(earlier) = walked_from[id] {
            return require(earlier != start, "this alias leads into a circle of aliases");
        }
        walked_from[id] = Some(start);
        next = base_of(module, target);
    }
    Ok(())
}
