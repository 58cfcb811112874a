//! How long a pinned list is in each indexed tag and kept state, so that a team can watch it shrink.

use std::collections::BTreeSet;
use std::time::Duration;

use refscope_store::PinnedFile;

use super::follow::Follower;
use super::{Changes, OpenPin, rows};
use crate::{Result, State, Visit, format};

/// Of tags, and again of states. More are thinned out evenly.
const MOST_POINTS: usize = 10;
/// Counts are remembered, so the next look goes on where this time ran out.
const COUNTING_TIME: Duration = Duration::from_secs(2);

/// The length of a list over time.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Trend {
    /// Oldest first.
    pub points: Vec<TrendPoint>,
    /// How many more tags and states there was no time to count.
    pub uncounted: usize,
}

/// The length of a list at one moment.
#[derive(Debug)]
#[non_exhaustive]
pub struct TrendPoint {
    /// A tag, a date, `pinned` or `today`.
    pub label: String,
    /// Unix seconds.
    pub time: i64,
    /// The rows.
    pub count: usize,
}

impl OpenPin {
    /// The list's length in the pinned state, in today's, and in the tags and kept states of its projects.
    pub fn trend(&self, changes: &Changes) -> Result<Trend> {
        let (live, pinned) = (&changes.visit, self.list.as_ref().map_or(&[][..], |list| &list.files));
        let projects =
            Vec::from_iter(BTreeSet::from_iter(pinned.iter().chain(&changes.now.files).map(PinnedFile::project)));
        let content = |visit: &Visit| {
            Vec::from_iter(projects.iter().map(|name| visit.project_of(name).map(|snapshot| snapshot.id.clone())))
        };
        let published =
            |visit: &Visit| projects.iter().filter_map(|name| visit.project_of(name)).map(|own| own.published).max();
        let point = |label: &str, time: Option<i64>, count| TrendPoint {
            label: label.to_owned(),
            time: time.unwrap_or_default(),
            count,
        };
        let tags = live.tags_of(&projects)?;
        let time_of = |visit: &Visit| {
            tags.iter().find(|tag| tag.0 == visit.revision()).map(|tag| tag.1).or_else(|| published(visit))
        };
        let mut trend = Trend { points: vec![point("pinned", time_of(&self.visit), length(pinned))], uncounted: 0 };
        let budget = live.budget.at_most(COUNTING_TIME);
        let (then, mut seen) =
            (self.visit.clone().with_budget(budget.clone()), vec![content(&self.visit), content(live)]);
        let of_tags = thinned(tags.clone()).into_iter().map(|(tag, time)| (None, tag.clone(), tag, time));
        let states = thinned(live.site.store.states_of(&projects, self.visit.revision())?).into_iter();
        let of_states = states.map(|(id, time)| (Some(id), self.visit.revision().to_owned(), format::date(time), time));
        for (state, revision, label, time) in of_tags.chain(of_states) {
            let visit = budget
                .check()
                .ok()
                .and_then(|()| then.moved_to(state.as_deref().map_or(State::Live, State::At), &revision).ok());
            let Some(now) = visit else {
                trend.uncounted += 1;
                continue;
            };
            if seen.contains(&content(&now))
                && (state.is_some() || [self.visit.revision(), live.revision()].contains(&&*revision))
            {
                continue;
            }
            seen.push(content(&now));
            let key = (self.pin.id.clone(), now.state_id().to_owned(), revision, now.visitor.fingerprint());
            let count = || Result::<_>::Ok(length(&self.rerun(&Follower { then: &then, now })?.list.files));
            match live.site.list_lengths.try_get_with(&key, count) {
                Ok(count) => trend.points.push(point(&label, Some(time), count)),
                Err(_) => trend.uncounted += 1,
            }
        }
        let label = if live.revision() == self.visit.revision() || live.revision().is_empty() {
            "today"
        } else {
            live.revision()
        };
        trend.points.push(point(label, time_of(live), length(&changes.now.files)));
        trend.points.sort_by_key(|point| point.time);
        Ok(trend)
    }
}

impl Visit {
    /// The indexed tags of some projects, oldest first, each with the time of its commit.
    fn tags_of(&self, projects: &[&str]) -> Result<Vec<(String, i64)>> {
        let mut tags: Vec<(String, i64)> = Vec::new();
        for snapshot in self.snapshots().filter(|own| !own.revision.is_empty() && projects.contains(&&*own.project)) {
            if self.budget.check().is_ok() && tags.iter().all(|tag| tag.0 != snapshot.revision) {
                let visit = self.in_revision(&snapshot.revision);
                let time =
                    visit.history(&snapshot.project).and_then(|own| own.time_of_tag(&own.tip, &snapshot.revision));
                if let Err(error) = &time
                    && error.kind == crate::ErrorKind::Unavailable
                {
                    return Err(error.clone());
                }
                tags.extend(time.ok().flatten().map(|time| (snapshot.revision.clone(), time)));
            }
        }
        tags.sort_by_key(|tag| tag.1);
        Ok(tags)
    }
}

fn length(files: &[PinnedFile]) -> usize {
    files.iter().map(rows::count_of).sum()
}

/// Keeps the last, and others at even steps before it.
fn thinned<T>(all: Vec<T>) -> Vec<T> {
    let step = all.len().div_ceil(MOST_POINTS).max(1);
    all.into_iter().rev().step_by(step).rev().collect()
}
