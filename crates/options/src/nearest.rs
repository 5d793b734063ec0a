//! Guessing what a mistyped name meant.

/// The candidate that takes the fewest edits to reach from `name`, and the first of those that tie.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().min_by_key(|candidate| {
        let edits = strsim::osa_distance(name, candidate);
        // A name that only lacks its beginning or end, as `threshold` does, is near however much it lacks.
        if name.len() > 3 && candidate.contains(name) { (edits.min(3), edits) } else { (edits, edits) }
    })
}
