//! Taking the probes out again, once a profile has been applied by them.

use optsim_ir::Module;

use super::descriptors::DESCRIPTORS;
use super::{call_probe, is_block_probe};
use crate::discriminators::with_discriminator;

/// Calls get back the discriminators that their probes have kept. As in LLVM, the calls that were inlined do not.
pub(crate) fn remove_probes(module: &mut Module) {
    for function in module.defined_functions() {
        module.edit_body(function, |module, body| {
            for inst in Vec::from_iter(body.all_insts().filter(|&inst| body[inst].op.call().is_some())) {
                if is_block_probe(module, body, inst) {
                    body.erase_inst(inst);
                } else if let Some(location) = body[inst].location
                    && let Some(probe) = call_probe(module, location)
                {
                    body[inst].location = Some(with_discriminator(module, location, probe.base.unwrap_or(0)));
                }
            }
        });
    }
    let descriptors = module.symbol(DESCRIPTORS);
    module.named_metadata.shift_remove(&descriptors);
}
