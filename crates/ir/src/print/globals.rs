//! All that stands before the first function, and the header of a function.

use bstr::ByteSlice;

use super::locals::Locals;
use super::numbering::section_of;
use super::writer::Writer;
use crate::{
    Attr, CallingConv, ComdatKind, Constant, Global, GlobalId, GlobalKind, Linkage, ThreadLocal, Value, Variable,
    Visibility,
};

impl Writer<'_> {
    pub(super) fn preamble(&mut self) {
        let (module, numbering) = (self.module(), self.numbering());
        if !module.identifier.is_empty() && !module.identifier.contains(['\n', '\r']) {
            self.put("; ModuleID = '").put(&module.identifier).put("'\n");
        }
        let source_filename = module.source_filename.map_or(module.identifier.as_bytes(), |name| module.text(name));
        let (layout, triple) = (module.text(module.data_layout_text), module.text(module.triple));
        for (label, value) in
            [("source_filename", source_filename), ("target datalayout", layout), ("target triple", triple)]
        {
            if !value.is_empty() {
                self.put(label).put(" = ").string(value).put("\n");
            }
        }

        self.put_if(!module.assembly.is_empty(), "\n");
        for line in module.assembly.iter().flat_map(|text| module.text(*text).split_str("\n")) {
            self.put("module asm ").string(line).put("\n");
        }

        for (index, ty) in numbering.numbered_structs.iter().chain(&numbering.named_structs).enumerate() {
            self.put_if(index == 0, "\n").ty(*ty).put(" = type ");
            match module.struct_body(*ty) {
                Some(body) => self.struct_body(body).put("\n"),
                None => self.put("opaque\n"),
            };
        }

        for name in &numbering.comdats {
            let kind = module.comdats.get(name).unwrap_or(&ComdatKind::Any);
            self.put("\n").name("$", module.symbol_text(*name)).put(" = comdat ").put(kind.keyword()).put("\n");
        }

        for section in numbering.data.chunk_by(|a, b| section_of(module.global(*a)) == section_of(module.global(*b))) {
            self.put("\n").list("", section, |out, id| out.data(*id).put("\n"));
        }
    }

    pub(super) fn summary(&mut self) {
        let module = self.module();
        for (index, entry) in module.summary_entries.iter().enumerate() {
            self.put_if(index == 0, "\n")
                .list("", module.text(*entry).lines(), |out, line| out.put(line.trim_ascii_end()).put("\n"));
        }
    }

    fn linkage(&mut self, global: &Global) -> &mut Self {
        self.word((global.linkage != Linkage::External).then(|| global.linkage.keyword()));
        self.put_if(global.dso_local && !global.is_implicitly_dso_local(), "dso_local ");
        self.word((global.visibility != Visibility::Default).then(|| global.visibility.keyword()));
        self.word(global.dll_storage.map(|storage| storage.keyword()))
    }

    /// A variable, alias or ifunc.
    fn data(&mut self, id: GlobalId) -> &mut Self {
        let global = self.module().global(id);
        self.global_name(id)
            .put(" = ")
            .put_if(global.is_declaration() && global.linkage == Linkage::External, "external ");
        self.linkage(global);
        match global.thread_local {
            Some(ThreadLocal::GeneralDynamic) => self.put("thread_local "),
            Some(model) => self.put("thread_local(").put(model.keyword()).put(") "),
            None => self,
        };
        self.word(global.unnamed_addr.map(|unnamed| unnamed.keyword()));
        let (keyword, target) = match &global.kind {
            GlobalKind::Variable(variable) => return self.variable(id, global, variable),
            GlobalKind::Alias(target) => ("alias ", *target),
            GlobalKind::IFunc(target) => ("ifunc ", *target),
            GlobalKind::Function(_) => return self,
        };
        self.put(keyword).ty(global.value_type).put(", ");
        // An expression shows its own type.
        match self.context.constant(target) {
            Constant::Expr(_) => self.constant(target),
            _ => self.typed_constant(target),
        };
        self.sections(", ", global).attachments(", ", &global.attachments)
    }

    fn variable(&mut self, id: GlobalId, global: &Global, variable: &Variable) -> &mut Self {
        if global.address_space != 0 {
            self.put("addrspace(").number(global.address_space).put(") ");
        }
        self.put_if(variable.externally_initialized, "externally_initialized ");
        self.put(if variable.is_constant { "constant " } else { "global " }).ty(global.value_type);
        self.list("", variable.initializer, |out, value| out.put(" ").constant(value)).sections(", ", global);
        self.list("", variable.code_model, |out, model| out.put(", code_model ").symbol(model));
        self.list("", &variable.sanitizers, |out, sanitizer| out.put(", ").put(sanitizer.keyword()));
        self.comdat(", ", id)
            .align(", align ", global.align)
            .attachments(", ", &global.attachments)
            .group(variable.attrs)
    }

    fn sections(&mut self, separator: &str, global: &Global) -> &mut Self {
        self.list("", global.section, |out, section| out.put(separator).put("section ").symbol(section));
        self.list("", global.partition, |out, partition| out.put(separator).put("partition ").symbol(partition))
    }

    fn comdat(&mut self, separator: &str, id: GlobalId) -> &mut Self {
        let module = self.module();
        let Some(comdat) = module.global(id).comdat.map(|comdat| module.symbol_text(comdat)) else { return self };
        self.put(separator).put("comdat");
        if comdat == module.name(id) { self } else { self.name("($", comdat).put(")") }
    }

    /// A calling convention with a space before it, unless it is the default.
    #[inline]
    pub(super) fn convention(&mut self, convention: CallingConv) -> &mut Self {
        let CallingConv(number) = convention;
        match CallingConv::SPELLINGS.iter().find(|(spelled, _)| *spelled == number) {
            Some((0, _)) => self,
            Some((_, word)) => self.put(" ").put(word),
            None if CallingConv::RISCV_VLS.contains(&number) => {
                self.put(" riscv_vls_cc(").number(32u32 << (number - CallingConv::RISCV_VLS.start())).put(")")
            }
            None => self.put(" cc").number(number),
        }
    }

    /// The address space of a function or callee, where leaving it out would mean another.
    #[inline]
    pub(super) fn code_address_space(&mut self, space: u32) -> &mut Self {
        let is_plain = space == 0 && self.context.data_layout().program_address_space == 0;
        if is_plain { self } else { self.put(" addrspace(").number(space).put(")") }
    }

    /// All of a function before its body.
    pub(super) fn function_header(&mut self, id: GlobalId, locals: &Locals) -> &mut Self {
        let module = self.module();
        let (global, function) = (module.global(id), module.function(id));
        let (signature, attrs, is_defined) =
            (module.signature(global.value_type), function.attrs, function.body.is_some());

        let mut keywords =
            attrs.function(module).attrs(module).iter().filter(|attr| !matches!(attr, Attr::String(..))).peekable();
        if keywords.peek().is_some() {
            self.put("; Function Attrs: ").list(" ", keywords, |out, attr| out.attr(*attr, false)).put("\n");
        }
        if is_defined {
            self.put("define")
        } else {
            self.put("declare").attachments(" ", &global.attachments)
        };
        // Each word from here on brings its own space before it.
        self.put(" ").linkage(global).out.pop();
        self.convention(function.convention).attrs(attrs.result(module)).put(" ").ty(signature.result);
        self.put(" ").global_name(id).put("(").list(", ", signature.params.iter().zip(0..), |out, (ty, index)| {
            out.ty(*ty).attrs(attrs.param(module, index as usize));
            if is_defined { out.put(" %").put(locals.name(Value::Param(index))) } else { out }
        });
        self.ellipsis(signature.variadic, signature.params.len()).put(")");

        self.list("", global.unnamed_addr, |out, unnamed| out.put(" ").put(unnamed.keyword()));
        self.code_address_space(global.address_space).group(attrs.function(module));
        self.sections(" ", global).comdat(" ", id).align(" align ", global.align);
        self.list("", function.gc, |out, collector| out.put(" gc ").symbol(collector));
        for (label, value) in
            [(" prefix ", function.prefix), (" prologue ", function.prologue), (" personality ", function.personality)]
        {
            self.list("", value, |out, value| out.put(label).typed_constant(value));
        }
        if is_defined { self.attachments(" ", &global.attachments) } else { self }
    }
}
