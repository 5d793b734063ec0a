//! The events of an assessment explain its verdict exactly, on every call in the fixtures.

use std::error::Error;
use std::fs;

use optsim_analysis::{FrequencyCache, FunctionUses, Hotness, HotnessOptions};
use optsim_inline_cost::{CostModel, CostOptions, Event, NoBenefitAnalysis, Scene, Site, Verdict};
use optsim_ir::Module;
use optsim_profile::SummaryKind;
use optsim_tests::{files_ending, workspace_root};

/// The verdict and the events of each direct call to a defined function.
fn assess_all(module: &Module, options: &CostOptions) -> Vec<(Verdict, Vec<Event>)> {
    let (hotness, frequencies) = (Hotness::of(module, &HotnessOptions::default()), FrequencyCache::new(module));
    let scene =
        Scene { module, uses: &FunctionUses::of(module), hotness: Some(&hotness), frequencies: Some(&frequencies) };
    let mut model = CostModel::new(module, options.clone());
    let mut results = Vec::new();
    for (caller, body) in module.definitions() {
        let site = |call| Some(Site { caller, call, callee: module.called_function(body, call)? });
        for site in body.all_insts().filter_map(site).filter(|site| module.body(site.callee).is_some()) {
            let mut events = Vec::new();
            let assessment = model.assess(&scene, site, &mut events);
            // A new model has nothing left over from other walks, and nobody listening.
            assert_eq!(assessment, CostModel::new(module, options.clone()).assess(&scene, site, &mut ()));
            results.push((assessment.verdict, events));
        }
    }
    results
}

#[test]
fn events_add_up_to_the_verdict() -> Result<(), Box<dyn Error>> {
    let settings = [
        CostOptions::default(),
        CostOptions { threshold: Some(0), ..CostOptions::default() },
        CostOptions {
            threshold: Some(i32::MAX),
            instruction_cost: i32::MAX,
            full_cost: true,
            ..CostOptions::default()
        },
        CostOptions { threshold: Some(i32::MIN), call_penalty: i32::MIN, full_cost: true, ..CostOptions::default() },
    ];
    let mut weighed = 0;
    for path in files_ending(&workspace_root().join("fixtures/inline-cost"), ".ll")? {
        let module = optsim_grammar::parse(fs::read(&path)?).expect("the fixture is valid").module;
        for (verdict, events) in settings.iter().flat_map(|options| assess_all(&module, options)) {
            let Verdict::Weighed { cost, threshold } = verdict else { continue };
            let totals = events.iter().fold((0, 0), |(cost, threshold), event| match event {
                Event::Cost(_, change) => (cost + change, threshold),
                Event::Threshold(_, change) => (cost, threshold + change),
                _ => (cost, threshold),
            });
            assert_eq!(totals, (cost.into(), threshold.into()), "in {}", path.display());
            weighed += 1;
        }
    }
    assert!(weighed > 100);
    Ok(())
}

#[test]
fn events_say_that_a_sample_profile_rules_out_cost_benefit_analysis() -> Result<(), Box<dyn Error>> {
    let module = optsim_grammar::parse(fs::read(workspace_root().join("fixtures/inline-cost/benefit-sampled.ll"))?)
        .expect("the fixture is valid")
        .module;
    let (_, events) = &assess_all(&module, &CostOptions::default())[0];
    assert_eq!(events.last(), Some(&Event::Benefit(Err(NoBenefitAnalysis::ProfileKind(SummaryKind::Sample)))));
    Ok(())
}
