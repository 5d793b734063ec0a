//! Reading sample profiles: every format, files as they are saved, and damaged ones.

use std::fmt::Write;

use optsim_profile::sample::{MAX_INLINE_DEPTH, ReadOptions, SampleProfile, SamplesId, SuffixPolicy, Symbol};
use optsim_profile::{Guid, Position};

const BINARY_FORMATS: [&str; 9] =
    ["binary", "extbinary", "compressed", "md5", "split", "vtables", "partial", "symbols", "flow-sensitive"];

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../fixtures/sample-profile/formats/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read(bytes: impl AsRef<[u8]>) -> SampleProfile {
    SampleProfile::read(bytes.as_ref(), &ReadOptions::default()).unwrap()
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    SampleProfile::read(bytes.as_ref(), &ReadOptions::default()).unwrap_err().to_string()
}

fn root(profile: &SampleProfile, function: &str) -> Option<SamplesId> {
    profile.root(profile.names().find(function.as_bytes())?)
}

/// A tree on one line, with GUIDs for names so that hashed profiles compare equal too.
fn describe(profile: &SampleProfile, id: SamplesId) -> String {
    let samples = &profile[id];
    let mut text = format!("{}:{}:{}", profile.names().guid(samples.function), samples.total, samples.head);
    for line in samples.lines() {
        let mut targets: Vec<_> =
            samples.targets_at(line.place).iter().map(|to| (profile.names().guid(to.callee), to.count)).collect();
        targets.sort();
        write!(text, " {}: {} {targets:?}", line.place, line.count).unwrap();
    }
    for inlinee in samples.inlinees() {
        write!(text, " {}: ({})", inlinee.place, describe(profile, inlinee.samples)).unwrap();
    }
    text
}

fn forest(profile: &SampleProfile) -> Vec<String> {
    let mut trees: Vec<_> = profile.roots().map(|id| describe(profile, id)).collect();
    trees.sort();
    trees
}

#[test]
fn every_format_holds_the_same_samples() {
    let text = read(file("text.prof"));
    assert_eq!((text.roots().count(), text.summary().total_count), (3, 2270));
    for format in BINARY_FORMATS {
        let profile = read(file(&format!("{format}.afdo")));
        assert_eq!(forest(&profile), forest(&text), "{format}");
        assert_eq!(profile.summary().cutoffs, text.summary().cutoffs, "{format}");
        assert_eq!(profile.summary().is_partial, format == "partial");
        assert_eq!(profile.symbol_list().is_some(), format == "symbols");
        assert_eq!(profile.is_flow_sensitive(), format == "flow-sensitive");
    }
}

#[test]
fn an_index_limits_reading_to_the_needed_functions() {
    let needed = [Symbol { text: b"left.llvm.7", policy: SuffixPolicy::Selected }];
    let options = ReadOptions { needed: Some(&needed), ..ReadOptions::default() };
    for format in ["extbinary", "compressed", "md5", "split"] {
        let profile = SampleProfile::read(&file(&format!("{format}.afdo")), &options).unwrap();
        assert_eq!(profile.roots().collect::<Vec<_>>(), [root(&profile, "left").unwrap()], "{format}");
        assert_eq!(profile.summary().num_functions, 3);
    }
}

#[test]
fn a_file_as_it_is_saved_reads_as_the_clean_one() {
    let clean = String::from_utf8(file("text.prof")).unwrap();
    let saved = format!("\u{FEFF}{}", clean.replace(": ", ":\t").replace('\n', " \t\r\n\t\r\n # note\r\n").trim_end());
    assert_eq!(forest(&read(saved)), forest(&read(clean)));
}

#[test]
fn repeated_and_unordered_records_add_up() {
    let scattered = "f:5:1\n 2: 3 g:1\n 1: h:2\n  1: 2\nf:7:1\n 1: h:1\n  1: 1\n 2: 4 g:2\n 0: 2\n";
    assert_eq!(forest(&read(scattered)), forest(&read("f:12:2\n 0: 2\n 2: 7 g:3\n 1: h:3\n  1: 3\n")));
}

#[test]
fn names_may_have_colons_and_spaces() {
    let profile = read("a::b:9:1\n 1: 9 view<std::allocator<char> >:7 f<char *>:2\n");
    let targets = profile[root(&profile, "a::b").unwrap()].targets().iter();
    let targets: Vec<_> = targets.map(|target| (profile.names().guid(target.callee), target.count)).collect();
    assert_eq!(targets, [(Guid::of("f<char *>"), 2), (Guid::of("view<std::allocator<char> >"), 7)]);
}

