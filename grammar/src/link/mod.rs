//! Joins parsed chunks into a module, and turns the names and numbers that they used into ids.
//!
//! References keep no offsets, which would cost memory on every run. When one turns out to be undefined, the text is
//! lexed again to find its first use.

mod globals;
mod groups;
mod nodes;

use std::sync::Arc;

use optsim_ir::{Context, Fault, GlobalKind, Intrinsic, MAX_NESTING, Module, NoLayout, parallel_map};

use crate::Parsed;
use crate::build::{Chunk, Definition};
use crate::lexer::{Lexer, Placed};
use crate::token::Passage;

/// `text` serves only to say where a fault is.
pub(crate) fn link(mut context: Context, mut chunks: Vec<Chunk>, text: &[u8]) -> Result<Parsed, Fault> {
    let (definitions, warnings) = resolve(&mut context, &mut chunks, Passage::whole(text))?;
    Ok(Parsed { module: assemble(context, chunks, definitions), warnings })
}

/// The module's globals in order, and the warnings.
fn resolve(context: &mut Context, chunks: &mut [Chunk], text: Passage) -> Result<(Vec<Definition>, Vec<Fault>), Fault> {
    check_types(context, chunks)?;
    let numbering = nodes::Numbering::new(chunks)?;
    let groups = groups::Groups::new(context, chunks);
    let warnings = groups.undefined(chunks);
    let work = chunks.iter_mut().enumerate().collect::<Vec<_>>();
    let resolved = parallel_map(work.len() > 1, work, |(index, chunk)| {
        groups.apply(context, &mut chunk.definitions);
        numbering.resolve(index, chunk)
    });
    if resolved.contains(&false) {
        return Err(numbering.first_undefined(text));
    }
    context.set_parsed_metadata(chunks.iter_mut().map(|chunk| std::mem::take(&mut chunk.nodes)).collect());
    Ok((globals::resolve(context, chunks, text)?, warnings))
}

fn check_types(context: &Context, chunks: &[Chunk]) -> Result<(), Fault> {
    for (ty, offset) in chunks.iter().flat_map(|chunk| &chunk.used_types) {
        let problem = if !chunks[0].defined_types.contains(ty) {
            "is not defined".into()
        } else if context.layout(*ty).err() == Some(NoLayout::TooDeep) {
            format!("contains itself, or nests deeper than the limit of {MAX_NESTING}")
        } else {
            continue;
        };
        return Err(Fault::at(*offset, format!("the type `{}` {problem}", context.spell_type(*ty))));
    }
    Ok(())
}

/// The first token that `describe` has a message for.
fn first_use(text: Passage, mut describe: impl FnMut(Placed) -> Option<String>) -> Fault {
    let found = Lexer::new(text).find_map(|token| Some(Fault::at(token.0, describe(token)?)));
    found.unwrap_or_else(|| Fault::at(None, "the module refers to something that it does not define"))
}

fn assemble(context: Context, chunks: Vec<Chunk>, definitions: Vec<Definition>) -> Module {
    let mut module = Module::new(context);
    (module.data_layout_text, module.triple) = (chunks[0].data_layout, chunks[0].triple);
    for chunk in chunks {
        module.source_filename = chunk.source_filename.or(module.source_filename);
        module.assembly.extend(chunk.assembly);
        module.summary_entries.extend(chunk.summary_entries);
        Arc::make_mut(&mut module.comdats).extend(chunk.comdats.into_iter().map(|(_, name, kind)| (name, kind)));
        for (name, nodes) in chunk.named_metadata {
            module.named_metadata.entry(name).or_default().extend(nodes);
        }
    }
    for Definition { name, global, .. } in definitions {
        let signature = global.value_type;
        let id = module.add_global(name, global);
        if let GlobalKind::Function(function) = &module.global(id).kind
            && let Some(intrinsic) = function.intrinsic.filter(|intrinsic| *intrinsic != Intrinsic::Other)
        {
            module.function_mut(id).attrs = intrinsic.attributes(&module, module.signature(signature));
        }
    }
    module
}
