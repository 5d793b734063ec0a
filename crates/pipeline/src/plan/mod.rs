//! From the text of `-passes=` to a checked list of stages. Nothing is loaded yet, so a mistake costs no time.

mod syntax;

use optsim_options::nearest;

use crate::options::Group;
use crate::pass::{Level, PassInfo};
use crate::{Error, PASSES};
use syntax::Element;
pub(crate) use syntax::spell;

/// A pipeline whose names and nesting are known to be right.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub(crate) stages: Vec<Stage>,
}

/// Passes that go over the module together. A pass over the whole module is alone in its stage.
#[derive(Clone, Debug)]
pub(crate) struct Stage {
    /// The unit that all the passes finish with before they start on the next.
    pub(crate) level: Level,
    pub(crate) passes: Vec<PlannedPass>,
}

#[derive(Clone, Debug)]
pub(crate) struct PlannedPass {
    pub(crate) info: &'static PassInfo,
    pub(crate) parameters: String,
}

impl Stage {
    pub(crate) fn reads(&self, group: Group) -> bool {
        self.passes.iter().any(|pass| pass.info.reads.contains(&group))
    }
}

impl Plan {
    /// Checks the text of a pipeline, which may be empty.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut plan = Self::default();
        if text.is_empty() {
            return Ok(plan);
        }
        // As in opt, the first pass sets the level of a bare list: `inline,verify` is `cgscc(inline,verify)`. Where
        // opt would refuse a later pass for being of a wider level, the list is taken as `module(...)` instead.
        let elements = syntax::parse(text)?;
        let levels = elements.iter().map(level_of).collect::<Result<Vec<_>, _>>()?;
        if levels[0] != Level::Module && levels.iter().all(|&level| level <= levels[0]) {
            plan.add_stage(levels[0], &elements)?;
        } else {
            plan.add_module_list(&elements)?;
        }
        Ok(plan)
    }

    /// Whether the pass with this name is among those to run.
    pub fn contains(&self, name: &str) -> bool {
        self.stages.iter().flat_map(|stage| &stage.passes).any(|pass| pass.info.name == name)
    }

    /// Whether any of its passes reads these flags.
    pub(crate) fn reads(&self, group: Group) -> bool {
        self.stages.iter().any(|stage| stage.reads(group))
    }

    fn add_module_list(&mut self, elements: &[Element<'_>]) -> Result<(), Error> {
        elements.iter().try_for_each(|element| match (&element.nested, level_of(element)?) {
            (Some(nested), Level::Module) => self.add_module_list(nested),
            (_, level) => self.add_stage(level, std::slice::from_ref(element)),
        })
    }

    fn add_stage(&mut self, level: Level, elements: &[Element<'_>]) -> Result<(), Error> {
        let mut passes = Vec::new();
        flatten(level, elements, &mut passes)?;
        self.stages.push(Stage { level, passes });
        Ok(())
    }
}

/// Lists the passes in `elements`, all of which must fit in a list of the level `outer`.
fn flatten(outer: Level, elements: &[Element<'_>], passes: &mut Vec<PlannedPass>) -> Result<(), Error> {
    for element in elements {
        let level = level_of(element)?;
        if level > outer {
            let (name, outer) = (element.spelled(), outer.name());
            return Err(Error::usage(format!("'{name}' cannot run inside {outer}(...); move it outside")));
        }
        match &element.nested {
            Some(nested) => flatten(level, nested, passes)?,
            None => passes.push(look_up(element)?),
        }
    }
    Ok(())
}

fn level_of(element: &Element<'_>) -> Result<Level, Error> {
    let name = element.name;
    match (&element.nested, Level::ALL.into_iter().find(|level| level.name() == name)) {
        (Some(_), Some(level)) => Ok(level),
        (None, None) => Ok(look_up(element)?.info.level()),
        (None, Some(_)) => Err(Error::usage(format!("expected a list of passes after '{name}', as in {name}(verify)"))),
        (Some(_), None) => Err(Error::usage(format!(
            "unknown pipeline '{name}(...)'; passes nest in module(...), cgscc(...) and function(...)"
        ))),
    }
}

fn look_up(element: &Element<'_>) -> Result<PlannedPass, Error> {
    let (name, spelled) = (element.name, element.spelled());
    let named = |name: &str| PASSES.iter().find(|info| info.name == name);
    // In a name such as `print<loops>` the brackets hold no parameters.
    match (named(&spelled), named(name)) {
        (Some(info), _) => Ok(PlannedPass { info, parameters: String::new() }),
        (_, Some(info)) if info.parameters.is_some() => {
            Ok(PlannedPass { info, parameters: element.parameters.unwrap_or_default().to_owned() })
        }
        (_, Some(_)) => {
            Err(Error::usage(format!("the pass '{name}' takes no parameters, but was given as '{spelled}'")))
        }
        (None, None) if matches!(element.parameters.map(str::as_bytes), Some([b'O', _])) => Err(Error::usage(format!(
            "optsim has no preset pipelines such as '{spelled}'; name the passes to run, which --help lists"
        ))),
        (None, None) => {
            let nearest = nearest(&spelled, PASSES.iter().map(|info| info.name)).unwrap_or_default();
            Err(Error::usage(format!(
                "unknown pass '{spelled}'; the nearest is '{nearest}', and --help lists them all"
            )))
        }
    }
}
