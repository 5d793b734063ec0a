//! The intrinsics that passes tell apart, and their names.

mod attributes;
mod signatures;

use std::fmt::Write;

use crate::{Context, FloatKind, Function, Global, GlobalId, GlobalKind, Module, Signature, StructName, Type, TypeId};

keywords! {
    /// An intrinsic, by its name without `llvm.` and the overloaded types. `Other` is any that is not listed.
    Intrinsic {
        // Pure, and never a source of poison. `attributes` relies on these groups.
        Sqrt = "sqrt", Sin = "sin", Cos = "cos", Exp = "exp", Exp2 = "exp2", Exp10 = "exp10", Log = "log",
        Log2 = "log2", Log10 = "log10", Fabs = "fabs", Floor = "floor", Ceil = "ceil", Trunc = "trunc", Rint = "rint",
        Nearbyint = "nearbyint", Round = "round", Roundeven = "roundeven", Canonicalize = "canonicalize",
        ArithmeticFence = "arithmetic.fence", Pow = "pow", Copysign = "copysign", Minnum = "minnum", Maxnum = "maxnum",
        Minimum = "minimum", Maximum = "maximum", Minimumnum = "minimumnum", Maximumnum = "maximumnum", Fma = "fma",
        Fmuladd = "fmuladd", Powi = "powi", Ldexp = "ldexp", Frexp = "frexp", Lround = "lround", Llround = "llround",
        Lrint = "lrint", Llrint = "llrint", FptosiSat = "fptosi.sat", FptouiSat = "fptoui.sat",
        IsFpclass = "is.fpclass", Ctpop = "ctpop", Bswap = "bswap", Bitreverse = "bitreverse", Smax = "smax",
        Smin = "smin", Umax = "umax", Umin = "umin", SaddSat = "sadd.sat", UaddSat = "uadd.sat", SsubSat = "ssub.sat",
        UsubSat = "usub.sat", Scmp = "scmp", Ucmp = "ucmp", Fshl = "fshl", Fshr = "fshr",
        SaddWithOverflow = "sadd.with.overflow", UaddWithOverflow = "uadd.with.overflow",
        SsubWithOverflow = "ssub.with.overflow", UsubWithOverflow = "usub.with.overflow",
        SmulWithOverflow = "smul.with.overflow", UmulWithOverflow = "umul.with.overflow", Ptrmask = "ptrmask",

        // Pure.
        Tan = "tan", Asin = "asin", Acos = "acos", Atan = "atan", Sinh = "sinh", Cosh = "cosh", Tanh = "tanh",
        Atan2 = "atan2", Sincos = "sincos", Modf = "modf", Ctlz = "ctlz", Cttz = "cttz", Abs = "abs",
        SshlSat = "sshl.sat", UshlSat = "ushl.sat", VectorReduceAdd = "vector.reduce.add",
        VectorReduceMul = "vector.reduce.mul", VectorReduceAnd = "vector.reduce.and",
        VectorReduceOr = "vector.reduce.or", VectorReduceXor = "vector.reduce.xor",
        VectorReduceSmax = "vector.reduce.smax", VectorReduceSmin = "vector.reduce.smin",
        VectorReduceUmax = "vector.reduce.umax", VectorReduceUmin = "vector.reduce.umin",
        StripInvariantGroup = "strip.invariant.group", ThreadlocalAddress = "threadlocal.address",
        Objectsize = "objectsize", TypeTest = "type.test", PublicTypeTest = "public.type.test", Vscale = "vscale",

        Memcpy = "memcpy", MemcpyInline = "memcpy.inline", Memmove = "memmove", Memset = "memset",
        MemsetInline = "memset.inline", LifetimeStart = "lifetime.start", LifetimeEnd = "lifetime.end",
        InvariantStart = "invariant.start", InvariantEnd = "invariant.end",
        LaunderInvariantGroup = "launder.invariant.group", LoadRelative = "load.relative", Prefetch = "prefetch",
        MaskedLoad = "masked.load", MaskedStore = "masked.store", MaskedGather = "masked.gather",
        MaskedScatter = "masked.scatter", VaStart = "va_start", VaEnd = "va_end", VaCopy = "va_copy",
        Stacksave = "stacksave", Stackrestore = "stackrestore", Stackprotector = "stackprotector",
        Stackguard = "stackguard", Returnaddress = "returnaddress", Addressofreturnaddress = "addressofreturnaddress",
        Frameaddress = "frameaddress", Localaddress = "localaddress", Localescape = "localescape",
        Localrecover = "localrecover", IcallBranchFunnel = "icall.branch.funnel", EhTypeidFor = "eh.typeid.for",
        Assume = "assume", Expect = "expect", ExpectWithProbability = "expect.with.probability",
        IsConstant = "is.constant", SsaCopy = "ssa.copy", Donothing = "donothing", Sideeffect = "sideeffect",
        FakeUse = "fake.use", Pseudoprobe = "pseudoprobe", Annotation = "annotation", PtrAnnotation = "ptr.annotation",
        VarAnnotation = "var.annotation", Trap = "trap", Ubsantrap = "ubsantrap", Debugtrap = "debugtrap",
        NoaliasScopeDecl = "experimental.noalias.scope.decl", WidenableCondition = "experimental.widenable.condition",
        Guard = "experimental.guard", Deoptimize = "experimental.deoptimize",

        Other = "",
    }
}

