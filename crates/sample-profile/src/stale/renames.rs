//! Recognising a function that the profile has under another name.

use indexmap::IndexMap;
use optsim_ir::{GlobalId, Module};
use optsim_profile::sample::Name;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::anchors::{Anchors, Callee, align, calls_among};
use super::base_name::base_name;
use crate::StaleOptions;
use crate::matching::identities::{Identities, callee_symbol, symbol};
use crate::probes::Descriptors;

/// The former name of each function that was recognised.
pub(super) type Renamed = IndexMap<GlobalId, Name, FxBuildHasher>;

/// A function of which the profile knows nothing, and a name that the module does not use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Suspicion {
    function: GlobalId,
    former: Name,
}

pub(super) struct Renames<'a> {
    module: &'a Module,
    identities: &'a Identities,
    options: &'a StaleOptions,
    descriptors: &'a Descriptors,
    newcomers: FxHashMap<Name, GlobalId>,
    verdicts: FxHashMap<Suspicion, bool>,
    found: Renamed,
}

impl<'a> Renames<'a> {
    pub(super) fn new(
        module: &'a Module,
        anchors: &mut Anchors<'_>,
        identities: &'a Identities,
        options: &'a StaleOptions,
        descriptors: &'a Descriptors,
    ) -> Self {
        let mut newcomers = FxHashMap::default();
        let is_wanted = options.salvages_renamed(anchors.profile);
        for (function, _) in module.definitions().filter(|_| is_wanted) {
            let text = anchors.profile.names().shorten(callee_symbol(module.name(function)));
            let (name, own_name) = (anchors.profile.add_name(text), anchors.name_of(symbol(module, function)));
            let was_in_binary = anchors.profile.symbol_list().is_some_and(|symbols| symbols.find(text).is_some());
            if !was_in_binary && !anchors.profile.is_in_name_table(name) && anchors.of_all_copies(own_name).is_none() {
                newcomers.insert(name, function);
            }
        }
        Self {
            module,
            identities,
            options,
            descriptors,
            newcomers,
            verdicts: FxHashMap::default(),
            found: Renamed::default(),
        }
    }

    /// Whether a callee of the module is one of the profile under a new name. If so, that is remembered.
    pub(super) fn recognises(&mut self, anchors: &mut Anchors<'_>, now: Callee, then: Callee) -> bool {
        let Some(suspicion) = self.suspect(now, then) else { return false };
        self.verdicts.get(&suspicion).copied().unwrap_or_else(|| {
            let is_renamed = self.keeps_base_name(anchors, suspicion) || self.keeps_shape(anchors, suspicion);
            self.verdicts.insert(suspicion, is_renamed);
            self.found.extend(is_renamed.then_some((suspicion.function, suspicion.former)));
            is_renamed
        })
    }

    pub(super) fn former_name(&self, function: GlobalId) -> Option<Name> {
        self.found.get(&function).copied()
    }

    pub(super) fn into_found(self) -> Renamed {
        self.found
    }

    fn suspect(&self, now: Callee, then: Callee) -> Option<Suspicion> {
        let (Callee::Named(name), Callee::Named(former)) = (now, then) else { return None };
        let function = *self.newcomers.get(&name)?;
        self.identities.is_unclaimed(former).then_some(Suspicion { function, former })
    }

    /// A C++ symbol changes with the function's parameters or its scope.
    fn keeps_base_name(&self, anchors: &Anchors<'_>, Suspicion { function, former }: Suspicion) -> bool {
        let former = || base_name(anchors.profile.names().text(former)?);
        base_name(self.module.name(function)).is_some_and(|name| Some(name) == former())
    }

    /// Small functions are alike by chance, and are not compared. Renamed callees count only if they are known already.
    fn keeps_shape(&self, anchors: &mut Anchors<'_>, Suspicion { function, former }: Suspicion) -> bool {
        let Some((sketch, body)) = anchors.recall(former).zip(self.module.body(function)) else { return false };
        if body.block_count().min(sketch.places.len()) < self.options.min_blocks as usize {
            return false;
        }
        if anchors.profile.is_probe_based()
            && self.descriptors.checksum_of(self.module, anchors.profile, function) == Some(sketch.checksum)
        {
            return true;
        }
        let (present, recorded) = (anchors.in_module(function), sketch.anchors());
        if calls_among(&present).count().min(recorded.len()) < self.options.min_calls as usize {
            return false;
        }
        let is_known = |suspicion| self.verdicts.get(&suspicion) == Some(&true);
        let pairs =
            align(&present, &recorded, |now, then| now == then || self.suspect(now, then).is_some_and(is_known));
        pairs.len() as f32 / recorded.len() as f32 * 100.0 > self.options.similarity as f32
    }
}
