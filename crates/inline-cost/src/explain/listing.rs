//! The walk of each call in a function as text, in the form of opt's `print<inline-cost>`. All of it is read off the
//! walk's events.

use std::cell::LazyCell;
use std::fmt::Write;

use optsim_ir::{FunctionPrinter, GlobalId, InstId, Printer, Value};
use rustc_hash::FxHashMap;

use crate::{CostCause, CostModel, Event, Saving, Scene, Site};

impl CostModel {
    /// Lists the walk of each direct call in `caller` to a defined function, whatever their attributes say.
    pub fn list_walks(&mut self, scene: &Scene, printer: &Printer, caller: GlobalId) -> Vec<u8> {
        let module = scene.module;
        let Some(body) = module.body(caller) else { return Vec::new() };
        let caller_text = LazyCell::new(|| printer.function(caller));
        let mut out = Vec::new();
        for call in body.all_insts() {
            let callee = module.called_function(body, call);
            let Some(callee) = callee.filter(|callee| module.body(*callee).is_some()) else { continue };
            let mut events = Vec::new();
            self.weigh(scene, Site { caller, call, callee }, caller, &mut events);

            let spell = |value| spell_known(scene, &caller_text, value, caller != callee, caller);
            let notes = notes(&events, spell);
            out.extend(
                format!("      Analyzing call of {}... (caller:{})\n", module.name(callee), module.name(caller))
                    .bytes(),
            );
            printer.function(callee).write(&mut out, |inst, out| {
                out.extend(notes.get(&inst).map_or("; No analysis for the instruction\n", String::as_str).bytes());
            });
            for (name, total) in totals(&events, self.rules.options.instruction_cost.into()) {
                out.extend(format!("      {name}: {total}\n").bytes());
            }
            out.push(b'\n');
        }
        out
    }
}

/// A constant or a value of the caller.
fn spell_known(scene: &Scene, text: &FunctionPrinter, value: Value, is_foreign: bool, caller: GlobalId) -> String {
    let module = scene.module;
    let ty = module.body(caller).map(|body| module.spell_type(body.type_of(module, value))).unwrap_or_default();
    match value {
        Value::Inst(inst) => text.inst(inst) + if is_foreign { " (caller instruction)" } else { "" },
        Value::Param(_) if is_foreign => format!("{ty} {} (caller argument)", text.value(value)),
        _ => format!("{ty} {}", text.value(value)),
    }
}

#[derive(Clone, Copy, Default)]
struct Balance {
    cost: i64,
    threshold: i64,
}

/// The comment that goes before each instruction that was walked.
fn notes(events: &[Event], spell: impl Fn(Value) -> String) -> FxHashMap<InstId, String> {
    let mut notes = FxHashMap::default();
    let (mut now, mut entered, mut known) = (Balance::default(), None, None);
    for event in events {
        match *event {
            Event::Cost(_, change) => now.cost += change,
            Event::Threshold(_, change) => now.threshold += change,
            Event::Enter(inst) => entered = Some((inst, now)),
            Event::Known(value) => known = Some(value),
            Event::Leave(_) => {
                notes.extend(entered.map(|(inst, before)| (inst, note(before, now, known.take().map(&spell)))))
            }
            _ => {}
        }
    }
    notes
}

fn note(before: Balance, after: Balance, known: Option<String>) -> String {
    let mut note = format!(
        "; cost before = {}, cost after = {}, threshold before = {}, threshold after = {}, cost delta = {}",
        before.cost,
        after.cost,
        before.threshold,
        after.threshold,
        after.cost - before.cost
    );
    if after.threshold != before.threshold {
        _ = write!(note, ", threshold delta = {}", after.threshold - before.threshold);
    }
    note + &known.map_or(String::new(), |known| format!(", simplified to {known}")) + "\n"
}

/// The figures that end a walk's listing, under opt's names.
fn totals(events: &[Event], instruction_cost: i64) -> [(&'static str, i64); 14] {
    let sum = |amount: &dyn Fn(Event) -> i64| events.iter().copied().map(amount).sum::<i64>();
    let count = |is_counted: fn(Event) -> bool| sum(&|event| is_counted(event).into());
    let saved = |saving| sum(&|event| (event == Event::Leave(Some(saving))).into());
    let charged = |wanted| {
        sum(&|event| {
            if let Event::Cost(cause, amount) = event
                && cause == wanted
            {
                amount
            } else {
                0
            }
        })
    };
    let lost_on_slots = charged(CostCause::StackSlotEscapes);
    [
        ("NumConstantArgs", count(|event| matches!(event, Event::Argument { is_constant: true, .. }))),
        ("NumConstantOffsetPtrArgs", count(|event| matches!(event, Event::Argument { has_base: true, .. }))),
        ("NumAllocaArgs", count(|event| matches!(event, Event::Argument { is_on_stack: true, .. }))),
        ("NumConstantPtrCmps", saved(Saving::PointerComparison)),
        ("NumConstantPtrDiffs", saved(Saving::PointerDifference)),
        ("NumInstructionsSimplified", count(|event| matches!(event, Event::Leave(Some(_))))),
        ("NumInstructions", count(|event| matches!(event, Event::Enter(_)))),
        ("NumInlineAsmInstructions", sum(&|event| if let Event::Assembly(lines) = event { lines.into() } else { 0 })),
        ("SROACostSavings", saved(Saving::StackSlot) * instruction_cost - lost_on_slots),
        ("SROACostSavingsLost", lost_on_slots),
        ("LoadEliminationCost", saved(Saving::RepeatedLoad) * instruction_cost - charged(CostCause::LoadsClobbered)),
        ("ContainsNoDuplicateCall", events.contains(&Event::NoDuplicate).into()),
        ("Cost", sum(&|event| if let Event::Cost(_, amount) = event { amount } else { 0 })),
        ("Threshold", sum(&|event| if let Event::Threshold(_, amount) = event { amount } else { 0 })),
    ]
}
