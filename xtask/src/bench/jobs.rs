//! What is timed beside opt, and the command line of each side.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{fmt, thread};

use anyhow::Result;

use super::stopwatch::{Invocation, Pair};
use super::subjects::{Origin, Subject};
use crate::tools::regex;

/// Jobs that are run alike and share their goals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Group {
    /// Both sides read text, run one pass and print the module.
    Pass,
    /// The same, for another format of profile.
    Format,
    /// The same, for a heap profile in YAML. opt cannot read one, so llvm-profdata converts it first.
    Yaml,
    /// The same, through the library.
    Library,
    /// opt is given bitcode, and neither side prints.
    Bitcode,
    /// A question, beside one run of opt that has the same passes and prints no module.
    Command,
    /// A sweep, beside a run of opt for each of its points, on all cores.
    Sweep,
}

/// Each side's arguments are split at spaces. `{EXTENSION}` stands for that file of the subject, and `CALLEE` for a
/// function that the inliner rules on.
pub(super) struct Job {
    pub(super) group: Group,
    name: &'static str,
    ours: &'static str,
    theirs: &'static str,
}

const fn same(group: Group, name: &'static str, args: &'static str) -> Job {
    Job { group, name, ours: args, theirs: args }
}

const fn pass(name: &'static str, args: &'static str) -> Job {
    same(Group::Pass, name, args)
}

const fn format(name: &'static str, args: &'static str) -> Job {
    same(Group::Format, name, args)
}

const fn command(name: &'static str, ours: &'static str, theirs: &'static str) -> Job {
    Job { group: Group::Command, name, ours, theirs }
}

const READ: &str = "{ready.ll} -passes=verify";
const INLINE: &str = "{ready.ll} -passes=cgscc(inline)";
const REMARKS: &str = "{ready.ll} -passes=cgscc(inline) -pass-remarks=inline -pass-remarks-missed=inline";
const SAMPLE: &str = "{early.ll} -passes=sample-profile -sample-profile-file={prof}";
const MEMPROF_USE: &str = "{ready.ll} -passes=memprof-use<profile-filename={memprof}>";

pub(super) const JOBS: &[Job] = &[
    pass("read-print", READ),
    pass("inline", INLINE),
    pass("inline-remarks", REMARKS),
    pass("inline-remarks-yaml", "{ready.ll} -passes=cgscc(inline) -pass-remarks-output=/dev/null"),
    pass("inline-sampled", "{sampled.ll} -passes=require<profile-summary>,cgscc(inline)"),
    pass("always-inline", "{ready.ll} -passes=always-inline"),
    pass("inliner-wrapper", "{ready.ll} -passes=inliner-wrapper"),
    pass("module-inline", "{ready.ll} -passes=module-inline"),
    pass("add-discriminators", "{front.ll} -passes=add-discriminators"),
    pass("pseudo-probe", "{front.ll} -passes=pseudo-probe"),
    pass("pseudo-probe-update", "{probed.ll} -passes=pseudo-probe-update"),
    pass("sample-profile", SAMPLE),
    pass("memprof-use", MEMPROF_USE),
    pass("disambiguation", "{matched.ll} -passes=memprof-context-disambiguation -supports-hot-cold-new"),
    format("sample-binary", "{early.ll} -passes=sample-profile -sample-profile-file={binary}"),
    format("sample-extbinary", "{early.ll} -passes=sample-profile -sample-profile-file={extbinary}"),
    format("sample-compressed", "{early.ll} -passes=sample-profile -sample-profile-file={afdo}"),
    format("sample-probes", "{probed.ll} -passes=sample-profile -sample-profile-file={probed.prof}"),
    format("sample-contexts", "{probed.ll} -passes=sample-profile -sample-profile-file={context.prof}"),
    format(
        "sample-stale",
        "{early.ll} -passes=sample-profile -sample-profile-file={stale.prof} -salvage-stale-profile",
    ),
    format("heap-v2", "{ready.ll} -passes=memprof-use<profile-filename={v2.memprof}>"),
    format("heap-v3", "{ready.ll} -passes=memprof-use<profile-filename={v3.memprof}>"),
    format("heap-v4", "{ready.ll} -passes=memprof-use<profile-filename={v4.memprof}>"),
    Job {
        group: Group::Yaml,
        name: "memprof-use",
        ours: "{ready.ll} -passes=memprof-use<profile-filename={memprof.yaml}>",
        theirs: MEMPROF_USE,
    },
    same(Group::Library, "read-print", READ),
    same(Group::Library, "inline-remarks", REMARKS),
    same(Group::Library, "sample-profile", SAMPLE),
    Job { group: Group::Bitcode, name: "inline", ours: INLINE, theirs: "{ready.bc} -passes=cgscc(inline)" },
    command("why", "why {ready.ll} --callee CALLEE", INLINE),
    command("diff", "diff {ready.ll} --b=-inline-threshold=500", INLINE),
    command("doctor-sample", "doctor {early.ll} --profile {prof}", SAMPLE),
    command("doctor-heap", "doctor {ready.ll} --profile {memprof}", MEMPROF_USE),
    command("report", "report {ready.ll} -o /dev/null", INLINE),
    command("remarks", "remarks {ready.ll} -passes=cgscc(inline)", REMARKS),
    command("features", "features {ready.ll}", INLINE),
    command(
        "contexts",
        "contexts {ready.ll} --profile {memprof}",
        "{ready.ll} -passes=memprof-use<profile-filename={memprof}>,memprof-context-disambiguation \
         -supports-hot-cold-new",
    ),
    Job {
        group: Group::Sweep,
        name: "thresholds",
        ours: "sweep {ready.ll} -passes=cgscc(inline) --vary inline-threshold=0..990:10",
        theirs: "{ready.bc} -passes=cgscc(inline) -disable-verify",
    },
];

