//! What the call promised of its arguments and its result passes to the copied calls that have the same values.

use std::iter::successors;

use optsim_analysis::{effects, intersect_ranges};
use optsim_ir::AttrKind::{self, *};
use optsim_ir::{Attr, AttrList, AttrSet, Constant, Context, InstId, Intrinsic, Op, TypeId, Value};
use smallvec::SmallVec;

use crate::inline::Inlining;

/// What holds of an argument itself, and what of every pointer into the same object.
const OF_THE_VALUE: [AttrKind; 6] = [NonNull, Align, Dereferenceable, DereferenceableOrNull, NoFpClass, Range];
const OF_THE_OBJECT: [AttrKind; 2] = [ReadNone, ReadOnly];

/// Breaking these promises about a result is undefined behaviour. Breaking the others makes the result poison.
const BINDING: [AttrKind; 4] = [NoAlias, NoUndef, Dereferenceable, DereferenceableOrNull];
const POISONING: [AttrKind; 3] = [NonNull, Align, Range];

type Attrs = SmallVec<Attr, 8>;

/// What two attributes of one kind say together.
fn stronger(context: &Context, a: Attr, b: Attr) -> Attr {
    match (a, b) {
        (Attr::Int(NoFpClass, a), Attr::Int(_, b)) => Attr::Int(NoFpClass, a | b),
        (Attr::Int(kind, a), Attr::Int(_, b)) => Attr::Int(kind, a.max(b)),
        _ => intersect_ranges(context, a, b).unwrap_or(a),
    }
}

fn strengthened(context: &Context, set: AttrSet, more: &[Attr]) -> AttrSet {
    let joined = |new: &Attr| {
        new.kind().and_then(|kind| set.get(context, kind)).map_or(*new, |old| stronger(context, old, *new))
    };
    if more.iter().all(|new| set.attrs(context).contains(&joined(new))) {
        return set;
    }
    AttrSet::new(
        context,
        &set.attrs(context).iter().copied().chain(more.iter().map(joined)).collect::<SmallVec<_, 16>>(),
    )
}

/// Of the attributes that say how a pointer is used, keeps the strictest.
fn without_contradiction(context: &Context, mut set: AttrSet) -> AttrSet {
    let has = |set: AttrSet, kind| set.has(context, kind);
    if has(set, ReadOnly) && has(set, WriteOnly) {
        set = set.with(context, Attr::Flag(ReadNone));
    }
    let excluded: &[_] = match () {
        () if has(set, ReadNone) => &[ReadOnly, WriteOnly, Writable],
        () if has(set, ReadOnly) => &[Writable],
        () => &[],
    };
    excluded.iter().fold(set, |set, kind| if has(set, *kind) { set.without(context, *kind) } else { set })
}

