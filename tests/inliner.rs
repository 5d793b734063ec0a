//! What holds of the inliner on any input: sites keep their names, simplifying is sound, and size does no harm.

use fastrand::Rng;
use optsim::{Outcome, WrittenCall};

fn run(ir: &str, flags: &[&str]) -> Outcome {
    optsim::run(ir, flags).unwrap_or_else(|error| panic!("{error}\n{ir}"))
}

#[test]
fn a_site_has_one_path_in_every_run() {
    let ir = "
        define void @leaf() noinline { ret void }
        define void @optional() { call void @leaf()  call void @leaf()  ret void }
        define void @middle() alwaysinline { call void @leaf()  ret void }
        define void @top() { call void @optional()  call void @middle()  call void @middle()  ret void }";
    let paths = |threshold| {
        let outcome = run(ir, &["-passes=inline", threshold]);
        let (log, top) = (outcome.decisions(), outcome.module().global_named("top"));
        let in_top = log.decisions().iter().filter(|decision| Some(decision.caller) == top);
        let name = |call: &WrittenCall| format!("{}.{}", outcome.module().name(call.function), call.call.index());
        in_top
            .map(|decision| log.path(decision.site).iter().map(name).collect::<Vec<_>>().join(" "))
            .collect::<Vec<_>>()
    };
    let (written, through_middle) = (["top.0", "top.1", "top.2"], ["top.1 middle.0", "top.2 middle.0"]);
    assert_eq!(paths("-inline-threshold=0"), [&written[..], &through_middle].concat());
    let through_optional = ["top.0 optional.1", "top.0 optional.0"];
    assert_eq!(paths("-inline-threshold=100"), [&written[..], &through_optional, &through_middle].concat());
}

/// A body that computes an `i4` from `%x` and `%y`. So few bits make every edge case common.
fn expression(rng: &mut Rng) -> String {
    const OPERATIONS: [&str; 13] =
        ["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem"];
    const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
    let (mut text, mut values) = (String::new(), vec!["%x".to_owned(), "%y".to_owned()]);
    for index in 0..3 {
        let last = values[values.len() - 1].clone();
        let [a, b, c] = [(); 3]
            .map(|()| if rng.bool() { rng.i8(-8..8).to_string() } else { values[rng.usize(..values.len())].clone() });
        let operation = OPERATIONS[rng.usize(..OPERATIONS.len())];
        text += &match rng.bool() {
            true => format!("%v{index} = {operation} i4 {last}, {a}\n"),
            false => {
                let predicate = PREDICATES[rng.usize(..PREDICATES.len())];
                format!(
                    "%c{index} = icmp {predicate} i4 {last}, {a}\n%v{index} = select i1 %c{index}, i4 {b}, i4 {c}\n"
                )
            }
        };
        values.push(format!("%v{index}"));
    }
    text + "ret i4 %v2"
}

#[test]
fn simplifying_first_gives_the_value_that_folding_alone_does() {
    let mut rng = Rng::with_seed(1);
    let mut compared = 0;
    for _ in 0..300 {
        let mut ir = format!(
            "define i4 @plain(i4 %x, i4 %y) alwaysinline {{ {} }}
             define i4 @simplified(i4 %x, i4 %y) alwaysinline {{ %r = call i4 @plain(i4 %x, i4 %y)  ret i4 %r }}
             declare void @pair(i4, i4)
             define void @main() {{\n",
            expression(&mut rng)
        );
        for case in 0..32 {
            let args = format!("(i4 {}, i4 {})", rng.i8(-8..8), rng.i8(-8..8));
            ir += &format!("%a{case} = call i4 @plain{args}\n%b{case} = call i4 @simplified{args}\n");
            ir += &format!("call void @pair(i4 %a{case}, i4 %b{case})\n");
        }
        let output = run(&(ir.clone() + "ret void }"), &["-passes=always-inline"]).ir();
        let pairs = output
            .lines()
            .filter_map(|line| line.strip_prefix("  call void @pair(")?.strip_suffix(')')?.split_once(", "));
        // Poison may be replaced by anything.
        for (folded, simplified) in pairs.filter(|(folded, _)| *folded != "i4 poison") {
            assert_eq!(folded, simplified, "{ir}");
            compared += 1;
        }
    }
    assert!(compared > 5000, "only {compared} pairs had a value");
}

const PASSES: [&str; 3] = ["-passes=inline", "-passes=always-inline", "-passes=module-inline"];

/// Functions `@f0` to `@f{count}`, each of which calls the next `calls` times. The last calls `@end`.
fn chain(count: usize, calls: usize) -> String {
    let function = |index: usize| {
        let (linkage, callee) = (if index == 0 { "" } else { "internal" }, format!("call void @f{}()\n", index + 1));
        let body = if index < count { callee.repeat(calls) } else { "call void @end()\n".to_owned() };
        format!("define {linkage} void @f{index}() alwaysinline {{\n{body}ret void\n}}\n")
    };
    (0..=count).map(function).collect::<String>() + "declare void @end()"
}

#[test]
fn a_long_chain_of_calls_collapses() {
    for passes in PASSES {
        let ir = run(&chain(5000, 1), &[passes]).ir();
        assert_eq!((ir.matches("define").count(), ir.matches("call void @end").count()), (1, 1), "{passes}");
    }
}

#[test]
fn a_long_chain_of_blocks_becomes_one() {
    let blocks: String = (0..50_000).rev().map(|index| format!("b{index}: br label %b{}\n", index + 1)).collect();
    let ir = format!(
        "define internal void @long() alwaysinline {{ br label %b0\n{blocks}b50000: ret void }}
         define void @caller() {{ call void @long()  ret void }}"
    );
    assert!(run(&ir, &["-passes=inline"]).ir().ends_with("define void @caller() {\n  ret void\n}\n"));
}

#[test]
fn forty_doublings_are_refused() {
    for passes in PASSES {
        let error = optsim::run(chain(40, 2), [passes, "-inline-growth-limit=50000"]).expect_err(passes);
        let message = error.to_string();
        assert!(message.contains("over 50000 instructions, most of them through 'f"), "{message}");
    }
}
