//! What the inliner asks of the target: which instructions are free, how a switch is lowered, and whether code for one
//! processor may run on another. x86 and AArch64 have rules of their own; all else gets those of no target at all.

mod addressing;
mod calls;
mod casts;
mod features;
mod library;
mod switches;
mod vectors;

pub use library::{NoBuiltins, library_function};
use optsim_ir::{
    Arch, AttrKind, AttrSet, BinaryOp, Body, FloatKind, InstId, Intrinsic, Module, Op, Symbol, Type, TypeId, Value,
};

pub use calls::is_real_call;
use features::Features;
pub use switches::{SwitchLowering, TableLimits};

/// The machine that one function is compiled for.
#[derive(Clone, Debug)]
pub struct Target {
    arch: Arch,
    /// Its `target-cpu` and `target-features` as written.
    spelling: [Symbol; 2],
    features: Features,
    has_soft_float: bool,
    has_jump_tables: bool,
    is_min_size: bool,
    /// The width of a vector register.
    vector_bits: u64,
}

impl Target {
    /// The target of a function with these attributes.
    pub fn of(module: &Module, attrs: AttrSet) -> Self {
        let arch = module.arch();
        let text = |key| attrs.string(module, key).unwrap_or_default();
        let features = Features::new(arch, text("target-cpu"), text("target-features"));
        let is_x86 = matches!(arch, Arch::X86 | Arch::X86_64);
        Self {
            arch,
            spelling: [module.symbol(text("target-cpu")), module.symbol(text("target-features"))],
            has_soft_float: is_x86 && (text("use-soft-float") == "true" || features.has("soft-float")),
            has_jump_tables: text("no-jump-tables") != "true" && !features.has("retpoline-indirect-branches"),
            is_min_size: attrs.has(module, AttrKind::MinSize),
            vector_bits: vectors::register_bits(&features),
            features,
        }
    }

    /// Whether the generic rules apply.
    fn is_generic(&self) -> bool {
        matches!(self.arch, Arch::None | Arch::Other)
    }

    /// Whether `body`, which was compiled for this target, may become part of a function compiled for `host`.
    pub fn fits_into(&self, host: &Self, module: &Module, body: Option<&Body>) -> bool {
        self.spelling == host.spelling
            || !self.is_generic()
                && host.features.cover(&self.features)
                && (self.arch == Arch::AArch64
                    || self.features == host.features
                    || !body.is_some_and(|body| calls::depends_on_vector_convention(module, body)))
    }

    /// Whether an instruction is expected to leave no machine code. It is not asked of arithmetic, memory accesses,
    /// comparisons and terminators, which always leave some, nor of addresses: see [`Self::is_address_free`].
    pub fn is_free(&self, module: &Module, body: &Body, inst: InstId) -> bool {
        match body[inst].op {
            Op::Freeze | Op::ExtractValue => true,
            Op::Cast(op) => self.is_cast_free(module, body, inst, op),
            Op::Call(_) => calls::is_free_intrinsic(module, body, inst),
            Op::ExtractElement | Op::InsertElement => self.is_lane_access_free(module, body, inst),
            Op::ShuffleVector => self.is_shuffle_free(module, body, inst),
            Op::Select => self.is_generic() && is_widening_guard(module, body, inst),
            _ => false,
        }
    }

    /// Whether floating-point work with a result of this type becomes a call to a library.
    pub fn needs_float_library(&self, module: &Module, result: TypeId) -> bool {
        // LLVM asks whether the type has a register and an `fadd`, even of the integer that a conversion gives.
        let has_register = match *module.ty(result) {
            Type::Int(bits) => self.int_register(bits) == Registers { count: 1, bits },
            _ if self.has_soft_float => false,
            Type::Float(FloatKind::Float | FloatKind::Double) => true,
            Type::Float(FloatKind::Half) => self.arch == Arch::AArch64 || self.features.has("sse2"),
            Type::Float(FloatKind::BFloat) => self.arch == Arch::AArch64,
            Type::Float(FloatKind::X86Fp80) => self.arch != Arch::AArch64,
            Type::Vector { .. } => self.is_native_vector(module, result),
            _ => false,
        };
        !self.is_generic() && !has_register
    }

    /// Where an integer is kept: in the narrowest register that holds it, or in several of the widest.
    fn int_register(&self, bits: u32) -> Registers {
        let narrowest = if self.arch == Arch::AArch64 { 32 } else { 8 };
        let widest = if self.arch == Arch::X86 { 32 } else { 64 };
        let rounded = bits.next_power_of_two().max(narrowest);
        Registers { count: rounded.div_ceil(widest), bits: rounded.min(widest) }
    }
}

/// Some registers of one width.
#[derive(Clone, Copy, PartialEq)]
struct Registers {
    count: u32,
    bits: u32,
}

/// Whether a `select` is the logical `and` or `or` of something and `llvm.experimental.widenable.condition`.
fn is_widening_guard(module: &Module, body: &Body, select: InstId) -> bool {
    let &[condition, if_true, if_false] = body.operands(select) else { return false };
    let is_widenable = |value: Value| {
        value.as_inst().and_then(|inst| module.called_intrinsic(body, inst)) == Some(Intrinsic::WidenableCondition)
    };
    let is_bool = |value: Value, wanted| body[select].ty == TypeId::I1 && value == module.bool(wanted).into();
    [condition, if_true, if_false].into_iter().any(is_widenable) && (is_bool(if_false, false) || is_bool(if_true, true))
}

/// Whether an instruction is this operation.
fn is_binary(body: &Body, inst: InstId, op: BinaryOp) -> bool {
    matches!(body[inst].op, Op::Binary(found) if found == op)
}

/// The instruction that uses this one, however many times, if there is just one.
fn only_user(body: &Body, inst: InstId) -> Option<InstId> {
    let mut users = body.users(inst);
    users.next().filter(|first| users.all(|other| other == *first))
}
