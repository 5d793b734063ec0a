//! A `strictfp` caller may have no plain floating-point operation. Each copied one becomes a constrained intrinsic,
//! which is told to round to nearest and to ignore exceptions, as the plain one does.

use optsim_ir::AttrKind::{Memory, NoCallback, NoFree, NoSync, NoUnwind, StrictFp, WillReturn};
use optsim_ir::{
    Attr, AttrList, AttrSet, Call, CastOp, Inst, InstId, Intrinsic, MemoryEffects, MemoryKind, ModRef, Op, Signature,
    Value,
};
use smallvec::SmallVec;

use crate::inline::Inlining;

/// The constrained form of an operation.
struct Constrained {
    name: &'static str,
    /// An intrinsic whose name ends in the same types.
    named_like: Intrinsic,
    rounds: bool,
}

fn constrained(op: Op, intrinsic: Option<Intrinsic>) -> Option<Constrained> {
    use Intrinsic::*;
    let (named_like, rounds) = match (op, intrinsic) {
        (Op::Binary(op), _) if op.is_float() => (Sqrt, true),
        (Op::FCmp(_), _) => (Sqrt, false),
        (Op::Cast(CastOp::FpTrunc | CastOp::SiToFp | CastOp::UiToFp), _) => (Lround, true),
        (Op::Cast(CastOp::FpExt | CastOp::FpToSi | CastOp::FpToUi), _) | (_, Some(Lround | Llround)) => (Lround, false),
        (_, Some(own @ (Lrint | Llrint | Ldexp))) => (own, true),
        (_, Some(Maxnum | Minnum | Maximum | Minimum | Ceil | Floor | Round | Roundeven | Trunc)) => (Sqrt, false),
        (_, Some(Sqrt | Pow | Powi | Exp | Exp2 | Log | Log2 | Log10 | Rint | Nearbyint | Fma | Fmuladd)) => {
            (Sqrt, true)
        }
        (_, Some(Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh)) => (Sqrt, true),
        _ => return None,
    };
    Some(Constrained { name: intrinsic.map_or(op.keyword(), Intrinsic::keyword), named_like, rounds })
}

impl Inlining<'_> {
    pub(crate) fn constrain_floats(&mut self) {
        if self.module.function(self.request.caller).attrs.has(self.module, StrictFp) {
            self.new_insts(|_| true).into_iter().for_each(|copy| self.constrain(copy));
        }
    }

    fn constrain(&mut self, copy: InstId) {
        let Inst { op, ty, .. } = self.body[copy];
        if let Some(form) = constrained(op, self.module.called_intrinsic(self.body, copy)) {
            let module = &*self.module;
            let values = self.body.call_site(copy).map_or(self.body.operands(copy), |site| site.args);
            let predicate = if let Op::FCmp(predicate) = op { Some(predicate.keyword()) } else { None };
            let settings =
                predicate.into_iter().chain(form.rounds.then_some("round.tonearest")).chain(["fpexcept.ignore"]);
            let settings = settings.map(|text| Value::MetadataString(module.symbol(text)));
            let args: SmallVec<_, 8> = values.iter().copied().chain(settings).collect();

            let params = args.iter().map(|arg| self.body.type_of(module, *arg)).collect();
            let signature = Signature { result: ty, params, variadic: false };
            let types =
                form.named_like.name(module, &signature).split_off("llvm.".len() + form.named_like.keyword().len());
            let memory = Attr::Int(Memory, MemoryEffects::NONE.with(MemoryKind::Inaccessible, ModRef::ReadWrite).0);
            let flags = [NoCallback, NoFree, NoSync, NoUnwind, StrictFp, WillReturn].map(Attr::Flag);
            let attrs = AttrList::new(module, AttrSet::new(module, &flags).with(module, memory), AttrSet::EMPTY, &[]);
            let callee = self.declare(&format!("llvm.experimental.constrained.{}{types}", form.name), signature, attrs);

            self.body[copy] = Inst::new(Op::Call(Call::new(self.module.global(callee).value_type, args.len())), ty)
                .at(self.body[copy].location);
            self.body.set_operands(copy, &[&[self.module.address_of(callee).into()], &*args].concat());
            self.body.set_attachments(copy, &[]);
        }
        if let Op::Call(call) = self.body[copy].op {
            self.set_call_attrs(copy, self.with_flag(call.attrs, StrictFp));
        }
    }
}
