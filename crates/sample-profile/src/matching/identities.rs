//! Which function of the module is which name in the profile.

use optsim_ir::{GlobalId, Module, SecondaryMap};
use optsim_profile::sample::{Name, SampleProfile, SuffixPolicy, Symbol};

/// The attribute by which a function asks for samples.
pub(crate) const OPT_IN: &str = "use-sample-profile";
const SUFFIX_POLICY: &str = "sample-profile-suffix-elision-policy";

pub(crate) fn opts_in(module: &Module, function: GlobalId) -> bool {
    module.function(function).attrs.function(module).string(module, OPT_IN).is_some()
}

/// A function's symbol, with the policy that the function asks for. Without one, all after the first dot is dropped.
pub(crate) fn symbol(module: &Module, function: GlobalId) -> Symbol<'_> {
    let policy = match module.function(function).attrs.function(module).string(module, SUFFIX_POLICY) {
        Some(policy) if policy == "selected" => SuffixPolicy::Selected,
        Some(policy) if policy == "none" => SuffixPolicy::None,
        _ => SuffixPolicy::All,
    };
    Symbol { text: module.name(function), policy }
}

/// A callee's symbol. It may come from debug information, where there is no function to ask for a policy.
pub(crate) fn callee_symbol(text: &[u8]) -> Symbol<'_> {
    Symbol { text, policy: SuffixPolicy::Selected }
}

/// A function that is to be annotated.
#[derive(Clone, Copy)]
pub(crate) struct Identity {
    /// Its shortened symbol.
    pub(crate) name: Name,
    /// Whether the profile has that name anywhere: as a function, an inlinee or the target of a call.
    pub(crate) is_mentioned: bool,
}

#[derive(Clone, Copy, Default)]
enum Owner {
    #[default]
    Nobody,
    One(GlobalId),
    /// Several symbols shorten to the name, so none can be trusted with it.
    Disputed,
}

pub(crate) struct Identities {
    annotated: SecondaryMap<GlobalId, Option<Identity>>,
    owners: SecondaryMap<Name, Owner>,
}

impl Identities {
    /// Matches the two up. The profile learns the names that it lacked, so that every function has one.
    pub(crate) fn new(module: &Module, profile: &mut SampleProfile) -> Self {
        // Compilers mark the functions to annotate. A module with no marks at all was written by hand, and means all.
        let all_opt_in = !module.functions().any(|function| opts_in(module, function));
        let names_in_file = profile.names().iter().len();

        let mut identities = Self { annotated: SecondaryMap::new(), owners: SecondaryMap::new() };
        let named = || module.functions().filter(|&function| !module.name(function).is_empty());
        for function in named() {
            let name = profile.add_name(profile.names().shorten(symbol(module, function)));
            let owner = &mut identities.owners[name];
            *owner = if matches!(owner, Owner::Nobody) { Owner::One(function) } else { Owner::Disputed };
            if module.body(function).is_some() && (all_opt_in || opts_in(module, function)) {
                let is_mentioned = (name.as_u32() as usize) < names_in_file;
                identities.annotated[function] = Some(Identity { name, is_mentioned });
            }
        }
        for function in named() {
            if let Some(exact) = profile.names().find(module.name(function)) {
                identities.owners[exact] = Owner::One(function);
            }
        }
        identities
    }

    /// How the profile knows a function, if that is one to annotate.
    pub(crate) fn of(&self, function: GlobalId) -> Option<Identity> {
        self.annotated[function]
    }

    /// The functions to annotate, in the module's order.
    pub(crate) fn all(&self) -> impl Iterator<Item = (GlobalId, Identity)> {
        self.annotated.iter().filter_map(|(function, identity)| Some((function, (*identity)?)))
    }

    /// Whether no function of the module answers to a name.
    pub(crate) fn is_unclaimed(&self, name: Name) -> bool {
        matches!(self.owners[name], Owner::Nobody)
    }

    /// Has a function answer to its former name, in the place of its present one.
    pub(crate) fn rename(&mut self, function: GlobalId, name: Name, former: Name) {
        // Where several have the same former name, the others keep their own, so that each is still annotated.
        if self.is_unclaimed(former) {
            self.owners[name] = Owner::Nobody;
            self.owners[former] = Owner::One(function);
        }
    }

    /// The function that a name stands for, if that is one to annotate.
    pub(crate) fn function_named(&self, name: Name) -> Option<GlobalId> {
        let Owner::One(function) = self.owners[name] else { return None };
        self.of(function).map(|_| function)
    }
}
