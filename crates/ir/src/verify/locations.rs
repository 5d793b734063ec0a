//! The rules for debug locations: scopes lead to a subprogram, and `inlinedAt` chains end.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use smallvec::SmallVec;

use crate::{Fault, GlobalId, InstId, Key, KnownAttachment, MdId, Module, NodeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Broken {
    #[error("this `!dbg`, or an `inlinedAt` behind it, is not a `DILocation`")]
    NotLocation,
    #[error("the scope of this location is not a `DISubprogram`, nor a lexical block inside one")]
    NoSubprogram,
    #[error("the scopes or `inlinedAt`s behind this `!dbg` run in a circle")]
    Circle,
}

/// What a node has passed as.
#[derive(Clone, Copy)]
enum Sort {
    Location = 1,
    Scope,
}

/// Remembers the nodes that have passed, so that each link of a long chain is checked once.
pub(super) struct Locations<'a> {
    module: &'a Module,
    passed: Vec<AtomicU8>,
}

impl<'a> Locations<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        Self { module, passed: (0..module.metadata_bound()).map(|_| AtomicU8::new(0)).collect() }
    }

    #[inline]
    pub(super) fn check(&self, location: MdId) -> Result<(), Broken> {
        self.check_chain(location, Sort::Location, |id| {
            let location = self.module.as_location(id).ok_or(Broken::NotLocation)?;
            self.check_scope(location.scope).and(Ok(location.inlined_at))
        })
    }

    pub(super) fn check_scope(&self, scope: MdId) -> Result<(), Broken> {
        self.check_chain(scope, Sort::Scope, |id| match self.module.node(id) {
            Some(node) if node.kind == NodeKind::Subprogram => Ok(None),
            Some(node) if matches!(node.kind, NodeKind::LexicalBlock | NodeKind::LexicalBlockFile) => {
                node.reference(Key::Scope).ok_or(Broken::NoSubprogram).map(Some)
            }
            _ => Err(Broken::NoSubprogram),
        })
    }

    /// `step` checks one link, and gives the next.
    #[inline]
    fn check_chain(
        &self,
        first: MdId,
        sort: Sort,
        step: impl Fn(MdId) -> Result<Option<MdId>, Broken>,
    ) -> Result<(), Broken> {
        let (mut next, mut links) = (Some(first), SmallVec::<MdId, 8>::new());
        while let Some(id) = next.filter(|id| self.passed[id.index()].load(Relaxed) != sort as u8) {
            links.push(id);
            next = step(id)?;
            if links.len() > self.passed.len() {
                return Err(Broken::Circle);
            }
        }
        links.iter().for_each(|id| self.passed[id.index()].store(sort as u8, Relaxed));
        Ok(())
    }
}

/// Turns each broken location of an instruction into a plain attachment, drops the debug records beside a broken one,
/// and describes the first. It does nothing if there is a circle, which stays an error.
pub(super) fn set_aside_broken(module: &mut Module) -> Option<Fault> {
    let locations = Locations::new(module);
    let mut found = Vec::new();
    for (function, body) in module.definitions() {
        for inst in body.all_insts() {
            let own = body[inst].location.and_then(|location| locations.check(location).err());
            let of_record = body.debug_records(inst).find_map(|record| locations.check(record.location).err());
            match own.or(of_record) {
                Some(Broken::Circle) => return None,
                Some(broken) => found.push(BrokenAt { function, inst, broken, is_own: own.is_some() }),
                None => {}
            }
        }
    }
    for BrokenAt { function, inst, is_own, .. } in &found {
        let body = module.body_mut(*function);
        body.clear_debug_records(*inst);
        if *is_own {
            let location = body[*inst].location.take();
            body.set_attachment(*inst, KnownAttachment::Dbg, location);
        }
    }
    let first = found.first()?;
    let message = format!("{}; it is ignored, with its debug records (places affected: {})", first.broken, found.len());
    Some(Fault::at(module.body(first.function)?.source_offset(first.inst), message))
}

struct BrokenAt {
    function: GlobalId,
    inst: InstId,
    broken: Broken,
    /// Whether the instruction's own location is broken, and not only a record's.
    is_own: bool,
}
