//! What has become of a pinned list: which rows are gone, which are new, and which stand elsewhere.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use refscope_resolve::Group;
use refscope_search::Budget;
use refscope_store::{PinnedFile, PinnedList, PinnedRow};

use super::follow::Follower;
use super::pairing::pair;
use super::{ListedLine, OpenPin, Pairing, rows};
use crate::{Error, ErrorKind, ReferenceList, Result, Visit, paths};

/// A pinned list, compared with the answer to the same question today.
pub struct Changes {
    /// Reads the live state.
    pub visit: Visit,
    /// How the rows pair up.
    pub rows: Pairing,
    /// What has become of the list's symbol or file, if it is not as it was.
    pub remark: Option<String>,
    then: (Visit, PinnedList),
    pub(super) now: PinnedList,
}

/// How many rows the files of one directory had, and have.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct DirectoryProgress {
    /// With its closing slash.
    pub path: String,
    /// In the pinned list.
    pub pinned: usize,
    /// In today's.
    pub left: usize,
}

/// A pinned question's answer in another state.
#[derive(Default)]
pub(super) struct Rerun {
    pub(super) list: PinnedList,
    remark: Option<String>,
    /// The symbol's old and new name, if those differ.
    renamed: Option<(String, String)>,
}

/// The rows of one kind of change, as a list of their own.
#[non_exhaustive]
pub struct ChangedRows<'a> {
    /// `removed`, `added` or `moved`.
    pub name: &'static str,
    /// How many there are.
    pub count: usize,
    /// Reads the state that has them.
    pub visit: &'a Visit,
    /// The rows. A moved one is tagged with where it was.
    pub files: Vec<PinnedFile>,
}

impl OpenPin {
    pub(super) fn rerun(&self, follower: &Follower) -> Result<Rerun> {
        let rerun = self.follow_with(follower).and_then(|today| {
            let (symbol, remark, renamed) =
                today.heir.map_or_else(Default::default, |heir| (Some(heir.symbol), heir.remark, heir.renamed));
            let list = follower.now.whole_list(&today.question.topic, symbol)?.unwrap_or_default().0;
            Ok(Rerun { list, remark, renamed })
        });
        match rerun {
            // What the list was of is gone, and so are all its rows.
            Err(error) if matches!(error.kind, ErrorKind::NotFound | ErrorKind::EmptyProject) => {
                Ok(Rerun { remark: Some(error.message), ..Rerun::default() })
            }
            other => other,
        }
    }

    /// Compares the list with today's in `revision`, or else in the one that was pinned. `budget` shortens the time.
    pub fn changes(&self, revision: Option<&str>, budget: Option<Budget>) -> Result<Changes> {
        let not_a_list = || Error::invalid("Only a list has changes, and this permalink is not of one.");
        let (then, mut follower) = (self.list.as_ref().ok_or_else(not_a_list)?, Follower::new(&self.visit, revision)?);
        follower.now.budget = budget.unwrap_or_else(|| self.visit.budget.clone());
        let (visit, Rerun { list: now, remark, renamed }) = (&follower.now, self.rerun(&follower)?);
        // Most files are as they were, and need not be read.
        let key = |file: &PinnedFile| (file.group.clone(), file.path.clone());
        let mut unpaired: HashMap<_, usize> = now.files.iter().map(key).zip(0..).collect();
        let (mut unchanged, mut old) = (0, Vec::new());
        for (index, file) in then.files.iter().enumerate() {
            match unpaired.get(&key(file)).map(|&twin| &now.files[twin]) {
                Some(twin)
                    if twin.rows == file.rows
                        && visit.pinned_file(twin)?.content == self.visit.pinned_file(file)?.content =>
                {
                    unchanged += rows::count_of(file);
                    unpaired.remove(&key(file));
                }
                _ => old.push(index),
            }
        }
        let mut new: Vec<usize> = unpaired.into_values().collect();
        new.sort_unstable();
        let path_today = |file: &PinnedFile| {
            let today = follower.file(self.visit.pinned_file(file)?)?;
            Ok(today.map_or_else(String::new, |file| file.path.to_string()))
        };
        let old = lines_of(&self.visit, then, &old, path_today)?;
        let new = lines_of(visit, &now, &new, |file| Ok(file.path.clone()))?;
        let mut rows: Pairing = pair(old, new, renamed.as_ref().map(|(old, new)| (&**old, &**new)));
        rows.unchanged += unchanged;
        let visit = follower.now.with_budget(self.visit.budget.clone());
        Ok(Changes { visit, rows, remark, then: (self.visit.clone(), then.clone()), now })
    }
}

