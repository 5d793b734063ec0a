//! What `optsim report` gathers, and how `optsim doctor` exits. `cargo xtask browser` tests the page itself.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use optsim::report::Report;
use optsim::{Options, Session, Source};
use tempfile::TempDir;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)
}

/// The report on the example with both its profiles. Its source is at hand, as people save it, and has markup in it.
fn shop() -> Report {
    let folder = TempDir::new().unwrap();
    let lines = (1..=9).map(|line| format!("line {line} </script>\r\n"));
    fs::write(folder.path().join("shop.cpp"), format!("\u{FEFF}{}", lines.collect::<String>())).unwrap();
    let directory = format!("directory: \"{}\"", folder.path().display());
    let ir = fs::read_to_string(fixture("example/shop.ll")).unwrap().replace("directory: \"\"", &directory);

    let mut options = Options::default();
    options.sample.file = Some(fixture("example/shop.prof"));
    let input = Source::new("shop.ll", ir).parse().unwrap();
    Session::new().report(&input, &options, Some(&fixture("example/shop.yaml"))).unwrap().report
}

#[test]
fn the_hottest_misses_come_first() {
    let sites = shop().sites;
    let order = sites.iter().map(|each| (each.ruling.inlined, each.site.location.as_ref().unwrap().line));
    assert_eq!(Vec::from_iter(order), [(false, 7), (false, 6), (true, 3), (true, 8), (true, 3)]);
}

#[test]
fn a_tree_has_the_work_of_the_loader_and_of_the_inliner() {
    let serve = shop().functions.into_iter().find(|function| &*function.name == "serve").unwrap();
    let tree = serve.tree.iter().map(|node| (node.depth, &*node.callee));
    assert_eq!(Vec::from_iter(tree), [(0, "total"), (1, "tax")]);
    assert_eq!((serve.before, serve.after), (8, Some(9)));
}

#[test]
fn source_lines_have_their_samples() {
    let source = shop().source;
    let samples = [Some(1010), Some(1000), Some(1000), None, Some(1000), Some(10), Some(1000), Some(1000)];
    assert_eq!(Vec::from_iter(source.iter().map(|line| line.samples)), samples);
    assert_eq!(source[0].text, "line 1 </script>");
}

#[test]
fn probes_give_their_counts_to_the_lines_of_their_blocks() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.c"), "code\n".repeat(30)).unwrap();
    let directory = format!("directory: \"{}\"", folder.path().display());
    let ir =
        fs::read_to_string(fixture("sample-profile/probes/nested.ll")).unwrap().replace("directory: \"\"", &directory);

    let mut options = Options::default();
    options.sample.file = Some(fixture("sample-profile/probes/nested.prof"));
    options.pipeline.passes = "pseudo-probe,sample-profile".into();
    let source =
        Session::new().report(&Source::new("a.ll", ir).parse().unwrap(), &options, None).unwrap().report.source;
    let sampled = source.iter().filter_map(|line| Some((line.place.line, line.samples?)));
    assert_eq!(Vec::from_iter(sampled), [(11, 800), (21, 1000), (22, 800), (23, 1000)]);
}

#[test]
fn the_page_has_the_clones_and_no_markup_but_its_own() {
    let page = shop().to_html();
    assert!(page.contains(r#"[1,"new_order","memprof.1","cold","cold",640]"#));
    assert_eq!(page.matches("</script>").count(), 2);
}

#[test]
fn a_strict_doctor_gives_its_answer_and_then_fails() {
    let mut doctor = Command::new(env!("CARGO_BIN_EXE_optsim"));
    doctor.arg("doctor").arg(fixture("example/shop.ll")).arg("--profile").arg(fixture("doctor/shifted.prof"));
    let (lenient, strict) = (doctor.output().unwrap(), doctor.arg("--strict").output().unwrap());
    assert_eq!((lenient.status.code(), strict.status.code()), (Some(0), Some(1)));
    assert!(strict.stdout == lenient.stdout && String::from_utf8(strict.stdout).unwrap().contains("shifted by 2"));
}
