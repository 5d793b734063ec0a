//! Making the passes of a plan, and running them.

use std::sync::Arc;

use optsim_decisions::{DecisionLog, Observer};
use optsim_inline::Heuristic;
use optsim_ir::Module;
use optsim_remarks::Remarks;

use crate::cgscc::{self, SccStep};
use crate::pass::{Build, FunctionPass, Level, ModulePass, Setup, run_on_functions};
use crate::plan::{PlannedPass, Stage};
use crate::run::Run;
use crate::{Error, Options, Plan, Profiles};

/// Passes that are ready to run, with their profiles loaded.
pub struct Pipeline<'a> {
    options: &'a Options,
    plan: Plan,
    /// One for each stage of the plan.
    stages: Vec<ReadyStage>,
}

enum ReadyStage {
    Module(ModulePass),
    Components(Vec<SccStep>),
    Functions(Vec<FunctionPass>),
}

impl<'a> Pipeline<'a> {
    /// Makes the passes that `options` name. Unless they name a script, the inliners ask `heuristic` if there is one.
    pub fn build(
        options: &'a Options,
        profiles: &Profiles,
        heuristic: Option<&Arc<dyn Heuristic>>,
    ) -> Result<Self, Error> {
        let setup = Setup { parameters: "", options, profiles, heuristic };
        let plan = Plan::parse(&options.pipeline.passes)?;
        let stages = plan.stages.iter().map(|stage| ReadyStage::build(stage, &setup));
        Ok(Self { options, stages: stages.collect::<Result<_, _>>()?, plan })
    }

    /// Runs the passes over a verified module, and returns what they decided to inline. After an error the module is of
    /// no use.
    pub fn run(
        &self,
        module: &mut Module,
        remarks: &mut Remarks,
        observer: Option<&mut dyn Observer>,
    ) -> Result<DecisionLog, Error> {
        let options = self.options;
        for (flag, reader) in options.unread(|pass| self.plan.contains(pass)) {
            remarks.warn(format!("-{flag} has no effect, because no pass reads it; add '{reader}' to -passes"));
        }
        let mut run = Run::new(options, remarks, observer.map(|observer| observer as _));
        for (index, stage) in self.stages.iter().enumerate() {
            let is_last = index + 1 == self.stages.len();
            run.verify_next = options.pipeline.verify_each || (is_last && !options.pipeline.disable_verify);
            stage.run(module, &mut run)?;
            if run.verify_next {
                let blame = |fault| Error::Pass(format!("a pass made invalid IR, which is a bug in optsim: {fault}"));
                optsim_ir::verify(module).map_err(blame)?;
            }
        }
        run.warn_of_unloaded_summary(module);
        Ok(run.decisions)
    }
}

impl ReadyStage {
    fn build(stage: &Stage, setup: &Setup<'_>) -> Result<Self, Error> {
        let (mut functions, mut steps) = (Vec::new(), Vec::new());
        for PlannedPass { info, parameters } in &stage.passes {
            let setup = Setup { parameters, ..*setup };
            let pass: FunctionPass = match info.build {
                Build::Module(build) => return build(&setup).map(Self::Module),
                Build::Scc(build) => {
                    steps.push(build(&setup)?);
                    continue;
                }
                Build::Function(build) => build(&setup)?,
                Build::Survey(survey) if stage.level == Level::Function && stage.passes.len() == 1 => {
                    return Ok(Self::Module(Box::new(move |module, run| {
                        survey(module, &module.definitions().map(|(function, _)| function).collect::<Vec<_>>(), run);
                        Ok(())
                    })));
                }
                Build::Survey(survey) => Box::new(move |module, function, run| {
                    survey(module, &[function], run);
                    Ok(())
                }),
            };
            if stage.level == Level::Scc { steps.push(SccStep::Function(pass)) } else { functions.push(pass) }
        }
        Ok(if stage.level == Level::Scc { Self::Components(steps) } else { Self::Functions(functions) })
    }

    fn run(&self, module: &mut Module, run: &mut Run<'_>) -> Result<(), Error> {
        match self {
            Self::Module(pass) => pass(module, run),
            Self::Components(steps) => cgscc::run(steps, module, run),
            Self::Functions(passes) => run_on_functions(passes, module, run),
        }
    }
}
