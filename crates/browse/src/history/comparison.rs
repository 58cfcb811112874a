//! What one revision has that another lacks.

use refscope_vcs::{Change, Commit, LogOf, LogQuery, ObjectId};

use super::History;
use crate::{Error, Result, Visit};

/// The commits and the changed files of a second revision, since it parted from a first.
#[non_exhaustive]
pub struct Comparison {
    /// Where the repository's files stand in the index.
    pub mount: String,
    /// The file, or the directory with its closing slash, that it keeps to.
    pub path: String,
    /// The first and the second.
    pub tips: [ObjectId; 2],
    /// The newest commit that both hold.
    pub base: ObjectId,
    /// Those that only the second holds, newest first, up to [`History::MOST_COMMITS`].
    pub commits: Vec<Commit>,
    /// Whether there are more.
    pub has_more_commits: bool,
    /// From `base` to the second.
    pub changes: Vec<Change>,
}

impl Visit {
    /// Compares two revisions of a file or a directory.
    pub fn compare(&self, path: &str, [first, second]: [&str; 2]) -> Result<Comparison> {
        let history = self.history(path)?;
        let tips = history.repository.resolve_both([first, second].map(str::trim))?;
        let is_directory = tips.iter().rev().find_map(|tip| history.is_directory(tip).transpose()).transpose()?;
        let missing = || Error::not_found(format!("{} is in neither revision.", history.own_path(false)));
        let is_directory =
            is_directory.filter(|&is_directory| !history.hides(&history.path, is_directory)).ok_or_else(missing)?;
        let (base, mut commits, mut changes) = std::thread::scope(|scope| {
            let commits = scope.spawn(|| history.commits_after(&tips, is_directory));
            let unrelated = || Error::invalid(format!("`{first}` and `{second}` have no commit in common."));
            let base = history.repository.merge_base(tips.each_ref())?.ok_or_else(unrelated)?;
            let changes = history.repository.changes(&base, &tips[1])?;
            let commits = commits.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok::<_, Error>((base, commits, changes))
        })?;
        let is_within = |path: &str| {
            let rest = path.strip_prefix(&history.path);
            history.path.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        changes.retain(|change| history.shows(change) && (is_within(&change.path) || is_within(change.old_path())));
        let has_more_commits = commits.len() > History::MOST_COMMITS;
        commits.truncate(History::MOST_COMMITS);
        let path = history.own_path(is_directory);
        Ok(Comparison { mount: history.mount, path, tips, base, commits, has_more_commits, changes })
    }
}

impl History<'_> {
    fn commits_after(&self, [first, second]: &[ObjectId; 2], is_directory: bool) -> Result<Vec<Commit>> {
        let mut query = LogQuery::new(second, &self.path, if is_directory { LogOf::Directory } else { LogOf::File });
        query.without = Some(first.clone());
        let mut commits = self.repository.log(query)?.take(Self::MOST_COMMITS + 1).collect::<Result<Vec<_>, _>>()?;
        commits.iter_mut().for_each(|commit| commit.changes.retain(|change| self.shows(change)));
        Ok(commits)
    }
}
