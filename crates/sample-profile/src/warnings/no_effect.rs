//! Saying why a profile changed nothing.

use optsim_ir::{GlobalId, Module};
use optsim_profile::sample::SampleProfile;

use crate::matching::identities::{OPT_IN, symbol};

/// The warning for a run in which no sample applied. `candidate` is a function that had samples and asked for them.
pub(crate) fn explain(module: &Module, profile: &SampleProfile, candidate: Option<GlobalId>) -> String {
    let names = profile.names();
    let has_samples = |&function: &GlobalId| {
        let root = names.find(names.shorten(symbol(module, function))).and_then(|name| profile.root(name));
        root.is_some_and(|root| profile[root].total > 0)
    };
    let profiled = module.definitions().map(|(function, _)| function).find(has_samples);
    let cause = match (candidate, profiled) {
        (Some(function), _) if profile.is_probe_based() => format!(
            "'{}' has samples, but not for the probes that it has; check that the profile is of this source",
            module.name(function)
        ),
        (Some(function), _) => format!(
            "'{}' has samples, but no debug location at their offsets from the line of its DISubprogram; \
             check that the profile is of this source, and run 'add-discriminators' first if it has discriminators",
            module.name(function)
        ),
        (None, Some(function)) => format!(
            "'{}' has samples, but lacks the attribute \"{OPT_IN}\" or shares its name with another function once \
             suffixes are dropped; compile with -fprofile-sample-use, or add the attribute",
            module.name(function)
        ),
        (None, None) => "it has samples for no function that the module defines; \
                         check that it is of this program, and that its names are mangled as the module's are"
            .to_owned(),
    };
    format!("the sample profile matched nothing: {cause}")
}
