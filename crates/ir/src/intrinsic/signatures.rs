//! The shape of each intrinsic's type, so that a pass can rely on the operands of one that it recognises.

use crate::Intrinsic::{self, *};
use crate::{Context, Signature, Type, TypeId};

impl Intrinsic {
    /// Whether a declaration of this intrinsic may have this signature.
    pub fn accepts(self, context: &Context, signature: &Signature) -> bool {
        let Some(pattern) = self.pattern() else { return true };
        let types = || std::iter::once(&signature.result).chain(&signature.params).copied();
        let mut repeated = None;
        let fits = |(letter, ty): (u8, TypeId)| {
            let scalar = context.ty(context.scalar_type(ty));
            let in_class = match letter.to_ascii_lowercase() {
                b'v' => ty == TypeId::VOID,
                b'm' => ty == TypeId::METADATA,
                b'b' => matches!(scalar, Type::Int(1)),
                b'i' => matches!(scalar, Type::Int(_)),
                b'f' => matches!(scalar, Type::Float(_)),
                b'p' => matches!(scalar, Type::Ptr(_)),
                b's' => matches!(context.struct_body(ty), Some(body) if body.fields.len() == 2),
                _ => ty != TypeId::VOID,
            };
            in_class && (letter.is_ascii_lowercase() || *repeated.get_or_insert(ty) == ty)
        };
        pattern.len() == types().count() && pattern.bytes().zip(types()).all(fits)
    }

    /// A letter for the result, then one for each parameter: `v`oid, `m`etadata, `b`oolean, `i`nteger, `f`loat,
    /// `p`ointer, `s`truct of two, or `a`ny. Vectors count as their lanes, and all capitals are one type.
    fn pattern(self) -> Option<&'static str> {
        Some(match self {
            Sqrt | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Exp | Exp2 | Exp10 | Log | Log2
            | Log10 | Fabs | Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven | Canonicalize
            | ArithmeticFence => "FF",
            Pow | Atan2 | Copysign | Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum => "FFF",
            Fma | Fmuladd => "FFFF",
            Powi | Ldexp => "FFi",
            Frexp | Sincos | Modf => "sf",
            Lround | Llround | Lrint | Llrint | FptosiSat | FptouiSat => "if",
            IsFpclass => "bfi",
            Ctpop | Bswap | Bitreverse => "II",
            Ctlz | Cttz | Abs => "IIb",
            Smax | Smin | Umax | Umin | SaddSat | UaddSat | SsubSat | UsubSat | SshlSat | UshlSat | Expect => "III",
            ExpectWithProbability => "IIIf",
            Scmp | Ucmp => "iII",
            Fshl | Fshr => "IIII",
            SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow | SmulWithOverflow
            | UmulWithOverflow => "sII",
            VectorReduceAdd | VectorReduceMul | VectorReduceAnd | VectorReduceOr | VectorReduceXor
            | VectorReduceSmax | VectorReduceSmin | VectorReduceUmax | VectorReduceUmin => "ii",
            Ptrmask | LoadRelative => "PPi",
            StripInvariantGroup | LaunderInvariantGroup | ThreadlocalAddress => "PP",
            Objectsize => "ipbbb",
            TypeTest | PublicTypeTest => "bpm",
            Vscale => "i",
            Memcpy | MemcpyInline | Memmove => "vppib",
            Memset | MemsetInline => "vpiib",
            LifetimeStart | LifetimeEnd | VaStart | VaEnd | Stackrestore => "vp",
            VaCopy | Stackprotector => "vpp",
            InvariantStart => "pip",
            InvariantEnd => "vpip",
            Prefetch => "vpiii",
            MaskedLoad | MaskedGather => "ApbA",
            MaskedStore | MaskedScatter => "vapb",
            Stacksave | Stackguard | Addressofreturnaddress | Localaddress => "p",
            Returnaddress | Frameaddress => "pi",
            Localrecover => "pppi",
            EhTypeidFor => "ip",
            Assume | Guard => "vb",
            IsConstant => "ba",
            SsaCopy => "AA",
            Donothing | Sideeffect | Trap | Debugtrap | FakeUse | Localescape | IcallBranchFunnel => "v",
            Ubsantrap => "vi",
            Pseudoprobe => "viiii",
            Annotation => "IIppi",
            PtrAnnotation => "PPppip",
            VarAnnotation => "vpppip",
            NoaliasScopeDecl => "vm",
            WidenableCondition => "b",
            Deoptimize | Other => return None,
        })
    }
}
