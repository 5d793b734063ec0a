//! `cgscc(...)`: passes that take turns on each component of the call graph.

use optsim_analysis::{BottomUp, FunctionUses};
use optsim_inline::{ComponentInliner, Memory, Policy};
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

/// What runs that start from the same module keep for one another.
pub(crate) struct Kept {
    uses: FunctionUses,
    walk: BottomUp,
    memory: Memory,
}

impl Kept {
    pub(crate) fn of(module: &Module) -> Self {
        Self { uses: FunctionUses::of(module), walk: BottomUp::new(module), memory: Memory::default() }
    }
}

pub(crate) fn run(
    steps: &[SccStep],
    module: &mut Module,
    run: &mut Run<'_>,
    kept: Option<&mut Kept>,
) -> Result<(), Error> {
    if steps.iter().any(|step| matches!(step, SccStep::Inline(_))) {
        run.expect_costs(module);
    }
    let (uses, order, memory) = match kept {
        Some(Kept { uses, walk, memory }) => (uses.clone(), walk.clone(), Some(memory)),
        None => (FunctionUses::of(module), BottomUp::new(module), None),
    };
    with_inliner(module, uses, run, |module, inliner, run| {
        let mut walk = ComponentInliner::new(module, inliner, order, memory);
        while walk.advance()
            && !run.ends_after.as_ref().is_some_and(|last| last.iter().all(|it| walk.is_done_with(*it)))
        {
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