#[test]
fn a_recursive_inlinee_merges_into_its_own_ancestor() {
    let mut profile = read("f:7:0\n 1: 4\n 2: f:3\n  1: 2\n  2: f:1\n   1: 1\n");
    let f = root(&profile, "f").unwrap();
    profile.merge(f, profile[f].inlinees()[0].samples);
    assert_eq!(forest(&profile), forest(&read("f:10:0\n 1: 6\n 2: f:4\n  1: 3\n  2: f:1\n   1: 1\n")));
}

#[test]
fn faults_in_text_are_located() {
    for (text, expected) in [
        ("f:1\n", "line 1, column 1: expected `NAME:TOTAL:HEAD`; a function's samples"),
        ("f:1:x\n", "line 1, column 5: expected an entry count, found `x`"),
        (" 1: 5\n", "line 1, column 2: expected `NAME:TOTAL:HEAD`, not indented"),
        ("f:1:1\n\t1: 5\n", "line 2, column 1: a tab makes the nesting ambiguous"),
        ("f:1:1\n 1:\n", "line 2, column 4: expected a count"),
        ("f:1:1\n 1: 5 g\n", "line 2, column 7: expected a call target"),
        ("f:1:1\n 65536: 5\n", "line 2, column 2: a line offset is at most 65535"),
        ("f:1:1\n 1: 99999999999999999999\n", "line 2, column 5: 99999999999999999999 is too large for a count"),
        ("[f:1 @ g:1:1\n", "line 1, column 1: expected `[CALLER:OFFSET @ NAME]`"),
        ("[f]:1:1\ng:1:1\n", "line 2, column 1: either every header"),
        ("[f]:1:1\n 1: g:1\n", "line 2, column 5: a context has no inlined callees"),
        ("f:1:1\n !Hash: 5\n", "line 2, column 2: expected `!CFGChecksum"),
    ] {
        assert!(refusal(text).starts_with(expected), "{text:?} gives {}", refusal(text));
    }
}

#[test]
fn other_kinds_of_profile_are_named() {
    assert!(
        refusal("---\nHeapProfileRecords:\n").contains("this is a heap profile; use it with `-passes='memprof-use")
    );
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| (1..=depth).fold("f:1:1\n".to_owned(), |text, level| text + &" ".repeat(level) + "1: f:1\n");
    let deepest = read(nested(MAX_INLINE_DEPTH));
    assert_eq!(deepest.estimated_entries(root(&deepest, "f").unwrap()), 1);
    assert!(refusal(nested(MAX_INLINE_DEPTH + 1)).contains("nest deeper than the limit of 1000"));
}

#[test]
fn decompressed_size_is_limited() {
    let mut bytes = file("compressed.afdo");
    let first_section = usize::from(bytes[34]);
    bytes[first_section..][..5].copy_from_slice(&[0xFF, 0xFF, 0xFF, 0xFF, 0x7F]);
    assert_eq!(
        refusal(bytes),
        format!("offset {first_section}: compressed sections expand past the limit of 1024 MiB")
    );
}

#[test]
fn a_truncated_profile_gives_an_offset() {
    let bytes = file("compressed.afdo");
    for length in 9..bytes.len() {
        let error = SampleProfile::read(&bytes[..length], &ReadOptions::default()).unwrap_err();
        assert!(matches!(error.position, Position::Offset(offset) if offset <= length), "{length}: {error}");
    }
}

#[test]
fn no_damaged_byte_causes_a_panic() {
    let needed = ["main", "left"].map(|name| Symbol { text: name.as_bytes(), policy: SuffixPolicy::All });
    let options = ReadOptions { needed: Some(&needed), ..ReadOptions::default() };
    for name in BINARY_FORMATS.map(|format| format!("{format}.afdo")).into_iter().chain(["text.prof".into()]) {
        let clean = file(&name);
        let mut refused = 0;
        for at in 0..clean.len() {
            for byte in [0, 1, b' ', b':', b'\n', 0x7F, 0x80, 0xFF] {
                let mut bytes = clean.clone();
                bytes[at] = byte;
                refused += usize::from(SampleProfile::read(&bytes, &options).is_err());
            }
            refused += usize::from(SampleProfile::read(&clean[..at], &options).is_err());
        }
        assert!(refused > clean.len(), "{name}");
    }
}

#[test]
fn a_checksum_makes_a_profile_probe_based() {
    for name in ["probes.prof", "probes.afdo"] {
        let profile = SampleProfile::read(&file(name), &ReadOptions::default()).unwrap();
        assert!(profile.is_probe_based());
        assert_eq!(Vec::from_iter(profile.roots().map(|root| profile[root].checksum)), [0xFFFF_FFFF]);
    }
}
