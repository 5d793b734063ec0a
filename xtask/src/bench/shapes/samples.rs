//! Modules with sample profiles that grow in records. A line's offset has 16 bits, which bounds those of one function.

use super::{COMPILE_UNIT, Generated, each, located_function, location};

fn module(functions: &str) -> String {
    format!("declare void @effect()\n{functions}{COMPILE_UNIT}")
}

/// A call that is made or skipped, `offset` lines into the function with this `number`.
fn guarded_call(number: usize, offset: usize) -> String {
    format!(
        "  br i1 %c, label %then{offset}, label %end{offset}
then{offset}:
  call void @effect(), {}
  br label %end{offset}
end{offset}:",
        location(number, offset)
    )
}

pub(super) fn functions(count: usize) -> Generated {
    Generated {
        ir: module(&each(count, |i| located_function(&format!("f{i}"), i, &guarded_call(i, 1)))),
        profile: each(count, |i| format!("f{i}:{i}:{i}\n 1: {i} effect:{i}")),
    }
}

pub(super) fn lines(count: usize) -> Generated {
    Generated {
        ir: module(&located_function("main", 0, &each(count, |line| guarded_call(0, line)))),
        profile: format!("main:{}:1000\n{}", 1000 * count, each(count, |line| format!(" {line}: {}", line % 1000))),
    }
}

/// One function, with calls that were all inlined when it was profiled.
pub(super) fn inlined_calls(count: usize) -> Generated {
    let calls = each(count, |line| format!("  call void @leaf(i1 %c), {}", location(0, line)));
    let records = each(count, |line| format!(" {line}: leaf:1000\n  1: 1000"));
    Generated {
        ir: module(&(located_function("main", 0, &calls) + &located_function("leaf", 1, &guarded_call(1, 1)))),
        profile: format!("main:{}:1000\n{records}", 1000 * count),
    }
}
