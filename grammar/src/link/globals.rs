//! From `@name` to the id of a global, and from the label in a `blockaddress` to a block.

use optsim_ir::{BlockId, Constant, Context, Fault, GlobalId, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::first_use;
use crate::build::{Chunk, Definition, Place, global_key, number_key, spell_global};
use crate::token::{Ident, Kind, Passage, Token};

/// Puts the globals in order, and makes every constant refer to them by their place.
pub(super) fn resolve(context: &mut Context, chunks: &mut [Chunk], text: Passage) -> Result<Vec<Definition>, Fault> {
    let (mut definitions, ids) = order(context, chunks)?;
    check_comdats(context, chunks, &definitions)?;
    check_addresses(context, &definitions, &ids, text)?;

    let id_of = |provisional: GlobalId| ids.get(&Symbol::at(provisional.index())).copied();
    let mut labels: FxHashMap<GlobalId, FxHashMap<Symbol, BlockId>> = FxHashMap::default();
    let mut addresses = FxHashMap::default();
    for (offset, constant) in chunks.iter().flat_map(|chunk| &chunk.block_addresses) {
        let Constant::BlockAddress(provisional, label) = *context.constant(*constant) else { continue };
        let found = id_of(provisional).and_then(|function| {
            let definition = &mut definitions[function.index()];
            let labels = labels.entry(function).or_insert_with(|| labels_of(context, definition));
            let block = *labels.get(&Symbol::at(label.index()))?;
            definition.global.body_mut()?.set_address_taken(block);
            Some(Constant::BlockAddress(function, block))
        });
        let Some(found) = found else {
            let [function, label] =
                [provisional.index(), label.index()].map(|key| spell_global(context, Symbol::at(key)));
            return Err(Fault::at(*offset, format!("there is no function `@{function}` with a block `%{label}`")));
        };
        addresses.insert((provisional, label), found);
    }

    context.rewrite_constants(|constant| match *constant {
        Constant::Global(global) => *constant = Constant::Global(ids[&Symbol::at(global.index())]),
        Constant::BlockAddress(function, label) => *constant = addresses[&(function, label)].clone(),
        _ => {}
    });
    Ok(definitions)
}

/// The definitions in the module's order, and the place of each by its key.
fn order(context: &Context, chunks: &mut [Chunk]) -> Result<(Vec<Definition>, FxHashMap<Symbol, GlobalId>), Fault> {
    let mut called: Vec<_> = chunks.iter().flat_map(|chunk| chunk.called_intrinsics.clone()).collect();
    called.sort_by_key(|(key, _)| context.symbol_text(*key));
    called.dedup_by_key(|(key, _)| *key);
    let is_called: FxHashSet<Symbol> = called.iter().map(|(key, _)| *key).collect();

    let mut definitions =
        Vec::with_capacity(chunks.iter().map(|chunk| chunk.definitions.len()).sum::<usize>() + called.len());
    definitions.extend(chunks.iter_mut().flat_map(|chunk| std::mem::take(&mut chunk.definitions)));
    let declared: FxHashSet<Symbol> =
        definitions.iter().map(|each| each.key).filter(|key| is_called.contains(key)).collect();
    called.retain(|(key, _)| !declared.contains(key));
    definitions
        .extend(called.into_iter().map(|(key, ty)| Definition::of_intrinsic(context, key, ty, Place::Undeclared)));
    definitions.retain(|definition| !definition.only_if_called || is_called.contains(&definition.key));
    definitions.sort_by_key(|definition| definition.place);

    let mut ids = FxHashMap::with_capacity_and_hasher(definitions.len(), Default::default());
    let mut repeated = None;
    // Several old intrinsics can become one.
    definitions.retain(|definition| {
        let next = GlobalId::at(ids.len());
        let is_new = *ids.entry(definition.key).or_insert(next) == next;
        if !is_new && definition.place == Place::AsWritten {
            let message = format!("`@{}` is defined twice", spell_global(context, definition.key));
            repeated.get_or_insert(Fault::at(definition.global.offset, message));
        }
        is_new
    });
    repeated.map_or(Ok((definitions, ids)), Err)
}

/// Every global that a constant names is defined, and in the address space that its use was written with.
fn check_addresses(
    context: &Context,
    definitions: &[Definition],
    ids: &FxHashMap<Symbol, GlobalId>,
    text: Passage,
) -> Result<(), Fault> {
    let mut misused = Vec::new();
    for constant in context.constants() {
        let Some(global) = context.as_global(constant) else { continue };
        let Some(id) = ids.get(&Symbol::at(global.index())) else { return Err(first_undefined(context, ids, text)) };
        if context.constant_type(constant) != context.ptr_type(definitions[id.index()].global.address_space) {
            misused.push(*id);
        }
    }
    misused.iter().min().map_or(Ok(()), |id| {
        let Definition { key, global, .. } = &definitions[id.index()];
        let (name, ty) = (spell_global(context, *key), context.spell_type(context.ptr_type(global.address_space)));
        Err(Fault::at(global.offset, format!("`@{name}` has the type `{ty}`, but is used with another address space")))
    })
}

fn first_undefined(context: &Context, ids: &FxHashMap<Symbol, GlobalId>, text: Passage) -> Fault {
    first_use(text, |token| {
        let (start, Token(Kind::Global, packed), end) = token else { return None };
        let name = Ident::unpack(start, packed, end);
        let key = global_key(context, text, name);
        // An intrinsic may have been declared under the name that its upgrade gave it.
        let is_known = ids.contains_key(&key) || context.symbol_text(key).starts_with(b"llvm.");
        (!is_known).then(|| format!("`@{}` is not declared or defined", spell_global(context, key)))
    })
}

fn check_comdats(context: &Context, chunks: &[Chunk], definitions: &[Definition]) -> Result<(), Fault> {
    let fault = |offset: u32, name, problem| {
        Fault::at(offset, format!("the comdat `${}` is {problem}", spell_global(context, name)))
    };
    let mut defined = FxHashSet::default();
    if let Some((offset, name, _)) =
        chunks.iter().flat_map(|chunk| &chunk.comdats).find(|(_, name, _)| !defined.insert(*name))
    {
        return Err(fault(*offset, *name, "defined twice"));
    }
    definitions.iter().try_for_each(|Definition { global, .. }| match global.comdat {
        Some(name) if !defined.contains(&name) => Err(fault(global.offset, name, "not defined")),
        _ => Ok(()),
    })
}

/// A function's blocks, by the key of their labels.
fn labels_of(context: &Context, definition: &Definition) -> FxHashMap<Symbol, BlockId> {
    let body = definition.global.as_function().and_then(|function| function.body.as_deref());
    let named = body
        .into_iter()
        .flat_map(|body| body.blocks().map(|block| (context.symbol(context.text(body.name(block).text)), block)));
    let numbered = definition
        .numbered_blocks
        .iter()
        .map(|(number, block)| (number_key(context, number.to_string().as_bytes()), *block));
    named.chain(numbered).collect()
}
