//! Work on all cores, where there is enough of it.

use rayon::prelude::*;

/// Maps `items` in order. Only where that is `worthwhile` does it use threads: starting them takes longer than a
/// whole run on a small fixture.
pub fn parallel_map<T: Send, R: Send>(worthwhile: bool, items: Vec<T>, map: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
    if worthwhile { items.into_par_iter().map(map).collect() } else { items.into_iter().map(map).collect() }
}
