//! Which policy the inliner passes follow: LLVM's, a script's, or that of the library's user.

use std::path::PathBuf;
use std::sync::Arc;

use optsim_inline::{ByCost, ByHeuristic, Candidate, Heuristic, HeuristicError, Policy};
use optsim_options::{FlagValue, ValueKind, options};
use optsim_profile::{ProfileError, without_byte_order_mark};
use optsim_script::{Script, ScriptError};

use crate::Error;
use crate::pass::Setup;

options! {
    /// Inlining policies
    pub struct PolicyOptions {
        /// A Rhai script that decides each site that is legal and not mandatory.
        #[flag = "inline-policy"]
        pub script: Option<PathBuf> = None,
        /// Give one of that script's constants another value. It may be repeated.
        #[flag = "inline-policy-param"]
        pub parameters: Vec<Parameter> = Vec::new(),
    }
}

/// A value for one of a script's constants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The constant.
    pub name: String,
    /// Its value, as text.
    pub value: String,
}

impl FlagValue for Parameter {
    const KIND: ValueKind = ValueKind::Other { placeholder: "NAME=VALUE", description: "a name, `=` and a value" };

    fn parse(text: &str) -> Option<Self> {
        text.split_once('=').map(|(name, value)| Self { name: name.into(), value: value.into() })
    }

    fn to_flag(&self) -> Option<String> {
        Some(format!("{}={}", self.name, self.value))
    }
}

pub(crate) type SharedPolicy = Box<dyn Policy + Send + Sync>;

pub(crate) fn choose(setup: &Setup<'_>) -> Result<SharedPolicy, Error> {
    let PolicyOptions { script, parameters } = &setup.options.policy;
    let Some(path) = script else {
        if let Some(Parameter { name, .. }) = parameters.first() {
            return Err(Error::usage(format!("the parameter '{name}' needs a script, named by -inline-policy")));
        }
        return Ok(setup.heuristic.map_or(Box::new(ByCost), |own| Box::new(ByHeuristic(Arc::clone(own)))));
    };
    let text = setup
        .profiles
        .load(path, (), |bytes| Ok(String::from_utf8_lossy(without_byte_order_mark(bytes)).into_owned()))?;
    let file = ScriptFile { path: path.clone(), text };
    let mut script = Script::compile(&file.text).map_err(|error| file.blame(error))?;
    script.set_parameters(parameters.iter().map(|set| (&*set.name, &*set.value))).map_err(Error::Usage)?;
    Ok(Box::new(ByHeuristic(Arc::new(Scripted { script, file }))))
}

struct ScriptFile {
    path: PathBuf,
    text: Arc<String>,
}

impl ScriptFile {
    fn blame(&self, ScriptError { line, column, message }: ScriptError) -> Error {
        let source = ProfileError::at_text(line, column, message);
        Error::Profile { path: self.path.clone(), bytes: self.text.as_bytes().to_vec(), source }
    }
}

struct Scripted {
    script: Script,
    file: ScriptFile,
}

impl Heuristic for Scripted {
    fn inlines(&self, site: &Candidate) -> Result<bool, HeuristicError> {
        Ok(self.script.inlines(site).map_err(|error| self.file.blame(error))?)
    }
}
