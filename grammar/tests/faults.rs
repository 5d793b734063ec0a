//! Each kind of bad IR gets its own message, at the right place.

use std::fmt::Write;

use optsim_ir::{Fault, MAX_NESTING};

/// The first error or warning.
fn fault(text: &[u8]) -> Option<Fault> {
    let mut parsed = match optsim_grammar::parse(text) {
        Ok(parsed) => parsed,
        Err(fault) => return Some(fault),
    };
    optsim_ir::verify_input(&mut parsed.module).unwrap_or_else(Some).or(parsed.warnings.pop())
}

/// Shows each text with a `»` where its fault points, and the message under it.
fn check(texts: impl IntoIterator<Item: AsRef<str>>) -> String {
    texts.into_iter().fold(String::new(), |mut shown, text| {
        let text = text.as_ref();
        let fault = fault(text.as_bytes()).unwrap_or_else(|| panic!("this was accepted: {text}"));
        let (before, after) = text.split_at(fault.offset.expect("the fault has a place") as usize);
        writeln!(shown, "{before}»{after}\n    {fault}").unwrap();
        shown
    })
}

fn in_function<const N: usize>(bodies: [&str; N]) -> [String; N] {
    bodies.map(|body| format!("define void @f(i32 %a, ptr %p) {{ {body} }}"))
}

#[test]
fn stray_text() {
    let messages = check([
        "int main() { return 0; }",
        "@g = global [1 x i8] c\"open",
        "/* open",
        "@g = global i32 0 // C comment",
        "@g = global i32\u{a0}0",
        "@ = global i32 0",
        "@g = global i0 0",
        "!99999999999 = !{}",
        "^0 = gv: (name: \"f\"",
    ]);
    insta::assert_snapshot!(messages);
}

#[test]
fn syntax_at_the_top_level() {
    let messages = check([
        "@g = i32 0",
        "@g = global i32",
        "@g = global 0",
        "@g = global i32 0, aling 4",
        "@g = global i32 0, align 3",
        "@g = global ptr* null",
        "@g = global [2 i8] zeroinitializer",
        "@g = global { i32, i32 zeroinitializer",
        "@g = thread_local(fast) global i32 0",
        "$c = comdat some",
        "define @f() { ret void }",
        "define void f() { ret void }",
        "define void @f(i32 %a i32 %b) { ret void }",
        "define void @f() ret void",
        "define void @f() nounwnd { ret void }",
        "define void @f() { ret void",
        "define void @f() { ret void define void @g() { ret void }",
        "define void @f() {}",
        "declare void @f(ptr byval)",
        "declare void @f(ptr dereferenceable(0))",
        "declare void @f() memory(argmem: all)",
        "attributes #0 = { nounwind",
        "target datalayout = \"e-q8\"",
        "@g = global i32 0 target triple = \"x86_64\"",
    ]);
    insta::assert_snapshot!(messages);
}

#[test]
fn syntax_of_instructions() {
    let messages = check(in_function([
        "%x = ad i32 1, 2 ret void",
        "%x = add i32 1 2 ret void",
        "%x = add 1, 2 ret void",
        "%x add i32 1, 2 ret void",
        "%x = add exact i32 1, 2 ret void",
        "%x = icmp lt i32 1, 2 ret void",
        "%x = load ptr %p ret void",
        "%x = load atomic i32, ptr %p, align 4 ret void",
        "%x = zext i32 %a i64 ret void",
        "%x = call void @f(i32 0, ptr null) ret void",
        "call void @f(i32 0, ptr null ret void",
        "call void @f(i32 0, ptr null) nounwnd ret void",
        "tail void @f() ret void",
        "invoke void @f() ret void",
        "br %a",
        "%x = add i32 1, 2",
        "%x = add i32 1, 2 next: ret void",
        "#dbg_value(i32 %a) ret void",
        "#dbg_valu(i32 %a) ret void",
        "ret void, !dbg 7",
    ]));
    insta::assert_snapshot!(messages);
}

#[test]
fn metadata() {
    let messages = check([
        "!0 = !{1}",
        "!0 = !DIFil(filename: \"a\")",
        "!0 = !DIFile(\"a\")",
        "!0 = !DIFile(name: \"a\")",
        "!0 = !DIFile(path: \"a\")",
        "!0 = !DIFile(filename: \"a\", filename: \"b\")",
        "!0 = !DILocation(line: 1)",
        "!0 = !DILocation(column: 70000, scope: !0)",
        "define void @f() { ret void, !dbg !0 } !0 = !{}",
        "define void @f() { ret void, !dbg !0 } !0 = !DILocation(scope: !{})",
        "define void @f() { ret void, !dbg !0 } !0 = !DILocation(scope: !1) !1 = !DILexicalBlock(scope: !1)",
        "define void @f() { ret void, !dbg !0 } !0 = !DILocation(scope: !DISubprogram(), inlinedAt: !0)",
    ]);
    insta::assert_snapshot!(messages);
}

#[test]
fn names() {
    let at_the_top = [
        "@g = global ptr @missing",
        "@g = global i32 0 @g = global i32 1",
        "@g = global %missing zeroinitializer",
        "%t = type {} %t = type {}",
        "%t = type { [1 x %t] }",
        "@g = global i32 0, comdat",
        "@g = global i32 0, !note !7",
        "!0 = !{} !0 = !{}",
        "declare void @f() #7",
        "@a = alias i8, ptr @b @b = alias i8, ptr @a",
        "@g = global ptr blockaddress(@f, %missing) define void @f() { ret void }",
        "@g = global i32 %local",
    ];
    let in_a_function = in_function([
        "%x = add i32 %missing, 1 ret void",
        "br label %missing",
        "%a = add i32 1, 1 ret void",
        "b: br label %b b: ret void",
        "%0 = add i32 1, 1 ret void",
    ]);
    insta::assert_snapshot!(check(at_the_top) + &check(in_a_function));
}

