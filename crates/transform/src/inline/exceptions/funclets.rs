//! Windows-style exceptions, whose handlers are funclets that nest in one another.
//!
//! All unwinding out of one funclet must go to one place. So a call in a funclet that is known to unwind to another
//! pad of the callee is left a call: it can't really throw.

use std::iter::successors;

use optsim_ir::{AttrKind, Body, Inst, InstId, Module, Op, TypeId, Value};
use rustc_hash::FxHashMap;

use super::unwind::Handler;
use crate::inline::Inlining;

/// For the pads whose exit is known, whether it leads to another pad of the same function.
struct Exits(FxHashMap<InstId, bool>);

fn parent_pad(body: &Body, pad: InstId) -> Option<InstId> {
    body.operands(pad).first()?.as_inst()
}

/// The pad of the funclet that a call says it stands in.
fn funclet_of(module: &Module, body: &Body, call: InstId) -> Option<InstId> {
    let (_, operands) = body.call_site(call)?.bundles(module).find(|(tag, _)| module.symbol_text(*tag) == "funclet")?;
    operands.first()?.as_inst()
}

impl Exits {
    /// An edge that unwinds leaves every funclet up to the one that its target stands in.
    fn of(module: &Module, body: &Body, terminators: impl Iterator<Item = InstId>) -> Self {
        let mut exits = FxHashMap::default();
        for terminator in terminators {
            let operands = body.operands(terminator);
            let (from, to) = match body[terminator].op {
                Op::CleanupRet => (operands[0].as_inst(), operands.get(1)),
                Op::CatchSwitch { unwinds_to_caller: false } => (Some(terminator), operands.get(1)),
                Op::Invoke(_) => (funclet_of(module, body, terminator), operands.last()),
                _ => continue,
            };
            let target = to.and_then(|to| body.first_non_phi(to.as_block()?));
            let stays_in = target.and_then(|target| parent_pad(body, target));
            let left = successors(from, |pad| parent_pad(body, *pad)).take(body.inst_count());
            for pad in left.take_while(|pad| Some(*pad) != stays_in) {
                exits.insert(pad, target.is_some());
            }
        }
        Self(exits)
    }

    /// Whether unwinding out of a pad stays within the function. A pad with no exit of its own has its parent's.
    fn is_local(&self, body: &Body, pad: Option<InstId>) -> bool {
        let mut outwards = successors(pad, |pad| parent_pad(body, *pad)).take(body.inst_count());
        outwards.find_map(|pad| self.0.get(&pad)) == Some(&true)
    }
}

impl Inlining<'_> {
    pub(super) fn route_to_funclet(&mut self, handler: &Handler) {
        let blocks = self.new_blocks();
        let exits = Exits::of(self.module, self.body, blocks.iter().map(|block| self.terminator(*block)));
        for &block in &blocks {
            let terminator = self.terminator(block);
            let mut operands = self.body.operands(terminator).to_vec();
            match self.body[terminator].op {
                Op::CleanupRet if operands.len() == 1 => {}
                Op::CatchSwitch { unwinds_to_caller: true } if !exits.is_local(self.body, operands[0].as_inst()) => {
                    self.body[terminator].op = Op::CatchSwitch { unwinds_to_caller: false };
                }
                _ => continue,
            }
            operands.insert(1, handler.block.into());
            self.body.set_operands(terminator, &operands);
            self.add_edge(block, handler);
        }
        for block in blocks {
            self.invoke_calls(block, handler, |this, call| {
                !exits.is_local(this.body, funclet_of(this.module, this.body, call))
            });
        }
    }

    /// Where the inlined call stood in a funclet, the copy's calls and outermost pads now do.
    pub(crate) fn nest_in_funclet(&mut self) {
        let Some(outer) = funclet_of(self.module, self.body, self.request.call) else { return };
        let leaves_callee = |inst| self.body[inst].op == Op::CleanupRet && self.body.operands(inst).len() == 1;
        let impossible = Some(self.new_insts(leaves_callee)).filter(|found| {
            let terminators = self.body.blocks().filter_map(|block| self.body.terminator(block));
            let old = terminators.filter(|terminator| terminator.index() < self.copies.first_inst);
            !found.is_empty() && Exits::of(self.module, self.body, old).is_local(self.body, Some(outer))
        });
        for inst in impossible.into_iter().flatten() {
            self.body[inst] = Inst::new(Op::Unreachable, TypeId::VOID).at(self.body[inst].location);
            self.body.truncate_operands(inst, 0);
        }

        let tag = self.module.symbol("funclet");
        for inst in self.new_insts(|_| true) {
            if matches!(self.body[inst].op, Op::CatchSwitch { .. } | Op::CleanupPad)
                && parent_pad(self.body, inst).is_none()
            {
                self.body.set_operand(inst, 0, outer);
            } else if self.needs_funclet(inst) {
                self.edit_bundles(inst, |bundles| bundles.push((tag, vec![Value::Inst(outer)])));
            }
        }
    }

    /// Whether an instruction is a real call that names no funclet yet.
    fn needs_funclet(&self, inst: InstId) -> bool {
        let module = &*self.module;
        self.body.call_site(inst).is_some_and(|site| {
            let stays_intrinsic =
                |callee| module.function(callee).intrinsic.is_some() && !module.name(callee).starts_with(b"llvm.objc.");
            let is_quiet = module.call_has(&site, AttrKind::NoUnwind)
                && module.as_function(site.callee).is_some_and(stays_intrinsic);
            !is_quiet && funclet_of(module, self.body, inst).is_none()
        })
    }
}
