//! Copying a whole function under a new name.

use std::collections::hash_map::Entry;

use optsim_ir::{Context, Field, GlobalId, Key, KnownAttachment, Linkage, Location, MdId, MdValue, Module, NodeKind};
use rustc_hash::FxHashMap;

/// Appends a copy of a defined function, and returns it. Its instructions have the ids that they have in the original.
///
/// No other global may have `name`, and the function must not have the address of a label taken.
pub fn clone_function(module: &mut Module, original: GlobalId, name: &[u8]) -> GlobalId {
    let mut global = module.global(original).clone();
    // The linker may pick the original's comdat, or its real definition, from a module that has no such copy.
    global.comdat = None;
    if global.linkage == Linkage::AvailableExternally {
        global.linkage = Linkage::LinkOnceOdr;
    }
    let mut copier = Copier::default();
    let subprogram = global.subprogram().map(|subprogram| copier.copy_subprogram(module, subprogram, name));
    global.set_attachment(KnownAttachment::Dbg, subprogram);
    let clone = module.add_global(module.add_text(name), global);
    module.edit_body(clone, |module, body| body.for_each_metadata_mut(|node| *node = copier.remap(module, *node)));
    clone
}

/// Copies the metadata that belongs to one function: its subprogram, whatever lies in that, and its assignment ids.
#[derive(Default)]
struct Copier {
    /// What each node seen so far has become, which is itself if it can be shared.
    copies: FxHashMap<MdId, MdId>,
}

impl Copier {
    fn copy_subprogram(&mut self, context: &Context, subprogram: MdId, name: &[u8]) -> MdId {
        let linkage_name = Field { key: Some(Key::LinkageName), value: context.new_md_string(name) };
        let renamed = |id: MdId| {
            let mut fields = context.node(id).map_or_else(Vec::new, |node| node.fields.to_vec());
            match fields.iter_mut().find(|field| field.key == linkage_name.key) {
                Some(field) => *field = linkage_name,
                None => fields.insert(fields.len().min(1), linkage_name),
            }
            fields
        };
        context.add_node(NodeKind::Subprogram, true, |copy| {
            self.copies.insert(subprogram, copy);
            let mut fields = renamed(subprogram);
            for Field { key, value } in &mut fields {
                match (key, value) {
                    (Some(Key::RetainedNodes), MdValue::Node(list)) => *list = self.remap(context, *list),
                    (Some(Key::Declaration), MdValue::Node(declaration)) => {
                        *declaration = context.add_node(NodeKind::Subprogram, false, |_| renamed(*declaration));
                    }
                    _ => {}
                }
            }
            fields
        })
    }

    fn remap(&mut self, context: &Context, root: MdId) -> MdId {
        if let Some(&copy) = self.copies.get(&root) {
            return copy;
        }
        // A node stands for itself until its owners are done, which also ends cycles.
        let mut stack = vec![(root, false)];
        while let Some((node, owners_are_done)) = stack.pop() {
            if owners_are_done {
                self.copies.insert(node, self.rebuild(context, node));
            } else if let Entry::Vacant(unseen) = self.copies.entry(node) {
                unseen.insert(node);
                stack.push((node, true));
                for_each_owner(context, node, |owner| stack.push((owner, false)));
            }
        }
        self.copies[&root]
    }

    /// A copy of `id` if something that it lies in was copied, or else `id`.
    fn rebuild(&self, context: &Context, id: MdId) -> MdId {
        let current = |id| self.copies.get(&id).copied().unwrap_or(id);
        let mut is_stale = false;
        for_each_owner(context, id, |owner| is_stale |= current(owner) != owner);
        match context.node(id) {
            None if is_stale => {
                let old = context.location(id);
                context.add_location(Location {
                    scope: current(old.scope),
                    inlined_at: old.inlined_at.map(current),
                    ..old
                })
            }
            Some(node) if is_stale || node.kind == NodeKind::AssignId => {
                context.add_node(node.kind, node.distinct, |copy| {
                    let mut fields = node.fields.to_vec();
                    for field in &mut fields {
                        if let MdValue::Node(target) = &mut field.value {
                            *target = if *target == id { copy } else { current(*target) };
                        }
                    }
                    fields
                })
            }
            _ => id,
        }
    }
}

/// Visits the nodes through which `id` can belong to a function. Types are shared, so they are not followed.
fn for_each_owner(context: &Context, id: MdId, visit: impl FnMut(MdId)) {
    let Some(node) = context.node(id) else {
        let location = context.location(id);
        return location.inlined_at.into_iter().chain([location.scope]).for_each(visit);
    };
    match node.kind {
        NodeKind::Tuple => node.operands().filter_map(MdValue::as_node).for_each(visit),
        NodeKind::LexicalBlock
        | NodeKind::LexicalBlockFile
        | NodeKind::LocalVariable
        | NodeKind::Label
        | NodeKind::ImportedEntity => node.reference(Key::Scope).into_iter().for_each(visit),
        _ => {}
    }
}
