//! Making the passes of a plan, and running them.

use std::sync::Arc;

use optsim_decisions::{DecisionLog, Observer};
use optsim_inline::Heuristic;
use optsim_ir::{Fault, Module};
use optsim_remarks::Remarks;

use crate::cgscc::{self, SccStep};
use crate::options::Group;
use crate::pass::{Build, FunctionPass, Level, ModulePass, Setup, run_on_functions};
use crate::plan::{PlannedPass, Stage};
use crate::run::Run;
use crate::{Error, Options, Plan, Profiles};

/// Passes that are ready to run, with their profiles loaded.
pub struct Pipeline<'a> {
    pub(crate) options: &'a Options,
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

    /// Runs the passes over a verified module, and returns `log` with what they decided to inline. After an error the
    /// module is of no use.
    pub fn run(
        &self,
        module: &mut Module,
        remarks: &mut Remarks,
        log: DecisionLog,
        observer: Option<&mut dyn Observer>,
    ) -> Result<DecisionLog, Error> {
        let mut run = Run::new(self.options, remarks, log, observer.map(|observer| observer as _));
        self.warn_of_unread_flags(&mut run);
        self.run_stages(self.stages.len(), module, &mut run)?;
        run.warn_of_unloaded_summary(module);
        Ok(run.decisions)
    }

    pub(crate) fn warn_of_unread_flags(&self, run: &mut Run<'_>) {
        for (flag, reader) in self.options.unread(|group| self.plan.reads(group)) {
            run.remarks.warn(format!("-{flag} has no effect, because no pass reads it; add '{reader}' to -passes"));
        }
    }

    /// Runs the first `count` stages.
    pub(crate) fn run_stages(&self, count: usize, module: &mut Module, run: &mut Run<'_>) -> Result<(), Error> {
        let options = &self.options.pipeline;
        for (index, stage) in self.stages[..count].iter().enumerate() {
            let is_last = index + 1 == self.stages.len();
            run.ends_after = run.observer.as_ref().filter(|_| is_last).and_then(|it| it.callers()).map(Vec::from);
            run.verify_next = run.ends_after.is_none() && (options.verify_each || (is_last && !options.disable_verify));
            stage.run(module, run)?;
            if run.verify_next {
                optsim_ir::verify(module).map_err(blame_pass)?;
            }
        }
        Ok(())
    }

    /// The steps of the last stage and how many stages come before it, if runs can share the work of that stage: it
    /// only inlines, by LLVM's plain rules, and no inliner that reads thresholds comes before.
    pub(crate) fn ending_with_inliner(&self) -> Option<(usize, &[SccStep])> {
        let Some((ReadyStage::Components(steps), earlier)) = self.stages.split_last() else { return None };
        let is_builtin = |step: &SccStep| matches!(step, SccStep::Inline(policy) if policy.builtin().is_some());
        let is_shareable = steps.iter().all(is_builtin)
            && !self.options.cost.deferral
            && !self.plan.stages[..earlier.len()].iter().any(|stage| stage.reads(Group::Policy));
        is_shareable.then_some((earlier.len(), steps))
    }
}

pub(crate) fn blame_pass(fault: Fault) -> Error {
    Error::Pass(format!("a pass made invalid IR, which is a bug in optsim: {fault}"))
}

impl ReadyStage {
    fn build(stage: &Stage, setup: &Setup<'_>) -> Result<Self, Error> {
        let (mut functions, mut steps) = (Vec::new(), Vec::new());
        for PlannedPass { info, parameters } in &stage.passes {
            let setup = Setup { parameters, ..*setup };
            let pass: FunctionPass = match info.build {
                Build::Module(build) => return build(&setup).map(Self::Module),
                Build::Components(build) => return build(&setup).map(Self::Components),
                Build::Scc(build) => {
                    steps.push(build(&setup)?);
                    continue;
                }
                Build::Function(build) => build(&setup)?,
                Build::Survey(survey) if stage.level == Level::Function && stage.passes.len() == 1 => {
                    return Ok(Self::Module(Box::new(move |module, run| {
                        survey(module, &module.defined_functions(), run);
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
            Self::Components(steps) => cgscc::run(steps, module, run, None),
            Self::Functions(passes) => run_on_functions(passes, module, run),
        }
    }
}
