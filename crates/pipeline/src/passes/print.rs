//! The passes that print an analysis.

use optsim_analysis::{FunctionUses, Listing};
use optsim_inline_cost::{CostModel, Scene};
use optsim_ir::Printer;

use crate::options::Group;
use crate::pass::{Build, FunctionPass, PassInfo};

pub(super) const LOOPS: PassInfo = PassInfo {
    name: "print<loops>",
    parameters: None,
    help: "Print each function's loops.",
    reads: &[],
    build: Build::Function(|_| Ok(listing(|function| function.loops().to_string()))),
};

pub(super) const PROBABILITIES: PassInfo = PassInfo {
    name: "print<branch-prob>",
    parameters: None,
    help: "Print the probability of each edge between blocks.",
    reads: &[],
    build: Build::Function(|_| Ok(listing(|function| function.probabilities().to_string()))),
};

pub(super) const FREQUENCIES: PassInfo = PassInfo {
    name: "print<block-freq>",
    parameters: None,
    help: "Print how often each block runs.",
    reads: &[],
    build: Build::Function(|_| Ok(listing(|function| function.frequencies().to_string()))),
};

pub(super) const INLINE_COST: PassInfo = PassInfo {
    name: "print<inline-cost>",
    parameters: None,
    help: "Print the cost of each call, instruction by instruction, as if nothing were known of block frequencies.",
    reads: &[Group::Cost],
    build: Build::Survey(|module, functions, run| {
        let (uses, printer) = (&FunctionUses::of(module), Printer::new(module));
        let scene = Scene { module, uses, hotness: run.hotness.as_ref(), frequencies: None };
        let mut model = CostModel::new(module, run.options.cost.clone()).with_missed_remarks(true);
        for &function in functions {
            let text = model.list_walks(&scene, &printer, function);
            model.report_interruptions(&scene, function, run.remarks);
            run.remarks.print(text);
        }
    }),
};

fn listing(text: fn(&Listing<'_>) -> String) -> FunctionPass {
    Box::new(move |module, function, run| {
        run.remarks.print(text(&Listing::new(module, function)));
        Ok(())
    })
}
