//! The uses of the library that the docs show.

use optsim::{Candidate, Command, Error, Session, Source};

const IR: &str = include_str!("../fixtures/experiments/parse.ll");

#[test]
fn a_run_gives_remarks_and_ir() -> Result<(), Error> {
    let outcome = optsim::run(IR, ["-passes=inline", "-pass-remarks=inline"])?;
    assert!(outcome.remarks_text().contains("inlined into 'main'"));
    assert!(outcome.ir().contains("@main("));
    Ok(())
}

#[test]
fn a_closure_is_a_policy() -> Result<(), Error> {
    let session = Session::new().with_heuristic(|site: &Candidate| site.cost() < 300 || site.is_hot());
    let options = Command::parse(["-passes=inline", "-pass-remarks=inline"])?.options;
    let outcome = session.run(Source::new("parse.ll", IR).parse()?, &options)?;
    assert!(outcome.remarks_text().contains("inlined by policy"));
    Ok(())
}
