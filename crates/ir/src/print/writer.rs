//! The buffer that all printing goes into, and the spelling of numbers, names and types.

use super::Printer;
use super::numbering::Numbering;
use crate::{Align, Context, GlobalId, Module, StructBody, StructName, Symbol, Type, TypeId};

/// The words for a set of flags. Each is given only if no earlier one has included it.
pub(crate) fn spellings<F>(table: &'static [(F, &'static str)], mut flags: F) -> impl Iterator<Item = &'static str>
where
    F: bitflags::Flags + Copy,
{
    let table = if flags.is_empty() { &[] } else { table };
    let take = move |(flag, _): &&(F, &str)| {
        let is_set = flags.contains(*flag);
        flags.remove(if is_set { *flag } else { F::empty() });
        is_set
    };
    table.iter().filter(take).map(|(_, word)| *word)
}

pub(super) fn into_string(text: Vec<u8>) -> String {
    bstr::ByteVec::into_string_lossy(text)
}

pub(super) fn push_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Whether `holds` for every byte. Not stopping early lets the compiler check many bytes at once.
#[inline]
fn all_bytes(bytes: &[u8], holds: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(true, |all, byte| all & holds(*byte))
}

pub(super) fn push_escaped(out: &mut Vec<u8>, bytes: &[u8], is_plain: impl Fn(u8) -> bool) {
    if all_bytes(bytes, &is_plain) {
        return out.extend_from_slice(bytes);
    }
    let hex = |digit: u8| b"0123456789ABCDEF"[usize::from(digit)];
    for &byte in bytes {
        match byte {
            _ if is_plain(byte) => out.push(byte),
            b'\\' if is_plain(b' ') => out.extend_from_slice(br"\\"),
            _ => out.extend_from_slice(&[b'\\', hex(byte >> 4), hex(byte & 15)]),
        }
    }
}

fn push_string(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    push_escaped(out, bytes, |byte| (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\'));
    out.push(b'"');
}

#[inline]
pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | matches!(byte, b'-' | b'.' | b'_')
}

/// A name after its sigil, in quotes if it needs them.
pub(super) fn push_name(out: &mut Vec<u8>, name: &[u8]) {
    if name.first().is_some_and(|first| !first.is_ascii_digit()) && all_bytes(name, is_name_byte) {
        out.extend_from_slice(name);
    } else {
        push_string(out, name);
    }
}

pub(super) struct Writer<'a> {
    pub(super) out: Vec<u8>,
    pub(super) context: &'a Context,
    /// Absent where only a type is spelled.
    printer: Option<&'a Printer<'a>>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(context: &'a Context, printer: Option<&'a Printer<'a>>) -> Self {
        Self { out: Vec::new(), context, printer }
    }

    fn printer(&self) -> &'a Printer<'a> {
        self.printer.expect("only types are printed without a module")
    }

    #[inline]
    pub(super) fn module(&self) -> &'a Module {
        self.printer().module
    }

    #[inline]
    pub(super) fn numbering(&self) -> &'a Numbering {
        &self.printer().numbering
    }

    #[inline]
    pub(super) fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.out.extend_from_slice(text.as_ref());
        self
    }

    #[inline]
    pub(super) fn put_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.put(text) } else { self }
    }

    /// A keyword and a space, if there is a keyword.
    pub(super) fn word(&mut self, word: Option<&str>) -> &mut Self {
        if let Some(word) = word { self.put(word).put(" ") } else { self }
    }

    #[inline]
    pub(super) fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        push_number(&mut self.out, number);
        self
    }

    pub(super) fn string(&mut self, bytes: &[u8]) -> &mut Self {
        push_string(&mut self.out, bytes);
        self
    }

    pub(super) fn symbol(&mut self, symbol: Symbol) -> &mut Self {
        self.string(self.context.symbol_text(symbol))
    }

    pub(super) fn name(&mut self, sigil: &str, name: &[u8]) -> &mut Self {
        push_name(&mut self.put(sigil).out, name);
        self
    }

    #[inline]
    pub(super) fn list<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            each(self.put_if(index > 0, separator), item);
        }
        self
    }

    /// `prefix` and an alignment, if there is one.
    #[inline]
    pub(super) fn align(&mut self, prefix: &str, align: Option<Align>) -> &mut Self {
        if let Some(align) = align { self.put(prefix).number(align.bytes()) } else { self }
    }

    pub(super) fn global_name(&mut self, global: GlobalId) -> &mut Self {
        let module = self.module();
        match module.contains(global).then(|| module.name(global)) {
            None => self.put("<removed>"),
            Some(name) if name.is_empty() => {
                let number = self.numbering().unnamed_globals[&global];
                self.put("@").number(number)
            }
            Some(name) => self.name("@", name),
        }
    }

    #[inline]
    pub(super) fn ty(&mut self, ty: TypeId) -> &mut Self {
        match ty {
            TypeId::PTR => self.put("ptr"),
            TypeId::I64 => self.put("i64"),
            TypeId::I32 => self.put("i32"),
            _ => self.any_type(ty),
        }
    }

    fn any_type(&mut self, ty: TypeId) -> &mut Self {
        match self.context.ty(ty) {
            Type::Void => self.put("void"),
            Type::Label => self.put("label"),
            Type::Metadata => self.put("metadata"),
            Type::Token => self.put("token"),
            Type::X86Amx => self.put("x86_amx"),
            Type::Int(bits) => self.put("i").number(*bits),
            Type::Float(kind) => self.put(kind.keyword()),
            Type::Ptr(space) => self.put("ptr addrspace(").number(*space).put(")"),
            Type::Array { element, len } => self.put("[").number(*len).put(" x ").ty(*element).put("]"),
            Type::Vector { element, len, scalable } => {
                self.put("<").put_if(*scalable, "vscale x ").number(*len).put(" x ").ty(*element).put(">")
            }
            Type::Struct(body) => self.struct_body(body),
            Type::Named(StructName::Name(name)) => self.name("%", self.context.symbol_text(*name)),
            Type::Named(StructName::Number(written)) => {
                let number = self.printer.and_then(|printer| printer.numbering.numbered_structs.get_index_of(&ty));
                self.put("%").number(number.unwrap_or(*written as usize))
            }
            Type::Function(signature) => {
                self.ty(signature.result).put(" (").list(", ", &signature.params, |out, param| out.ty(*param));
                self.ellipsis(signature.variadic, signature.params.len()).put(")")
            }
            Type::Target { name, types, integers } => {
                self.put("target(").symbol(*name).list("", types, |out, ty| out.put(", ").ty(*ty));
                self.list("", integers, |out, integer| out.put(", ").number(*integer)).put(")")
            }
        }
    }

    /// The `...` that may end a list of `count` parameters.
    pub(super) fn ellipsis(&mut self, wanted: bool, count: usize) -> &mut Self {
        self.put_if(wanted && count > 0, ", ").put_if(wanted, "...")
    }

    pub(super) fn struct_body(&mut self, body: &StructBody) -> &mut Self {
        self.braces(body.packed, &body.fields, |out, field| out.ty(*field))
    }

    /// The fields of a struct type or constant.
    pub(super) fn braces<T>(
        &mut self,
        packed: bool,
        fields: &[T],
        each: impl for<'w> FnMut(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        let spaced = !fields.is_empty();
        self.put_if(packed, "<").put("{").put_if(spaced, " ").list(", ", fields, each);
        self.put_if(spaced, " ").put("}").put_if(packed, ">")
    }
}
