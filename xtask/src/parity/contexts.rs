//! Scores context disambiguation by its purpose, since there are many right ways to clone: each profiled context is
//! followed from its outermost call, through whatever clones it now reaches, down to the allocation's hint.

use std::collections::{BTreeMap, HashMap};

use super::bodies::{Bodies, symbol_called};
use super::scores::{Score, Scores, Tally};
use crate::tools::regex;

/// How many clones are allowed for each of opt's.
const CLONE_ALLOWANCE: f64 = 1.25;

pub(super) fn score(before: &Bodies, ours: &Bodies, theirs: &Bodies) -> Scores {
    let original = calls_by_function(before);
    let routes = routes(&original);
    let (our_calls, their_calls) = (calls_by_function(ours), calls_by_function(theirs));
    let right =
        |calls, routes: &[&Route<'_>]| routes.iter().filter(|route| route.ends_cold(calls) == Some(route.cold)).count();
    let all: Vec<_> = routes.iter().collect();
    let not_cold: Vec<_> = routes.iter().filter(|route| !route.cold).collect();
    let clones = |after: &Bodies| after.len().saturating_sub(before.len()) as f64;

    let mut scores = Scores::default();
    scores.record(Score::Right, Tally::new(right(&our_calls, &all), right(&their_calls, &all)));
    scores.record(Score::NeverWronglyCold, Tally::new(right(&our_calls, &not_cold), not_cold.len()));
    scores.record(Score::FewClones, Tally { got: CLONE_ALLOWANCE * clones(theirs), wanted: clones(ours) });
    scores
}

/// A call or an invoke.
struct Call<'a> {
    callee: &'a str,
    /// The ids of its `!callsite`, innermost first.
    stack: Vec<&'a str>,
    /// The contexts of its `!memprof`.
    contexts: Vec<Context<'a>>,
    hinted_cold: bool,
}

struct Context<'a> {
    stack: Vec<&'a str>,
    cold: bool,
}

type Calls<'a> = BTreeMap<&'a str, Vec<Call<'a>>>;

fn calls_by_function(bodies: &Bodies) -> Calls<'_> {
    bodies.iter().map(|(name, body)| (name.as_str(), body.lines().filter_map(Call::parse).collect())).collect()
}

impl<'a> Call<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let opcode = regex!(r"^ +(%[^ ]+ = )?([a-z]+ )?(call|invoke) ").find(line)?;
        let ids = |tuple: &'a str| tuple.split(", ").collect::<Vec<_>>();
        let stack = regex!(r"callsite=!\{([^}]*)\}").captures(line).map(|found| ids(found.extract::<1>().1[0]));
        let contexts = regex!(r#"!\{!\{([^}]*)\}, !"([a-z]+)""#).captures_iter(line).map(|found| {
            let (_, [stack, kind]) = found.extract();
            Context { stack: ids(stack), cold: kind == "cold" }
        });
        Some(Self {
            callee: symbol_called(&line[opcode.end()..])?,
            stack: stack.unwrap_or_default(),
            contexts: contexts.collect(),
            hinted_cold: line.contains(r#""memprof"="cold""#),
        })
    }
}

/// One way in which a profiled context runs through the original module.
struct Route<'a> {
    /// The function that makes the outermost call.
    start: &'a str,
    /// Which of its calls each function on the way makes, from the allocation outwards. Cloning keeps these positions.
    positions: Vec<usize>,
    cold: bool,
}

impl Route<'_> {
    /// Whether the allocation that the route reaches in `calls` is hinted cold, or `None` if it reaches none.
    fn ends_cold(&self, calls: &Calls<'_>) -> Option<bool> {
        let (mut function, mut hinted_cold) = (self.start, None);
        for &position in self.positions.iter().rev() {
            let call = calls.get(function)?.get(position)?;
            (function, hinted_cold) = (call.callee, Some(call.hinted_cold));
        }
        hinted_cold
    }
}

/// A call with a `!callsite`, and where it stands.
struct Site<'a> {
    function: &'a str,
    position: usize,
    call: &'a Call<'a>,
}

fn routes<'a>(calls: &'a Calls<'a>) -> Vec<Route<'a>> {
    let sites: Vec<_> = calls
        .iter()
        .flat_map(|(function, calls)| {
            calls.iter().enumerate().map(|(position, call)| Site { function, position, call })
        })
        .filter(|site| !site.call.stack.is_empty())
        .collect();

    // Each route starts at its allocation and grows outwards, with the frames that it has yet to pass.
    let mut growing = Vec::new();
    let mut by_callee_and_frame: HashMap<_, Vec<_>> = HashMap::new();
    for site in &sites {
        by_callee_and_frame.entry((site.call.callee, site.call.stack[0])).or_default().push(site);
        for context in &site.call.contexts {
            let route = Route { start: site.function, positions: vec![site.position], cold: context.cold };
            growing.push((route, frames_after(&context.stack, site)));
        }
    }

    let mut routes = Vec::new();
    while let Some((route, frames)) = growing.pop() {
        let Some(&next) = frames.first() else {
            routes.push(route);
            continue;
        };
        for site in by_callee_and_frame.get(&(route.start, next)).into_iter().flatten() {
            if site.call.stack.iter().zip(frames).all(|(ours, profiled)| ours == profiled) {
                let positions = [&route.positions[..], &[site.position]].concat();
                growing.push((Route { start: site.function, positions, cold: route.cold }, frames_after(frames, site)));
            }
        }
    }
    routes
}

fn frames_after<'a>(frames: &'a [&'a str], site: &Site<'_>) -> &'a [&'a str] {
    frames.get(site.call.stack.len()..).unwrap_or_default()
}
