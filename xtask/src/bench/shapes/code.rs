//! Modules for the inliner that grow in functions, blocks or call sites.

use super::{Generated, each};

/// A callee that is cheap, and whose several blocks make inlining split the caller's.
fn leaf(name: &str) -> String {
    format!(
        "define i32 @{name}(i32 %x) {{
  %small = icmp slt i32 %x, 7
  br i1 %small, label %then, label %end
then:
  %product = mul i32 %x, %x
  br label %end
end:
  %r = phi i32 [ %x, %0 ], [ %product, %then ]
  ret i32 %r
}}\n"
    )
}

fn wrapper(name: &str, callee: &str) -> String {
    format!("define i32 @{name}(i32 %x) {{\n  %r = call i32 @{callee}(i32 %x)\n  %s = mul i32 %r, %x\n  ret i32 %s\n}}")
}

/// One huge function, which takes `%x`. It is a caller, whose block frequencies are needed, and then a callee: costed
/// and inlined with a constant argument, and inlined with an unknown one.
fn huge(body: &str) -> Generated {
    let leaf = leaf("leaf");
    format!(
        "{leaf}declare void @effect(i32)
define i32 @huge(i32 %x) {{
entry:
  %first = call i32 @leaf(i32 %x)
{body}
}}
define i32 @main(i32 %x) {{
  %known = call i32 @huge(i32 5) \"function-inline-threshold\"=\"1000000000\"
  %unknown = call i32 @huge(i32 %x) alwaysinline
  %sum = add i32 %known, %unknown
  ret i32 %sum
}}\n"
    )
    .into()
}

pub(super) fn functions(count: usize) -> Generated {
    each(count, |i| leaf(&format!("leaf{i}")) + &wrapper(&format!("f{i}"), &format!("leaf{i}"))).into()
}

pub(super) fn chain(count: usize) -> Generated {
    (leaf("f0") + &each(count, |i| wrapper(&format!("f{}", i + 1), &format!("f{i}")))).into()
}

pub(super) fn callers(count: usize) -> Generated {
    (leaf("leaf") + &each(count, |i| wrapper(&format!("f{i}"), "leaf"))).into()
}

pub(super) fn calls(count: usize) -> Generated {
    let calls = each(count, |i| format!("  %v{} = call i32 @leaf(i32 %v{i})", i + 1));
    format!("{}define i32 @main(i32 %v0) {{\n{calls}  ret i32 %v{count}\n}}\n", leaf("leaf")).into()
}

/// Invokes that share one landing pad, which has a phi.
pub(super) fn invokes(count: usize) -> Generated {
    let invokes = each(count, |i| format!("b{i}:\n  invoke void @thrower() to label %b{} unwind label %pad", i + 1));
    let entries = (0..count).map(|i| format!("[ {i}, %b{i} ]")).collect::<Vec<_>>().join(", ");
    format!(
        "declare void @effect()
declare i32 @__gxx_personality_v0(...)
define void @thrower() {{
  call void @effect()
  ret void
}}
define i32 @main() personality ptr @__gxx_personality_v0 {{
{invokes}b{count}:
  ret i32 -1
pad:
  %from = phi i32 {entries}
  %caught = landingpad {{ ptr, i32 }} cleanup
  ret i32 %from
}}\n"
    )
    .into()
}

pub(super) fn diamonds(count: usize) -> Generated {
    let diamonds = each(count, |i| {
        let next = i + 1;
        format!(
            "b{i}:
  %c{i} = icmp eq i32 %x, {i}
  br i1 %c{i}, label %then{i}, label %b{next}
then{i}:
  call void @effect(i32 {i})
  br label %b{next}"
        )
    });
    huge(&format!("  br label %b0\n{diamonds}b{count}:\n  ret i32 %first"))
}

pub(super) fn loops(count: usize) -> Generated {
    let loops = each(count, |i| {
        let next = i + 1;
        format!(
            "b{i}:
  br label %loop{i}
loop{i}:
  %i{i} = phi i32 [ 0, %b{i} ], [ %n{i}, %loop{i} ]
  %n{i} = add i32 %i{i}, 1
  %c{i} = icmp slt i32 %n{i}, %x
  br i1 %c{i}, label %loop{i}, label %b{next}"
        )
    });
    huge(&format!("  br label %b0\n{loops}b{count}:\n  ret i32 %first"))
}

/// A switch whose cases each return.
pub(super) fn switch(count: usize) -> Generated {
    let cases = each(count, |i| format!("    i32 {i}, label %b{i}"));
    let blocks = each(count, |i| format!("b{i}:\n  call void @effect(i32 {i})\n  ret i32 {i}"));
    huge(&format!("  switch i32 %x, label %end [\n{cases}  ]\n{blocks}end:\n  ret i32 %first"))
}

pub(super) fn phi(count: usize) -> Generated {
    switch_into_phi(count, |i| format!("add i32 %x, {i}"))
}

pub(super) fn calls_into_phi(count: usize) -> Generated {
    switch_into_phi(count, |_| "call i32 @leaf(i32 %x)".to_owned())
}

/// A switch whose cases each compute a `value`, and meet again in one phi.
fn switch_into_phi(count: usize, value: impl Fn(usize) -> String) -> Generated {
    let cases = each(count, |i| format!("    i32 {i}, label %b{i}"));
    let blocks = each(count, |i| format!("b{i}:\n  %v{i} = {}\n  br label %end", value(i)));
    let entries: String = (0..count).map(|i| format!(", [ %v{i}, %b{i} ]")).collect();
    let end = format!("end:\n  %r = phi i32 [ %first, %entry ]{entries}\n  ret i32 %r");
    huge(&format!("  switch i32 %x, label %end [\n{cases}  ]\n{blocks}{end}"))
}

/// A chain of tests that each lead to one phi. The constant argument fails them all.
pub(super) fn ladder(count: usize) -> Generated {
    let tests =
        each(count, |i| format!("b{i}:\n  %c{i} = icmp eq i32 %x, -{i}\n  br i1 %c{i}, label %end, label %b{}", i + 1));
    let entries: String = (0..count).map(|i| format!(", [ {i}, %b{i} ]")).collect();
    let end = format!("end:\n  %r = phi i32 [ %first, %b{count} ]{entries}\n  ret i32 %r");
    huge(&format!("  br label %b0\n{tests}b{count}:\n  br label %end\n{end}"))
}
