//! What answers are written with: layouts for a [`terminal`], a browser and a spreadsheet, and readable [`names`].

pub(crate) mod csv;
mod demangle;
pub(crate) mod html;
pub(crate) mod names;
pub(crate) mod terminal;

pub(crate) use demangle::demangle;

/// Any answer as JSON.
pub fn to_json(answer: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(answer).expect("an answer has only strings for keys") + "\n"
}
