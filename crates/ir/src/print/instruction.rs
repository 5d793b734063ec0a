//! Instructions and debug records.

use super::locals::Locals;
use super::writer::Writer;
use crate::{
    Access, Body, CallSite, DebugKind, DebugRecord, DebugValue, Flags, Inst, InstId, Op, TailKind, Type, TypeId, Value,
};

/// What goes before the second line of an `invoke` or a `landingpad`.
const CONTINUATION: &str = "\n          ";

pub(super) struct BodyWriter<'a> {
    pub(super) out: Writer<'a>,
    pub(super) body: &'a Body,
    pub(super) locals: &'a Locals,
    pub(super) is_variadic: bool,
}

impl BodyWriter<'_> {
    #[inline]
    fn put(&mut self, text: &str) -> &mut Self {
        self.out.put(text);
        self
    }

    #[inline]
    fn ty(&mut self, ty: TypeId) -> &mut Self {
        self.out.ty(ty);
        self
    }

    #[inline]
    pub(super) fn value(&mut self, value: Value) -> &mut Self {
        match value {
            Value::Const(constant) => self.out.constant(constant),
            Value::Metadata(node) => self.out.node_reference(node),
            Value::MetadataString(string) => self.out.put("!").symbol(string),
            Value::Inst(_) | Value::Param(_) | Value::Block(_) => self.out.put("%").put(self.locals.name(value)),
        };
        self
    }

    #[inline]
    fn typed(&mut self, value: Value) -> &mut Self {
        self.ty(self.body.type_of(self.out.context, value)).put(" ").value(value)
    }

    #[inline]
    fn each(&mut self, values: &[Value], mut write: impl FnMut(&mut Self, Value) -> &mut Self) -> &mut Self {
        for (index, value) in values.iter().enumerate() {
            write(if index > 0 { self.put(", ") } else { self }, *value);
        }
        self
    }

    #[inline]
    fn list(&mut self, values: &[Value]) -> &mut Self {
        self.each(values, Self::typed)
    }

    /// A value in the place of metadata.
    fn as_metadata(&mut self, value: Value) -> &mut Self {
        match value {
            Value::Metadata(_) | Value::MetadataString(_) => self.value(value),
            _ => self.typed(value),
        }
    }

    pub(super) fn inst(&mut self, id: InstId) {
        let inst = &self.body[id];
        let Inst { op, flags, .. } = *inst;
        self.put("  ");
        if inst.ty != TypeId::VOID {
            self.value(id.into()).put(" = ");
        }
        self.out.word(op.call().and_then(|call| call.tail).map(TailKind::keyword)).put(op.keyword());
        self.out.put_if(matches!(op, Op::Load(access) | Op::Store(access) if access.ordering.is_some()), " atomic");
        self.out.put_if(flags.contains(Flags::WEAK), " weak").put_if(flags.contains(Flags::VOLATILE), " volatile");
        self.out.flags_and_predicate(op, flags);
        match self.body.call_site(id) {
            Some(site) => self.call(id, site),
            None => self.operands(inst, self.body.operands(id)),
        };
        if let Some(location) = inst.location {
            self.out.put(", !dbg ").node_reference(location);
        }
        self.out.attachments(", ", self.body.attachments(id));
    }

    fn operands(&mut self, inst: &Inst, operands: &[Value]) -> &mut Self {
        match (inst.op, operands) {
            (Op::Load(access), _) => self.put(" ").ty(inst.ty).put(", ").list(operands).access(access, None),
            (Op::Store(access) | Op::AtomicRmw(_, access), _) => self.put(" ").list(operands).access(access, None),
            (Op::CmpXchg(access, failure), _) => self.put(" ").list(operands).access(access, Some(failure.keyword())),
            (Op::Fence(access), _) => self.access(access, None),
            (Op::GetElementPtr(stepped), _) => self.put(" ").ty(stepped).put(", ").list(operands),
            (Op::Alloca { .. }, &[count]) => self.alloca(inst, count),
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                self.put(" ").typed(left).put(", ").value(right)
            }
            (Op::Cast(_), _) => self.put(" ").list(operands).put(" to ").ty(inst.ty),
            (Op::VaArg, _) => self.put(" ").list(operands).put(", ").ty(inst.ty),
            (Op::ExtractValue, [aggregate, indices @ ..]) => {
                self.put(" ").typed(*aggregate).put(", ").each(indices, Self::value)
            }
            (Op::InsertValue, [_, _, indices @ ..]) => {
                self.put(" ").list(&operands[..2]).put(", ").each(indices, Self::value)
            }
            (Op::Phi, _) => {
                self.put(" ").ty(inst.ty).put(" ");
                for (index, pair) in operands.chunks(2).enumerate() {
                    self.put(if index == 0 { "[ " } else { ", [ " }).each(pair, Self::value).put(" ]");
                }
                self
            }
            (Op::ShuffleVector, &[_, _, Value::Const(mask)]) => {
                self.put(" ").list(&operands[..2]).put(", ").out.mask(mask);
                self
            }
            (Op::Ret, []) => self.put(" void"),
            (Op::Switch, [_, _, cases @ ..]) => {
                self.put(" ").list(&operands[..2]).put(" [");
                cases.chunks(2).fold(self, |out, case| out.put("\n    ").list(case)).put("\n  ]")
            }
            (Op::IndirectBr, [address, targets @ ..]) => {
                self.put(" ").typed(*address).put(", [").list(targets).put("]")
            }
            (Op::LandingPad, _) => self.landing_pad(inst, operands),
            (Op::CatchPad | Op::CleanupPad, [parent, args @ ..]) => {
                self.put(" within ").value(*parent).put(" [").list(args).put("]")
            }
            (Op::CatchRet, &[pad, target]) => self.put(" from ").value(pad).put(" to ").typed(target),
            (Op::CleanupRet, [pad, unwind @ ..]) => self.put(" from ").value(*pad).unwind(unwind),
            (Op::CatchSwitch { unwinds_to_caller }, [parent, targets @ ..]) => {
                let (unwind, handlers) = targets.split_at(usize::from(!unwinds_to_caller));
                self.put(" within ").value(*parent).put(" [").list(handlers).put("]").unwind(unwind)
            }
            (_, []) => self,
            _ => self.put(" ").list(operands),
        }
    }

    #[inline]
    fn access(&mut self, access: Access, failure: Option<&str>) -> &mut Self {
        self.out.list("", access.scope, |out, scope| out.put(" syncscope(").symbol(scope).put(")"));
        let orderings = access.ordering.map(|ordering| ordering.keyword()).into_iter().chain(failure);
        self.out.list("", orderings, |out, word| out.put(" ").put(word)).align(", align ", access.align);
        self
    }

    fn alloca(&mut self, inst: &Inst, count: Value) -> &mut Self {
        let (Op::Alloca { allocated, align }, context) = (inst.op, self.out.context) else { return self };
        self.out.put_if(inst.flags.contains(Flags::INALLOCA), " inalloca");
        self.out.put_if(inst.flags.contains(Flags::SWIFT_ERROR), " swifterror").put(" ").ty(allocated);
        if count
            .as_const()
            .and_then(|count| context.as_int(count))
            .is_none_or(|count| (count.bits(), count.unsigned()) != (32, 1))
        {
            self.put(", ").typed(count);
        }
        let space = context.address_space(inst.ty).filter(|space| *space != 0);
        self.out.align(", align ", align).list("", space, |out, space| out.put(", addrspace(").number(space).put(")"));
        self
    }

    fn landing_pad(&mut self, inst: &Inst, clauses: &[Value]) -> &mut Self {
        self.put(" ").ty(inst.ty);
        if inst.flags.contains(Flags::CLEANUP) {
            self.put(CONTINUATION).put("cleanup");
        }
        for clause in clauses {
            let context = self.out.context;
            let is_filter = matches!(context.ty(self.body.type_of(context, *clause)), Type::Array { .. });
            self.put(CONTINUATION).put(if is_filter { "filter " } else { "catch " }).typed(*clause);
        }
        self
    }

    fn unwind(&mut self, target: &[Value]) -> &mut Self {
        if target.is_empty() { self.put(" unwind to caller") } else { self.put(" unwind ").list(target) }
    }

    fn call(&mut self, id: InstId, site: CallSite) -> &mut Self {
        let (context, call) = (self.out.context, site.call);
        let signature = context.signature(call.signature);
        let space = context.address_space(self.body.type_of(context, site.callee)).unwrap_or(0);
        self.out.convention(call.convention).attrs(call.attrs.result(context)).code_address_space(space);
        self.put(" ")
            .ty(if signature.variadic { call.signature } else { signature.result })
            .put(" ")
            .value(site.callee)
            .put("(");
        for (index, arg) in site.args.iter().enumerate() {
            self.out.put_if(index > 0, ", ");
            if signature.params.get(index) == Some(&TypeId::METADATA) {
                self.put("metadata ").as_metadata(*arg);
            } else {
                self.out.ty(self.body.type_of(context, *arg)).attrs(call.attrs.param(context, index));
                self.put(" ").value(*arg);
            }
        }
        let forwards_arguments = self.is_variadic && call.tail == Some(TailKind::MustTail);
        self.out.ellipsis(forwards_arguments, site.args.len()).put(")").group(call.attrs.function(context));

        let mut targets = site.rest;
        for (index, (tag, operands)) in site.bundles(context).enumerate() {
            self.out.put(if index == 0 { " [ " } else { ", " }).symbol(tag);
            self.put("(").list(operands).put(")");
            targets = &targets[operands.len()..];
        }
        self.out.put_if(call.bundles.is_some(), " ]");
        match (self.body[id].op, targets) {
            (Op::Invoke(_), [normal, unwind @ ..]) => self.put(CONTINUATION).put("to ").typed(*normal).unwind(unwind),
            (_, [default, others @ ..]) => {
                self.put(CONTINUATION).put("to ").typed(*default).put(" [").list(others).put("]")
            }
            (_, []) => self,
        }
    }

    fn debug_operand(&mut self, value: Value) -> &mut Self {
        let module = self.out.module();
        match self.body.debug_value(module, value) {
            Value::Const(gone) if !module.is_intact(gone) => {
                self.typed(module.poison(module.constant_type(gone)).into())
            }
            value => self.as_metadata(value),
        }
    }

    pub(super) fn debug_record(&mut self, record: &DebugRecord) {
        self.put("    #dbg_").put(record.kind.keyword()).put("(");
        match &record.value {
            _ if record.kind == DebugKind::Label => &mut *self,
            DebugValue::One(value) => self.debug_operand(*value).put(", "),
            DebugValue::List(values) => self.put("!DIArgList(").each(values, Self::debug_operand).put("), "),
        };
        self.out
            .node_reference(record.variable)
            .list("", record.expression, |out, node| out.put(", ").node_reference(node));
        if let Some(assignment) = &record.assignment {
            self.out.put(", ").node_reference(assignment.id);
            self.put(", ")
                .debug_operand(assignment.address)
                .out
                .put(", ")
                .node_reference(assignment.address_expression);
        }
        self.out.put(", ").node_reference(record.location).put(")\n");
    }
}
