//! How often each function is used. The last call to a local function earns a bonus, and an unused one is deleted.

use optsim_ir::{Body, ConstId, Constant, GlobalId, Module, Value};
use rustc_hash::FxHashSet;

/// For each global, the number of operands that name it, directly or inside a constant.
///
/// Constants have no use lists, so whoever changes a body reports the operands that came and went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionUses {
    counts: Vec<u32>,
    recorded: Option<Vec<(GlobalId, i32)>>,
}

/// By how much some edits have changed the counts.
#[derive(Debug)]
pub struct UseChanges(Box<[(GlobalId, i32)]>);

impl FunctionUses {
    /// Counts the uses in every body, initializer and alias.
    pub fn of(module: &Module) -> Self {
        let mut uses = Self { counts: vec![0; module.global_bound()], recorded: None };
        for (_, global) in module.globals() {
            global.operands().for_each(|operand| uses.add(module, &[operand.into()]));
        }
        for (_, body) in module.definitions() {
            uses.add_body(module, body);
        }
        uses
    }

    /// How many uses a function has.
    #[inline]
    pub fn count(&self, function: GlobalId) -> u32 {
        self.counts.get(function.index()).copied().unwrap_or(0)
    }

    /// Notes new operands.
    #[inline]
    pub fn add(&mut self, module: &Module, operands: &[Value]) {
        self.adjust(module, operands, 1);
    }

    /// Notes operands that are gone.
    #[inline]
    pub fn remove(&mut self, module: &Module, operands: &[Value]) {
        self.adjust(module, operands, -1);
    }

    /// Notes a whole new body.
    pub fn add_body(&mut self, module: &Module, body: &Body) {
        body.all_insts().for_each(|inst| self.add(module, body.operands(inst)));
    }

    /// Notes that a whole body is gone.
    pub fn remove_body(&mut self, module: &Module, body: &Body) {
        body.all_insts().for_each(|inst| self.remove(module, body.operands(inst)));
    }

    /// Notes that a function is gone, with its body and all else that it names.
    pub fn remove_function(&mut self, module: &Module, function: GlobalId) {
        module.body(function).into_iter().for_each(|body| self.remove_body(module, body));
        module.global(function).operands().for_each(|operand| self.remove(module, &[operand.into()]));
    }

    /// Keeps the changes from now on, for [`Self::stop_recording`].
    pub fn start_recording(&mut self) {
        self.recorded = Some(Vec::new());
    }

    /// The sum of the changes that were kept.
    pub fn stop_recording(&mut self) -> UseChanges {
        let mut changes = self.recorded.take().unwrap_or_default();
        changes.sort_unstable_by_key(|(global, _)| *global);
        let sums = changes.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|(_, by)| by).sum()));
        UseChanges(sums.filter(|(_, by)| *by != 0).collect())
    }

    /// Notes that the edits behind `changes` are made again.
    pub fn repeat(&mut self, changes: &UseChanges) {
        changes.0.iter().for_each(|&(global, change)| self.adjust_global(global, change));
    }

    #[inline]
    fn adjust(&mut self, module: &Module, operands: &[Value], change: i32) {
        for constant in operands.iter().filter_map(|operand| operand.as_const()) {
            match module.constant(constant) {
                Constant::Global(global) => self.adjust_global(*global, change),
                other if other.operands().is_empty() => {}
                _ => self.adjust_inside(module, constant, change),
            }
        }
    }

    /// Folding can build constants that share parts many times over, so each part is entered once.
    fn adjust_inside(&mut self, module: &Module, constant: ConstId, change: i32) {
        let (mut pending, mut seen) = (vec![constant], FxHashSet::default());
        while let Some(constant) = pending.pop() {
            for &part in module.constant(constant).operands() {
                match module.constant(part) {
                    Constant::Global(global) => self.adjust_global(*global, change),
                    other if !other.operands().is_empty() && seen.insert(part) => pending.push(part),
                    _ => {}
                }
            }
        }
    }

    #[inline]
    fn adjust_global(&mut self, global: GlobalId, change: i32) {
        self.recorded.iter_mut().for_each(|recorded| recorded.push((global, change)));
        if global.index() >= self.counts.len() {
            self.counts.resize(global.index() + 1, 0);
        }
        self.counts[global.index()] = self.counts[global.index()].saturating_add_signed(change);
    }
}
