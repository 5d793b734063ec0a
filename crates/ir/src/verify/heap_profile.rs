//! The shapes of `!memprof` and `!callsite`.

use super::{Verifier, require};
use crate::{InstId, KnownAttachment, MdId, MdValue};

impl Verifier<'_> {
    pub(super) fn check_heap_profile(&self, inst: InstId) -> Result<(), String> {
        let [memprof, callsite] =
            [KnownAttachment::MemProf, KnownAttachment::Callsite].map(|kind| self.body.attachment(inst, kind));
        if memprof.or(callsite).is_none() {
            return Ok(());
        }
        require(self.body[inst].op.call().is_some(), "only a call can have `!memprof` or `!callsite`")?;
        callsite.into_iter().try_for_each(|stack| self.check_call_stack(stack))?;
        let Some(memprof) = memprof else { return Ok(()) };
        require(self.module.md_operands(memprof).len() > 0, "`!memprof` needs at least one context")?;
        self.module.md_operands(memprof).try_for_each(|context| self.check_heap_context(context))
    }

    fn check_heap_context(&self, context: MdValue) -> Result<(), String> {
        const SHAPE: &str =
            r#"each context in `!memprof` is a call stack and a hint, as in `!{!{i64 1, i64 2}, !"cold"}`"#;
        let module = self.module;
        let mut fields = module.md_operands(context.as_node().ok_or(SHAPE)?);
        self.check_call_stack(fields.next().and_then(MdValue::as_node).ok_or(SHAPE)?)?;
        let hint = fields.next().and_then(|hint| module.md_string(hint)).ok_or(SHAPE)?;
        if !["cold", "notcold", "hot"].iter().any(|known| hint == known) {
            return Err(format!("unknown hint {hint:?} in `!memprof`; it can be \"cold\", \"notcold\" or \"hot\""));
        }
        let is_size = |field: MdValue| field.as_node().is_some_and(|pair| self.count_integers(pair) == Some(2));
        require(fields.all(is_size), "after a hint in `!memprof` come only sizes, each a context's id and its bytes")
    }

    fn check_call_stack(&self, stack: MdId) -> Result<(), String> {
        let frames =
            self.count_integers(stack).ok_or("a call stack is a list of stack ids, as in `!{i64 1, i64 2}`")?;
        require(frames > 0, "this call stack is empty; it needs at least the id of the call itself")
    }

    /// The length of a node that holds nothing but integers.
    fn count_integers(&self, node: MdId) -> Option<usize> {
        self.module.md_operands(node).try_fold(0, |count, value| self.module.md_u64(value).map(|_| count + 1))
    }
}
