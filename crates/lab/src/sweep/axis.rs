//! What a sweep varies: `NAME=FIRST..LAST:STEP` or `NAME=A,B,C`.

use indexmap::IndexMap;
use optsim_options::{FlagValue, ValueKind, nearest};
use optsim_pipeline::{Error, Options, Parameter};
use serde_json::Value;

/// The most points in a grid. At a tenth of a second each, these take hours.
pub const MAX_POINTS: usize = 100_000;

/// A flag or a policy's parameter, with the values that it takes in turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    /// The flag without its dash, or the parameter.
    pub name: String,
    /// The values as text. Past [`MAX_POINTS`], one more stands for the rest.
    pub values: Vec<String>,
}

impl FlagValue for Axis {
    const KIND: ValueKind = ValueKind::Other {
        placeholder: "NAME=VALUES",
        description: "a name with a range or a list, such as inline-threshold=0..500:50 or inline-threshold=25,225",
    };

    fn parse(text: &str) -> Option<Self> {
        let (name, values) = text.split_once('=').filter(|(name, values)| !name.is_empty() && !values.is_empty())?;
        let values = values.split(',').map(|item| expand(item.trim())).collect::<Option<Vec<_>>>()?.concat();
        Some(Self { name: name.trim_start_matches('-').into(), values })
    }

    fn to_flag(&self) -> Option<String> {
        Some(format!("{}={}", self.name, self.values.join(",")))
    }
}

/// The values of a range, both ends included; or any other item as it is, such as `../a.rhai`.
fn expand(item: &str) -> Option<Vec<String>> {
    let Some((first, rest)) = item.split_once("..").filter(|(first, _)| first.parse::<f64>().is_ok()) else {
        return Some(vec![item.to_owned()]);
    };
    let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
    // Counting in units of the last decimal place keeps 0.1 + 0.2 at 0.3.
    let decimals = [first, last, step].map(|number| number.split_once('.').map_or(0, |(_, fraction)| fraction.len()));
    let decimals = decimals.into_iter().max().filter(|decimals| *decimals <= 9)?;
    let unit = 10f64.powi(decimals as i32);
    let in_units =
        |number: &str| Some((number.parse::<f64>().ok().filter(|number| number.abs() < 1e15)? * unit).round() as i128);
    let (first, last, step) = (in_units(first)?, in_units(last)?, usize::try_from(in_units(step)?).ok()?);
    (step > 0 && first <= last).then(|| {
        (first..=last)
            .step_by(step)
            .take(MAX_POINTS + 1)
            .map(|units| format!("{:.decimals$}", units as f64 / unit))
            .collect()
    })
}

/// Every combination of the axes' values.
pub(super) struct Grid<'a> {
    base: &'a Options,
    /// Each axis with the kind of its flag. A parameter has none.
    axes: Vec<(&'a Axis, Option<ValueKind>)>,
    points: usize,
}

impl<'a> Grid<'a> {
    /// Checks every name and value, so that no mistake waits behind an hour of runs.
    pub(super) fn new(base: &'a Options, axes: &'a [Axis]) -> Result<Self, Error> {
        let usage = |message: String| Err(Error::Usage(message));
        let points = axes.iter().fold(1usize, |points, axis| points.saturating_mul(axis.values.len()));
        if axes.is_empty() {
            return usage("a sweep needs something to vary, such as --vary inline-threshold=0..500:50".into());
        } else if points > MAX_POINTS {
            return usage(format!("the grid has more points than the limit of {MAX_POINTS}"));
        }
        let has_script = base.policy.script.is_some() || axes.iter().any(|axis| axis.name == "inline-policy");
        let mut grid = Self { base, axes: Vec::new(), points };
        for axis in axes {
            let name = &axis.name;
            let kind = base.groups().find_map(|group| group.flag(name)).map(|flag| flag.kind);
            if grid.axes.iter().any(|(earlier, _)| earlier.name == *name) {
                return usage(format!("'{name}' is varied twice"));
            } else if kind.is_none() && !has_script {
                let nearest = nearest(name, base.groups().flat_map(|group| group.flags()).map(|flag| flag.name))
                    .unwrap_or_default();
                return usage(format!(
                    "'{name}' is not a flag, and there is no policy to have it as a parameter; the nearest flag is '{nearest}'"
                ));
            }
            let mut scratch = base.clone();
            axis.values.iter().try_for_each(|value| set(&mut scratch, name, kind, value))?;
            grid.axes.push((axis, kind));
        }
        Ok(grid)
    }

    pub(super) fn points(&self) -> usize {
        self.points
    }

    fn values(&self, point: usize) -> impl Iterator<Item = (&'a str, Option<ValueKind>, &'a str)> {
        let mut stride = self.points;
        self.axes.iter().map(move |&(axis, kind)| {
            stride /= axis.values.len();
            (&*axis.name, kind, &*axis.values[point / stride % axis.values.len()])
        })
    }

    pub(super) fn options(&self, point: usize) -> Result<Options, Error> {
        let mut options = self.base.clone();
        self.values(point).try_for_each(|(name, kind, value)| set(&mut options, name, kind, value))?;
        Ok(options)
    }

    pub(super) fn settings(&self, point: usize) -> IndexMap<String, Value> {
        self.values(point)
            .map(|(name, kind, text)| (name.to_owned(), typed(kind, text).unwrap_or_else(|| text.into())))
            .collect()
    }
}

fn set(options: &mut Options, name: &str, kind: Option<ValueKind>, value: &str) -> Result<(), Error> {
    if kind.is_none() {
        options.policy.parameters.push(Parameter { name: name.into(), value: value.into() });
    }
    options.set(name, value).map_err(|invalid| Error::Usage(format!("--vary {name}: {invalid}")))
}

fn typed(kind: Option<ValueKind>, text: &str) -> Option<Value> {
    match kind {
        Some(ValueKind::Switch) => bool::parse(text).map(Value::from),
        Some(ValueKind::Integer { .. }) => {
            i64::parse(text).map(Value::from).or_else(|| u64::parse(text).map(Value::from))
        }
        Some(ValueKind::Real) => f64::parse(text).map(Value::from),
        Some(_) => None,
        None => text.parse::<Value>().ok().filter(|value| value.is_number() || value.is_boolean()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_includes_both_ends_and_mixes_with_a_list() {
        let values = |text: &str| Some(Axis::parse(&format!("x={text}"))?.values.join(" "));
        assert_eq!(values("-10..10:10,45").unwrap(), "-10 0 10 45");
        assert_eq!(values("0..0.3:0.1").unwrap(), "0.0 0.1 0.2 0.3");
        assert_eq!(values("1..4:2,../a.rhai").unwrap(), "1 3 ../a.rhai");
        assert!(["5..1", "0..9:0", "0..9:-1", "0..x", ""].iter().all(|text| values(text).is_none()));
    }
}
