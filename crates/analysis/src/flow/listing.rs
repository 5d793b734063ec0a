//! The analyses of one function as text, in the form of opt's `print<...>` passes.

use std::fmt::{self, Write};

use optsim_ir::{BlockId, Body, GlobalId, KnownAttachment, Labels, ModRef, Module};

use crate::flow::frequency::{header_weight, solve};
use crate::{BlockFrequencies, BranchProbabilities, ControlFlow, LoopId, Probability, effects};

/// A defined function, ready to be listed.
pub struct Listing<'a> {
    module: &'a Module,
    function: GlobalId,
    body: &'a Body,
    flow: ControlFlow,
    labels: Labels,
}

impl<'a> Listing<'a> {
    /// Analyses a function.
    ///
    /// # Panics
    /// If it has no body.
    pub fn new(module: &'a Module, function: GlobalId) -> Self {
        let body = module.body(function).expect("the function is defined");
        Self { module, function, body, flow: ControlFlow::of(body), labels: Labels::of(module, body) }
    }

    /// Each loop with its blocks, and after it the loops inside it.
    pub fn loops(&self) -> impl fmt::Display {
        fmt::from_fn(|out| {
            let loops = &self.flow.loops;
            writeln!(out, "Loop info for function '{}':", self.module.name(self.function))?;
            // Outermost loops are listed from the last to the first, and inner ones from the first to the last.
            let headed = |block: &BlockId| loops.innermost(*block).filter(|id| loops.header(*id) == *block);
            let (mut pending, mut children) = (Vec::new(), vec![Vec::new(); loops.ids().len()]);
            for id in self.flow.order.iter().filter_map(headed) {
                loops.parent(id).map_or(&mut pending, |parent| &mut children[parent.index()]).push(id);
            }
            while let Some(id) = pending.pop() {
                self.write_loop(out, id)?;
                pending.extend(children[id.index()].iter().rev());
            }
            Ok(())
        })
    }

    fn write_loop(&self, out: &mut fmt::Formatter, id: LoopId) -> fmt::Result {
        let loops = &self.flow.loops;
        let (header, depth) = (loops.header(id), loops.depth(id));
        let kind = if self.is_parallel(id) { "Parallel Loop" } else { "Loop" };
        write!(out, "{}{kind} at depth {depth} containing: ", "    ".repeat(depth as usize - 1))?;
        let mut blocks = loops.blocks(id).to_vec();
        blocks.sort_unstable_by_key(|block| self.flow.place(*block));
        for block in blocks {
            write!(out, "{}%{}", if block == header { "" } else { "," }, self.labels.get(block))?;
            let roles = [
                ("<header>", block == header),
                ("<latch>", self.body.successors(block).any(|to| to == header)),
                ("<exiting>", self.body.successors(block).any(|to| !loops.contains(id, to))),
            ];
            roles.iter().filter(|(_, applies)| *applies).try_for_each(|(role, _)| out.write_str(role))?;
        }
        out.write_char('\n')
    }

    /// Whether a loop has metadata, and each of its memory accesses is marked as independent between rounds.
    fn is_parallel(&self, id: LoopId) -> bool {
        let (body, loops) = (self.body, &self.flow.loops);
        let has = |inst, kind: KnownAttachment| body.attachment(inst, kind).is_some();
        let is_independent = |inst| {
            effects::memory_access(self.module, body, inst) == ModRef::None
                || has(inst, KnownAttachment::AccessGroup)
                || has(inst, KnownAttachment::MemParallelLoopAccess)
        };
        let mut latches = body.predecessors(loops.header(id)).filter(|from| loops.contains(id, *from));
        latches.all(|latch| body.terminator(latch).is_some_and(|branch| has(branch, KnownAttachment::Loop)))
            && loops.blocks(id).iter().flat_map(|block| body.insts(*block)).all(is_independent)
    }

    /// The probability of each edge.
    pub fn probabilities(&self) -> impl fmt::Display {
        fmt::from_fn(|out| {
            let name = self.module.name(self.function);
            writeln!(out, "Printing analysis 'Branch Probability Analysis' for function '{name}':")?;
            writeln!(out, "---- Branch Probabilities ----")?;
            let probabilities = BranchProbabilities::of(self.module, self.body, &self.flow);
            for (from, to) in self.body.blocks().flat_map(|from| self.body.successors(from).map(move |to| (from, to))) {
                let probability = probabilities.between(self.body, from, to);
                let mark = if probability > Probability::new(4, 5) { " [HOT edge]" } else { "" };
                let (from, to) = (self.labels.get(from), self.labels.get(to));
                writeln!(out, "  edge %{from} -> %{to} probability is {probability}{mark}")?;
            }
            Ok(())
        })
    }

    /// The frequency of each block: for one call, as the integer that passes compare, and as a count.
    pub fn frequencies(&self) -> impl fmt::Display {
        fmt::from_fn(|out| {
            let &Self { module, function, body, ref flow, .. } = self;
            let name = module.name(function);
            writeln!(out, "Printing analysis results of BFI for function '{name}':\nblock-frequency-info: {name}")?;
            let reals = solve(module, body, flow);
            let frequencies = BlockFrequencies::from_reals(body, &flow.order, &reals);
            for block in body.blocks() {
                let name = body.name(block);
                let label = if name.inlinings == 0 || name.text.is_empty() {
                    module.text(name.text)
                } else {
                    self.labels.get(block)
                };
                let real = reals.get(flow.place(block) as usize).map_or("0.0".to_owned(), ToString::to_string);
                write!(out, " - {label}: float = {real}, int = {}", frequencies.get(block))?;
                if let Some(count) = frequencies.count(module, function, block) {
                    write!(out, ", count = {count}")?;
                }
                if let Some(weight) = header_weight(module, body, block) {
                    write!(out, ", irr_loop_header_weight = {weight}")?;
                }
                out.write_char('\n')?;
            }
            out.write_char('\n')
        })
    }
}
