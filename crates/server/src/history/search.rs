//! `hist`: the files whose commits match, and those commits under each result.

use std::collections::HashMap;
use std::fmt::Write;

use refscope_search::{Budget, HistoryQuery, QueryError, SearchError};
use refscope_store::{Log, LoggedCommit, Slot, Snapshot, Store, View};
use roaring::RoaringBitmap;

use crate::render::code;
use crate::{Reader, Result};

/// How many commits are shown for one file.
const COMMITS_SHOWN: usize = 10;
const LONGEST_EXCERPT_BYTES: usize = 200;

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
struct Found<'a> {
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
    mut visit: impl FnMut(Slot, Found),
) -> Result<(), SearchError> {
    let history = store.history();
    let candidates = history.candidates(&query.prefixes())?;
    for snapshot in view.snapshots().iter().filter(|snapshot| within.range_cardinality(snapshot.slots.clone()) > 0) {
        let logs = history.logs(&snapshot.project, &snapshot.revision)?;
        if snapshot.commit.is_some() && logs.iter().all(|log| !log.mount.is_empty()) {
            let message = format!("the history of {} has not been indexed", snapshot.project);
            let hint = Some("It is read after the source, so try again shortly, or search other projects.".to_owned());
            return Err(QueryError { field: "hist", message, hint, ..QueryError::default() }.into());
        }
        for log in &logs {
            let numbers =
                candidates.as_ref().map_or_else(|| log.commits.clone(), |candidates| candidates & &log.commits);
            if numbers.is_empty() {
                continue;
            }
            let renames = history.renames(log)?;
            for batch in history.commits(&numbers) {
                budget.check()?;
                for (number, commit) in batch?.iter().filter(|(_, commit)| query.matches(&commit.text())) {
                    for (path, from) in &commit.paths {
                        let today = format!("/{}/{}{}", snapshot.project, log.mount, renames.follow(*number, path));
                        if let Some(slot) = view.find(snapshot, &today).filter(|&slot| within.contains(slot)) {
                            visit(slot, Found { snapshot, log, commit, path, old_path: from.as_ref().unwrap_or(path) });
                        }
                    }
                }
            }
        }
    }
    Ok(())
}

/// The matching commits of some results.
#[derive(Default)]
pub(crate) struct MatchingCommits(HashMap<Slot, Vec<Shown>>);

struct Shown {
    /// HTML, with the matches in `<b>`.
    excerpt: String,
    /// HTML: the line of a result page.
    line: String,
}

impl MatchingCommits {
    /// Empty if the search has no `hist` terms.
    pub(crate) fn of(
        reader: &Reader,
        query: Option<HistoryQuery>,
        files: impl IntoIterator<Item = Slot>,
    ) -> Result<Self> {
        let mut found = Self::default();
        let Some(query) = query else { return Ok(found) };
        let files = files.into_iter().collect();
        each_match(&reader.app.store, &reader.view, &files, &query, &Budget::default(), |slot, commit| {
            let shown = found.0.entry(slot).or_default();
            if shown.len() < COMMITS_SHOWN {
                let excerpt = excerpt(&query, commit.commit);
                shown.push(Shown { line: line(reader, &commit, &excerpt), excerpt });
            }
        })?;
        Ok(found)
    }

    /// A file's lines for a result page.
    pub(crate) fn lines(&self, slot: Slot) -> impl Iterator<Item = &str> {
        self.0.get(&slot).into_iter().flatten().map(|shown| shown.line.as_str())
    }

    /// A file's matching log text, for the API.
    pub(crate) fn excerpts(&self, slot: Slot) -> impl Iterator<Item = &str> {
        self.0.get(&slot).into_iter().flatten().map(|shown| shown.excerpt.as_str())
    }
}

fn line(reader: &Reader, found: &Found, excerpt: &str) -> String {
    let (commit, mount) = (found.commit, format!("/{}/{}", found.snapshot.project, found.log.mount));
    let url = reader.urls.to("/commit", &mount).param("r", &commit.id).html();
    let mut html =
        format!(r#"<a class="logged" href="{url}"><span class="hash">{}</span> {excerpt}</a>"#, &commit.id[..8]);
    if let Some(parent) = &commit.parent {
        let diff = reader.urls.to("/diff", &format!("{mount}{}", found.path));
        let diff = diff
            .param("r1", format!("{mount}{}@{parent}", found.old_path))
            .param("r2", format!("{mount}{}@{}", found.path, commit.id));
        let _ = write!(html, r#"  <a class="scope" href="{}">diff</a>"#, diff.html());
    }
    html + "<br/>"
}

/// The first line of the message that matches, or else the date, the author and the summary.
fn excerpt(query: &HistoryQuery, commit: &LoggedCommit) -> String {
    let heading = format!("{} {}: {}", commit.date, commit.author, commit.message.lines().next().unwrap_or_default());
    let line = commit.message.lines().find(|line| query.matches(line)).unwrap_or(&heading).trim();
    let spans = query.spans(line);
    let first = spans.first().filter(|first| first.end > LONGEST_EXCERPT_BYTES);
    let mut at =
        first.map_or(0, |first| line.floor_char_boundary(first.start.saturating_sub(LONGEST_EXCERPT_BYTES / 4)));
    let end = line.ceil_char_boundary(at + LONGEST_EXCERPT_BYTES);
    let mut html = String::from(if at > 0 { "…" } else { "" });
    for span in spans.into_iter().take_while(|span| span.end <= end) {
        code(&mut html, &line[at..span.start]);
        at = span.end;
        html.push_str("<b>");
        code(&mut html, &line[span]);
        html.push_str("</b>");
    }
    code(&mut html, &line[at..end]);
    html + if end < line.len() { "…" } else { "" }
}
