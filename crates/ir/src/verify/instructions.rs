//! The rules for one instruction.

use rustc_hash::FxHashSet;

use super::locations::Broken;
use super::{Verifier, require};
use crate::{InstId, Intrinsic, KnownAttachment, Op, TypeId, Value};

impl Verifier<'_> {
    pub(super) fn check_inst(&self, id: InstId) -> Result<(), String> {
        let (module, body) = (self.module, self.body);
        let (inst, operands) = (&body[id], body.operands(id));
        for operand in operands {
            let exists = match *operand {
                Value::Inst(used) => body.block_of(used).is_some(),
                Value::Block(block) => body.is_placed(block),
                Value::Const(constant) => module.is_intact(constant),
                Value::Param(_) | Value::Metadata(_) | Value::MetadataString(_) => true,
            };
            require(exists, "this uses a value that has been removed")?;
        }
        let typed = body.typed_operands(module, operands);
        let ty = module.result_type(inst.op, inst.flags, &typed, Some(inst.ty))?;
        require(ty == inst.ty, "the type of this result does not follow from its operands")?;

        match inst.op {
            Op::Ret => self.check_return(typed.first().map_or(TypeId::VOID, |value| value.ty))?,
            Op::Switch => {
                let mut seen = FxHashSet::default();
                require(body.cases(id).all(|(case, _)| seen.insert(case)), "this `switch` has a case twice")?;
            }
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.check_call(id)?,
            Op::LandingPad => {
                require(
                    operands.iter().all(|clause| clause.as_const().is_some()),
                    "a `landingpad`'s clauses are constants",
                )?;
            }
            _ => {}
        }
        if inst.op.is_exception_pad() || inst.op == Op::Resume {
            require(
                module.function(self.function).personality.is_some(),
                "a function that handles exceptions needs a `personality`",
            )?;
        }
        self.check_heap_profile(id)?;
        self.check_locations(id).map_err(|broken| broken.to_string())
    }

    fn check_return(&self, returned: TypeId) -> Result<(), String> {
        let module = self.module;
        let result = module.signature(module.global(self.function).value_type).result;
        if returned == result {
            return Ok(());
        }
        Err(format!("this function returns `{}`, not `{}`", module.spell_type(result), module.spell_type(returned)))
    }

    fn check_call(&self, id: InstId) -> Result<(), String> {
        let module = self.module;
        let Some(site) = self.body.call_site(id) else { return Ok(()) };
        require(site.args.iter().all(|arg| arg.as_block().is_none()), "a label cannot be an argument")?;
        let Some(callee) = module.as_function(site.callee) else { return Ok(()) };
        let Some(intrinsic) = module.function(callee).intrinsic else { return Ok(()) };
        let fits_name =
            intrinsic != Intrinsic::Other || Intrinsic::from_name(module.name(callee)) == Some(Intrinsic::Other);
        if fits_name && module.direct_callee(&site).is_some() {
            return Ok(());
        }
        Err(format!(
            "the intrinsic `@{}` does not have the type `{}`",
            module.name(callee),
            module.spell_type(site.call.signature)
        ))
    }

    fn check_locations(&self, id: InstId) -> Result<(), Broken> {
        let (module, body) = (self.module, self.body);
        let of_records = body.debug_records(id).map(|record| record.location);
        body[id].location.into_iter().chain(of_records).try_for_each(|location| self.locations.check(location))?;
        // A loop's node holds the locations of its start and end, which inlining rewrites.
        let Some(node) = body.attachment(id, KnownAttachment::Loop) else { return Ok(()) };
        let mut bounds = module
            .md_operands(node)
            .filter_map(|operand| operand.as_node())
            .filter(|node| module.as_location(*node).is_some());
        bounds.try_for_each(|location| self.locations.check(location))
    }
}
