//! Walks every context of generated programs through the cloned module, by the calls that it really has.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;
use optsim_ir::Module;
use optsim_memprof::{DisambiguateOptions, Hint, HintOptions, disambiguate};
use optsim_remarks::{Remark, RemarkOptions, Remarks};
use optsim_transform::memprof::hint_of;

/// Functions `f0`, `f1` and so on. Each makes its calls, then its allocations.
#[derive(Default)]
struct Program {
    /// For each function, the callee of each call.
    calls: Vec<Vec<usize>>,
    /// Whether each context is cold. A context is the position of each of its calls, starting in `f0`. The last is an
    /// allocation, so its position is past the function's calls.
    contexts: BTreeMap<Vec<usize>, bool>,
}

impl Program {
    fn random(dice: &mut Rng, recursive: bool) -> Self {
        let size = dice.usize(3..12);
        let mut program = Self::default();
        for function in 1..size {
            let lowest = |dice: &mut Rng| if recursive && dice.u8(..3) == 0 { 1 } else { function };
            let lowest: Vec<_> = (0..dice.usize(1..4)).map(|_| lowest(dice)).collect();
            program.calls.push(lowest.into_iter().map(|lowest| dice.usize(lowest..size)).collect());
        }
        program.calls.push(Vec::new());
        for _ in 0..dice.usize(5..60) {
            let (mut function, mut path) = (0, Vec::new());
            while !program.calls[function].is_empty() && path.len() < 12 && (path.is_empty() || dice.u8(..5) > 0) {
                function = program.calls[function][*path.push_mut(dice.usize(..program.calls[function].len()))];
            }
            path.push(program.calls[function].len() + dice.usize(..2));
            program.contexts.insert(path, dice.bool());
        }
        program
    }

    fn text(&self) -> String {
        let stack_id = |function: usize, position: usize| format!("i64 {}", function << 24 | position);
        let mut allocations = vec![BTreeMap::<usize, Vec<String>>::new(); self.calls.len()];
        for (path, &is_cold) in &self.contexts {
            let (mut function, mut stack) = (0, Vec::new());
            for &position in path {
                stack.push(stack_id(function, position));
                function = *self.calls[function].get(position).unwrap_or(&function);
            }
            stack.reverse();
            let entry = format!("!{{!{{{}}}, !\"{}\"}}", stack.join(", "), if is_cold { "cold" } else { "notcold" });
            allocations[function].entry(path[path.len() - 1]).or_default().push(entry);
        }
        let mut text = "declare ptr @_Znwm(i64)\n".to_owned();
        for (function, (calls, allocations)) in self.calls.iter().zip(allocations).enumerate() {
            writeln!(text, "define void @f{function}() {{").unwrap();
            for (position, callee) in calls.iter().enumerate() {
                writeln!(text, "call void @f{callee}(), !callsite !{{{}}}", stack_id(function, position)).unwrap();
            }
            for position in calls.len()..allocations.keys().last().map_or(0, |last| last + 1) {
                text += "call ptr @_Znwm(i64 8)";
                if let Some(entries) = allocations.get(&position) {
                    let (entries, own) = (entries.join(", "), stack_id(function, position));
                    write!(text, ", !memprof !{{{entries}}}, !callsite !{{{own}}}").unwrap();
                }
                text += "\n";
            }
            text += "ret void\n}\n";
        }
        text
    }

    /// Checks that every context ends at its own hint when clones are free, and returns how many clones that took.
    fn check(&self) -> usize {
        let (module, missed) = run(self.text(), Some(u32::MAX));
        assert_eq!(missed, []);
        let hints = hints_reached(&module, self.contexts.keys());
        let ends_cold = hints.iter().map(|&hint| hint == Some(Hint::Cold));
        assert!(ends_cold.eq(self.contexts.values().copied()), "a context misses its hint in\n{}", self.text());
        module.definitions().count() - self.calls.len()
    }

