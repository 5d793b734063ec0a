//! Generated inputs that each grow in one way, to show that time and memory grow no faster.

mod code;
mod heap;
mod samples;

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::stopwatch::{Invocation, Pair};

pub(super) struct Shape {
    pub(super) name: &'static str,
    /// The smaller size. It is large enough that starting the process is a small part of the time.
    size: usize,
    generate: fn(usize) -> Generated,
    /// Split at spaces. `PROFILE` stands for the profile's path.
    flags: &'static str,
}

struct Generated {
    ir: String,
    profile: String,
}

impl From<String> for Generated {
    fn from(ir: String) -> Self {
        Self { ir, profile: String::new() }
    }
}

const INLINE: &str = "-passes=require<profile-summary>,cgscc(inline)";
const SAMPLE: &str = "-passes=sample-profile -sample-profile-file=PROFILE";
const MEMPROF_USE: &str = "-passes=memprof-use<profile-filename=PROFILE>";
const DISAMBIGUATE: &str = "-passes=memprof-context-disambiguation";

pub(super) const SHAPES: &[Shape] = &[
    Shape { name: "functions", size: 5_000, generate: code::functions, flags: INLINE },
    Shape { name: "functions-in-a-chain", size: 2_000, generate: code::chain, flags: INLINE },
    Shape { name: "blocks", size: 10_000, generate: code::diamonds, flags: INLINE },
    Shape { name: "blocks-in-loops", size: 10_000, generate: code::loops, flags: INLINE },
    Shape { name: "blocks-of-a-switch", size: 10_000, generate: code::switch, flags: INLINE },
    Shape { name: "blocks-into-a-phi", size: 10_000, generate: code::phi, flags: INLINE },
    Shape { name: "blocks-cut-off-from-a-phi", size: 10_000, generate: code::ladder, flags: INLINE },
    Shape { name: "calls-into-a-phi", size: 5_000, generate: code::calls_into_phi, flags: INLINE },
    Shape { name: "calls-in-one-block", size: 10_000, generate: code::calls, flags: INLINE },
    Shape { name: "calls-that-unwind-to-a-phi", size: 5_000, generate: code::invokes, flags: INLINE },
    Shape { name: "calls-of-one-callee", size: 10_000, generate: code::callers, flags: INLINE },
    Shape { name: "sample-records", size: 5_000, generate: samples::functions, flags: SAMPLE },
    Shape { name: "sample-records-in-one-function", size: 6_000, generate: samples::lines, flags: SAMPLE },
    Shape { name: "sample-records-inlined", size: 6_000, generate: samples::inlined_calls, flags: SAMPLE },
    Shape { name: "heap-records", size: 2_000, generate: heap::records, flags: MEMPROF_USE },
    Shape { name: "heap-records-of-one-allocation", size: 2_000, generate: heap::stacks, flags: MEMPROF_USE },
    Shape { name: "contexts-of-one-allocation", size: 5_000, generate: heap::callers, flags: DISAMBIGUATE },
    Shape { name: "contexts-of-many-allocations", size: 4_000, generate: heap::allocations, flags: DISAMBIGUATE },
    Shape { name: "contexts-with-mixed-hints", size: 4_000, generate: heap::mixed_hints, flags: DISAMBIGUATE },
    Shape { name: "contexts-that-are-deep", size: 5_000, generate: heap::deep, flags: DISAMBIGUATE },
];

impl Shape {
    /// Writes the input at both sizes into `folder`.
    pub(super) fn invocations(&self, driver: &Path, folder: &Path) -> Result<Pair> {
        fs::create_dir_all(folder)?;
        let at_size = |size: usize| -> Result<_> {
            let Generated { ir, profile } = (self.generate)(size);
            let (ir_path, profile_path) = (folder.join(format!("{size}.ll")), folder.join(format!("{size}.profile")));
            fs::write(&ir_path, format!("target triple = \"x86_64-unknown-linux-gnu\"\n{ir}"))?;
            fs::write(&profile_path, profile)?;
            let flags =
                self.flags.split(' ').map(|flag| flag.replace("PROFILE", &profile_path.to_string_lossy()).into());
            Ok(Invocation { program: driver.to_owned(), args: flags.chain([ir_path.into()]).collect() })
        };
        Ok(Pair { numerator: at_size(10 * self.size)?, denominator: at_size(self.size)? })
    }
}

/// The texts for 0 to `count`, each on lines of its own.
fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| text(index) + "\n").collect()
}

/// What a module needs to have line tables.
const COMPILE_UNIT: &str = r#"
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "shape.cpp", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
"#;

/// A function with line tables, which starts at line 1. `number` is its own in the module.
fn located_function(name: &str, number: usize, body: &str) -> String {
    let scope = scope(number);
    format!(
        "define void @{name}(i1 %c) \"use-sample-profile\" !dbg {scope} {{\n{body}\n  ret void\n}}
{scope} = distinct !DISubprogram(name: \"{name}\", file: !1, line: 1, unit: !0)\n"
    )
}

/// The attachment that puts an instruction `offset` lines into the function with this `number`.
fn location(number: usize, offset: usize) -> String {
    format!("!dbg !DILocation(line: {}, column: 1, scope: {})", offset + 1, scope(number))
}

/// Numbered after the nodes of [`COMPILE_UNIT`].
fn scope(number: usize) -> String {
    format!("!{}", number + 3)
}
