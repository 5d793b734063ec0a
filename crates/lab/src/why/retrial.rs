//! Confirming leads, by running the passes again with each.
//!
//! The sites of one callee mostly have the same leads, and those share a run. It ends when their callers are done.

use optsim_decisions::{Advice, Decision, Moment, Outcome, Pass};
use optsim_ir::{GlobalId, Module};
use optsim_pipeline::{Error, Options};

use super::changes::{Change, ChangeKind, Edit, Setting};
use super::remedies::Leads;
use crate::Lab;
use crate::runs::trace::{Seen, Sighting, SiteKey};

/// How often to follow a callee that grows with the threshold, or one rule of the loader to the next.
const MAX_ROUNDS: usize = 5;

/// A verdict, and the changes that look as if they would flip it.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub(super) key: &'a SiteKey,
    pub(super) decision: &'a Decision,
    pub(super) leads: &'a Leads,
}

/// One lead of one case, as far as it has been followed.
struct Pursuit<'a> {
    /// The place of the case, and of the lead among its own.
    place: (usize, usize),
    case: Case<'a>,
    /// How many runs it has had.
    rounds: usize,
    alteration: Alteration,
}

#[derive(Clone, PartialEq)]
enum Alteration {
    Flags(Setting),
    Attributes(Edit, GlobalId),
}

/// What became of a site in another run.
enum Retried {
    Flipped {
        inlined_later: bool,
    },
    /// With the flags to try next, if there are any.
    Unchanged(Option<Setting>),
}

enum Step<'a> {
    Found((usize, usize), Change),
    Next(Pursuit<'a>),
}

impl Lab<'_> {
    /// For each case, the leads that hold in a whole run. Of its edits, that is only the first that does.
    pub(super) fn confirm(
        &self,
        module: &Module,
        options: &Options,
        cases: &[Case],
    ) -> Result<Vec<Vec<Change>>, Error> {
        let mut open: Vec<_> = cases.iter().enumerate().flat_map(|(index, case)| case.pursuits(index)).collect();
        let mut found = Vec::new();
        while !open.is_empty() {
            let mut groups = Vec::<Vec<Pursuit>>::new();
            for pursuit in open.drain(..) {
                match groups.iter_mut().find(|group| group[0].shares_run_with(&pursuit)) {
                    Some(group) => group.push(pursuit),
                    None => groups.push(vec![pursuit]),
                }
            }
            for step in self.each(groups, |group| Ok(self.retry(module, options, group)))?.into_iter().flatten() {
                match step {
                    Step::Found(place, change) => found.push((place, change)),
                    Step::Next(pursuit) => open.push(pursuit),
                }
            }
        }

        found.sort_by_key(|(place, _)| *place);
        let mut changes = vec![Vec::<Change>::new(); cases.len()];
        for ((case, _), change) in found {
            // A second lead may come to nothing but the first remedy with more flags.
            if !changes[case].iter().any(|known| known.flags.iter().all(|flag| change.flags.contains(flag))) {
                changes[case].push(change);
            }
        }
        changes.iter_mut().zip(cases).for_each(|(changes, case)| changes.extend(case.leads.outline.clone()));
        Ok(changes)
    }

    fn retry<'a>(&self, module: &Module, options: &Options, group: Vec<Pursuit<'a>>) -> Vec<Step<'a>> {
        let Pursuit { case, alteration, .. } = &group[0];
        let callers: Vec<_> = group.iter().map(|pursuit| pursuit.case.decision.caller).collect();
        let watch = |Sighting { moment, .. }: &mut Sighting| {
            let has_flipped = matches!(moment.decision.advice, Advice::Inline(_)) == case.wanted();
            let may_be_one = callers.contains(&moment.site.caller) && moment.decision.pass == case.decision.pass;
            let next = |moment: &mut Moment| match alteration {
                Alteration::Flags(setting) if may_be_one && !has_flipped => setting.sequel(moment, case.wanted()),
                _ => None,
            };
            (moment.site.callee == case.decision.callee).then(|| next(moment))
        };
        let altered = alteration.apply(module, options);
        // A change under which the run fails by growing too much is no remedy.
        let trace =
            altered.as_ref().and_then(|(fork, options, _)| self.trace_in(Some(&callers), fork, options, watch).ok());
        let verdicts = trace.map(|trace| trace.verdicts(module)).unwrap_or_default();

        let conclude = |pursuit: Pursuit<'a>| match (pursuit.case.find_among(&verdicts), &altered) {
            (Some(Retried::Flipped { inlined_later }), Some((.., change))) => {
                Some(Step::Found(pursuit.place, Change { inlined_later, ..change.clone() }))
            }
            (Some(Retried::Unchanged(next)), _) => pursuit.go_on(next).map(Step::Next),
            _ => pursuit.go_on(None).map(Step::Next),
        };
        group.into_iter().filter_map(conclude).collect()
    }
}