    /// Checks that only cold contexts miss their hint, each with a remark. Returns how many clones and misses there are.
    fn outcome(&self, budget: Option<u32>) -> (usize, usize) {
        let (module, missed) = run(self.text(), budget);
        let hints = hints_reached(&module, self.contexts.keys());
        let wrong =
            hints.iter().zip(self.contexts.values()).filter(|(hint, cold)| (**hint == Some(Hint::Cold)) != **cold);
        assert!(wrong.clone().all(|(_, &is_cold)| is_cold), "wrongly cold in\n{}", self.text());
        assert_eq!(wrong.count(), missed.len());
        assert!(missed.iter().all(|remark| remark.to_string().ends_with("-memprof-clone-budget allows")));
        (module.definitions().count() - self.calls.len(), missed.len())
    }
}

/// The module after the pass, and its missed remarks.
fn run(text: String, clone_budget: Option<u32>) -> (Module, Vec<Remark>) {
    let mut module = optsim_grammar::parse(text).unwrap().module;
    let options = DisambiguateOptions { verify: true, clone_budget, ..Default::default() };
    let mut remarks = Remarks::new(RemarkOptions { missed: ".".parse().ok(), ..Default::default() });
    disambiguate(&mut module, &Default::default(), &options, &HintOptions::default(), &mut remarks).unwrap();
    optsim_ir::verify(&module).unwrap();
    (module, remarks.finish().remarks)
}

fn hints_reached<'a>(module: &Module, paths: impl Iterator<Item = &'a Vec<usize>>) -> Vec<Option<Hint>> {
    let insts: BTreeMap<_, Vec<_>> = module.definitions().map(|(id, body)| (id, body.all_insts().collect())).collect();
    let follow = |path: &Vec<usize>| {
        let (mut function, mut hint) = (module.global_named("f0")?, None);
        for &position in path {
            let (body, call) = (module.body(function)?, insts[&function][position]);
            (function, hint) = (module.called_function(body, call)?, hint_of(module, body, call));
        }
        hint
    };
    paths.map(follow).collect()
}

#[test]
fn every_context_of_a_random_program_reaches_its_own_hint() {
    let clones: usize = (0..400).map(|seed| Program::random(&mut Rng::with_seed(seed), seed % 2 == 1).check()).sum();
    assert!(clones > 1000);
}

#[test]
fn a_smaller_budget_costs_only_cold_hints_and_each_loss_is_reported() {
    let mut losses = 0;
    for seed in 0..100 {
        let program = Program::random(&mut Rng::with_seed(seed), seed % 2 == 1);
        let (needed, most_missed) = program.outcome(Some(0));
        let (clones, missed) = program.outcome(Some(u32::try_from(needed).unwrap() + 3));
        assert!(clones <= needed + 3 && missed <= most_missed);
        losses += program.outcome(None).1;
    }
    assert!(losses > 0);
}

/// Like a recursive parser. Its complete plan is far over the budget, and has more versions than a call is tried on.
#[test]
fn a_thousand_recursive_contexts_get_the_best_of_a_small_budget() {
    let mut dice = Rng::with_seed(1);
    let mut context = |_| {
        let turns: Vec<_> = (0..dice.usize(4..16)).map(|_| dice.usize(..2)).collect();
        ([vec![0], turns, vec![2, 0]].concat(), dice.u8(..3) == 0)
    };
    let program =
        Program { calls: vec![vec![1], vec![1, 1, 2], vec![]], contexts: (0..1000).map(&mut context).collect() };
    let complete = program.check();
    let ((_, most_missed), (clones, missed)) = (program.outcome(Some(0)), program.outcome(Some(40)));
    assert!(complete > 128 && clones <= 40 && missed < most_missed, "{complete} {clones} {missed} {most_missed}");
    // Long steps down to this budget miss 76.
    let (clones, missed) = program.outcome(Some(100));
    assert!(clones <= 100 && missed <= 64, "{clones} {missed}");
}

