//! The report as text: a paragraph for each context, then the totals.

use std::fmt::{self, Display, Formatter};

use optsim_memprof::Hint;

use super::{Context, Frame, Report};

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.contexts.iter().try_for_each(|context| writeln!(f, "{context}"))?;
        for (label, is_cold) in [("cold", true), ("other", false)] {
            let contexts = self.contexts.chunk_by(|a, b| a.id == b.id);
            let of_kind = contexts.filter(|ways| (ways[0].profiled == Hint::Cold) == is_cold);
            let hinted = of_kind.clone().filter(|ways| ways.iter().any(|way| way.hint == Hint::Cold));
            write!(f, "{label} contexts hinted cold: {} of {}", hinted.clone().count(), of_kind.clone().count())?;
            match bytes(of_kind) {
                Some(all) => writeln!(f, " ({} of {all} bytes)", bytes(hinted).unwrap_or(0))?,
                None => writeln!(f)?,
            }
        }
        Ok(())
    }
}

fn bytes<'a>(contexts: impl Iterator<Item = &'a [Context]>) -> Option<u64> {
    contexts.filter_map(|ways| ways[0].bytes).reduce(u64::saturating_add)
}

impl Display for Context {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "context {}: profiled {}, hinted {}", self.id, self.profiled, self.hint)?;
        if let Some(bytes) = self.bytes {
            write!(f, ", {bytes} bytes")?;
        }
        writeln!(f, ", reaches {}", self.reaches)?;
        if !self.complete {
            writeln!(f, "  (an indirect or unknown call)")?;
        }
        self.path.iter().try_for_each(|frame| writeln!(f, "  {frame}"))
    }
}

impl Display for Frame {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.function)?;
        if let Some(note) = self.clone.as_deref().or(self.inlined.then_some("inlined")) {
            write!(f, " [{note}]")?;
        }
        self.location.iter().try_for_each(|location| write!(f, " at {location}"))
    }
}
