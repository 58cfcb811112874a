//! What is asked of every system. The provided methods either work from the others, or refuse.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use crate::{Blame, Change, Commit, Entry, Error, Hunk, LogOf, LogQuery, ObjectId, Result, System};

/// Commits, newest first, each read when it is reached. Dropping it ends the program.
pub type Commits<'a> = Box<dyn Iterator<Item = Result<Commit>> + 'a>;
/// As [`Commits`], each with what it did to some lines. Its one change gives the paths, and no contents.
pub type LineLog<'a> = Box<dyn Iterator<Item = Result<(Commit, Vec<Hunk>)>> + 'a>;
/// Lines of an old file, and the lines of a new one that replace them, counted from 0.
pub type Edit = [Range<usize>; 2];

/// A repository, seen from one of its directories. Every path given or returned is relative to that directory, and no
/// path outside it is named or read.
pub trait VersionControl: Send + Sync {
    /// Which system it is of.
    fn system(&self) -> System;

    /// Where the directory lies in the checkout: empty at the top, else ending in a slash.
    fn prefix(&self) -> &str;

    /// Makes its calls queue apart from those of pages, with no limit on their length or size.
    fn queue_for_indexing(&mut self);

    /// Changes whenever the same commit could come to have another log, as when a shallow clone is deepened.
    fn extent(&self) -> Result<String>;

    /// The commit that is checked out, or `None` if there is none.
    fn head(&self) -> Result<Option<ObjectId>>;

    /// The commit that a hash, a number, a branch or a tag names.
    fn resolve(&self, revision: &str) -> Result<ObjectId>;

    /// As [`Self::resolve`], for two at once.
    fn resolve_both(&self, [first, second]: [&str; 2]) -> Result<[ObjectId; 2]> {
        Ok([self.resolve(first)?, self.resolve(second)?])
    }

    /// The names of its branches and tags.
    fn revision_names(&self) -> Result<Vec<String>>;

    /// The tag on the oldest of the tagged commits that hold `commit`. It gives up after `patience`.
    fn first_tag(&self, commit: &ObjectId, patience: Duration) -> Result<Option<String>>;

    /// The newest commit that both hold, if they have any in common.
    fn merge_base(&self, commits: [&ObjectId; 2]) -> Result<Option<ObjectId>>;

    /// The commits that a query asks for.
    fn log(&self, query: LogQuery) -> Result<Commits<'_>>;

    /// The commits that changed some lines of a file. Lines count from 1 in `from`, and only LF ends one.
    fn line_log(&self, _from: &ObjectId, _path: &str, _lines: RangeInclusive<u32>) -> Result<LineLog<'_>> {
        Err(Error::Unsupported(self.system(), "follow lines through its log"))
    }

    /// The newest `limit` commits of [`LogOf::File`].
    fn file_log(&self, from: &ObjectId, path: &str, limit: usize) -> Result<Vec<Commit>> {
        self.log(LogQuery::new(from, path, LogOf::File))?.take(limit).collect()
    }

    /// `limit` commits of [`LogOf::Directory`] after the newest `skip`.
    fn directory_log(&self, from: &ObjectId, dir: &str, skip: usize, limit: usize) -> Result<Vec<Commit>> {
        let log = self.log(LogQuery::new(from, dir, LogOf::Directory))?;
        Ok(log.take(skip.saturating_add(limit)).collect::<Result<Vec<_>>>()?.into_iter().skip(skip).collect())
    }

    /// How many commits [`Self::directory_log`] has in all.
    fn count_commits(&self, from: &ObjectId, dir: &str) -> Result<usize> {
        self.log(LogQuery::new(from, dir, LogOf::Directory))?.map(|commit| commit.map(|_| 1)).sum()
    }

    /// The commits under the directory that `to` has and `without` lacks, parents before children. Merges are left out.
    fn commits_between(&self, without: Option<&ObjectId>, to: &ObjectId) -> Result<Vec<ObjectId>> {
        let mut ids = Vec::new();
        for commit in self.log(LogQuery { without: without.cloned(), ..LogQuery::new(to, "", LogOf::Directory) })? {
            ids.extend(Some(commit?).filter(|commit| commit.parents.len() < 2).map(|commit| commit.id));
        }
        ids.reverse();
        Ok(ids)
    }

    /// One commit. It need have no changes.
    fn commit(&self, id: &ObjectId) -> Result<Commit> {
        self.commits(&[id])?.pop().ok_or_else(|| Error::UnknownRevision(id.to_string()))
    }

    /// These commits, in this order, each with all that it changed from its first parent.
    fn commits(&self, ids: &[&ObjectId]) -> Result<Vec<Commit>>;

    /// What differs between two commits.
    fn changes(&self, old: &ObjectId, new: &ObjectId) -> Result<Vec<Change>>;

    /// The lines that the system itself takes for changed, for each of some changes between two commits. Any may be
    /// unknown.
    fn edits(&self, _commits: [&ObjectId; 2], changes: &[&Change]) -> Result<Vec<Option<Vec<Edit>>>> {
        Ok(vec![None; changes.len()])
    }

    /// The system's own patch, of exactly these files or else of everything. Without `old`, `new` is a first commit.
    fn patch(&self, _old: Option<&ObjectId>, _new: &ObjectId, _paths: &[&str]) -> Result<Vec<u8>> {
        Err(Error::Unsupported(self.system(), "print this patch"))
    }

    /// What `path` is in `commit`, if it is there.
    fn entry(&self, commit: &ObjectId, path: &str) -> Result<Option<Entry>>;

    /// The direct children of a directory.
    fn children(&self, commit: &ObjectId, dir: &str) -> Result<Vec<Entry>>;

    /// The files that `commit` has among these paths.
    fn files_among(&self, commit: &ObjectId, paths: &[&str]) -> Result<Vec<Entry>> {
        paths.iter().filter_map(|path| self.entry(commit, path).transpose()).collect()
    }

    /// The text files of `commit` that hold a whole word.
    fn files_holding(&self, _commit: &ObjectId, _word: &str) -> Result<Vec<String>> {
        Err(Error::Unsupported(self.system(), "search an old revision"))
    }

    /// The bytes of one file, as committed.
    fn blob(&self, id: &ObjectId) -> Result<Vec<u8>>;

    /// The bytes at `path` in `commit`, if the system can read them in one call and they have at most `largest`.
    fn read_at_once(&self, _commit: &ObjectId, _path: &str, _largest: u64) -> Option<Vec<u8>> {
        None
    }

    /// Those of the files that have at most `largest` bytes, for as long as they fit well in one answer.
    fn small_blobs(&self, ids: &[&ObjectId], largest: u64) -> Result<HashMap<ObjectId, Vec<u8>>>;

    /// The commits that the repository lists, in `commit`, as mere reformatting.
    fn ignored_revisions(&self, _commit: &ObjectId) -> Result<Vec<ObjectId>> {
        Ok(Vec::new())
    }

    /// Blames the file at `path` in `commit`, looking through `ignored`. Returns its bytes too, or `None` if there is no
    /// such file.
    fn blame(&self, commit: &ObjectId, path: &str, ignored: &[ObjectId]) -> Result<Option<(Blame, Vec<u8>)>>;
}
