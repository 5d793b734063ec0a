//! What the questions about runs promise of the sample loader's decisions.

use optsim::why::{ChangeKind, Item, WhyOptions};
use optsim::{Command, Decider, Kind, Session, Source};
use optsim_tests::{Fixture, files_ending, workspace_root};

/// Each run of the sample loader in its fixtures, with the inliner added.
fn loader_runs() -> Vec<Vec<String>> {
    let paths = files_ending(&workspace_root().join("fixtures/sample-profile"), ".ll").unwrap();
    let mut runs: Vec<_> = paths.iter().flat_map(|path| Fixture::read(path).unwrap().runs).collect();
    runs.retain_mut(|args| {
        args.retain(|arg| !arg.starts_with("-pass-remarks"));
        args.push("-pass-remarks=inline".into());
        let passes = args.iter_mut().find(|arg| arg.starts_with("-passes=") && arg.ends_with("sample-profile"));
        passes.map(|passes| passes.push_str(",cgscc(inline)")).is_some() && args[0].ends_with(".ll")
    });
    runs
}

#[test]
fn the_loaders_decisions_are_those_of_a_plain_run() {
    let (mut inlined_by_loader, mut remedies) = (0, 0);
    for args in loader_runs() {
        let Ok(command) = Command::parse(&args) else { continue };
        let inputs = [Source::read(&args[0]).unwrap().parse().unwrap()];
        let plain = |flags: &[String]| {
            let options = Command::parse(args.iter().chain(flags)).unwrap().options;
            let outcome = Session::new().run(inputs[0].clone(), &options).ok()?;
            let passed = outcome.remarks().iter().filter(|remark| remark.kind == Kind::Passed);
            let by_loader = passed.clone().filter(|remark| remark.pass.ends_with("sample-profile-inline"));
            Some((
                by_loader.map(ToString::to_string).collect::<Vec<_>>(),
                passed.count(),
                outcome.decisions().inlined(),
            ))
        };
        let Some((by_loader, remarked, counted)) = plain(&[]) else { continue };
        let wanted = WhyOptions { confirm: 20, ..WhyOptions::default() };
        let sites = Session::new().why(&inputs, &command.options, &wanted).unwrap().report.sites;
        assert_eq!(
            (sites.iter().filter(|site| site.ruling.inlined).count(), counted),
            (remarked, remarked),
            "{args:?}"
        );

        let verdicts = sites.iter().map(|site| site.loader.as_deref().unwrap_or(site));
        let verdicts: Vec<_> = verdicts.filter(|site| site.ruling.pass == Decider::SampleProfile).collect();
        assert_eq!(verdicts.iter().filter(|site| site.ruling.inlined).count(), by_loader.len(), "{args:?}");
        inlined_by_loader += by_loader.len();
        for site in verdicts {
            let sum = |items: &[Item]| items.iter().map(|item| item.amount).reduce(|a, b| a + b);
            assert_eq!(sum(&site.reasons.cost_items), site.ruling.cost);
            assert_eq!(sum(&site.reasons.threshold_items), site.ruling.threshold);
            for change in site.changes.iter().flatten().filter(|change| change.kind == ChangeKind::Flag) {
                assert_ne!(plain(&change.flags).unwrap().0, by_loader, "{args:?} {:?}", change.flags);
                remedies += 1;
            }
        }
    }
    assert!(inlined_by_loader > 50 && remedies > 100, "{inlined_by_loader} {remedies}");
}