/// A shell script that runs the command in its arguments at each of the sweep's thresholds. `$0` is how many at once.
const SWEEP_SCRIPT: &str = r#"seq 0 10 990 | xargs -P "$0" -I % "$@" -inline-threshold=%"#;

/// A shell script that has `$0` convert the profile `$1`, and then runs the command in its other arguments.
const CONVERSION_SCRIPT: &str = r#""$0" merge "$1" -o /dev/null && shift && "$@""#;

/// The programs that are timed.
pub(super) struct Binaries {
    pub(super) opt: PathBuf,
    pub(super) profdata: PathBuf,
    pub(super) driver: PathBuf,
    /// A program that uses the library.
    pub(super) example: PathBuf,
}

impl Job {
    /// Whether `subject` has all the files that the job reads.
    pub(super) fn applies_to(&self, subject: &Subject<'_>) -> bool {
        // llvm-profdata would take 17 GB.
        if self.group == Group::Yaml && matches!(subject.origin, Origin::Tenfold(_)) {
            return false;
        }
        files_named(self.ours).chain(files_named(self.theirs)).all(|extension| subject.has(extension))
    }

    pub(super) fn invocations(&self, subject: &Subject<'_>, binaries: &Binaries) -> Result<Pair> {
        let (our_output, their_output) = match self.group {
            Group::Pass | Group::Format | Group::Yaml | Group::Library => ("-S", "-S"),
            Group::Bitcode => ("-disable-output", "-disable-output"),
            Group::Command | Group::Sweep => ("", "-disable-output"),
        };
        let program = if self.group == Group::Library { &binaries.example } else { &binaries.driver };
        let ours = Invocation { program: program.clone(), args: expand([self.ours, our_output], subject)? };
        let opt = Invocation { program: binaries.opt.clone(), args: expand([self.theirs, their_output], subject)? };
        let opt = match self.group {
            Group::Sweep => in_script(SWEEP_SCRIPT, [thread::available_parallelism()?.to_string().into()], opt),
            Group::Yaml => in_script(
                CONVERSION_SCRIPT,
                [binaries.profdata.clone().into(), subject.file("memprof.yaml")?.into()],
                opt,
            ),
            _ => opt,
        };
        Ok(Pair { numerator: opt, denominator: ours })
    }
}

/// Runs `script` with `args`, and then `command`, as its arguments.
fn in_script(script: &str, args: impl IntoIterator<Item = OsString>, command: Invocation) -> Invocation {
    let args = ["-c".into(), script.into()].into_iter().chain(args).chain([command.program.into()]);
    Invocation { program: "sh".into(), args: args.chain(command.args).collect() }
}

fn files_named(args: &str) -> impl Iterator<Item = &str> {
    regex!(r"\{(.*?)\}").captures_iter(args).map(|found| found.extract::<1>().1[0])
}

fn expand(args: [&str; 2], subject: &Subject<'_>) -> Result<Vec<OsString>> {
    let expand_word = |word: &str| {
        let expanded = match files_named(word).next() {
            Some(extension) => word.replace(&format!("{{{extension}}}"), &subject.file(extension)?.to_string_lossy()),
            None if word == "CALLEE" => subject.callee()?,
            None => word.to_owned(),
        };
        Ok(expanded.into())
    };
    args.into_iter().flat_map(str::split_whitespace).map(expand_word).collect()
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", format!("{:?}", self.group).to_lowercase(), self.name)
    }
}
