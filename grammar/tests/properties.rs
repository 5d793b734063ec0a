//! What holds for all IR, tried on the fixtures and on seeded changes to them.

use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;

/// The text as it prints, or the message that refuses it.
fn reprint(text: impl AsRef<[u8]>) -> Result<String, String> {
    let mut module = optsim_grammar::parse(text).map_err(|error| error.to_string())?.module;
    optsim_ir::verify_input(&mut module).map_err(|fault| fault.message)?;
    Ok(module.to_text())
}

/// The order of predecessors follows the order of the text, which printing may have changed.
fn without_comments(text: &str) -> Vec<&str> {
    text.lines().map(|line| line.split_once("; preds").map_or(line, |(label, _)| label)).collect()
}

fn samples() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/ir");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    paths.sort();
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// Replaces, drops or repeats a word, a line or a byte.
fn mutate(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let separator = b" \n,"[rng.usize(..3)];
    let mut parts: Vec<&[u8]> = text.split(|byte| *byte == separator).collect();
    let (at, other) = (rng.usize(..parts.len()), parts[rng.usize(..parts.len())]);
    match rng.u8(..4) {
        0 => parts[at] = other,
        1 => drop(parts.remove(at)),
        2 => parts.insert(at, other),
        _ => {
            let mut bytes = text.to_vec();
            bytes[rng.usize(..text.len())] = if rng.bool() { rng.u8(..) } else { text[rng.usize(..text.len())] };
            return bytes;
        }
    }
    parts.join(&separator)
}

#[test]
fn changed_ir_is_refused_or_prints_as_text_that_reads_back_the_same() {
    let mut rng = Rng::with_seed(1);
    let (mut accepted, mut refused) = (0, 0);
    for sample in samples() {
        for _ in 0..1500 {
            let text = mutate(&mut rng, sample.as_bytes());
            let Ok(printed) = reprint(text.clone()) else {
                refused += 1;
                continue;
            };
            let again = reprint(printed.clone()).unwrap_or_else(|error| panic!("{error}:\n{printed}"));
            assert_eq!(without_comments(&printed), without_comments(&again), "{}", String::from_utf8_lossy(&text));
            accepted += 1;
        }
    }
    assert!(accepted > 1000 && refused > 1000, "both outcomes were tried: {accepted}, {refused}");
}

#[test]
fn a_fault_in_truncated_ir_points_into_the_text() {
    for sample in samples() {
        for end in (0..sample.len()).step_by(3) {
            if let Err(fault) = optsim_grammar::parse(&sample.as_bytes()[..end]) {
                assert!(fault.offset.is_some_and(|offset| offset as usize <= end), "{fault:?}");
            }
        }
    }
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    for clean in samples() {
        let variants = [
            format!("\u{feff}{clean}"),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', " \t \n"),
            clean.replace('\n', "\n\n"),
            clean.replace("\n  ", "\n\t"),
            clean.trim_end().to_owned(),
        ];
        let expected = reprint(clean).unwrap();
        variants.into_iter().for_each(|saved| assert_eq!(reprint(saved).unwrap(), expected));
    }
}

/// Large enough for several chunks, with references of every sort that cross them.
fn large_module(line_start: &str, between: &str) -> String {
    let mut text = String::from("%pair = type { i32, ptr }\n");
    let count = 3000;
    for n in 0..count {
        let next = (n + 1) % count;
        writeln!(text, "{line_start}@g{n} = global %pair {{ i32 {n}, ptr blockaddress(@f{next}, %1) }}").unwrap();
        writeln!(
            text,
            "{line_start}define i32 @f{n}() #0 {{\n  br label %1\n1:\n  %v = load %pair, ptr @g{next}, !note !{next}"
        )
        .unwrap();
        writeln!(
            text,
            "  %x = extractvalue %pair %v, 0, !other !{{!{n}}}\n  call void @llvm.donothing() #0\n  ret i32 %x\n}}"
        )
        .unwrap();
        writeln!(text, "{line_start}!{n} = distinct !{{!{next}, ptr @f{n}}}\n{between}").unwrap();
    }
    text + "attributes #0 = { nounwind }\n"
}

#[test]
fn parallel_parsing_gives_the_result_of_one_pass() {
    // Indented items give no place to cut.
    let in_one_pass = reprint(large_module(" ", "")).unwrap();
    assert_eq!(reprint(large_module("", "")).unwrap(), in_one_pass);
    // These look like places to cut, and are not.
    assert_eq!(reprint(large_module(" ", "/*\n@hidden = global i8 0\n*/")).unwrap(), in_one_pass);
}

#[test]
fn of_two_faults_in_a_large_file_the_first_is_reported() {
    let text =
        large_module("", "").replace("@g2900 = global", "@g2900 = late").replace("@g900 = global", "@g900 = early");
    assert!(reprint(text).unwrap_err().ends_with("found `early`"));
}

#[test]
fn long_chains_need_no_stack() {
    let length = 50_000;
    let mut text = String::from("define void @f() {\n  %v0 = add i8 0, 0\n  br label %b0\n");
    for n in 0..length {
        writeln!(text, "b{n}:\n  %v{next} = add i8 %v{n}, 1\n  br label %b{next}", next = n + 1).unwrap();
    }
    writeln!(
        text,
        "b{length}:\n  ret void, !dbg !{}\n}}\n!0 = distinct !DISubprogram()\n!1 = !DILocation(scope: !0)",
        2 * length + 1
    )
    .unwrap();
    for n in 1..=length {
        let (scope, location) = (2 * n, 2 * n + 1);
        writeln!(text, "!{scope} = !DILexicalBlock(scope: !{})", scope - 2).unwrap();
        writeln!(text, "!{location} = !DILocation(scope: !{scope}, inlinedAt: !{})", location - 2).unwrap();
        writeln!(text, "@a{n} = alias void (), ptr @{}", if n < length { format!("a{}", n + 1) } else { "f".into() })
            .unwrap();
    }
    let printed =
        std::thread::Builder::new().stack_size(256 << 10).spawn(|| reprint(text)).unwrap().join().unwrap().unwrap();
    assert_eq!(printed.matches("inlinedAt").count(), length);
}
