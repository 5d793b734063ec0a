//! Heap profiles that grow in records, and annotated modules that grow in contexts.

use fastrand::Rng;

use super::{COMPILE_UNIT, Generated, each, located_function, location};

const NEW: &str = "declare ptr @_Znwm(i64)\n";

/// Many functions that each allocate, in a cold context and in one that is not.
pub(super) fn records(count: usize) -> Generated {
    let record = |i| {
        let name = format!("make{i}");
        format!("  - GUID: {name}\n    AllocSites:\n{}", each(2, |caller| profiled_stack(&name, caller)))
    };
    Generated {
        ir: format!("{NEW}{}{COMPILE_UNIT}", each(count, located_allocator)),
        profile: format!("---\nHeapProfileRecords:\n{}", each(count, record)),
    }
}

/// One allocation, profiled from many callers.
pub(super) fn stacks(count: usize) -> Generated {
    let stacks = each(count, |caller| profiled_stack("make0", caller));
    Generated {
        ir: format!("{NEW}{}{COMPILE_UNIT}", located_allocator(0)),
        profile: format!("---\nHeapProfileRecords:\n  - GUID: make0\n    AllocSites:\n{stacks}"),
    }
}

fn located_allocator(number: usize) -> String {
    located_function(
        &format!("make{number}"),
        number,
        &format!("  %p = call ptr @_Znwm(i64 8), {}", location(number, 1)),
    )
}

/// Every other caller's is cold.
fn profiled_stack(allocator: &str, caller: usize) -> String {
    let lifetime = if caller.is_multiple_of(2) { 1_000_000 } else { 1 };
    format!(
        "      - Callstack:
          - {{ Function: {allocator}, LineOffset: 1, Column: 1, IsInlineFrame: false }}
          - {{ Function: caller{caller}, LineOffset: 1, Column: 1, IsInlineFrame: false }}
        MemInfoBlock: {{ AllocCount: 1, TotalSize: 8, TotalLifetime: {lifetime}, TotalLifetimeAccessDensity: 0 }}"
    )
}

/// One allocation with many callers, every other of which is cold.
pub(super) fn callers(count: usize) -> Generated {
    let contexts = (0..count).map(|i| context([0, i + 1], i.is_multiple_of(2)));
    let callers = each(count, |i| caller(&format!("f{i}"), "make", i + 1));
    format!("{NEW}{}{callers}", function("make", &allocation(0, contexts))).into()
}

/// Many allocations, each with a cold caller and one that is not.
pub(super) fn allocations(count: usize) -> Generated {
    let group = |i| {
        let (make, [site, cold, warm]) = (format!("make{i}"), [3 * i, 3 * i + 1, 3 * i + 2]);
        function(&make, &allocation(site, [context([site, cold], true), context([site, warm], false)]))
            + &caller(&format!("cold{i}"), &make, cold)
            + &caller(&format!("warm{i}"), &make, warm)
    };
    format!("{NEW}{}", each(count, group)).into()
}

/// One function with a few allocations, and many callers that each want their own mix of hints.
pub(super) fn mixed_hints(count: usize) -> Generated {
    const SITES: usize = 6;
    let allocations = each(SITES, |site| {
        let mut rng = Rng::with_seed(site as u64);
        allocation(site, (0..count).map(|i| context([site, SITES + i], rng.bool())))
    });
    let callers = each(count, |i| caller(&format!("f{i}"), "make", SITES + i));
    format!("{NEW}{}{callers}", function("make", &allocations)).into()
}

/// Two contexts that part only at the top of a long chain of calls.
pub(super) fn deep(depth: usize) -> Generated {
    let (cold, warm, top) = (depth + 1, depth + 2, format!("f{depth}"));
    let contexts = [context((0..=depth).chain([cold]), true), context((0..=depth).chain([warm]), false)];
    let chain = each(depth, |i| caller(&format!("f{}", i + 1), &format!("f{i}"), i + 1));
    let callers = caller("cold", &top, cold) + &caller("warm", &top, warm);
    format!("{NEW}{}{chain}{callers}", function("f0", &allocation(0, contexts))).into()
}

fn function(name: &str, body: &str) -> String {
    format!("define void @{name}() {{\n{body}\n  ret void\n}}\n")
}

fn caller(name: &str, callee: &str, stack_id: usize) -> String {
    function(name, &format!("  call void @{callee}(), !callsite !{{i64 {stack_id}}}"))
}

fn allocation(stack_id: usize, contexts: impl IntoIterator<Item = String>) -> String {
    let contexts = Vec::from_iter(contexts).join(", ");
    format!("  call ptr @_Znwm(i64 8), !callsite !{{i64 {stack_id}}}, !memprof !{{{contexts}}}")
}

fn context(stack: impl IntoIterator<Item = usize>, is_cold: bool) -> String {
    let stack = stack.into_iter().map(|id| format!("i64 {id}")).collect::<Vec<_>>().join(", ");
    format!("!{{!{{{stack}}}, !\"{}\"}}", if is_cold { "cold" } else { "notcold" })
}
