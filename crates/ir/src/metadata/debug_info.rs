//! Typed views of the debug information that passes read.

use std::iter::successors;

use bstr::BStr;

use super::{Key, MdId, Node, NodeKind};
use crate::Context;

/// A `DILocation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The line, or 0 for none.
    pub line: u32,
    /// The column, or 0 for none.
    pub column: u16,
    /// A subprogram, or a lexical block inside one.
    pub scope: MdId,
    /// The location of the call that this code was inlined through.
    pub inlined_at: Option<MdId>,
    /// Whether LLVM keeps it apart from equal locations.
    pub distinct: bool,
    /// `isImplicitCode`.
    pub implicit_code: bool,
    /// `atomGroup`, which marks the instructions of one source-level step.
    pub atom_group: u32,
    /// `atomRank`.
    pub atom_rank: u8,
}

impl Location {
    /// A plain location.
    pub fn new(line: u32, column: u16, scope: MdId, inlined_at: Option<MdId>) -> Self {
        Self { line, column, scope, inlined_at, distinct: false, implicit_code: false, atom_group: 0, atom_rank: 0 }
    }
}

/// A `DISubprogram`.
#[derive(Clone, Copy, Debug)]
pub struct Subprogram<'a> {
    /// The node.
    pub id: MdId,
    /// The name in the source, which may be empty.
    pub name: &'a BStr,
    /// The mangled name, which may be empty.
    pub linkage_name: &'a BStr,
    /// The line that profiles count from.
    pub line: u32,
    /// The line of the opening brace.
    pub scope_line: u32,
}

impl<'a> Subprogram<'a> {
    /// The name that profiles know it by: the mangled one, where there is one.
    pub fn symbol_name(&self) -> &'a BStr {
        if self.linkage_name.is_empty() { self.name } else { self.linkage_name }
    }
}

impl Context {
    /// A location.
    ///
    /// # Panics
    /// On another kind of node. In a verified module, `!dbg` on an instruction and `inlinedAt` are locations.
    #[inline]
    pub fn location(&self, id: MdId) -> Location {
        self.as_location(id).expect("the node is a location")
    }

    /// A location, then each call that it was inlined through, from the innermost out.
    pub fn inline_stack(&self, id: MdId) -> impl Iterator<Item = Location> {
        successors(Some(self.location(id)), |location| location.inlined_at.map(|call| self.location(call)))
    }

    /// The subprogram that a scope is, or lies in. In a verified module, every location's scope has one.
    pub fn subprogram(&self, scope: MdId) -> Option<Subprogram<'_>> {
        let mut id = scope;
        loop {
            let node = self.node(id)?;
            match node.kind {
                NodeKind::Subprogram => return Some(self.view_subprogram(id, node)),
                NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => id = node.reference(Key::Scope)?,
                _ => return None,
            }
        }
    }

    fn view_subprogram<'a>(&'a self, id: MdId, node: Node) -> Subprogram<'a> {
        Subprogram {
            id,
            name: self.md_field_string(node, Key::Name),
            linkage_name: self.md_field_string(node, Key::LinkageName),
            line: node.number(Key::Line),
            scope_line: node.number(Key::ScopeLine),
        }
    }

    /// The whole, encoded discriminator of a location.
    pub fn discriminator(&self, location: Location) -> u32 {
        let scope = self.node(location.scope).filter(|scope| scope.kind == NodeKind::LexicalBlockFile);
        scope.map_or(0, |scope| scope.number(Key::Discriminator))
    }

    /// The `filename` of a scope's file, where it has a file.
    pub fn filename(&self, scope: MdId) -> Option<&BStr> {
        let file = self.node(self.node(scope)?.reference(Key::File)?)?;
        Some(self.md_field_string(file, Key::Filename))
    }
}