impl Changes {
    /// The rows that were removed, added and moved.
    pub fn by_kind(&self) -> [ChangedRows<'_>; 3] {
        let origin = |then: &ListedLine, now: &ListedLine| {
            if then.path == now.path {
                format!("from line {}", then.line)
            } else {
                format!("from {}:{}", then.path, then.line)
            }
        };
        let moved = self.rows.moved.iter().map(|(then, now)| (now, Some(origin(then, now)))).collect();
        let [removed, added] =
            [&self.rows.removed, &self.rows.added].map(|rows| rows.iter().map(|row| (row, None)).collect());
        let kind = |name, visit, list, rows: Vec<_>| ChangedRows {
            name,
            count: rows.len(),
            visit,
            files: select(list, &rows),
        };
        [
            kind("removed", &self.then.0, &self.then.1, removed),
            kind("added", &self.visit, &self.now, added),
            kind("moved", &self.visit, &self.now, moved),
        ]
    }

    /// Every directory that either list has rows in, with the most left first.
    pub fn by_directory(&self) -> Vec<DirectoryProgress> {
        let mut counts = BTreeMap::<&str, [usize; 2]>::new();
        for (side, list) in [&self.then.1, &self.now].into_iter().enumerate() {
            list.files
                .iter()
                .for_each(|file| counts.entry(paths::parent(&file.path)).or_default()[side] += rows::count_of(file));
        }
        let progress =
            |(path, [pinned, left]): (&str, [usize; 2])| DirectoryProgress { path: path.to_owned(), pinned, left };
        let mut directories = Vec::from_iter(counts.into_iter().map(progress));
        directories.sort_by_key(|own| std::cmp::Reverse(own.left));
        directories
    }

    /// The indexed revisions of the projects that either list has rows in. The default one is empty.
    pub fn revisions(&self) -> BTreeSet<&str> {
        let projects: BTreeSet<&str> =
            self.then.1.files.iter().chain(&self.now.files).map(PinnedFile::project).collect();
        let snapshots = self.visit.snapshots().filter(|snapshot| projects.contains(snapshot.project.as_str()));
        snapshots.map(|snapshot| snapshot.revision.as_str()).collect()
    }
}

/// The rows of those files of `list` that have these indexes.
fn lines_of(
    visit: &Visit,
    list: &PinnedList,
    indexes: &[usize],
    path_today: impl Fn(&PinnedFile) -> Result<String>,
) -> Result<Vec<ListedLine>> {
    let files: Vec<_> = indexes.iter().map(|&index| list.files[index].clone()).collect();
    let paths = files.iter().map(path_today).collect::<Result<Vec<_>>>()?;
    let in_list = |line: ListedLine| {
        let (file, row) = line.index;
        let declares = [Group::Definitions, Group::Declarations]
            .into_iter()
            .find(|&own| ReferenceList::plain_title(own) == line.group);
        ListedLine {
            index: (indexes[file], row),
            path_today: paths[file].clone(),
            declares,
            group: String::new(),
            ..line
        }
    };
    Ok(visit.pinned_rows(&files)?.into_iter().map(in_list).collect())
}

/// The part of `list` that holds these lines, each under its new tag if it is given one.
fn select(list: &PinnedList, lines: &[(&ListedLine, Option<String>)]) -> Vec<PinnedFile> {
    let of_file = |lines: &[(&ListedLine, Option<String>)]| {
        let file = &list.files[lines[0].0.index.0];
        let row = |(line, tag): &(&ListedLine, Option<String>)| {
            let row = file.rows.get(line.index.1)?.clone();
            Some(PinnedRow { tag: tag.clone().or(row.tag), ..row })
        };
        rows::with_rows(file, lines.iter().filter_map(row).collect())
    };
    lines.chunk_by(|left, right| left.0.index.0 == right.0.index.0).map(of_file).collect()
}