#[test]
fn a_context_that_costs_many_clones_is_served_only_under_a_budget_that_is_given() {
    // The proposal serves the chain and fails the cycle, which is cold on its second turn. Both would fit in 440.
    const CHAIN: usize = 400;
    const CYCLE: usize = 12;
    let chain = (2..=CHAIN).map(|next| vec![next]).chain([vec![]]);
    let cycle = (1..=CYCLE).map(|next| vec![CHAIN + 1 + next % CYCLE]);
    let calls = [vec![1, 1, CHAIN + 1]].into_iter().chain(chain).chain(cycle).collect();
    let down = [0, 1].map(|first| ([vec![first], vec![0; CHAIN]].concat(), first == 0));
    let round = [1, 2].map(|turns| ([vec![2], vec![0; turns * CYCLE], vec![1]].concat(), turns == 2));
    let program = Program { calls, contexts: down.into_iter().chain(round).collect() };
    assert_eq!(program.outcome(None), (CYCLE + 1, 1));
    assert_eq!(program.outcome(Some(440)), (CHAIN + CYCLE + 1, 0));
}

#[test]
fn many_callers_share_one_clone() {
    let contexts = (0..20_000).map(|call| (vec![call, 0, 0], call % 3 == 0)).collect();
    assert_eq!(Program { calls: vec![vec![1; 20_000], vec![2], vec![]], contexts }.check(), 2);
}

#[test]
fn a_deep_chain_is_cloned_once_and_overflows_no_stack() {
    const DEPTH: usize = 20_000;
    let calls = [vec![1, 1]].into_iter().chain((2..=DEPTH).map(|next| vec![next])).chain([vec![]]).collect();
    let contexts = [0, 1].map(|first| ([vec![first], vec![0; DEPTH]].concat(), first == 0)).into();
    assert_eq!(Program { calls, contexts }.check(), DEPTH);
}

#[test]
fn deep_recursion_is_unrolled_only_as_far_as_hints_differ() {
    for cold_depth in [5000, 5001] {
        let contexts = [5000, 5001].map(|depth| ([vec![0; depth], vec![1]].concat(), depth == cold_depth)).into();
        assert!(Program { calls: vec![vec![1], vec![1]], contexts }.check() <= 2);
    }
}

/// LLVM's method makes clones here in proportion to the allocations.
#[test]
fn many_allocations_in_one_function_need_no_more_clones_than_callers() {
    let mut dice = Rng::with_seed(1);
    let contexts = (0..4000).flat_map(|allocation| (0..4).map(move |call| vec![call, allocation]));
    let contexts = contexts.map(|path| (path, dice.bool())).collect();
    assert!(Program { calls: vec![vec![1; 4], vec![]], contexts }.check() <= 4);
}

#[test]
fn an_allocation_with_too_many_routes_stays_not_cold_and_says_so() {
    // Both functions of each level call both of the level below with one stack id, so routes double at each level.
    const LEVELS: usize = 40;
    let stack = (0..LEVELS).map(|level| format!("i64 {level}, ")).collect::<String>();
    let memprof = format!(r#"!{{!{{!{{{stack}i64 98}}, !"cold"}}, !{{!{{{stack}i64 99}}, !"notcold"}}}}"#);
    let mut text = format!(
        "declare ptr @_Znwm(i64)
         declare void @b0()
         define void @a0() {{ call ptr @_Znwm(i64 8), !memprof {memprof}, !callsite !{{i64 0}} ret void }}\n"
    );
    for level in 1..LEVELS {
        let calls = ["a", "b"].map(|side| format!("call void @{side}{}(), !callsite !{{i64 {level}}}", level - 1));
        for side in ["a", "b"] {
            writeln!(text, "define void @{side}{level}() {{ {} ret void }}", calls.join(" ")).unwrap();
        }
    }
    let (module, missed) = run(text, None);
    assert_eq!(hint_of_first_call(&module, "a0"), Some(Hint::NotCold));
    assert!(missed[0].to_string().ends_with("too many routes to follow"), "{}", missed[0]);
}

fn hint_of_first_call(module: &Module, function: &str) -> Option<Hint> {
    let body = module.body(module.global_named(function)?)?;
    hint_of(module, body, body.all_insts().next()?)
}