impl Inlining<'_> {
    /// `attrs` with one more keyword on the call itself.
    pub(crate) fn with_flag(&self, attrs: AttrList, kind: AttrKind) -> AttrList {
        attrs.map_function(self.module, |set| set.with(self.module, Attr::Flag(kind)))
    }

    pub(crate) fn set_call_attrs(&mut self, call: InstId, attrs: AttrList) {
        self.body[call].op.call_mut().into_iter().for_each(|call| call.attrs = attrs);
    }

    /// States the alignment of each parameter, where the caller can't already tell it from the argument.
    pub(crate) fn assume_alignments(&mut self) {
        if !self.request.options.assume_alignments {
            return;
        }
        for (index, parameter) in self.source.params().enumerate() {
            let (attrs, argument) =
                (self.module.function(self.callee).attrs.param(self.module, index), self.args[index]);
            let is_copied = [ByVal, InAlloca, Preallocated].into_iter().any(|kind| attrs.has(self.module, kind));
            let promised = attrs.int(self.module, Align).filter(|_| self.source.is_used(parameter) && !is_copied);
            if let Some(bytes) = promised.filter(|bytes| self.facts().alignment(argument) < *bytes) {
                let bundle = (self.module.symbol("align"), vec![argument, self.module.i64(bytes).into()]);
                let assumption = self.call_intrinsic(
                    self.request.call,
                    Intrinsic::Assume,
                    TypeId::VOID,
                    &[self.module.bool(true).into()],
                );
                self.edit_bundles(assumption, |bundles| bundles.push(bundle));
            }
        }
    }

    pub(crate) fn pass_on_argument_attributes(&mut self) {
        let (source, module) = (self.source, &*self.module);
        let of = |index, kinds: &[AttrKind]| -> Attrs {
            kinds.iter().filter_map(|kind| self.argument_attr(index, *kind)).collect()
        };
        if self.copies.calls.is_empty() {
            return;
        }
        let promised: SmallVec<_, 4> =
            (0..self.args.len()).map(|index| (of(index, &OF_THE_VALUE), of(index, &OF_THE_OBJECT))).collect();
        if promised.iter().all(|(value, object)| value.is_empty() && object.is_empty()) {
            return;
        }

        let mut changed = Vec::new();
        for &(original, copy) in &self.copies.calls {
            let Some((original, site)) = source.call_site(original).zip(self.body.call_site(copy)) else { continue };
            let mut attrs = site.call.attrs;
            for (index, &passed) in original.args.iter().enumerate() {
                let is_pointer = || module.address_space(source.type_of(module, passed)).is_some();
                let origin = if passed.as_inst().is_some() && is_pointer() {
                    self.source_facts().underlying_object(passed)
                } else {
                    passed
                };
                let Value::Param(parameter) = origin else { continue };
                let is_literal =
                    site.args[index].as_const().is_some_and(|it| !matches!(module.constant(it), Constant::Expr(_)));
                // A `byval` argument is a copy, which its callee may write to.
                if is_literal || module.call_param_has(&site, index, ByVal) {
                    continue;
                }
                let (of_value, of_object) = &promised[parameter as usize];
                let old = attrs.param(module, index);
                let new = strengthened(module, old, if passed == origin { of_value } else { &[] });
                let new = without_contradiction(module, strengthened(module, new, of_object));
                if new != old {
                    attrs = attrs.map_param(module, index, |_| new);
                }
            }
            changed.extend((attrs != site.call.attrs).then_some((copy, attrs)));
        }
        changed.into_iter().for_each(|(call, attrs)| self.set_call_attrs(call, attrs));
    }

    /// What the call and the callee together promise of the result.
    fn result_attrs(&self, kinds: &[AttrKind]) -> Attrs {
        let module = &*self.module;
        let sets = [self.details.attrs, module.function(self.callee).attrs].map(|attrs| attrs.result(module));
        let joined = |kind: &AttrKind| {
            let stated = sets.iter().filter_map(|set| set.get(module, *kind));
            stated.reduce(|first, second| if *kind == Align { first } else { stronger(module, first, second) })
        };
        kinds.iter().filter_map(joined).collect()
    }

    pub(crate) fn pass_on_result_attributes(&mut self) {
        let source = self.source;
        for ret in source.blocks().filter_map(|block| source.terminator(block)).filter(|it| source[*it].op == Op::Ret) {
            let &[Value::Inst(original)] = source.operands(ret) else { continue };
            let Some((site, copy)) = source.call_site(original).zip(self.copies.of(self.body, original)) else {
                continue;
            };
            // The promise holds only if the function is sure to return that value.
            let after = successors(source.next_inst(original), |inst| source.next_inst(*inst));
            let mut near = after.take(self.request.options.return_distance as usize + 1);
            if near.find(|inst| !effects::always_continues(self.module, source, *inst)) != Some(ret) {
                continue;
            }
            let mut promised = self.result_attrs(&BINDING);
            let must_be_defined = self.source_facts().attribute(original.into(), NoUndef).is_some();
            if promised.contains(&Attr::Flag(NoUndef)) || (source.has_one_use(original) && !must_be_defined) {
                promised.extend(self.result_attrs(&POISONING));
            }
            let attrs = self.body[copy].op.call().unwrap_or(site.call).attrs;
            self.set_call_attrs(copy, attrs.map_result(self.module, |set| strengthened(self.module, set, &promised)));
        }
    }
}
