//! The allocation functions that can be hinted: those for which the allocator has a variant that takes a hint.

use optsim_analysis::library_function;
use optsim_ir::{GlobalId, Module};

/// Each has such a variant, whose name is its own with a suffix.
const ALLOCATORS: [(&str, &str); 10] = [
    ("_Znwm", MANGLED_HINT),
    ("_ZnwmRKSt9nothrow_t", MANGLED_HINT),
    ("_ZnwmSt11align_val_t", MANGLED_HINT),
    ("_ZnwmSt11align_val_tRKSt9nothrow_t", MANGLED_HINT),
    ("_Znam", MANGLED_HINT),
    ("_ZnamRKSt9nothrow_t", MANGLED_HINT),
    ("_ZnamSt11align_val_t", MANGLED_HINT),
    ("_ZnamSt11align_val_tRKSt9nothrow_t", MANGLED_HINT),
    ("__size_returning_new", "_hot_cold"),
    ("__size_returning_new_aligned", "_hot_cold"),
];

const MANGLED_HINT: &str = "12__hot_cold_t";

/// Whether calls of `function` can be hinted. With `even_if_hinted`, the variants themselves count too.
pub(super) fn takes_hint(module: &Module, function: GlobalId, even_if_hinted: bool) -> bool {
    let Some(called) = library_function(module, function) else { return false };
    ALLOCATORS.iter().any(|(name, suffix)| match called.strip_prefix(name) {
        Some(rest) => rest.is_empty() || (even_if_hinted && rest == *suffix),
        None => false,
    })
}
