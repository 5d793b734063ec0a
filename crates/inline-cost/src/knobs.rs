//! String attributes that override a part of the model, most of them with a number.

use optsim_ir::{Attr, AttrSet, ByteSlice, CallSite, Module, Symbol};

/// The attribute with which the inliner makes calls that come out of a cycle dearer each time round.
pub const COST_MULTIPLIER_ATTRIBUTE: &str = "function-inline-cost-multiplier";

/// The attributes' keys, interned once because each call in each walk is searched for them.
#[derive(Clone, Debug)]
pub(crate) struct Knobs {
    /// On a call in the callee: its whole cost.
    pub(crate) inner_cost: Knob,
    /// On a call in the callee: an addition to the threshold.
    pub(crate) inner_bonus: Knob,
    /// On the call being assessed, as are the next four.
    pub(crate) cost: Knob,
    pub(crate) multiplier: Knob,
    pub(crate) threshold: Knob,
    pub(crate) cycles_saved: Knob,
    pub(crate) size: Knob,
    /// On the caller.
    pub(crate) max_stack: Knob,
    /// On the callee. It has no value.
    pub(crate) replaceable: Knob,
}

impl Knobs {
    pub(crate) fn new(module: &Module) -> Self {
        let knob = |key| Knob(module.symbol(key));
        Self {
            inner_cost: knob("call-inline-cost"),
            inner_bonus: knob("call-threshold-bonus"),
            cost: knob("function-inline-cost"),
            multiplier: knob(COST_MULTIPLIER_ATTRIBUTE),
            threshold: knob("function-inline-threshold"),
            cycles_saved: knob("inline-cycle-savings-for-test"),
            size: knob("inline-runtime-cost-for-test"),
            max_stack: knob("inline-max-stacksize"),
            replaceable: knob("loader-replaceable"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Knob(Symbol);

impl Knob {
    pub(crate) fn is_in(self, module: &Module, attrs: AttrSet) -> bool {
        attrs.attrs(module).iter().any(|attr| matches!(attr, Attr::String(key, _) if *key == self.0))
    }

    /// The number in the first of these lists that has the attribute.
    #[inline]
    pub(crate) fn read(self, module: &Module, lists: [&[Attr]; 2]) -> Option<i32> {
        let value_of = |attr: &Attr| match *attr {
            Attr::String(key, value) if key == self.0 => Some(value),
            _ => None,
        };
        let value = lists.into_iter().find_map(|attrs| attrs.iter().find_map(value_of))?;
        module.symbol_text(value).to_str().ok()?.parse().ok()
    }
}

/// The function attributes of a call, then those of the function that it names.
#[inline]
pub(crate) fn call_attrs<'a>(module: &'a Module, call: &CallSite) -> [&'a [Attr]; 2] {
    let named = module.as_function(call.callee).map(|callee| module.function(callee).attrs.function(module));
    [call.call.attrs.function(module), named.unwrap_or(AttrSet::EMPTY)].map(|attrs| attrs.attrs(module))
}
