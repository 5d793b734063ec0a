//! Fills a random graph with instructions, and keeps track of which values each may use.

use fastrand::Rng;

use super::graph::Graph;
use super::{COUNTS, Plan, TYPES, VECTOR, one_in, pick};

struct Value {
    name: String,
    ty: &'static str,
    block: usize,
}

pub(super) struct Writer<'a> {
    pub(super) rng: &'a mut Rng,
    pub(super) plan: &'a Plan,
    /// The function's place in the module.
    pub(super) function: usize,
    graph: &'a Graph,
    values: Vec<Value>,
    /// The block that is being written, and its lines so far.
    block: usize,
    lines: String,
}

/// The blocks of one function.
pub(super) fn text(rng: &mut Rng, plan: &Plan, function: usize) -> String {
    let graph = &Graph::new(rng);
    let params = plan.signatures[function].params.iter().enumerate();
    let values = params.map(|(index, ty)| Value { name: format!("%p{index}"), ty, block: 0 }).collect();
    let mut writer = Writer { rng, plan, function, graph, values, block: 0, lines: String::new() };

    // A phi's operands can only be chosen once all its predecessors have been written.
    let (mut blocks, mut phis) = (Vec::new(), Vec::new());
    for block in 0..graph.successors.len() {
        writer.block = block;
        for _ in 0..writer.rng.usize(..3) {
            if block == 0 {
                let ty = pick(writer.rng, &["i32", "%pair", "[8 x i64]", "[2000 x i8]"]);
                writer.define("ptr", format!("alloca {ty}"));
            } else if graph.predecessors(block).count() > 1 {
                let ty = pick(writer.rng, &TYPES);
                phis.push(Value { name: writer.declare(ty), ty, block });
            }
        }
        (0..pick(writer.rng, &[0, 1, 2, 3, 5, 8, 20])).for_each(|_| writer.instruction());
        writer.terminator();
        blocks.push(std::mem::take(&mut writer.lines));
    }
    for phi in phis {
        let choices: Vec<_> = (0..blocks.len()).map(|from| writer.operand_in(from, phi.ty)).collect();
        let edges: Vec<_> =
            graph.predecessors(phi.block).map(|from| format!("[ {}, %b{from} ]", choices[from])).collect();
        blocks[phi.block].insert_str(0, &format!("  {} = phi {} {}\n", phi.name, phi.ty, edges.join(", ")));
    }
    blocks.iter().enumerate().map(|(block, lines)| format!("b{block}:\n{lines}")).collect()
}

impl Writer<'_> {
    pub(super) fn line(&mut self, text: String) {
        self.lines += &format!("  {text}\n");
    }

    fn declare(&mut self, ty: &'static str) -> String {
        let name = format!("%v{}", self.values.len());
        self.values.push(Value { name: name.clone(), ty, block: self.block });
        name
    }

    /// Writes an instruction, and gives the name of its result.
    pub(super) fn define(&mut self, ty: &'static str, text: String) -> String {
        let name = self.declare(ty);
        self.line(format!("{name} = {text}"));
        name
    }

    /// Mostly a value that is available here, and otherwise a constant.
    pub(super) fn operand(&mut self, ty: &str) -> String {
        self.operand_in(self.block, ty)
    }

    fn operand_in(&mut self, block: usize, ty: &str) -> String {
        let is_usable = |value: &&Value| value.ty == ty && self.graph.dominates(value.block, block);
        let usable: Vec<_> = self.values.iter().filter(is_usable).collect();
        if usable.is_empty() || one_in(self.rng, 6) { self.constant(ty) } else { pick(self.rng, &usable).name.clone() }
    }

    pub(super) fn constant(&mut self, ty: &str) -> String {
        let choices: &[&str] = match ty {
            "i1" => &["true", "false"],
            "ptr" => &["null", "@state", "@state", "@table", "getelementptr inbounds (i8, ptr @table, i64 4)", "@f0"],
            "double" => &["0.0", "1.0", "-2.5"],
            VECTOR => &["zeroinitializer", "<i32 1, i32 2, i32 3, i32 4>"],
            _ => &["0", "0", "1", "1", "-1", "2", "3", "4", "7", "100"],
        };
        pick(self.rng, choices).to_owned()
    }

    /// `, !prof ...` with this many weights, or nothing. Only sampled calls have a single weight.
    pub(super) fn weights(&mut self, count: usize) -> String {
        let is_wanted =
            if count == 1 { self.plan.profile == Some("SampleProfile") } else { self.plan.profile.is_some() };
        if is_wanted == one_in(self.rng, 8) {
            return String::new();
        }
        let weights: String = (0..count).map(|_| format!(", i32 {}", pick(self.rng, &COUNTS))).collect();
        format!(", !prof !{{!\"branch_weights\"{weights}}}")
    }

    fn terminator(&mut self) {
        let (block, result) = (self.block, self.plan.signatures[self.function].result);
        let text = match self.graph.successors[block][..] {
            [] if block > 0 && one_in(self.rng, 4) => {
                pick(self.rng, &["unreachable", "call void @fail()\n  unreachable"]).to_owned()
            }
            [] if result == "void" => "ret void".to_owned(),
            [] => format!("ret {result} {}", self.operand(result)),
            [next] if one_in(self.rng, 3) => {
                let (call, cleanup) = (self.call().1, self.call().1);
                self.line(format!("invoke {call} to label %b{next} unwind label %u{block}\nu{block}:"));
                self.line(format!("%e{block} = landingpad {{ ptr, i32 }} cleanup"));
                self.line(format!("call {cleanup}"));
                format!("resume {{ ptr, i32 }} %e{block}")
            }
            [next] => format!("br label %b{next}"),
            [if_true, if_false] => {
                let condition = if one_in(self.rng, 4) { self.operand("i1") } else { self.comparison() };
                format!("br i1 {condition}, label %b{if_true}, label %b{if_false}{}", self.weights(2))
            }
            [default, ref targets @ ..] => {
                let step = pick(self.rng, &[1, 1, 3, 7, 40]);
                let cases: String =
                    targets.iter().zip(0..).map(|(to, n)| format!("i32 {}, label %b{to} ", n * step)).collect();
                let weights = self.weights(targets.len() + 1);
                format!("switch i32 {}, label %b{default} [ {cases}]{weights}", self.operand("i32"))
            }
        };
        self.line(text);
    }
}
