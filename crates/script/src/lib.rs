//! Inlining policies written in [Rhai](https://rhai.rs): a script whose last value, true or false, decides a site.
//!
//! A script's variables are the inliner's [`Feature`]s. Its top-level constants are its parameters, which a flag or a
//! sweep can give other values.
//!
//! # Invariants
//!
//! - A script reaches nothing outside itself: no file, no clock, no output. So a run stays deterministic.
//! - Its time and memory at each site are bounded.
//! - A name that is not defined is an error before any site is decided.

mod sandbox;

use optsim_inline::{Candidate, Feature};
use optsim_options::nearest;
use rhai::{AST, Dynamic, Engine, EvalAltResult, ParseErrorType, Position, Scope};

/// What is wrong with a script.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ScriptError {
    /// The line, counted from 1.
    pub line: usize,
    /// The column in bytes, counted from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
}

/// A compiled script, with values for its parameters.
pub struct Script {
    text: String,
    ast: AST,
    engine: Engine,
    /// Those whose names are in the text. The others are never worked out.
    features: Vec<Feature>,
}

impl Script {
    /// Compiles a script.
    ///
    /// # Errors
    /// At bad syntax, or at a name that is not defined.
    pub fn compile(text: &str) -> Result<Self, ScriptError> {
        let (engine, mut features, mut scope) = (sandbox::engine(), Feature::all(), Scope::new());
        features.iter().for_each(|feature| _ = scope.push(&feature.name, ()));
        let ast = engine.compile_with_scope(&scope, text).map_err(|error| {
            let message = match error.err_type() {
                ParseErrorType::VariableUndefined(name) if features.iter().any(|feature| feature.name == **name) => {
                    format!("a function cannot see `{name}`; pass it as an argument")
                }
                ParseErrorType::VariableUndefined(name) => {
                    let nearest = nearest(name, features.iter().map(|feature| &*feature.name)).unwrap_or_default();
                    format!("`{name}` is not defined; the nearest feature is `{nearest}`")
                }
                other => other.to_string(),
            };
            locate(text, error.position(), message)
        })?;
        let words = || text.split(|c: char| !c.is_alphanumeric() && c != '_');
        features.retain(|feature| words().any(|word| word == feature.name));
        Ok(Self { text: text.to_owned(), ast, engine, features })
    }

    /// Gives parameters other values, each as `(name, text)`.
    ///
    /// # Errors
    /// With a message, if the script has no such parameter or the text is not of its type.
    pub fn set_parameters<'a>(&mut self, settings: impl Iterator<Item = (&'a str, &'a str)>) -> Result<(), String> {
        let values = settings.map(|(name, text)| Ok((name.to_owned(), self.parameter_value(name, text)?)));
        let values: Vec<_> = values.collect::<Result<_, String>>()?;
        // Rhai marks this hook as deprecated only to say that it may change.
        #[allow(deprecated)]
        self.engine
            .on_var(move |name, _, _| Ok(values.iter().rfind(|(set, _)| set == name).map(|(_, value)| value.clone())));
        Ok(())
    }

    fn parameter_value(&self, name: &str, text: &str) -> Result<Dynamic, String> {
        let parameters = || self.ast.iter_literal_variables(true, false);
        let Some((.., default)) = parameters().find(|(declared, ..)| *declared == name) else {
            return Err(match nearest(name, parameters().map(|(declared, ..)| declared)) {
                Some(nearest) => format!("the policy has no parameter '{name}'; the nearest is '{nearest}'"),
                None => format!("the policy has no parameters; declare one with `const {name} = {text};`"),
            });
        };
        let (value, expected) = match default {
            _ if default.is_int() => (text.parse().ok().map(Dynamic::from_int), "a whole number"),
            _ if default.is_float() => (text.parse().ok().map(Dynamic::from_float), "a number"),
            _ if default.is_bool() => (text.parse().ok().map(Dynamic::from_bool), "true or false"),
            _ => (default.is_string().then(|| text.into()), "a constant that is a number, a string, true or false"),
        };
        value.ok_or_else(|| format!("the parameter '{name}' takes {expected}, but found '{text}'"))
    }

    /// Whether to inline a site.
    ///
    /// # Errors
    /// If the script fails, passes a limit, or ends with anything but true or false.
    pub fn inlines(&self, site: &Candidate) -> Result<bool, ScriptError> {
        let mut scope = Scope::with_capacity(self.features.len());
        for feature in &self.features {
            scope.push_dynamic(&feature.name, feature.read(site).convert());
        }
        let (position, problem) = match self.engine.eval_ast_with_scope::<Dynamic>(&mut scope, &self.ast) {
            Ok(value) => match value.as_bool() {
                Ok(inlines) => return Ok(inlines),
                Err("()") => (Position::NONE, "the script must end with true or false, but has no last value".into()),
                Err(_) => (Position::NONE, format!("the script must end with true or false, not with `{value}`")),
            },
            Err(error) => describe(*error),
        };
        let message = format!("{problem} (at the call of '{}' in '{}')", site.callee().name(), site.caller().name());
        Err(locate(&self.text, position, message))
    }
}

fn describe(mut error: EvalAltResult) -> (Position, String) {
    while let EvalAltResult::ErrorInFunctionCall(.., inner, position) = error {
        error = *inner;
        if error.position().is_none() {
            error.set_position(position);
        }
    }
    let position = error.take_position();
    match error {
        EvalAltResult::ErrorTooManyOperations(_) => {
            (position, format!("the script took more than the limit of {} steps", sandbox::MAX_STEPS))
        }
        other => (position, other.to_string()),
    }
}

/// An error that has no place of its own is about the script's result, and so points at the last line of code.
fn locate(text: &str, position: Position, message: String) -> ScriptError {
    let is_code = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with("//");
    let last_line = || (1..).zip(text.lines()).filter(|(_, line)| is_code(line)).last().map_or(1, |(number, _)| number);
    let line = position.line().unwrap_or_else(last_line);
    let before =
        text.lines().nth(line - 1).unwrap_or_default().chars().take(position.position().map_or(0, |column| column - 1));
    ScriptError { line, column: before.map(char::len_utf8).sum::<usize>() + 1, message }
}
