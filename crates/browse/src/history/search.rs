//! Searches of history: the files whose commits match, and those commits.

use std::collections::HashMap;
use std::ops::Range;

use refscope_search::{Budget, FileHit, HistoryQuery, Query, QueryError, Search, SearchError};
use refscope_store::{Log, LoggedCommit, Slot, Snapshot, Store, View};
use refscope_syntax::clip;
use roaring::{MultiOps, RoaringBitmap};

use crate::{Result, Visit};

/// How many commits are shown for one file.
const COMMITS_SHOWN: usize = 10;
const LONGEST_EXCERPT_BYTES: usize = 200;
/// Each read may cross a network, so logs share theirs.
const LOGS_PER_READ: usize = 500;

/// The files of `within` that have a matching commit.
pub(crate) fn files_with_commits(
    store: &Store,
    view: &View,
    within: &RoaringBitmap,
    query: &HistoryQuery,
    budget: &Budget,
) -> Result<RoaringBitmap, SearchError> {
    let mut files = RoaringBitmap::new();
    each_match(store, view, within, query, budget, |slot, _| {
        files.insert(slot);
    })?;
    Ok(files)
}

/// One commit of a file.
struct LoggedChange<'a> {
    snapshot: &'a Snapshot,
    log: &'a Log,
    commit: &'a LoggedCommit,
    /// The file's path after and before it.
    path: &'a str,
    old_path: &'a str,
}

/// Visits the matching commits of each file of `within`, newest first, under the name that the file has in the view.
fn each_match(
    store: &Store,
    view: &View,
    within: &RoaringBitmap,
    query: &HistoryQuery,
    budget: &Budget,
    mut visit: impl FnMut(Slot, LoggedChange),
) -> Result<(), SearchError> {
    let (history, snapshots) = (store.history(), Vec::from_iter(view.snapshots_holding(within)));
    let logs = history.logs_of(&Vec::from_iter(snapshots.iter().map(|own| (&*own.project, &*own.revision))))?;
    for (snapshot, logs) in snapshots.iter().zip(&logs) {
        if snapshot.commit.is_some() && logs.iter().all(|log| !log.mount.is_empty()) {
            let message = format!("the history of {} has not been indexed", snapshot.project);
            let hint = Some("It is read after the source, so try again shortly, or search other projects.".to_owned());
            return Err(QueryError { field: "hist", message, hint, ..QueryError::default() }.into());
        }
    }
    let candidates = history.candidates_in(&query.prefixes(), &Vec::from_iter(logs.iter().flatten()))?;
    let logs = snapshots.iter().zip(&logs).flat_map(|(&snapshot, logs)| logs.iter().map(move |log| (snapshot, log)));
    let logs = logs.filter(|(_, log)| candidates.as_ref().is_none_or(|own| !own.is_disjoint(&log.commits)));
    for logs in Vec::from_iter(logs).chunks(LOGS_PER_READ) {
        let renames = history.renames_of(&Vec::from_iter(logs.iter().map(|own| own.1)))?;
        let mut numbers = logs.iter().map(|own| &own.1.commits).union();
        candidates.iter().for_each(|candidates| numbers &= candidates);
        for batch in history.commits(&numbers) {
            budget.check()?;
            let mut batch = batch?;
            batch.retain(|(_, commit)| query.abbreviates(&commit.id) || query.matches(&commit.text()));
            for (&(snapshot, log), renames) in logs.iter().zip(&renames) {
                for (number, commit) in batch.iter().filter(|own| log.commits.contains(own.0)) {
                    for (path, from) in &commit.paths {
                        let today = format!("/{}/{}{}", snapshot.project, log.mount, renames.follow(*number, path));
                        if let Some(slot) = view.find(snapshot, &today).filter(|&slot| within.contains(slot)) {
                            let old_path = from.as_ref().unwrap_or(path);
                            visit(slot, LoggedChange { snapshot, log, commit, path, old_path });
                        }
                    }
                }
            }
        }
    }
    Ok(())
}

/// A commit of one file that matches a search.
#[non_exhaustive]
pub struct MatchingCommit {
    /// Its hash.
    pub id: String,
    /// Its first parent's.
    pub parent: Option<String>,
    /// Where its repository's files stand in the index.
    pub mount: String,
    /// The file's path below `mount`, after the commit.
    pub path: String,
    /// The same before it.
    pub old_path: String,
    /// The first line of the message that matches, or else the date, the author and the summary.
    pub excerpt: String,
    /// The bytes of `excerpt` that match.
    pub matches: Vec<Range<usize>>,
}

impl Visit {
    /// For each of `hits`, its newest commits that match `search`. There are none unless that has `hist` terms.
    pub fn matching_commits(&self, search: &Search, hits: &[FileHit]) -> Result<Vec<Vec<MatchingCommit>>> {
        let mut commits: HashMap<Slot, Vec<_>> = HashMap::new();
        if let Some(query) = search.query().and_then(Query::history) {
            let files = hits.iter().map(|hit| hit.slot).collect::<RoaringBitmap>() & &self.visible;
            each_match(&self.site.store, &self.view, &files, &query, &Budget::default(), |slot, change| {
                let listed = commits.entry(slot).or_default();
                listed.extend((listed.len() < COMMITS_SHOWN).then(|| change.matching(&query)));
            })?;
        }
        Ok(hits.iter().map(|hit| commits.remove(&hit.slot).unwrap_or_default()).collect())
    }
}

impl LoggedChange<'_> {
    fn matching(&self, query: &HistoryQuery) -> MatchingCommit {
        let LoggedCommit { id, parent, date, author, message, .. } = self.commit;
        let heading = format!("{date} {author}: {}", message.lines().next().unwrap_or_default());
        let line = message.lines().find(|line| query.matches(line)).unwrap_or(&heading).trim();
        let excerpt =
            clip(line, query.spans(line).into_iter().next().unwrap_or_default(), LONGEST_EXCERPT_BYTES).to_string();
        MatchingCommit {
            id: id.clone(),
            parent: parent.clone(),
            mount: format!("/{}/{}", self.snapshot.project, self.log.mount),
            path: self.path.to_owned(),
            old_path: self.old_path.to_owned(),
            matches: query.spans(&excerpt),
            excerpt,
        }
    }
}