impl Intrinsic {
    /// What a function of this name is, if it is an intrinsic.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let name = name.strip_prefix(b"llvm.")?;
        let ends = (1..=name.len()).rev().filter(|end| name.get(*end).is_none_or(|byte| *byte == b'.'));
        let longest = ends.filter_map(|end| Some((Self::from_keyword(&name[..end])?, &name[end..]))).next();
        // `llvm.memcpy.element.unordered.atomic` is not an overload of `llvm.memcpy`.
        let is_overload = |suffix: &[u8]| match suffix {
            [] | [b'.', b'p' | b'i' | b'f' | b'v' | b'a', b'0'..=b'9', ..] | [b'.', b's', b'_', ..] => true,
            _ => [".nxv", ".bf16", ".ppcf128", ".sl_", ".isVoid"]
                .iter()
                .any(|start| suffix.starts_with(start.as_bytes())),
        };
        Some(longest.filter(|(_, suffix)| is_overload(suffix)).map_or(Self::Other, |(intrinsic, _)| intrinsic))
    }

    /// Its full name for this signature, such as `llvm.memcpy.p0.p0.i64`.
    pub fn name(self, context: &Context, signature: &Signature) -> String {
        let mut name = format!("llvm.{}", self.keyword());
        for ty in self.overloaded_types(context, signature) {
            name.push('.');
            mangle(context, ty, &mut name);
        }
        name
    }

    fn overloaded_types(self, context: &Context, signature: &Signature) -> Vec<TypeId> {
        use Intrinsic::*;
        let (with_result, params): (bool, &[usize]) = match self {
            Stackprotector | Stackguard | Returnaddress | Localaddress | Localescape | Localrecover
            | IcallBranchFunnel | Assume | Donothing | Sideeffect | FakeUse | Pseudoprobe | Trap | Ubsantrap
            | Debugtrap | TypeTest | PublicTypeTest | NoaliasScopeDecl | WidenableCondition | Guard | Other => {
                (false, &[])
            }
            Memcpy | MemcpyInline | Memmove => (false, &[0, 1, 2]),
            Memset | MemsetInline => (false, &[0, 2]),
            MaskedStore | MaskedScatter | VarAnnotation => (false, &[0, 1]),
            LoadRelative | InvariantStart => (false, &[1]),
            InvariantEnd => (false, &[2]),
            Lround | Llround | Lrint | Llrint | FptosiSat | FptouiSat | Scmp | Ucmp | Objectsize | MaskedLoad
            | MaskedGather => (true, &[0]),
            Powi | Ldexp | Ptrmask | Annotation | PtrAnnotation => (true, &[1]),
            Stacksave | Frameaddress | Addressofreturnaddress | Vscale | Deoptimize => (true, &[]),
            Frexp => return context.ty(signature.result).parts().collect(),
            _ => (false, &[0]),
        };
        let params = params.iter().filter_map(|index| signature.params.get(*index).copied());
        with_result.then_some(signature.result).into_iter().chain(params).collect()
    }
}

/// Appends a type as intrinsics' names spell it.
fn mangle(context: &Context, ty: TypeId, name: &mut String) {
    let ty = context.ty(ty);
    let _ = match ty {
        Type::Ptr(space) => write!(name, "p{space}"),
        Type::Int(bits) => write!(name, "i{bits}"),
        Type::Float(FloatKind::BFloat) => write!(name, "bf16"),
        Type::Float(FloatKind::PpcFp128) => write!(name, "ppcf128"),
        Type::Float(kind) => write!(name, "f{}", kind.bits()),
        Type::Array { len, .. } => write!(name, "a{len}"),
        Type::Vector { len, scalable, .. } => write!(name, "{}v{len}", if *scalable { "nx" } else { "" }),
        Type::Struct(_) => write!(name, "sl_"),
        Type::Named(StructName::Name(symbol)) => write!(name, "s_{}", context.symbol_text(*symbol)),
        Type::Named(StructName::Number(_)) => write!(name, "s_"),
        Type::Function(_) => write!(name, "f_"),
        Type::Target { name: target, .. } => write!(name, "t{}", context.symbol_text(*target)),
        Type::Void => write!(name, "isVoid"),
        Type::Metadata => write!(name, "Metadata"),
        Type::X86Amx => write!(name, "x86amx"),
        Type::Label | Type::Token => Ok(()),
    };
    ty.parts().for_each(|part| mangle(context, part, name));
    name.push_str(match ty {
        Type::Struct(_) | Type::Named(_) => "s",
        Type::Function(_) => "f",
        Type::Target { .. } => "t",
        _ => "",
    });
}

impl Module {
    /// The declaration of an intrinsic, added if the module has none. Its type is the global's `value_type`.
    pub fn declare_intrinsic(&mut self, intrinsic: Intrinsic, result: TypeId, params: &[TypeId]) -> GlobalId {
        let signature = Signature { result, params: params.into(), variadic: false };
        let name = intrinsic.name(self, &signature);
        self.global_named(&name).unwrap_or_else(|| {
            let function = Function::declared(intrinsic.attributes(self, &signature));
            let mut global = Global::new(self.intern_type(Type::Function(signature)), GlobalKind::Function(function));
            global.address_space = self.data_layout().program_address_space;
            self.add_global(self.add_text(name), global)
        })
    }
}
