//! `cargo xtask workflow`: holds `optsim doctor` and `optsim prepare` against the corpus.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use optsim::doctor::{Cause, DoctorOptions, Report};
use optsim::prepare::{Stage, Unit};
use optsim::{Options, Session, Source};
use optsim_tests::files_ending;

use crate::corpus;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The corpus
    #[arg(long, value_name = "DIR", default_value_os_t = corpus::default_folder())]
    corpus: PathBuf,
    /// Programs of the corpus, for which `prepare` must write the corpus's IR
    programs: Vec<PathBuf>,
}

pub(crate) fn check(Args { corpus, programs }: Args) -> Result<()> {
    let stems = files_ending(&corpus, ".early.ll")?.into_iter().map(|path| path.with_extension("").with_extension(""));
    let stems: Vec<_> = stems.collect();
    ensure!(!stems.is_empty(), "{} has no programs; run `cargo xtask corpus`", corpus.display());
    let mut failures = 0;
    for stem in &stems {
        for stage in ["early.ll", "ready.ll"] {
            failures += check_doctor(&stem.with_added_extension(stage), stem, &stems)?;
        }
    }
    for source in &programs {
        check_prepare(source, &corpus)?;
    }
    ensure!(failures == 0, "doctor was wrong {failures} times");
    Ok(())
}

/// A program's own profiles fit, its stale one is found to be shifted by 2, and no other program's fits.
fn check_doctor(ir: &Path, own: &Path, stems: &[PathBuf]) -> Result<usize> {
    let (session, input) = (Session::new(), Source::read(ir)?.parse()?);
    let is_shifted = |report: &Report| {
        let largest = report.losses.first().map(|loss| &loss.cause);
        !report.fits && matches!(largest, Some(Cause::ShiftedLines { shift: 2, .. }))
    };
    let mut failures = 0;
    for (stem, kind) in stems.iter().flat_map(|stem| ["prof", "afdo", "memprof", "stale.prof"].map(|kind| (stem, kind)))
    {
        let profile = stem.with_added_extension(kind);
        if !profile.exists() {
            continue;
        }
        let report = session.doctor(&input, &Options::default(), &profile, &DoctorOptions::default())?.report;
        let is_right =
            if stem == own && kind == "stale.prof" { is_shifted(&report) } else { report.fits == (stem == own) };
        if stem == own || !is_right {
            let [ir, profile] = [ir, &profile].map(|path| path.file_name().unwrap_or_default().display().to_string());
            println!(
                "{ir:20} {profile:20} {:5.1}% apply{}",
                100.0 * report.share,
                if is_right { "" } else { "  WRONG" }
            );
        }
        failures += usize::from(!is_right);
    }
    Ok(failures)
}

fn check_prepare(source: &Path, corpus: &Path) -> Result<()> {
    // These lines name the folder in which a tool ran.
    let code = |ir: &str| {
        let lines = ir.lines().filter(|line| !line.starts_with("; ModuleID") && !line.contains("!DIFile("));
        lines.map(String::from).collect::<Vec<_>>()
    };
    let flags = Vec::from_iter(source.extension().is_some_and(|it| it == "cpp").then(|| "-std=c++17".to_owned()));
    let unit = Unit { source: source.canonicalize()?, flags, folder: None };
    for (stage, extension) in [(Stage::SampleLoader, "early.ll"), (Stage::Inliner, "ready.ll")] {
        let path = corpus.join(source.file_stem().unwrap_or_default()).with_added_extension(extension);
        let prepared = String::from_utf8(unit.prepare(stage, &|line| println!("{line}"))?)?;
        ensure!(code(&prepared) == code(&fs::read_to_string(&path)?), "prepare does not write {}", path.display());
    }
    Ok(())
}
