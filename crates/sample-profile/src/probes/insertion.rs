//! The `pseudo-probe` pass.

use optsim_ir::{
    BlockId, Body, Call, CallProbe, Discriminator, GlobalId, Inst, InstId, Intrinsic, Location, MdId, MdValue, Module,
    Op, TypeId, Value,
};
use optsim_profile::Guid;
use optsim_remarks::Remarks;

use super::descriptors::DESCRIPTORS;
use super::numbering::Numbering;
use crate::calls::intrinsic_call;
use crate::discriminators::with_discriminator;

/// Gives probes to the blocks and calls of every definition, and describes each in the module's metadata.
pub fn insert_probes(module: &mut Module, remarks: &mut Remarks) {
    let functions = module.defined_functions();
    let descriptors: Vec<_> = functions.into_iter().map(|function| probe_function(module, function, remarks)).collect();
    let name = module.symbol(DESCRIPTORS);
    module.named_metadata.entry(name).or_default().extend(descriptors);
}

/// Returns the function's descriptor.
fn probe_function(module: &mut Module, function: GlobalId, remarks: &mut Remarks) -> MdId {
    let subprogram = module.global(function).subprogram();
    // Inlined code is known only by its debug information, so that is where the name comes from.
    let described = subprogram.and_then(|subprogram| module.subprogram(subprogram));
    let name = described.map_or(module.name(function), |subprogram| subprogram.symbol_name()).to_owned();
    let Guid(guid) = Guid::of(&name);
    let intrinsic = module.declare_intrinsic(
        Intrinsic::Pseudoprobe,
        TypeId::VOID,
        &[TypeId::I64, TypeId::I64, TypeId::I32, TypeId::I64],
    );

    let (checksum, is_partial) = module.edit_body(function, |module, body| {
        let numbering = Numbering::of(module, body);
        let prober = Prober { module, guid, intrinsic, subprogram };
        for (block, index) in numbering.blocks.iter().filter_map(|(block, &index)| Some((block, index?))) {
            prober.probe_block(body, block, index);
        }
        numbering.calls.iter().for_each(|&(call, index)| prober.probe_call(body, call, index));
        (numbering.checksum(body), numbering.is_partial)
    });
    if is_partial {
        remarks.warn(format!("'{name}' has too many blocks and calls, so the last of them have no probes"));
    }
    let number = |value| MdValue::Const(module.i64(value));
    module.tuple([number(guid), number(checksum), module.new_md_string(&name)])
}

struct Prober<'a> {
    module: &'a Module,
    guid: u64,
    intrinsic: GlobalId,
    subprogram: Option<MdId>,
}

impl Prober<'_> {
    /// The probe stands before the first instruction that has a location to lend it.
    fn probe_block(&self, body: &mut Body, block: BlockId, index: u32) {
        let module = self.module;
        let lends_location = |&inst: &InstId| {
            let is_marker =
                matches!(intrinsic_call(module, body, inst), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd));
            body[inst].location.is_some() && body[inst].op != Op::Phi && !body[inst].op.is_exception_pad() && !is_marker
        };
        let Some(before) = body.insts(block).find(lends_location).or(body.terminator(block)) else { return };
        let location = self.location(body, before).map(|at| match module.discriminator(module.location(at)) {
            0 => at,
            _ => with_discriminator(module, at, 0),
        });
        let no_attributes = module.i32(0);
        let operands = [
            module.address_of(self.intrinsic),
            module.i64(self.guid),
            module.i64(index.into()),
            no_attributes,
            module.i64(u64::MAX),
        ];
        let call = Op::Call(Call::new(module.global(self.intrinsic).value_type, operands.len() - 1));
        body.insert_inst(before, Inst::new(call, TypeId::VOID).at(location), &operands.map(Value::from));
    }

    fn probe_call(&self, body: &mut Body, call: InstId, index: u32) {
        let Some(location) = self.location(body, call) else { return };
        let base = Discriminator::base_of(self.module.discriminator(self.module.location(location)));
        let kind =
            if self.module.called_function(body, call).is_some() { CallProbe::DIRECT } else { CallProbe::INDIRECT };
        let probe = CallProbe { index, kind, percentage: CallProbe::WHOLE, base: Some(base) };
        body[call].location = Some(with_discriminator(self.module, location, probe.encode()));
    }

    /// Any line will do, since a probe needs its location only to remember where it is inlined.
    fn location(&self, body: &Body, inst: InstId) -> Option<MdId> {
        body[inst].location.or_else(|| Some(self.module.add_location(Location::new(0, 0, self.subprogram?, None))))
    }
}
