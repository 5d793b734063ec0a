//! The cost walk: goes through the callee as if it had been inlined, and charges for each instruction that would stay.
//!
//! It starts from what the call's `arguments` make known (`values`), takes the blocks that can still be reached, breadth first
//! (`blocks`), and asks of each instruction whether it would fold away (`instructions`, `pointers`, `calls`). Some
//! savings are only hopes, and are charged after all when a later instruction ends them (`hopes`). So the order of the
//! walk shows in the cost. `conclusion` then turns the totals into a verdict.

mod arguments;
mod blocks;
mod calls;
mod conclusion;
mod digest;
mod hopes;
mod instructions;
mod pointers;
mod recursion;
mod table;
mod values;

use optsim_analysis::{Facts, Target};
use optsim_ir::{Body, InstId, Module, Op};

use crate::benefit::{self, Counts};
use crate::ledger::Ledger;
use crate::model::Rules;
use crate::threshold::{self, Bonuses};
use crate::{Assessment, CostCause, CostOptions, Event, NoBenefitAnalysis, Reason, Scene, Sink, Site, Verdict};
pub(crate) use arguments::{Argument, Pointer, arguments};
use blocks::Blocks;
pub(crate) use digest::Digest;
use hopes::Hopes;
use values::Values;

/// What to walk, and by which rules.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) rules: &'a Rules,
    pub(crate) target: &'a Target,
    pub(crate) site: Site,
    /// Whether the call is an indirect one, in a callee that is itself being walked. Walks nest no deeper.
    pub(crate) is_nested: bool,
}

/// How a walk ended.
pub(crate) struct Outcome {
    pub(crate) assessment: Assessment,
    /// How far the cost stayed below the threshold, whatever gave the verdict.
    margin: i32,
}

/// A walk that could not go on.
#[derive(Debug)]
pub(crate) struct Interruption {
    pub(crate) site: Site,
    pub(crate) reason: Reason,
}

/// A walk's tables. Their memory is kept for the next, since most walks are over in a few instructions.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    values: Values,
    hopes: Hopes,
    blocks: Blocks,
}

/// Why a walk ends before the callee does.
enum Stop {
    OverThreshold,
    Obstacle(Reason),
}

/// What the walk has counted so far.
#[derive(Default)]
struct Tally {
    instructions: u32,
    vector_instructions: u32,
    stack_bytes: u64,
    /// The cost of the blocks that the profile never saw run.
    cold_cost: i32,
    has_returned: bool,
    has_branched: bool,
    has_unduplicable_call: bool,
}

struct Walk<'a, S> {
    request: Request<'a>,
    module: &'a Module,
    options: &'a CostOptions,
    /// The callee's.
    body: &'a Body,
    digest: &'a Digest,
    ledger: Ledger<'a, S>,
    bonuses: Bonuses,
    benefit: Result<Counts<'a>, NoBenefitAnalysis>,
    stops_early: bool,
    values: &'a mut Values,
    hopes: &'a mut Hopes,
    blocks: &'a mut Blocks,
    tally: Tally,
    /// Set by an instruction that cannot be inlined.
    obstacle: Option<Reason>,
    /// Whether the caller calls itself, once that has mattered.
    is_caller_recursive: Option<bool>,
    interruptions: &'a mut Vec<Interruption>,
}

/// Decides a call by its cost. `digest` is the callee's, if it has a body.
pub(crate) fn weigh(
    request: Request,
    digest: Option<&Digest>,
    scratch: &mut Scratch,
    interruptions: &mut Vec<Interruption>,
    sink: &mut impl Sink,
) -> Outcome {
    let Request { scene, rules, site, is_nested, .. } = request;
    let (module, options) = (scene.module, &rules.options);
    let benefit = benefit::applies(scene, options, site);
    let stops_early = !options.full_cost && benefit.is_err();

    let mut ledger = Ledger::new(sink);
    let bonuses = threshold::open(scene, options, site, is_nested, &mut ledger);
    let margin = ledger.threshold().wrapping_sub(ledger.cost());
    if stops_early && ledger.cost() >= ledger.threshold() {
        return Outcome { assessment: Verdict::Never(Reason::HighCost).into(), margin };
    }
    let Some((body, digest)) = module.body(site.callee).zip(digest) else {
        return Outcome { assessment: Verdict::Always(Reason::EmptyCallee).into(), margin };
    };

    let Scratch { values, hopes, blocks } = scratch;
    values.reset(body);
    hopes.reset();
    blocks.reset(body);
    let mut walk = Walk {
        request,
        module,
        options,
        body,
        digest,
        ledger,
        bonuses,
        benefit,
        stops_early,
        values,
        hopes,
        blocks,
        tally: Tally::default(),
        obstacle: None,
        is_caller_recursive: None,
        interruptions,
    };
    walk.bind_arguments();
    let assessment = match walk.walk_blocks() {
        Ok(is_complete) => walk.conclude(is_complete),
        Err(Stop::OverThreshold) => walk.weighed(),
        Err(Stop::Obstacle(reason)) => Verdict::Never(reason).into(),
    };
    Outcome { assessment, margin: walk.ledger.threshold().wrapping_sub(walk.ledger.cost()) }
}

impl<'a, S: Sink> Walk<'a, S> {
    /// What can be said of the callee's values without regard to this call.
    fn facts(&self) -> Facts<'a> {
        Facts::new(self.module, self.request.site.callee, self.body)
    }

    fn is_over_threshold(&self) -> bool {
        self.stops_early && self.ledger.cost() >= self.ledger.threshold()
    }

    /// Charges for one instruction, unless it would go.
    fn step(&mut self, inst: InstId) -> Result<(), Stop> {
        if self.digest.skips(self.module, self.body, inst) {
            return Ok(());
        }
        self.tally.instructions += 1;
        self.tally.vector_instructions +=
            u32::from(matches!(self.body[inst].op, Op::ExtractElement) || self.module.is_vector(self.body[inst].ty));

        self.ledger.note(Event::Enter(inst));
        let saving = self.visit(inst);
        if saving.is_none() {
            self.ledger.charge(CostCause::Instruction, self.options.instruction_cost);
        }
        self.ledger.note(Event::Leave(saving));

        if let Some(reason) = self.obstacle {
            if self.request.rules.reports_interruptions {
                self.interruptions.push(Interruption { site: self.request.site, reason });
            }
            return Err(Stop::Obstacle(reason));
        }
        if self.is_over_threshold() { Err(Stop::OverThreshold) } else { Ok(()) }
    }
}
