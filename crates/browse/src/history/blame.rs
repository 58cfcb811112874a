//! Blame, lined up with the text that is shown, which may have been edited since the commit.

use std::collections::HashMap;
use std::sync::Arc;

use refscope_vcs::{BlamedLine, ObjectId, Origin};

use super::History;
use crate::line_map::LineMap;
use crate::{Error, Result, Visit, format};

/// Where each line of a text comes from.
pub struct Annotation {
    /// The changes that its lines come from, newest first.
    pub origins: Vec<Origin>,
    /// `None` for a line that is not committed.
    pub lines: Vec<Option<BlamedLine>>,
    /// For each origin, the rank of its commit, from 1 for the oldest.
    ranks: Vec<usize>,
    commits: usize,
    /// The commit and the path in which `lines` are numbered, if that is not each line's origin.
    numbered_in: Option<(ObjectId, String)>,
}

impl Visit {
    /// A file's content in a revision, or else as it is indexed, and where each of its lines comes from.
    pub fn blame(&self, path: &str, revision: Option<&str>, skips_ignored: bool) -> Result<(Vec<u8>, Annotation)> {
        let history = self.history(path)?;
        let (commit, inside, bytes) = if let Some(revision) = revision {
            let (commit, entry) = history.in_revision(revision)?;
            (commit, entry.path.clone(), history.bytes(&entry)?)
        } else {
            let file = self.file(path)?;
            file.document().ok_or_else(|| Error::not_found(format!("The text of {path} is not stored.")))?;
            (history.tip.clone(), history.path.clone(), file.bytes()?)
        };
        let annotation = history.annotate(&commit, &inside, &bytes, skips_ignored)?;
        Ok((bytes, annotation))
    }
}

impl History<'_> {
    /// Blames the lines of `shown`, which is `path` in `commit` or an edit of it. `skips_ignored` looks through the
    /// commits that the repository lists as mere reformatting.
    pub fn annotate(&self, commit: &ObjectId, path: &str, shown: &[u8], skips_ignored: bool) -> Result<Annotation> {
        let (own, list) = (self.full(path), Some(&self.tip).filter(|_| skips_ignored));
        let text = self.visit.shown_text(&own, shown);
        let load = || {
            let ignored = list.map(|tip| self.repository.ignored_revisions(tip)).transpose()?.unwrap_or_default();
            Ok::<_, Error>(self.repository.blame(commit, path, &ignored)?.map(Arc::new))
        };
        let key = (self.cache_key(commit, path), list.cloned());
        let blamed = if text.line_count() == 0 { None } else { self.visit.site.blames.try_get_with(&key, load)? };
        let (mut origins, lines) = match blamed.as_deref() {
            None => (Vec::new(), vec![None; text.line_count() as usize]),
            Some((blame, committed)) => {
                let committed = self.visit.committed_text(&own, committed);
                let [old, new] = [&committed, &text].map(|text| Vec::from_iter(text.as_str().lines()));
                let map = LineMap::new(&old, &new);
                (blame.origins.clone(), map.origins().map(|line| blame.lines.get(line?).copied()).collect())
            }
        };
        let mut rank_of = HashMap::new();
        for origin in origins.iter_mut().rev() {
            origin.previous.take_if(|(_, path)| self.hides(path, false));
            let next = rank_of.len() + 1;
            rank_of.entry(origin.commit.clone()).or_insert(next);
        }
        let ranks = origins.iter().map(|origin| rank_of[&origin.commit]).collect();
        let numbered_in = (!self.system().numbers_origins()).then(|| (commit.clone(), path.to_owned()));
        Ok(Annotation { origins, lines, ranks, commits: rank_of.len(), numbered_in })
    }
}

impl Annotation {
    /// The commit and the path in which the lines of an origin have the numbers that [`Self::lines`] gives.
    pub fn numbered_in(&self, origin: usize) -> (&ObjectId, &str) {
        let Origin { commit, path, .. } = &self.origins[origin];
        self.numbered_in.as_ref().map_or((commit, path.as_deref().unwrap_or_default()), |(commit, path)| (commit, path))
    }

    /// How new an origin is among the file's commits, from 0 to 4.
    pub fn age(&self, origin: usize) -> usize {
        self.ranks[origin] * 4 / self.commits
    }

    /// `3/12`: the third oldest of the twelve commits that the file's lines come from.
    pub fn version(&self, origin: usize) -> String {
        format!("{}/{}", self.ranks[origin], self.commits)
    }

    /// OpenGrok's description of a change.
    pub fn description(&self, origin: usize) -> String {
        let Origin { commit, author, summary, .. } = &self.origins[origin];
        let date = format::time(author.time, "%a %b %d %H:%M:%S UTC %Y");
        format!("changeset: {commit}\nsummary: {summary}\nuser: {}\ndate: {date}", format::person(author))
    }
}
