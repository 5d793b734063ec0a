//! `optsim features`: all that a policy could see at each decision, and what was decided. It is for training models.

use optsim_decisions::{Advice, Outcome, Pass};
use optsim_inline::{ByCost, Candidate, Feature};
use optsim_ir::Module;
use optsim_pipeline::{Error, Options};
use serde::ser::{Serialize, SerializeStruct, Serializer};
use serde_json::Value;

use crate::runs::trace::Seen;
use crate::show::csv;
use crate::{Answer, Lab};

/// What stands in a row before the features.
const OWN_COLUMNS: [&str; 8] = ["module", "caller", "callee", "file", "line", "column", "inlined", "is_choice"];

/// A row for each decision, in the order of the run. As JSON, it is `rows[]` with a field for each column.
#[derive(Clone, Debug)]
pub struct Report {
    /// The name of each column.
    pub columns: Vec<String>,
    /// A value for each column.
    pub rows: Vec<Vec<Value>>,
}

impl Report {
    /// The rows, under a row of names.
    pub fn to_csv(&self) -> String {
        csv::to_csv(self.columns.iter().map(String::as_str), self.rows.iter().map(|row| row.iter().cloned()))
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Row<'a>(&'a [String], &'a [Value]);
        impl Serialize for Row<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().zip(self.1))
            }
        }
        let mut report = serializer.serialize_struct("Report", 1)?;
        report.serialize_field("rows", &self.rows.iter().map(|row| Row(&self.columns, row)).collect::<Vec<_>>())?;
        report.end()
    }
}

impl Lab<'_> {
    /// Lists the features of every decision of the inliners. The sample loader asks no policy, so it has no rows.
    ///
    /// # Errors
    /// Those of a run.
    pub fn features(self, modules: &[&Module], options: &Options) -> Result<Answer<Report>, Error> {
        let features = Feature::all();
        let rows = self.each(modules.to_vec(), |module| {
            let trace = self.trace(module, options, |sighting| {
                let moment = Some(&mut *sighting.moment).filter(|moment| moment.decision.pass == Pass::Inliner)?;
                let (scene, site) = (moment.scene, moment.site);
                let breakdown = moment.costs.break_down(scene, site);
                let llvm_inlines = ByCost::would_inline(moment);
                let candidate = Candidate::new(scene, site, &breakdown, llvm_inlines);
                let is_choice = breakdown.is_weighed() && moment.decision.advice != Advice::Ignore;
                Some((is_choice, features.iter().map(|feature| feature.read(&candidate).convert()).collect()))
            })?;
            Ok(trace.seen.into_iter().map(row).collect::<Vec<_>>())
        })?;
        let columns = OWN_COLUMNS.map(String::from).into_iter().chain(features.into_iter().map(|feature| feature.name));
        Ok(self.answer(Report { columns: columns.collect(), rows: rows.into_iter().flatten().collect() }))
    }
}

fn row(Seen { decision, info, detail: (is_choice, features), .. }: Seen<(bool, Vec<Value>)>) -> Vec<Value> {
    let place = info.location.as_ref();
    let own: [Value; OWN_COLUMNS.len()] = [
        info.module.into(),
        (*info.caller).into(),
        (*info.callee).into(),
        place.map(|place| &*place.file).into(),
        place.map(|place| place.line).into(),
        place.map(|place| place.column).into(),
        (decision.outcome == Outcome::Inlined).into(),
        is_choice.into(),
    ];
    own.into_iter().chain(features).collect()
}
