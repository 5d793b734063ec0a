//! How remarks and replay files name a call site.

use std::io::Write;

use optsim_analysis::RemarkExt;
use optsim_ir::{BStr, Context, Discriminator, GlobalId, MdId, Module};
use optsim_options::choices;
use optsim_remarks::Remark;

choices! {
    /// Which numbers follow a function's name in the text of a call site.
    pub enum SiteFormat {
        /// `f:3`
        Line = "Line",
        /// `f:3:7`
        LineColumn = "LineColumn",
        /// `f:3.1`
        LineDiscriminator = "LineDiscriminator",
        /// `f:3:7.1`
        LineColumnDiscriminator = "LineColumnDiscriminator",
    }
}

/// One step of a call site: the call itself, or a call through which it was inlined.
struct Frame<'a> {
    function: &'a BStr,
    /// Counted from the function's first line. It wraps, for a line before that.
    line: u32,
    column: u16,
    discriminator: u32,
}

fn frames(context: &Context, location: MdId) -> impl Iterator<Item = Frame<'_>> {
    context.inline_stack(location).filter_map(|location| {
        let subprogram = context.subprogram(location.scope)?;
        Some(Frame {
            function: subprogram.symbol_name(),
            line: location.line.wrapping_sub(subprogram.line),
            column: location.column,
            discriminator: Discriminator::base_of(context.discriminator(location)),
        })
    })
}

/// A call site as text, such as `mid:1:10 @ top:2:11.3`. A call without a location has the empty text.
pub fn site_text(context: &Context, location: Option<MdId>, format: SiteFormat) -> Vec<u8> {
    use SiteFormat::*;
    let mut text = Vec::new();
    for frame in location.into_iter().flat_map(|location| frames(context, location)) {
        text.extend_from_slice(if text.is_empty() { b"" } else { b" @ " });
        text.extend_from_slice(frame.function);
        _ = write!(text, ":{}", frame.line);
        if matches!(format, LineColumn | LineColumnDiscriminator) {
            _ = write!(text, ":{}", frame.column);
        }
        if matches!(format, LineDiscriminator | LineColumnDiscriminator) && frame.discriminator != 0 {
            _ = write!(text, ".{}", frame.discriminator);
        }
    }
    text
}

/// Words `remark` as `'callee' inlined into 'caller'`, then what `why` appends, then ` at callsite ...;`.
pub fn inlined_remark(
    remark: Remark,
    module: &Module,
    caller: GlobalId,
    callee: GlobalId,
    location: Option<MdId>,
    why: impl FnOnce(Remark) -> Remark,
) -> Remark {
    let remark = remark.text("'").function_arg("Callee", module, callee).text("' inlined into '");
    let mut remark = why(remark.function_arg("Caller", module, caller).text("'"));
    let Some(location) = location else { return remark };
    for (index, frame) in frames(module, location).enumerate() {
        remark = remark.text(if index == 0 { " at callsite " } else { " @ " }).text(frame.function);
        remark = remark.text(":").number("Line", frame.line).text(":").number("Column", frame.column);
        if frame.discriminator != 0 {
            remark = remark.text(".").number("Disc", frame.discriminator);
        }
    }
    remark.text(";")
}
