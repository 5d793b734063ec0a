//! `cgscc(...)`: passes that take turns on each component of the call graph.

use optsim_inline::{ComponentInliner, Policy};
use optsim_ir::Module;

use crate::Error;
use crate::pass::FunctionPass;
use crate::passes::with_inliner;
use crate::run::Run;

/// One of the things that are done to each component.
pub(crate) enum SccStep {
    /// Inlining into its functions, as this policy advises.
    Inline(Box<dyn Policy + Send + Sync>),
    /// A pass over each of its functions.
    Function(FunctionPass),
}

pub(crate) fn run(steps: &[SccStep], module: &mut Module, run: &mut Run<'_>) -> Result<(), Error> {
    if steps.iter().any(|step| matches!(step, SccStep::Inline(_))) {
        run.expect_costs(module);
    }
    with_inliner(module, run, |module, inliner, run| {
        let mut walk = ComponentInliner::new(module, inliner);
        while walk.advance() {
            for step in steps {
                match step {
                    SccStep::Inline(policy) => walk.inline(module, &**policy, run.remarks)?,
                    SccStep::Function(pass) => {
                        for function in walk.functions().to_vec() {
                            walk.edit(module, function, |module| pass(module, function, run))?;
                        }
                    }
                }
            }
        }
        Ok(())
    })
}
