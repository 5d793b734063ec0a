//! Random small modules for the inliner. They are valid IR that is never run, and mix the things that its rules name.

mod body;
mod graph;
mod instructions;

use std::fmt::{self, Write};

use fastrand::Rng;

type Result<T> = std::result::Result<T, fmt::Error>;

/// No target, then x86-64 and AArch64, each with some values for `target-features`.
const TARGETS: [(&str, &[&str]); 3] = [
    ("", &["+a"]),
    ("x86_64-unknown-linux-gnu", &["+sse4.2", "+avx2"]),
    ("aarch64-unknown-linux-gnu", &["+crc", "+lse"]),
];

const PROFILES: [Option<&str>; 4] = [None, None, Some("InstrProf"), Some("SampleProfile")];
/// Under the summary below these are cold, cold, neither, hot and hot.
const COUNTS: [u32; 5] = [0, 1, 30, 400, 100_000];

const TYPES: [&str; 12] = ["i1", "i8", "i32", "i32", "i32", "i64", "i64", "ptr", "ptr", "ptr", "double", VECTOR];
const VECTOR: &str = "<4 x i32>";

const LINKAGES: [&str; 8] = ["", "", "", "internal", "internal", "internal", "linkonce_odr", "weak"];
const ATTRIBUTES: [&str; 9] = [
    "inlinehint",
    "inlinehint",
    "cold",
    "optsize",
    "minsize optsize",
    "noinline",
    "alwaysinline",
    "nounwind",
    "noduplicate",
];

const PRELUDE: &str = r"
%pair = type { i32, i64 }
@table = internal constant [4 x i32] [i32 0, i32 1, i32 7, i32 -1], align 4
@state = global [8 x i64] zeroinitializer, align 8
declare void @use(ptr)
declare void @warn(i32) cold
declare void @fail() noreturn
declare i32 @peek(ptr) nounwind willreturn memory(read)
declare i32 @strcmp(ptr, ptr)
declare double @sqrt(double)
declare i32 @personality(...)
";

const SUMMARY: &str = r#"
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !{!{!"ProfileFormat", !"KIND"}, !{!"TotalCount", i64 1000000},
  !{!"MaxCount", i64 100000}, !{!"MaxInternalCount", i64 100000}, !{!"MaxFunctionCount", i64 100000},
  !{!"NumCounts", i64 50}, !{!"NumFunctions", i64 8},
  !{!"DetailedSummary", !{!{i32 990000, i64 300, i32 10}, !{i32 999999, i64 2, i32 40}}}}}
"#;

/// The function `@fN`, where N is its place in the module.
struct Signature {
    result: &'static str,
    params: Vec<&'static str>,
}

/// What the bodies of one module share.
struct Plan {
    signatures: Vec<Signature>,
    profile: Option<&'static str>,
}

/// The module that a seed stands for.
pub fn random_module(seed: u64) -> String {
    module_text(&mut Rng::with_seed(seed)).expect("a string takes any text")
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn one_in(rng: &mut Rng, times: u32) -> bool {
    rng.u32(..times) == 0
}

fn module_text(rng: &mut Rng) -> Result<String> {
    let (triple, features) = pick(rng, &TARGETS);
    let signature = |rng: &mut Rng| Signature {
        result: if one_in(rng, 4) { "void" } else { pick(rng, &TYPES) },
        params: (0..rng.usize(..5)).map(|_| pick(rng, &TYPES)).collect(),
    };
    let signatures = (0..rng.usize(3..9)).map(|_| signature(rng)).collect();
    let plan = Plan { signatures, profile: pick(rng, &PROFILES) };

    let mut text = format!("target triple = \"{triple}\"\n{PRELUDE}");
    for (index, Signature { result, params }) in plan.signatures.iter().enumerate() {
        let params: Vec<_> = params.iter().enumerate().map(|(index, ty)| format!("{ty} %p{index}")).collect();
        write!(text, "\ndefine {} {result} @f{index}({})", pick(rng, &LINKAGES), params.join(", "))?;
        if one_in(rng, 3) {
            write!(text, " {}", pick(rng, &ATTRIBUTES))?;
        }
        if one_in(rng, 12) {
            write!(text, " \"target-features\"=\"{}\"", pick(rng, features))?;
        }
        text += " personality ptr @personality";
        if plan.profile.is_some() && !one_in(rng, 6) {
            write!(text, " !prof !{{!\"function_entry_count\", i64 {}}}", pick(rng, &COUNTS))?;
        }
        writeln!(text, " {{\n{}}}", body::text(rng, &plan, index))?;
    }
    Ok(text + &plan.profile.map_or(String::new(), |kind| SUMMARY.replace("KIND", kind)))
}