#[test]
fn types() {
    let at_the_top = [
        "@g = global i32 1.0",
        "@g = global float 0x3FB999999999999A",
        "@g = global float 1.0e39",
        "@g = global float 1.0e-99",
        "@g = global half f0x10000",
        "@g = global float +nan(0x400000)",
        "@g = global ptr 0",
        "@g = global [2 x i8] c\"abc\"",
        "@g = global [2 x i8] [i8 1, i16 2]",
        "@g = global <2 x {}> undef",
        "@g = addrspace(1) global ptr @g",
        "declare internal void @f()",
    ];
    let in_a_function = in_function([
        "%x = add i64 %a, 1 ret void",
        "br label %b c: %y = add i8 %x, 1 ret void b: %x = add i32 1, 1 br label %c",
        "%x = fadd i32 %a, 1 ret void",
        "%x = zext i32 %a to i8 ret void",
        "%x = load i32, i32 %a ret void",
        "%x = select i32 %a, i32 1, i32 2 ret void",
        "%x = getelementptr { i8 }, ptr %p, i32 0, i32 %a ret void",
        "%x = extractvalue { i8 } undef, 1 ret void",
        "ret i32 %a",
        "br i32 %a, label %b, label %b b: ret void",
        "call void (i32, ptr) @f(i32 1) ret void",
        "call void (i32, ptr) @f(i32 1, i32 2) ret void",
        "call void @llvm.assume(i32 %a) ret void",
    ]);
    insta::assert_snapshot!(check(at_the_top) + &check(in_a_function));
}

#[test]
fn control_flow() {
    let messages = check(in_function([
        "entry: br label %entry",
        "%x = add i32 %x, 1 ret void",
        "br i1 true, label %b, label %c b: %x = add i32 1, 1 br label %c c: %y = add i32 %x, 1 ret void",
        "br label %b b: %x = phi i32 [ 1, %b ] ret void",
        "br label %b b: %y = add i32 1, 1 %x = phi i32 [ 1, %0 ] ret void",
        "br i1 true, label %b, label %b b: %x = phi i32 [ 1, %0 ], [ 2, %0 ] ret void",
        "switch i32 %a, label %b [ i32 1, label %b i32 1, label %b ] b: ret void",
        "invoke void %p() to label %b unwind label %b b: ret void",
        "br label %b b: %e = landingpad i8 cleanup ret void",
        "invoke void %p() to label %c unwind label %b b: %e = landingpad i8 cleanup ret void c: ret void",
    ]));
    insta::assert_snapshot!(messages);
}

#[test]
fn a_file_in_utf_16_is_named_as_such() {
    let text: Vec<u8> = "\u{feff}; comment".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(fault(&text).unwrap().message, "the file is in UTF-16; save it as UTF-8");
}

#[test]
fn nesting_is_refused_past_the_limit_however_it_is_written() {
    let brackets = |depth| format!("@g = external global {}i8{}", "[1 x ".repeat(depth), "]".repeat(depth));
    let chain = |depth: usize, link: &str| {
        let links =
            (0..depth).map(|level| format!("%t{} = type {}\n", level + 1, link.replace('T', &format!("%t{level}"))));
        format!("%t0 = type i8\n{}@g = external global %t{depth}", links.collect::<String>())
    };
    let constants =
        |depth| format!("@g = global ptr {}@g{}", "getelementptr (i8, ptr ".repeat(depth), ", i8 1)".repeat(depth));
    let nodes = |depth| format!("!0 = {}{}", "!{".repeat(depth), "}".repeat(depth));
    let texts =
        |depth| [brackets(depth), chain(depth, "{ T, T }"), chain(depth, "[2 x T]"), constants(depth), nodes(depth)];
    for text in texts(MAX_NESTING) {
        let module = optsim_grammar::parse(text).unwrap().module;
        optsim_ir::verify(&module).unwrap();
        assert_eq!(fault(module.to_text().as_bytes()), None);
    }
    for text in texts(MAX_NESTING + 1).into_iter().chain(texts(30_000)) {
        assert!(fault(text.as_bytes()).unwrap().message.ends_with(&format!("the limit of {MAX_NESTING}")));
    }
}

#[test]
fn text_that_would_grow_without_bound_is_refused() {
    let aliases = (0..60).map(|level| format!("%t{} = type [1 x {{ %t{level}, %t{level} }}]\n", level + 1));
    let doubling = format!("%t0 = type i8\n{}", aliases.collect::<String>());
    assert_eq!(
        fault(doubling.as_bytes()).unwrap().message,
        "spelled out, this type has more parts than the limit of 1024"
    );
    let number = format!("@g = global i99999 {}", "9".repeat(1_000_000));
    assert_eq!(fault(number.as_bytes()).unwrap().message, "this number is longer than the limit of 20000 digits");
}

#[test]
fn the_result_of_an_invoke_exists_only_on_its_normal_path() {
    let text = |pad_ends_with| {
        format!(
            "define i32 @f(ptr %p) personality ptr null {{
               %r = invoke i32 %p() to label %done unwind label %pad
             pad:  landingpad i8 cleanup {pad_ends_with}
             done: ret i32 %r
             }}"
        )
    };
    assert_eq!(fault(text("unreachable").as_bytes()), None);
    for ending in ["ret i32 %r", "br label %done"] {
        assert_eq!(fault(text(ending).as_bytes()).unwrap().message, "`%r` is not defined on every path to this use");
    }
}
