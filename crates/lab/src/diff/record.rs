//! Reading a compiler's verdicts from its file of YAML remarks.

use std::sync::Arc;

use indexmap::IndexMap;
use optsim_ir::{ByteSlice, parallel_map};
use optsim_profile::{ProfileError, without_byte_order_mark};
use serde::{Deserialize, Serialize};

use crate::Place;

/// A compiler's verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Recorded {
    /// Whether it inlined the site.
    pub inlined: bool,
    /// The name of its remark, such as `TooCostly`.
    pub remark: String,
    /// The cost that it gave. A compiler stops adding at the threshold.
    pub cost: Option<i64>,
    /// The threshold that it gave.
    pub threshold: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    caller: Arc<str>,
    callee: Arc<str>,
    location: Option<Place>,
}

impl Key {
    /// A file's folders are left out, since a compiler spells them from the folder in which it ran.
    pub(super) fn new(caller: Arc<str>, callee: Arc<str>, location: Option<Place>) -> Self {
        let by_name = |place: Place| Place { file: place.file_name().into(), ..place };
        Self { caller, callee, location: location.map(by_name) }
    }
}

/// The verdicts of the inliner and the sample loader in a file of remarks, in order.
#[derive(Debug)]
pub struct Record(pub(super) IndexMap<Key, Recorded>);

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Document {
    name: String,
    debug_loc: Option<DebugLoc>,
    function: String,
    #[serde(default)]
    args: Vec<Arg>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct DebugLoc {
    file: String,
    line: u32,
    column: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Arg {
    callee: Option<String>,
    cost: Option<String>,
    threshold: Option<String>,
}

impl Record {
    /// Reads a file of YAML remarks. Only those on inlining are parsed, which are a small part of a real file.
    ///
    /// # Errors
    /// If one of those is malformed, or there are none.
    pub fn read(bytes: &[u8]) -> Result<Self, ProfileError> {
        let text = without_byte_order_mark(bytes);
        let starts: Vec<usize> = text
            .find_iter("--- !")
            .filter(|start| *start == 0 || text[start - 1] == b'\n')
            .chain([text.len()])
            .collect();
        let verdicts = parallel_map(starts.len() > 100, starts.windows(2).collect(), |ends| {
            verdict_in(&text[ends[0]..ends[1]])
                .map_err(|message| ProfileError::at_text(text[..ends[0]].find_iter("\n").count() + 1, 1, message))
        });
        let mut record = IndexMap::new();
        for verdict in verdicts {
            verdict?.into_iter().for_each(|(key, verdict)| merge(&mut record, key, verdict, |each| each.inlined));
        }
        if record.is_empty() {
            return Err(ProfileError::of_file(
                "this has no YAML remarks of the inliner; compile with -O2 -fsave-optimization-record",
            ));
        }
        Ok(Self(record))
    }
}

/// What one document says of a site, if it is such a remark.
fn verdict_in(document: &[u8]) -> Result<Option<(Key, Recorded)>, String> {
    let has = |key: &str, value: &str| {
        document
            .lines()
            .any(|line| line.strip_prefix(key.as_bytes()).is_some_and(|rest| rest.trim_ascii() == value.as_bytes()))
    };
    let inlined = document.starts_with(b"--- !Passed");
    let is_of_inlining = ["inline", "sample-profile-inline"].iter().any(|pass| has("Pass:", pass));
    if !is_of_inlining || has("Name:", "NoDefinition") || !(inlined || document.starts_with(b"--- !Missed")) {
        return Ok(None);
    }
    let fields = document.split_once_str("\n").unwrap_or_default().1;
    let Document { name, debug_loc, function, args } =
        serde_saphyr::from_slice(fields).map_err(|_| "this remark is cut short or malformed")?;
    let first = |field: fn(&Arg) -> &Option<String>| args.iter().find_map(|arg| field(arg).as_deref());
    let number = |field| first(field)?.parse().ok();
    let location = debug_loc.map(|DebugLoc { file, line, column }| Place { file, line, column });
    let verdict =
        Recorded { inlined, remark: name, cost: number(|arg| &arg.cost), threshold: number(|arg| &arg.threshold) };
    Ok(first(|arg| &arg.callee).map(|callee| (Key::new(function.into(), callee.into(), location), verdict)))
}

/// Keeps the first verdict on a key, unless a later one is the first to inline.
pub(super) fn merge<T>(verdicts: &mut IndexMap<Key, T>, key: Key, verdict: T, is_inlined: impl Fn(&T) -> bool) {
    if verdicts.get(&key).is_none_or(|earlier| !is_inlined(earlier) && is_inlined(&verdict)) {
        verdicts.insert(key, verdict);
    }
}
