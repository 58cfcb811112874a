//! The commit that last changed each entry of a directory.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use refscope_vcs::{ChangeKind, LogOf, LogQuery, ObjectId, Person};

use super::History;
use crate::{Node, Result, Visit, paths};

/// An entry that nobody has touched for years can take the whole log to find.
const SEARCH_TIME: Duration = Duration::from_secs(5);

/// The last commits of a directory's entries.
#[derive(Clone)]
#[non_exhaustive]
pub struct LastCommits {
    /// Where the repository's files stand in the index.
    pub mount: String,
    /// By name. What was never committed is absent.
    pub entries: BTreeMap<String, Arc<LastCommit>>,
    /// False if time ran out before the oldest were found.
    pub is_complete: bool,
}

/// A commit in brief.
#[non_exhaustive]
pub struct LastCommit {
    /// Its id.
    pub id: ObjectId,
    /// Who wrote it.
    pub author: Person,
    /// The first line of its message.
    pub summary: String,
}

impl Visit {
    /// One pass through the directory's log finds them all.
    pub fn last_commits(&self, path: &str) -> Result<LastCommits> {
        let (directory, history) = (self.directory(path)?, self.history(path)?);
        let key = history.cache_key(&history.tip, &history.path);
        let found = self.site.last_commits.try_get_with(&key, || history.search_last_commits().map(Arc::new))?;
        let is_listed = |name| match self.find(&format!("{}{name}", directory.path)) {
            Some(Node::File(file)) => !file.is_purged(),
            other => other.is_some(),
        };
        let entries = found.entries.iter().filter(|(name, _)| is_listed(*name));
        let entries = entries.map(|(name, commit)| (name.clone(), commit.clone())).collect();
        Ok(LastCommits { mount: history.mount, entries, is_complete: found.is_complete })
    }
}

impl History<'_> {
    fn search_last_commits(&self) -> Result<LastCommits> {
        let (deadline, children) = (Instant::now() + SEARCH_TIME, self.repository.children(&self.tip, &self.path)?);
        let mut wanted: HashSet<&str> = children.iter().map(|entry| paths::name(&entry.path)).collect();
        let mut found = LastCommits { mount: self.mount.clone(), entries: BTreeMap::new(), is_complete: true };
        let top = if self.path.is_empty() { String::new() } else { format!("{}/", self.path) };
        let mut log = self.repository.log(LogQuery::new(&self.tip, &self.path, LogOf::DirectoryWithChanges))?;
        while !wanted.is_empty()
            && let Some(commit) = log.next().transpose()?
        {
            let brief = Arc::new(LastCommit {
                id: commit.id.clone(),
                author: commit.author.clone(),
                summary: commit.summary().to_owned(),
            });
            for change in &commit.changes {
                let left = matches!(change.kind, ChangeKind::Renamed(_)).then(|| change.old_path());
                let names = [&*change.path]
                    .into_iter()
                    .chain(left)
                    .filter_map(|path| path.strip_prefix(&top)?.split('/').next());
                found
                    .entries
                    .extend(names.filter(|name| wanted.remove(*name)).map(|name| (name.to_owned(), brief.clone())));
            }
            if Instant::now() > deadline {
                found.is_complete = wanted.is_empty();
                break;
            }
        }
        Ok(found)
    }
}
