//! Types, and the definitions of named ones.

use optsim_ir::{MAX_NESTING, Signature, StructBody, StructName, Symbol, Type, TypeId, TypeLayout};

use super::{Builder, Built, fail, pop, push};
use crate::token::{Form, Ident};

const MAX_ALIAS_PARTS: usize = 1024;

impl Builder<'_> {
    #[inline]
    pub(crate) fn push_type(&mut self, ty: TypeId) -> u32 {
        push(&mut self.types, ty)
    }

    pub(crate) fn type_count(&self) -> u32 {
        self.types.len() as u32
    }

    /// A type as a message shows it.
    pub(super) fn spell(&self, ty: TypeId) -> String {
        self.context.spell_type(ty)
    }

    #[inline]
    pub(crate) fn pointer(&mut self, pointee: Option<TypeId>, address_space: u32) -> TypeId {
        self.last_pointee = pointee;
        self.context.ptr_type(address_space)
    }

    pub(crate) fn address_space(&self, at: u32, number: u32) -> Built<u32> {
        if number < 1 << 24 { Ok(number) } else { fail(at, "an address space is a number of at most 24 bits") }
    }

    pub(crate) fn named_address_space(&mut self, name: Ident) -> Built<u32> {
        self.fix_target();
        let layout = self.context.data_layout();
        match &*self.bytes(name) {
            b"A" => Ok(layout.alloca_address_space),
            b"G" => Ok(layout.global_address_space),
            b"P" => Ok(layout.program_address_space),
            _ => fail(name.span.start, "an address space is a number, \"A\", \"G\" or \"P\""),
        }
    }

    fn struct_named(&self, name: Ident) -> Built<TypeId> {
        Ok(self.context.intern_type(Type::Named(match name.form {
            Form::Number => StructName::Number(self.number(name.span)?),
            Form::Plain | Form::Escaped => StructName::Name(self.symbol(name)),
        })))
    }

    pub(crate) fn named_type(&mut self, at: u32, name: Ident) -> Built<TypeId> {
        let ty = self.struct_named(name)?;
        self.chunk.used_types.entry(ty).or_insert(at);
        Ok(self.chunk.type_aliases.get(&ty).copied().unwrap_or(ty))
    }

    /// `%name = type ...`, which for anything but a struct is only another name.
    pub(crate) fn define_type(&mut self, at: u32, name: Ident, ty: TypeId) -> Built {
        if let Type::Struct(body) = self.context.ty(ty) {
            return self.define_struct(at, name, Some(body.clone()));
        }
        let alias = self.claim_type_name(at, name)?;
        if let Some(used) = self.chunk.used_types.get(&alias) {
            return fail(
                *used,
                format!("`{}` is not a struct, so it must be defined before this use", self.spell(alias)),
            );
        }
        // An alias is spelled out wherever it is printed, and each alias of aliases could double in length.
        let mut parts = vec![ty];
        let mut walk = std::iter::from_fn(|| parts.pop().map(|part| parts.extend(self.context.ty(part).parts())));
        if walk.nth(MAX_ALIAS_PARTS).is_some() {
            return fail(at, format!("spelled out, this type has more parts than the limit of {MAX_ALIAS_PARTS}"));
        }
        self.chunk.type_aliases.insert(alias, ty);
        Ok(())
    }

    pub(crate) fn define_struct(&mut self, at: u32, name: Ident, body: Option<StructBody>) -> Built {
        let named = self.claim_type_name(at, name)?;
        self.chunk.used_types.entry(named).or_insert(at);
        body.into_iter().for_each(|body| self.context.define_struct(named, body));
        Ok(())
    }

    fn claim_type_name(&mut self, at: u32, name: Ident) -> Built<TypeId> {
        let named = self.struct_named(name)?;
        if !self.is_first {
            return fail(at, "this type is defined too late for parallel parsing");
        }
        if !self.chunk.defined_types.insert(named) {
            return fail(at, format!("the type `{}` is defined twice", self.spell(named)));
        }
        Ok(named)
    }

    /// Brackets bound most nesting, but aliases and function types can nest without them.
    fn compound(&self, at: u32, ty: Type) -> Built<TypeId> {
        let ty = self.context.intern_type(ty);
        if self.context.type_nesting(ty) > MAX_NESTING {
            return fail(at, format!("this type nests deeper than the limit of {MAX_NESTING}"));
        }
        Ok(ty)
    }

    fn check_element(&self, at: u32, element: TypeId) -> Built {
        match self.context.ty(element) {
            Type::Label | Type::Token | Type::X86Amx | Type::Function(_) => {
                fail(at, format!("an array or struct cannot hold `{}`", self.spell(element)))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn array_type(&self, len: u64, at: u32, element: TypeId) -> Built<TypeId> {
        self.check_element(at, element)?;
        self.compound(at, Type::Array { element, len })
    }

    pub(crate) fn vector_type(&self, len: u32, at: u32, element: TypeId, scalable: bool) -> Built<TypeId> {
        if !matches!(self.context.ty(element), Type::Int(_) | Type::Float(_) | Type::Ptr(_) | Type::Target { .. }) {
            return fail(at, format!("a vector holds numbers or pointers, not `{}`", self.spell(element)));
        }
        if len == 0 {
            return fail(at, "a vector has at least one element");
        }
        self.compound(at, Type::Vector { element, len, scalable })
    }

    pub(crate) fn struct_type(&mut self, at: u32, start: Option<u32>, packed: bool) -> Built<TypeId> {
        let body = StructBody { fields: pop(&mut self.types, start).collect(), packed };
        body.fields.iter().try_for_each(|field| self.check_element(at, *field))?;
        self.compound(at, Type::Struct(body))
    }

    pub(crate) fn function_type(
        &mut self,
        result: TypeId,
        at: u32,
        (start, variadic): (Option<u32>, bool),
    ) -> Built<TypeId> {
        let signature = Signature { result, params: pop(&mut self.types, start).collect(), variadic };
        let cannot_pass = |ty: &TypeId| matches!(self.context.ty(*ty), Type::Function(_));
        if result == TypeId::LABEL || cannot_pass(&result) {
            return fail(at, format!("a function cannot return `{}`", self.spell(result)));
        }
        if let Some(param) = signature.params.iter().find(|param| cannot_pass(param)) {
            return fail(at, format!("a function cannot take `{}`; pass a `ptr` to it", self.spell(*param)));
        }
        self.compound(at, Type::Function(signature))
    }

    pub(crate) fn target_type(&mut self, at: u32, name: Symbol, starts: Option<(u32, u32)>) -> Built<TypeId> {
        let (types, integers) = starts.unzip();
        let types = pop(&mut self.types, types).collect();
        let context = self.context;
        let integers =
            pop(&mut self.constants, integers).filter_map(|each| Some(context.as_u64(each)? as u32)).collect();
        self.compound(at, Type::Target { name, types, integers })
    }

    /// The layout that gives a memory access its alignment where the text has none, if the target is known.
    pub(super) fn known_layout(&self, ty: TypeId) -> Option<&TypeLayout> {
        self.context.layout(ty).ok().filter(|_| !self.context.data_layout().is_guess)
    }
}
