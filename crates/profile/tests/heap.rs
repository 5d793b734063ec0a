//! Reading heap profiles, in every format and in every state of repair.

use optsim_profile::heap::{CallSite, CallStack, HeapProfile, Record, Usage};
use optsim_profile::{Guid, ProfileError};

const YAML: &str = include_str!("../../../fixtures/memprof/store.yaml");
const VERSION_2: &[u8] = include_bytes!("../../../fixtures/memprof/store.v2.memprof");
const VERSION_3: &[u8] = include_bytes!("../../../fixtures/memprof/store.v3.memprof");
const VERSION_4: &[u8] = include_bytes!("../../../fixtures/memprof/store.v4.memprof");
const EVERY_FORMAT: [&[u8]; 4] = [YAML.as_bytes(), VERSION_2, VERSION_3, VERSION_4];

fn read(bytes: impl AsRef<[u8]>) -> Result<HeapProfile, ProfileError> {
    HeapProfile::read(bytes.as_ref())
}

fn record<'a>(profile: &'a HeapProfile, function: &str) -> Record<CallStack<'a>> {
    profile.record(Guid::of(function)).unwrap().unwrap()
}

#[test]
fn every_format_gives_the_same_records() {
    let yaml = read(YAML).unwrap();
    let first = &record(&yaml, "make").allocations[0];
    assert_eq!(first.usage, Usage { count: 2, bytes: 4096, lifetime: 900_000, access_density: 1 });
    assert!(first.stack.frames().map(|frame| frame.function).eq(["make", "keep", "archive", "main"].map(Guid::of)));

    for bytes in [VERSION_2, VERSION_3, VERSION_4] {
        let indexed = read(bytes).unwrap();
        assert_eq!(indexed.functions().len(), 4);
        assert_eq!(indexed.record(Guid::of("absent")), Ok(None));
        for function in ["make", "keep", "archive"] {
            assert_eq!(record(&indexed, function), record(&yaml, function));
        }
    }
}

#[test]
fn callees_are_kept_by_yaml_and_version_4() {
    let callees = EVERY_FORMAT.map(|bytes| record(&read(bytes).unwrap(), "main").call_sites[0].callees.clone());
    assert_eq!(callees, [vec![Guid::of("archive")], vec![], vec![], vec![Guid::of("archive")]]);
}

#[test]
fn expanding_a_record_copies_no_stack() {
    fn addresses(stack: CallStack<'_>) -> Vec<usize> {
        stack.frames().map(|frame| std::ptr::from_ref(frame).addr()).collect()
    }
    // A stack is too small to hold frames of its own, and every mention of a frame leads to the same memory.
    assert_eq!(size_of::<CallStack<'_>>(), 2 * size_of::<usize>());
    for bytes in EVERY_FORMAT {
        let profile = read(bytes).unwrap();
        let [make, again, keep, archive] = ["make", "make", "keep", "archive"].map(|name| record(&profile, name));
        let inlined_call = addresses(keep.call_sites[0].stack);
        assert_eq!(addresses(archive.call_sites[0].stack), inlined_call);
        assert_eq!(addresses(make.allocations[0].stack)[1..3], inlined_call);
        assert_eq!(addresses(make.allocations[0].stack), addresses(again.allocations[0].stack));
    }
}

#[test]
fn yaml_is_read_as_editors_and_llvm_profdata_save_it() {
    let clean = read(YAML).unwrap();
    let saved = [
        format!("\u{FEFF}{}", YAML.replace('\n', " \t\r\n\r\n")),
        YAML.trim_start_matches("---\n").trim_end_matches("\n...\n").to_owned(),
        format!("---\n# MemProfSummary:\n{YAML}"),
    ];
    for text in saved {
        assert_eq!(record(&read(text).unwrap(), "make"), record(&clean, "make"));
    }
}

/// A line of frames is read apart from the rest of the text, unless an anchor comes before it.
#[test]
fn yaml_means_the_same_after_an_anchor() {
    let outcome = |text: &[u8]| {
        let profile = read(text)?;
        let mut functions = profile.functions();
        functions.sort();
        Ok::<_, ProfileError>(format!("{:?}", Vec::from_iter(functions.into_iter().map(|it| (it, profile.record(it))))))
    };
    let edits =
        ["\n", "\r", "\r\n", " ", "\t", "#", " #", "{", "}", "[", ",", "-", "- ", ":", "'", "\"", "|", "*a", "7", ""];
    let (mut dice, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..2000 {
        let mut body = YAML[YAML.find("HeapProfileRecords").unwrap()..].to_owned();
        for _ in 0..dice.usize(1..3) {
            let at = dice.usize(..body.len() - 1);
            body.replace_range(at..at + dice.usize(..2), edits[dice.usize(..edits.len())]);
        }
        let [plain, anchored] = ["#", "&"].map(|mark| outcome(format!("--- # {mark}\n{body}").as_bytes()));
        assert_eq!(plain, anchored, "{body}");
        accepted += usize::from(plain.is_ok());
    }
    assert!(accepted > 100);
}

#[test]
fn an_alias_repeats_a_whole_stack() {
    let frames =
        ["f", "g", "h"].map(|name| format!("    - {{ Function: {name}, LineOffset: 1, Column: 2 }}\n")).concat();
    let text = format!(
        "HeapProfileRecords:\n- GUID: f\n  CallSites:\n  - Frames:\n{frames}  - Frames: &stack\n{frames}  - Frames: *stack\n"
    );
    let profile = read(text).unwrap();
    let functions = |site: &CallSite<CallStack<'_>>| Vec::from_iter(site.stack.frames().map(|frame| frame.function));
    assert_eq!(
        Vec::from_iter(record(&profile, "f").call_sites.iter().map(functions)),
        [["f", "g", "h"].map(Guid::of); 3]
    );
}

#[test]
fn faults_are_located_and_explained() {
    let error = |text: String| read(text).unwrap_err().to_string();
    let empty_stack = "HeapProfileRecords:\n- GUID: f\n  CallSites:\n  - Frames: []\n";
    let errors = [
        error(empty_stack.to_owned()),
        error(YAML.replace("TotalSize: 64", "Size: 64")),
        error(YAML.replace("GUID: keep", "GUID: 12")),
        error(YAML.replace("Column: 10", "Column: ten")),
        error(YAML.replace("AllocSites", "Allocs")),
        error(YAML.replace("    AllocSites", "\tAllocSites")),
        error("main:10:1\n 1: 10\n".to_owned()),
        read(&VERSION_3[..700]).unwrap_err().to_string(),
    ];
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn damaged_profiles_never_panic() {
    let decode_all = |bytes: &[u8]| {
        let profile = read(bytes)?;
        profile.functions().into_iter().try_for_each(|function| profile.record(function).map(drop))
    };
    for whole in EVERY_FORMAT {
        let mut refused = 0;
        for at in 0..whole.len() {
            let mut mutated = whole.to_vec();
            mutated[at] ^= [0x01, 0x80, 0xFF, 0x10, 0x04][at % 5];
            refused += usize::from(decode_all(&mutated).is_err()) + usize::from(decode_all(&whole[..at]).is_err());
        }
        assert!(refused > whole.len() / 2);
    }
}
