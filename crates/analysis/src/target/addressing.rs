//! Whether an address fits an addressing mode, so that the load or store that uses it computes it for nothing.

use optsim_ir::{Arch, Body, ByteSlice, GlobalId, InstId, Int, Module, Op, TypeId, Value};

use super::{Target, only_user};
use crate::fold;

/// How far past a symbol x86-64 lets a displacement reach.
const SYMBOL_REACH: i64 = 16 << 20;

/// `base + offset + scale × index`.
struct Address {
    /// The base, where it is not in a register.
    symbol: Option<GlobalId>,
    offset: i64,
    /// 0 where there is no index.
    scale: u64,
    /// The type that it points to.
    element: TypeId,
}

/// One index of a `getelementptr`, with the type that it selects.
pub(super) struct Stride {
    index: Option<Int>,
    pub(super) element: TypeId,
}

/// The steps of a `getelementptr` over `source`.
pub(super) fn strides(module: &Module, source: TypeId, indices: &[Value]) -> impl Iterator<Item = Stride> {
    indices.iter().scan(None, move |within, index| {
        let index =
            index.as_const().and_then(|index| module.as_int(fold::uniform_lane(module, index).unwrap_or(index)));
        let field = index.map_or(0, |index| index.unsigned() as u64);
        let element = within.map_or(Some(source), |outer| module.element_type(outer, field))?;
        *within = Some(element);
        Some(Stride { index, element })
    })
}

impl Address {
    /// The address that these operands give, unless it has two variable indices.
    fn of(module: &Module, source: TypeId, operands: &[Value]) -> Option<Self> {
        let (mut scale, mut element) = (0, source);
        for stride in strides(module, source, &operands[1..]) {
            element = stride.element;
            let size = module.layout(element).ok().filter(|layout| !layout.scalable)?.alloc_size();
            if stride.index.is_none() && std::mem::replace(&mut scale, size) != 0 {
                return None;
            }
        }
        let fixed = strides(module, source, &operands[1..]).map(|stride| stride.index.or(Some(Int::new(64, 0))));
        let base = operands[0].as_const().map(|base| fold::constant_offset(module, base));
        let symbol = base.filter(|(_, offset)| *offset == 0).and_then(|(base, _)| module.as_global(base));
        Some(Self { symbol, offset: fold::gep_offset(module, source, fixed)?, scale, element })
    }
}

impl Target {
    /// Whether a `getelementptr` would be free if it had these operands.
    pub fn is_address_free(&self, module: &Module, body: &Body, gep: InstId, operands: &[Value]) -> bool {
        let Op::GetElementPtr(source) = body[gep].op else { return false };
        let Some(address) = Address::of(module, source, operands) else { return false };
        match self.arch {
            Arch::X86 | Arch::X86_64 => self.fits_x86(module, &address),
            Arch::AArch64 => {
                let accessed = accessed_type(module, body, gep).unwrap_or(address.element);
                let size =
                    module.layout(accessed).ok().filter(|it| it.bits.is_power_of_two()).map_or(0, |it| it.bits / 8);
                address.symbol.is_none() && address.offset == 0 && (address.scale <= 1 || address.scale == size)
            }
            Arch::None | Arch::Other => address.symbol.is_none() && address.offset == 0 && address.scale <= 1,
        }
    }

    fn fits_x86(&self, module: &Module, address: &Address) -> bool {
        let &Address { symbol, offset, scale, .. } = address;
        let Some(symbol) = symbol else { return i32::try_from(offset).is_ok() && matches!(scale, 0 | 1 | 2 | 4 | 8) };
        // With no base register, the index can serve as that too.
        let fits = (i32::MIN.into()..SYMBOL_REACH).contains(&offset) && matches!(scale, 0..=5 | 8 | 9);
        let global = module.global(symbol);
        let triple = module.text(module.triple);
        let is_windows = triple.contains_str("windows");
        if self.arch == Arch::X86 {
            fits && global.dll_storage.is_none()
        } else if is_windows || triple.contains_str("apple") {
            // Their code is always position-independent, and reaches a symbol only relative to itself.
            offset == 0 && scale <= 1 && (is_windows || global.is_dso_local() || !global.is_declaration())
        } else {
            fits && global.is_dso_local()
        }
    }
}

/// The type that is read or written by an address's only user.
fn accessed_type(module: &Module, body: &Body, address: InstId) -> Option<TypeId> {
    let user = only_user(body, address)?;
    match body[user].op {
        Op::Load(_) | Op::AtomicRmw(..) => Some(body[user].ty),
        Op::Store(_) => Some(body.type_of(module, body.operands(user)[0])),
        Op::CmpXchg(..) => Some(body.type_of(module, body.operands(user)[2])),
        _ => None,
    }
}
