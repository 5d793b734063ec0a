//! Random modules whose allocations are reached by both cold and not-cold contexts.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::fs;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;

use crate::tools::{Llvm, Run};

const MODULES: u64 = 200;
const MAX_DEPTH: usize = 12;

/// How many of a module's functions, counted from the last, allocate.
const ALLOCATORS: usize = 3;

/// Writes one module for each seed. Half of them recurse, and half of each half are partly inlined.
pub(super) fn write_modules(llvm: &Llvm, first_seed: u64, folder: &Path) -> Result<()> {
    (first_seed..first_seed + MODULES).into_par_iter().try_for_each(|seed| {
        let (recursive, inlined) = (seed & 1 != 0, seed & 2 != 0);
        let path = folder.join(format!("graph{seed}.ll"));
        let mut rng = Rng::with_seed(seed);
        let mut functions = call_graph(&mut rng, recursive);
        for _ in 0..rng.usize(15..=80) {
            add_context(&mut rng, &mut functions);
        }
        fs::write(&path, module_text(&functions)?)?;
        if inlined {
            llvm.tool("opt").arg(&path).args(["-passes=inline", "-S", "-o"]).arg(&path).succeed()?;
        }
        Ok(())
    })
}

struct Function {
    noinline: bool,
    callees: Vec<usize>,
    /// Whether each stack that ends at this function's allocation is cold.
    contexts: BTreeMap<Vec<usize>, bool>,
}

/// The stack id of a function's call. Its allocation comes after its other calls.
fn stack_id(function: usize, position: usize) -> usize {
    100 * function + position + 1
}

fn call_graph(rng: &mut Rng, recursive: bool) -> Vec<Function> {
    let count = rng.usize(5..=14);
    let function = |index| {
        let calls = if index + 1 < count { rng.usize(1..=3) } else { 0 };
        let callee = |_| {
            let first = if recursive && rng.f32() < 0.3 { 1 } else { index + 1 };
            rng.usize(first..count)
        };
        Function { callees: (0..calls).map(callee).collect(), noinline: rng.u8(..3) > 0, contexts: BTreeMap::new() }
    };
    (0..count).map(function).collect()
}

/// Walks down from the first function, and profiles the walk if it stops at an allocator.
fn add_context(rng: &mut Rng, functions: &mut [Function]) {
    let first_allocator = functions.len() - ALLOCATORS;
    let (mut at, mut stack) = (0, Vec::new());
    while !functions[at].callees.is_empty() && stack.len() < MAX_DEPTH && (at < first_allocator || rng.f32() < 0.6) {
        let position = rng.usize(..functions[at].callees.len());
        stack.push(stack_id(at, position));
        at = functions[at].callees[position];
    }
    if at >= first_allocator {
        stack.push(stack_id(at, functions[at].callees.len()));
        stack.reverse();
        functions[at].contexts.entry(stack).or_insert(rng.bool());
    }
}

fn module_text(functions: &[Function]) -> Result<String, fmt::Error> {
    let mut text = "declare ptr @_Znwm(i64)\n".to_owned();
    for (index, Function { noinline, callees, contexts }) in functions.iter().enumerate() {
        writeln!(text, "define void @f{index}() {} {{", if *noinline { "noinline" } else { "" })?;
        for (position, callee) in callees.iter().enumerate() {
            writeln!(text, "  call void @f{callee}(), !callsite {}", tuple(&[stack_id(index, position)]))?;
        }
        if contexts.values().any(|&cold| cold) && contexts.values().any(|&cold| !cold) {
            let spell = |(stack, &cold): (&Vec<_>, _)| {
                format!("!{{{}, !\"{}\"}}", tuple(stack), if cold { "cold" } else { "notcold" })
            };
            let contexts = contexts.iter().map(spell).collect::<Vec<_>>().join(", ");
            let site = tuple(&[stack_id(index, callees.len())]);
            writeln!(text, "  %p = call ptr @_Znwm(i64 8), !memprof !{{{contexts}}}, !callsite {site}")?;
        }
        writeln!(text, "  ret void\n}}")?;
    }
    Ok(text)
}

fn tuple(ids: &[usize]) -> String {
    format!("!{{{}}}", ids.iter().map(|id| format!("i64 {id}")).collect::<Vec<_>>().join(", "))
}
