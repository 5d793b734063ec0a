//! Objective-C's `clang.arc.attachedcall`: the caller retains the call's result, or claims it only to release it.
//!
//! With the call gone, each return does that work. It cancels against an autorelease just before the return, or passes
//! to the call that made the object.

use std::iter::successors;

use optsim_ir::{Attr, AttrKind, AttrList, AttrSet, BStr, CastOp, InstId, Op, Signature, TypeId, Value};

use crate::inline::Inlining;

const ATTACHED_CALL: &str = "clang.arc.attachedcall";

/// The runtime functions that return their argument.
const FORWARDING: [&str; 5] = [
    "retain",
    "retainAutoreleasedReturnValue",
    "unsafeClaimAutoreleasedReturnValue",
    "autorelease",
    "autoreleaseReturnValue",
];

impl Inlining<'_> {
    pub(crate) fn retain_results(&mut self) {
        let Some(&[attached]) = self.bundle(ATTACHED_CALL) else { return };
        let retains = self.runtime_name(attached).is_some_and(|name| name == "retainAutoreleasedReturnValue");
        for ret in self.returns() {
            let Some(object) = self.body.operands(ret).first().map(|result| self.object_of(*result)) else { continue };
            let mut before = successors(self.body.previous_inst(ret), |inst| self.body.previous_inst(*inst));
            let last = before.find(|inst| !matches!(self.body[*inst].op, Op::Cast(_)));
            match last
                .filter(|last| matches!(self.body[*last].op, Op::Call(_)) && self.object_of((*last).into()) == object)
            {
                Some(last) if self.is_unused_autorelease(last) => {
                    if !retains {
                        self.call_runtime(last, "release", TypeId::VOID, object);
                    }
                    self.erase(last);
                }
                Some(last) if self.can_take_attached_call(last) => {
                    let tag = self.module.symbol(ATTACHED_CALL);
                    self.edit_bundles(last, |bundles| bundles.push((tag, vec![attached])));
                }
                _ if retains => self.call_runtime(ret, "retain", TypeId::PTR, object),
                _ => {}
            }
        }
    }

    /// What follows `llvm.objc.` in the name of a function.
    fn runtime_name(&self, function: Value) -> Option<&BStr> {
        self.module.name(self.module.as_function(function)?).strip_prefix(b"llvm.objc.").map(BStr::new)
    }

    /// The pointer that `value` is another name for.
    fn object_of(&self, value: Value) -> Value {
        let origin = |value: &Value| match (self.body[value.as_inst()?].op, self.body.operands(value.as_inst()?)) {
            (Op::Cast(CastOp::BitCast), &[source]) => Some(source),
            (Op::Call(_), &[callee, source]) => {
                FORWARDING.iter().any(|name| self.runtime_name(callee) == Some(BStr::new(name))).then_some(source)
            }
            _ => None,
        };
        successors(Some(value), origin).take(self.body.inst_count()).last().unwrap_or(value)
    }

    fn is_unused_autorelease(&self, call: InstId) -> bool {
        !self.body.is_used(call)
            && self.runtime_name(self.body.operands(call)[0]).is_some_and(|name| name == "autoreleaseReturnValue")
    }

    fn can_take_attached_call(&self, call: InstId) -> bool {
        let mut tags = self.body.call_site(call).into_iter().flat_map(|site| site.bundles(self.module));
        self.module.called_intrinsic(self.body, call).is_none()
            && tags.all(|(tag, _)| self.module.symbol_text(tag) != ATTACHED_CALL)
    }

    fn call_runtime(&mut self, before: InstId, name: &str, result: TypeId, object: Value) {
        let flag = |kind| AttrSet::new(self.module, &[Attr::Flag(kind)]);
        let returned = (result != TypeId::VOID).then(|| flag(AttrKind::Returned));
        let attrs = AttrList::new(self.module, flag(AttrKind::NoUnwind), AttrSet::EMPTY, returned.as_slice());
        let signature = Signature { result, params: [TypeId::PTR].as_slice().into(), variadic: false };
        let callee = self.declare(&format!("llvm.objc.{name}"), signature, attrs);
        self.insert_call(before, callee, &[object]);
    }
}
