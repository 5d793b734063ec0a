//! The engine that scripts run in, and its limits.

use rhai::packages::{ArithmeticPackage, BasicArrayPackage, BasicFnPackage, BasicIteratorPackage, BasicMapPackage};
use rhai::packages::{BasicMathPackage, BasicStringPackage, LogicPackage, MoreStringPackage, Package};
use rhai::{Engine, OptimizationLevel};

/// At each site. A rule takes tens of steps, and a decision tree or a small linear model a few thousand.
pub(crate) const MAX_STEPS: u64 = 100_000;
const MAX_STRING_BYTES: usize = 1 << 16;
const MAX_ELEMENTS: usize = 1 << 14;
const MAX_CALL_DEPTH: usize = 24;
const MAX_NESTING: usize = 128;

/// A bare engine with the packages that only compute. Rhai's standard set would add `sleep`, among others.
pub(crate) fn engine() -> Engine {
    let mut engine = Engine::new_raw();
    let packages = [
        ArithmeticPackage::new().as_shared_module(),
        LogicPackage::new().as_shared_module(),
        BasicMathPackage::new().as_shared_module(),
        BasicStringPackage::new().as_shared_module(),
        MoreStringPackage::new().as_shared_module(),
        BasicArrayPackage::new().as_shared_module(),
        BasicMapPackage::new().as_shared_module(),
        BasicIteratorPackage::new().as_shared_module(),
        BasicFnPackage::new().as_shared_module(),
    ];
    packages.into_iter().for_each(|package| _ = engine.register_global_module(package));
    engine
        .set_strict_variables(true)
        .set_fail_on_invalid_map_property(true)
        .set_max_operations(MAX_STEPS)
        .set_max_string_size(MAX_STRING_BYTES)
        .set_max_array_size(MAX_ELEMENTS)
        .set_max_map_size(MAX_ELEMENTS)
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_expr_depths(MAX_NESTING, MAX_NESTING)
        // Folding constants would fix the parameters at their defaults.
        .set_optimization_level(OptimizationLevel::None)
        .disable_symbol("eval");
    engine
}
