//! Cuts a module's text into pieces, formats a few of them at a time on all cores, and writes them in order.

use std::io;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::function::Stretch;
use super::{FunctionPrinter, Printer};
use crate::{Body, GlobalId, parallel_map};

/// About how many instructions or nodes make one piece.
const PIECE_SIZE: usize = 512;
/// The room that a piece usually needs.
const PIECE_BYTES: usize = 96 << 10;
/// How many pieces each thread formats between writes. It bounds the text that is held in memory.
const PIECES_PER_THREAD: usize = 8;
/// With no more pieces than this, one thread is quicker.
const FEW_PIECES: usize = 12;

enum Piece<'a> {
    Preamble,
    Functions(Vec<GlobalId>),
    /// Part of a large function. The first part to be formatted names the values for all.
    Stretch(GlobalId, Stretch, Arc<OnceLock<FunctionPrinter<'a>>>),
    AttributesAndNamedMetadata,
    Nodes(Range<usize>),
    Summary,
}

pub(super) fn write(printer: &Printer, out: &mut dyn io::Write) -> io::Result<()> {
    let pieces = cut(printer);
    if pieces.len() <= FEW_PIECES {
        return out.write_all(&pieces.into_iter().fold(Vec::new(), |text, piece| format(printer, piece, text)));
    }
    let (mut pieces, window) = (pieces.into_iter().peekable(), PIECES_PER_THREAD * rayon::current_num_threads());
    // While one set of buffers is written, the other is filled.
    let (mut filled, mut written) = (Vec::<Vec<u8>>::new(), Vec::new());
    while pieces.peek().is_some() || !filled.is_empty() {
        let buffers = written.into_iter().chain(std::iter::repeat_with(|| Vec::with_capacity(PIECE_BYTES)));
        let next = pieces.by_ref().take(window).zip(buffers).collect();
        written = std::mem::take(&mut filled);
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| filled = parallel_map(true, next, |(piece, buffer)| format(printer, piece, buffer)));
            written.iter_mut().try_for_each(|text| out.write_all(text.drain(..).as_slice()))
        })?;
    }
    Ok(())
}

fn cut<'a>(printer: &Printer) -> Vec<Piece<'a>> {
    /// A header takes about as long as this many instructions.
    const HEADER_SIZE: usize = 4;
    let (mut pieces, mut room) = (vec![Piece::Preamble], 0);
    for function in printer.module.functions() {
        let body = printer.module.body(function);
        let size = HEADER_SIZE + body.map_or(0, Body::inst_count);
        match (body, pieces.last_mut()) {
            (Some(body), _) if size > PIECE_SIZE => {
                let shared = Arc::default();
                pieces.extend(stretches(body).into_iter().map(|it| Piece::Stretch(function, it, Arc::clone(&shared))));
            }
            (_, Some(Piece::Functions(functions))) if size <= room => {
                functions.push(function);
                room -= size;
            }
            _ => {
                pieces.push(Piece::Functions(vec![function]));
                room = PIECE_SIZE - size;
            }
        }
    }
    pieces.push(Piece::AttributesAndNamedMetadata);
    let nodes = printer.numbering.nodes.len();
    pieces.extend((0..nodes).step_by(PIECE_SIZE).map(|start| Piece::Nodes(start..nodes.min(start + PIECE_SIZE))));
    pieces.push(Piece::Summary);
    pieces
}

/// Runs of equally many blocks, which is near enough to equal sizes.
fn stretches(body: &Body) -> Vec<Stretch> {
    let blocks = body.block_count().div_ceil(body.inst_count().div_ceil(PIECE_SIZE));
    let cuts = body.blocks().step_by(blocks).skip(1).map(Some);
    let bounds: Vec<_> = [None].into_iter().chain(cuts).chain([None]).collect();
    bounds.windows(2).map(|pair| Stretch { first: pair[0], end: pair[1] }).collect()
}

/// Appends a piece to `text`.
fn format<'a>(printer: &'a Printer<'a>, piece: Piece<'a>, text: Vec<u8>) -> Vec<u8> {
    let mut writer = printer.writer();
    writer.out = text;
    match piece {
        Piece::Preamble => writer.preamble(),
        Piece::Functions(functions) => {
            functions
                .into_iter()
                .for_each(|function| printer.function(function).write(&mut writer.put("\n").out, |_, _| {}));
        }
        Piece::Stretch(function, stretch, shared) => {
            let out = &mut writer.put_if(stretch.first.is_none(), "\n").out;
            shared.get_or_init(|| printer.function(function)).write_stretch(out, stretch, |_, _| {});
        }
        Piece::AttributesAndNamedMetadata => {
            writer.attribute_groups();
            writer.named_metadata();
        }
        Piece::Nodes(slots) => writer.numbered_nodes(slots),
        Piece::Summary => writer.summary(),
    }
    writer.out
}