impl<'a> Case<'a> {
    /// Whether flipping the verdict gets the call inlined.
    fn wanted(self) -> bool {
        self.decision.outcome != Outcome::Inlined
    }

    fn edit(self, index: usize) -> Option<Alteration> {
        self.leads
            .edits
            .get(index)
            .map(|edit| Alteration::Attributes(*edit, edit.target(self.decision.caller, self.decision.callee)))
    }

    fn pursuits(self, index: usize) -> impl Iterator<Item = Pursuit<'a>> {
        let alterations = self.leads.settings.iter().cloned().map(Alteration::Flags).chain(self.edit(0)).enumerate();
        alterations.map(move |(lead, alteration)| Pursuit { place: (index, lead), case: self, rounds: 0, alteration })
    }

    /// None if the site is gone.
    fn find_among(self, verdicts: &[(SiteKey, Seen<Option<Setting>>)]) -> Option<Retried> {
        let pass = self.decision.pass;
        // A call that the inliner now inlines where it was written is inlined in each copy of that function too.
        let settles = |(key, seen): &&(SiteKey, Seen<_>)| {
            key == self.key || (pass == Pass::Inliner && seen.is_inlined() && self.key.is_copy_of(key))
        };
        let (_, standing) = verdicts.iter().filter(settles).max_by_key(|(key, _)| key == self.key)?;
        let seen = if standing.decision.pass == pass || pass == Pass::Inliner {
            standing
        } else {
            standing.loader.as_deref()?
        };
        Some(if seen.is_inlined() == self.wanted() {
            Retried::Flipped { inlined_later: standing.is_inlined() && !self.wanted() }
        } else {
            Retried::Unchanged(seen.detail.clone())
        })
    }
}

impl Pursuit<'_> {
    fn shares_run_with(&self, other: &Self) -> bool {
        let aim = |case: Case| (case.decision.callee, case.decision.pass, case.wanted());
        aim(self.case) == aim(other.case) && self.alteration == other.alteration
    }

    /// After a run that has not flipped the verdict: the flags with `more`, or the next edit.
    fn go_on(self, more: Option<Setting>) -> Option<Self> {
        let rounds = self.rounds + 1;
        let alteration = match self.alteration {
            Alteration::Flags(setting) => Alteration::Flags(setting.extended(more?).filter(|_| rounds < MAX_ROUNDS)?),
            Alteration::Attributes(..) => self.case.edit(rounds)?,
        };
        Some(Self { rounds, alteration, ..self })
    }
}

impl Alteration {
    /// The module and the options to run with, and the change in words; unless it would change nothing.
    fn apply(&self, module: &Module, options: &Options) -> Option<(Module, Options, Change)> {
        match self {
            Self::Flags(setting) => {
                let altered = setting.applied_to(options).filter(|altered| altered != options)?;
                let flags = setting.flags();
                let change = Change::new(ChangeKind::Flag, flags.join(" "));
                Some((module.clone(), altered, Change { flags, ..change }))
            }
            Self::Attributes(edit, function) => {
                let (fork, words) = edit.apply(module, *function)?;
                Some((fork, options.clone(), Change::new(ChangeKind::Attribute, words)))
            }
        }
    }
}
