//! A call site, as answers show it.

use std::fmt;
use std::sync::Arc;

use optsim_analysis::source_location;
use optsim_ir::{ByteSlice, Context, MdId};
use optsim_remarks::Location;
use serde::Serialize;

/// A place in the program's source.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Place {
    /// The file, as the debug information names it.
    pub file: String,
    /// The line.
    pub line: u32,
    /// The column, or 0.
    pub column: u32,
}

impl Place {
    /// The place of a location, then those of the calls through which it was inlined.
    pub(crate) fn stack(context: &Context, location: Option<MdId>) -> impl Iterator<Item = Self> {
        let ids = std::iter::successors(location, |id| context.location(*id).inlined_at);
        ids.filter_map(|id| source_location(context, id)).map(Self::from)
    }

    /// The file without its folders, on whichever system it was compiled.
    pub(crate) fn file_name(&self) -> &str {
        self.file.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

impl From<Location<'_>> for Place {
    fn from(Location { file, line, column }: Location<'_>) -> Self {
        Self { file: file.to_str_lossy().into_owned(), line, column }
    }
}

/// Without the folders, which in library headers are most of a line.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file_name(), self.line)?;
        if self.column == 0 { Ok(()) } else { write!(f, ":{}", self.column) }
    }
}

/// Which call, and how often it runs.
#[derive(Clone, Debug, Serialize)]
pub struct SiteInfo {
    /// The file of IR.
    pub module: String,
    /// The function that the call stands in, demangled and shortened.
    pub caller: Arc<str>,
    /// The function that it calls, likewise.
    pub callee: Arc<str>,
    /// The caller's symbol.
    pub caller_symbol: Arc<str>,
    /// The callee's symbol.
    pub callee_symbol: Arc<str>,
    /// Where the call is written.
    pub location: Option<Place>,
    /// The calls through which it came into the caller, from the innermost out.
    pub inlined_through: Vec<Place>,
    /// How often it ran, by the profile.
    pub count: Option<u64>,
    /// How often it runs for each run of its caller, measured or estimated.
    pub frequency: f64,
}

impl SiteInfo {
    /// Puts hotter sites first.
    pub(crate) fn by_heat(&self, other: &Self) -> std::cmp::Ordering {
        other.count.cmp(&self.count).then(other.frequency.total_cmp(&self.frequency))
    }

    /// Where it is and how often it runs, in words.
    pub(crate) fn circumstances(&self) -> String {
        let places = self.location.iter().chain(&self.inlined_through).map(Place::to_string);
        let at = places.reduce(|inner, outer| format!("{inner} @ {outer}")).map(|places| format!("at {places}"));
        let heat = match self.count {
            Some(count) => format!("count {count}"),
            None => format!("frequency {:.3}", self.frequency),
        };
        at.map_or(heat.clone(), |at| format!("{at}, {heat}"))
    }
}
