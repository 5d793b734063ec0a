//! What a body calls, and what else it mentions, however deep in constants and in the variables that those name.

use optsim_ir::{Body, ConstId, Constant, GlobalId, GlobalKind, Module, SecondaryMap};

use crate::library_function;

/// That one defined function calls or mentions another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub(super) target: GlobalId,
    pub(super) is_call: bool,
}

/// Finds edges. Each scan has a number, with which it marks what it has seen, so that nothing needs clearing.
#[derive(Clone, Debug)]
pub(super) struct Scanner {
    /// The defined functions that the compiler may add calls to. Every function counts as mentioning them.
    library: Vec<GlobalId>,
    scan: u32,
    seen: SecondaryMap<ConstId, u32>,
    listed: SecondaryMap<GlobalId, u32>,
    pending: Vec<ConstId>,
}

/// The mark of a constant that leads to no defined function, and that no scan need enter again.
const BARREN: u32 = u32::MAX;

impl Scanner {
    pub(super) fn new(module: &Module) -> Self {
        let definitions = module.definitions().map(|(function, _)| function);
        let library = definitions.filter(|function| library_function(module, *function).is_some()).collect();
        Self { library, scan: 0, seen: SecondaryMap::new(), listed: SecondaryMap::new(), pending: Vec::new() }
    }

    pub(super) fn library_edges(&self) -> impl Iterator<Item = Edge> {
        self.library.iter().map(|&target| Edge { target, is_call: false })
    }

    /// A body's calls in order, then what it only mentions.
    pub(super) fn edges(&mut self, module: &Module, body: &Body) -> Vec<Edge> {
        self.scan += 1;
        let mut edges = Vec::new();
        for inst in body.all_insts() {
            let (mut operands, site) = (body.operands(inst), body.call_site(inst));
            if site.is_some() {
                operands = &operands[1..];
            }
            operands.iter().filter_map(|operand| operand.as_const()).for_each(|constant| self.reach(constant));
            match site.map(|site| (module.direct_callee(&site), site.callee.as_const())) {
                Some((Some(callee), _)) => self.list(module, callee, true, &mut edges),
                Some((None, Some(callee))) => self.reach(callee),
                _ => {}
            }
        }
        self.list_mentioned(module, &mut edges);
        edges.extend(self.library_edges().filter(|edge| self.listed[edge.target] != self.scan));
        edges
    }

    /// The functions that other modules can reach.
    pub(super) fn roots(&mut self, module: &Module) -> Vec<GlobalId> {
        self.scan += 1;
        let mut edges = Vec::new();
        let visible = || module.globals().filter(|(_, global)| !global.linkage.is_local());
        let aliased = visible().filter_map(|(_, global)| match global.kind {
            GlobalKind::Alias(target) => module.as_global(target),
            _ => None,
        });
        visible().map(|(id, _)| id).chain(aliased).for_each(|function| self.list(module, function, false, &mut edges));
        module.globals().filter_map(|(_, global)| global.as_variable()?.initializer).for_each(|it| self.reach(it));
        self.list_mentioned(module, &mut edges);
        edges.into_iter().map(|edge| edge.target).collect()
    }

    #[inline]
    fn reach(&mut self, constant: ConstId) {
        if self.seen[constant] < self.scan {
            self.seen[constant] = self.scan;
            self.pending.push(constant);
        }
    }

    #[inline]
    fn list(&mut self, module: &Module, target: GlobalId, is_call: bool, edges: &mut Vec<Edge>) {
        if module.body(target).is_some() && std::mem::replace(&mut self.listed[target], self.scan) != self.scan {
            edges.push(Edge { target, is_call });
        }
    }

    fn list_mentioned(&mut self, module: &Module, edges: &mut Vec<Edge>) {
        while let Some(constant) = self.pending.pop() {
            let mut is_barren = true;
            let mut enter = |this: &mut Self, part| {
                is_barren &= this.seen[part] == BARREN;
                this.reach(part);
            };
            match module.constant(constant) {
                Constant::Global(id) if module.body(*id).is_some() => {
                    self.list(module, *id, false, edges);
                    continue;
                }
                Constant::Global(id) if module.global(*id).as_function().is_some() => {}
                Constant::Global(id) => module.global(*id).operands().for_each(|part| enter(self, part)),
                other => other.operands().iter().for_each(|part| enter(self, *part)),
            }
            if is_barren {
                self.seen[constant] = BARREN;
            }
        }
    }
}
