//! `optsim sweep`: the totals at each point of a grid of settings, and which points no other beats.

mod axis;
mod html;
mod plot;
mod runs;
mod text;

use indexmap::IndexMap;
use optsim_ir::Module;
use optsim_pipeline::{Error, Options};
use serde::Serialize;
use serde_json::Value;

pub use axis::{Axis, MAX_POINTS};

use crate::{Answer, Lab, Totals};

/// Gives the bytes of machine code that some IR text compiles to.
pub type Measure<'a> = dyn Fn(&str) -> Result<u64, Error> + Sync + 'a;

/// A row for each point. The last axis varies fastest.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The rows.
    pub rows: Vec<Row>,
}

/// One point, with its totals over all modules.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// The value of each varied flag or parameter.
    pub settings: IndexMap<String, Value>,
    /// What the run comes to.
    #[serde(flatten)]
    pub totals: Totals,
    /// The real size, if it was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_bytes: Option<u64>,
    /// Whether no other row is as good in size and in calls, and better in one.
    pub pareto: bool,
}

impl Row {
    /// The best figure that it has for size.
    fn size(&self) -> u64 {
        self.text_bytes.unwrap_or(self.totals.size)
    }

    fn label(&self) -> String {
        let settings = self.settings.iter().map(|(name, value)| format!("{name}={}", crate::show::csv::spell(value)));
        settings.collect::<Vec<_>>().join(" ")
    }
}

impl Lab<'_> {
    /// Runs each point of the grid on each module.
    ///
    /// # Errors
    /// If an axis does not fit its flag, or a run fails.
    pub fn sweep(
        self,
        modules: &[&Module],
        options: &Options,
        axes: &[Axis],
        measure: Option<&Measure>,
    ) -> Result<Answer<Report>, Error> {
        let grid = axis::Grid::new(options, axes)?;
        let results = match measure {
            Some(measure) => self.measure_each(modules, &grid, measure)?,
            None => self.estimate_each(modules, &grid)?,
        };
        let rows = results.chunks(modules.len().max(1)).enumerate().map(|(point, results)| Row {
            settings: grid.settings(point),
            totals: Totals::sum(results.iter().map(|result| result.totals)),
            text_bytes: results.iter().map(|result| result.text_bytes).sum(),
            pareto: false,
        });
        let mut rows: Vec<_> = rows.collect();
        mark_front(&mut rows);
        Ok(self.answer(Report { rows }))
    }
}

/// From small to large, a row is on the front if it has fewer calls than all before it, or equals the last that had.
fn mark_front(rows: &mut [Row]) {
    let mut by_size: Vec<&mut Row> = rows.iter_mut().collect();
    by_size.sort_by(|a, b| a.size().cmp(&b.size()).then(a.totals.executed_calls.total_cmp(&b.totals.executed_calls)));
    let mut best = (0, f64::INFINITY);
    for row in by_size {
        let point = (row.size(), row.totals.executed_calls);
        row.pareto = point.1 < best.1 || point == best;
        if row.pareto {
            best = point;
        }
    }
}
