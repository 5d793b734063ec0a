//! Loads from constant globals, and reading one constant's bytes as another type.

use optsim_ir::{CastOp, ConstId, Constant, GlobalKind, Int, Module, Type, TypeId};

use super::{cast, constant_offset, integer, is_undefined};

/// The widest value that is pieced together from bytes.
const MAX_BYTES: usize = 32;

/// The value of type `ty` at `pointer`, if that lies in a constant whose contents are final.
pub(crate) fn load(module: &Module, pointer: ConstId, ty: TypeId) -> Option<ConstId> {
    load_at(module, pointer, 0, ty)
}

/// What a load from constant memory gives, `beyond` bytes past the pointer.
pub fn load_at(module: &Module, pointer: ConstId, beyond: i64, ty: TypeId) -> Option<ConstId> {
    let (base, offset) = constant_offset(module, pointer);
    let contents = final_contents(module, base)?;
    let size = module.layout(module.constant_type(contents)).ok()?.alloc_size();
    let offset = u64::try_from(offset.wrapping_add(beyond)).ok()?;
    if offset >= size {
        return Some(module.poison(ty));
    }
    typed_part(module, contents, offset, ty)
        .or_else(|| uniform_contents(module, contents, ty))
        .or_else(|| reinterpret(module, contents, offset, ty))
}

/// The initializer of a constant global that nothing can replace.
pub(crate) fn final_contents(module: &Module, pointer: ConstId) -> Option<ConstId> {
    let mut global = module.global(module.as_global(pointer)?);
    if let GlobalKind::Alias(target) = global.kind
        && !global.linkage.is_interposable()
    {
        global = module.global(module.as_global(target)?);
    }
    let variable = global.as_variable()?;
    let is_final = variable.is_constant && !variable.externally_initialized && !global.linkage.is_interposable();
    variable.initializer.filter(|_| is_final)
}

/// What any load gives from contents that are the same throughout.
pub(crate) fn uniform_contents(module: &Module, contents: ConstId, ty: TypeId) -> Option<ConstId> {
    match module.constant(contents) {
        Constant::Poison => Some(module.poison(ty)),
        Constant::Undef => Some(module.undef(ty)),
        _ => (module.is_zero(contents) && *module.ty(ty) != Type::X86Amx).then(|| module.zero(ty)),
    }
}

/// The element of an aggregate that holds the byte at `offset`, and where it starts.
fn element_at(module: &Module, whole: ConstId, offset: u64) -> Option<(ConstId, u64)> {
    let ty = module.constant_type(whole);
    let (index, start) = if module.struct_body(ty).is_some() {
        let starts = &module.layout(ty).ok()?.field_offsets;
        let index = starts.partition_point(|start| *start <= offset).checked_sub(1)?;
        (index as u64, starts[index])
    } else {
        let element = module.layout(module.element_type(ty, 0)?).ok()?;
        let stride = Some(element.alloc_size()).filter(|size| !module.is_vector(ty) || size * 8 == element.bits)?;
        let index = offset.checked_div(stride)?;
        (index, index * stride)
    };
    Some((module.element(whole, index)?, start))
}

/// The part that starts at `offset` and has the wanted type, or one that a plain cast turns into it.
fn typed_part(module: &Module, mut part: ConstId, mut offset: u64, ty: TypeId) -> Option<ConstId> {
    let wanted = module.layout(ty).ok()?.bits;
    loop {
        let found = module.constant_type(part);
        let bits = module.layout(found).ok()?.bits;
        if offset == 0 {
            match (module.ty(found), module.ty(ty)) {
                _ if found == ty => return Some(part),
                _ if bits < wanted => return None,
                _ if let Some(uniform) = uniform_contents(module, part, ty) => return Some(uniform),
                (Type::Ptr(_), Type::Int(_)) if bits == wanted => return cast(module, CastOp::PtrToInt, part, ty),
                (Type::Int(_), Type::Ptr(_)) if bits == wanted => return cast(module, CastOp::IntToPtr, part, ty),
                _ => {}
            }
        }
        let (element, start) = element_at(module, part, offset)?;
        (part, offset) = (element, offset - start);
    }
}

/// The bytes of `source` from `offset` on, as a number, a pointer or a vector of numbers.
pub(super) fn reinterpret(module: &Module, source: ConstId, offset: u64, ty: TypeId) -> Option<ConstId> {
    let layout = module.layout(ty).ok().filter(|layout| !layout.scalable)?;
    let size = layout.store_size() as usize;
    if let Type::Vector { element, len, .. } = *module.ty(ty) {
        let stride =
            module.layout(element).ok().filter(|lane| lane.bits % 8 == 0 && size <= 8 * MAX_BYTES)?.store_size();
        let lanes = (0..u64::from(len)).map(|lane| reinterpret(module, source, offset + lane * stride, element));
        return Some(module.aggregate(ty, &lanes.collect::<Option<Vec<_>>>()?));
    }
    if layout.bits > 128 {
        return None;
    }
    let mut value = 0;
    for index in 0..size {
        let place = if module.data_layout().big_endian { size - 1 - index } else { index };
        value |= u128::from(byte_at(module, source, offset + index as u64)?) << (8 * place);
    }
    match module.ty(ty) {
        Type::Int(_) => integer::of_type(module, ty, value),
        Type::Float(_) => Some(module.intern_constant(ty, Constant::Float(value))),
        Type::Ptr(_) => cast(module, CastOp::IntToPtr, module.intern_int(Int::new(layout.bits as u32, value)), ty),
        _ => None,
    }
}

/// One byte of a constant. Padding and undefined parts read as zero.
fn byte_at(module: &Module, mut part: ConstId, mut offset: u64) -> Option<u8> {
    loop {
        let layout = module.layout(module.constant_type(part)).ok()?;
        let value = match module.constant(part) {
            _ if offset >= layout.store_size() || module.is_zero(part) || is_undefined(module, part) => return Some(0),
            Constant::Bytes(bytes) => return Some(bytes[offset as usize]),
            Constant::Int(value) if layout.bits % 8 == 0 => value.unsigned(),
            Constant::Float(bits) => *bits,
            _ if let Some(address) = cast::numeric_address(module, part) => address.unsigned(),
            _ => {
                let (element, start) = element_at(module, part, offset)?;
                (part, offset) = (element, offset - start);
                continue;
            }
        };
        let place = if module.data_layout().big_endian { layout.store_size() - 1 - offset } else { offset };
        return Some((value >> (8 * place)) as u8);
    }
}
