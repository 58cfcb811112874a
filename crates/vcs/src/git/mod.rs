//! Git. Revisions reach it on standard input, and paths after `--`, as literals or escaped.

mod blame;
mod bundles;
mod edits;
mod log;
mod path_rules;
mod refs;
mod repository;
mod searches;
mod staged;
mod tree;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::Duration;

pub use bundles::Skeleton;
pub use path_rules::PathRules;
pub use refs::{Ref, RefKind};
pub use repository::Repository;
pub use staged::Staged;

use crate::process::Lane;
use crate::{
    Blame, Change, Commit, Commits, Edit, Entry, Error, LineLog, LogQuery, ObjectId, Result, System, VersionControl,
};

impl VersionControl for Repository {
    fn system(&self) -> System {
        System::Git
    }

    fn prefix(&self) -> &str {
        self.prefix()
    }

    fn queue_for_indexing(&mut self) {
        self.directory.lane = Lane::INDEXING;
    }

    fn extent(&self) -> Result<String> {
        Ok(format!("{} {:?}", self.prefix(), self.shallow_edge()?))
    }

    fn head(&self) -> Result<Option<ObjectId>> {
        self.head()
    }

    fn resolve(&self, revision: &str) -> Result<ObjectId> {
        self.resolve(revision)
    }

    fn resolve_both(&self, revisions: [&str; 2]) -> Result<[ObjectId; 2]> {
        self.resolve_each(&revisions)?.try_into().map_err(|_| Error::unexpected(""))
    }

    fn revision_names(&self) -> Result<Vec<String>> {
        Ok(self.refs()?.into_iter().map(|found| found.name).collect())
    }

    fn first_tag(&self, commit: &ObjectId, patience: Duration) -> Result<Option<String>> {
        self.clone().in_lane(Lane::Request(patience)).oldest_tag_holding(commit)
    }

    fn merge_base(&self, [a, b]: [&ObjectId; 2]) -> Result<Option<ObjectId>> {
        let search = self.run(&mut self.git(&["merge-base", a.as_str(), b.as_str()]), "")?;
        search.may_find_nothing().text(b'\n')?.map(|id| ObjectId::from_output(&id)).transpose()
    }

    fn log(&self, query: LogQuery) -> Result<Commits<'_>> {
        self.search_log(query)
    }

    fn line_log(&self, from: &ObjectId, path: &str, lines: RangeInclusive<u32>) -> Result<LineLog<'_>> {
        self.follow_lines(from, path, lines)
    }

    fn file_log(&self, from: &ObjectId, path: &str, limit: usize) -> Result<Vec<Commit>> {
        self.file_log(from, path, limit)
    }

    fn directory_log(&self, from: &ObjectId, dir: &str, skip: usize, limit: usize) -> Result<Vec<Commit>> {
        self.directory_log(from, dir, skip, limit)
    }

    fn count_commits(&self, from: &ObjectId, dir: &str) -> Result<usize> {
        self.count_commits(from, dir)
    }

    fn commits_between(&self, without: Option<&ObjectId>, to: &ObjectId) -> Result<Vec<ObjectId>> {
        self.commits_between(without, to)
    }

    fn commit(&self, id: &ObjectId) -> Result<Commit> {
        self.commit(id)
    }

    fn commits(&self, ids: &[&ObjectId]) -> Result<Vec<Commit>> {
        self.commits(ids)
    }

    fn changes(&self, old: &ObjectId, new: &ObjectId) -> Result<Vec<Change>> {
        self.changes(old, new)
    }

    fn edits(&self, commits: [&ObjectId; 2], changes: &[&Change]) -> Result<Vec<Option<Vec<Edit>>>> {
        self.edited_lines(commits, changes)
    }

    fn patch(&self, old: Option<&ObjectId>, new: &ObjectId, paths: &[&str]) -> Result<Vec<u8>> {
        self.patch(old, new, paths)
    }

    fn entry(&self, commit: &ObjectId, path: &str) -> Result<Option<Entry>> {
        self.entry(commit, path)
    }

    fn children(&self, commit: &ObjectId, dir: &str) -> Result<Vec<Entry>> {
        self.children(commit, dir)
    }

    fn files_among(&self, commit: &ObjectId, paths: &[&str]) -> Result<Vec<Entry>> {
        self.files_among(commit, paths)
    }

    fn files_holding(&self, commit: &ObjectId, word: &str) -> Result<Vec<String>> {
        self.grep(commit, word)
    }

    fn blob(&self, id: &ObjectId) -> Result<Vec<u8>> {
        self.blob(id)
    }

    fn read_at_once(&self, commit: &ObjectId, path: &str, largest: u64) -> Option<Vec<u8>> {
        let mut command = self.git(&["cat-file", "blob", &format!("{commit}:{}", self.pathspec(path).ok()??)]);
        self.run(&mut command, "").ok()?.at_most(largest).output().ok()
    }

    fn small_blobs(&self, ids: &[&ObjectId], largest: u64) -> Result<HashMap<ObjectId, Vec<u8>>> {
        self.small_blobs(ids, largest)
    }

    fn ignored_revisions(&self, commit: &ObjectId) -> Result<Vec<ObjectId>> {
        self.ignored_revisions(commit)
    }

    fn blame(&self, commit: &ObjectId, path: &str, ignored: &[ObjectId]) -> Result<Option<(Blame, Vec<u8>)>> {
        self.blame(commit, path, ignored)
    }
}
