//! What has become of a pinned list: which rows are gone, which are new, and which stand elsewhere.
//!
//! Two rows can be the same reference only if their text is the same, apart from white space. Such rows are paired in
//! rounds, first by file, function and line and then by less, so that of several equal lines the right one is reported.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::Hash;

use refscope_search::Budget;
use refscope_store::{PinnedFile, PinnedList, PinnedRow};

use super::follow::Follower;
use super::{ListedLine, OpenPin, rows};
use crate::{Error, ErrorKind, Result, SymbolAt, Topic, Visit};

/// A pinned list, compared with the answer to the same question today.
pub struct Changes {
    /// Reads the live state.
    pub visit: Visit,
    /// How the rows pair up.
    pub rows: Pairing,
    then: (Visit, PinnedList),
    now: PinnedList,
}

/// How the rows of two lists pair up.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Pairing {
    /// How many stand where they stood.
    pub unchanged: usize,
    /// Each as it was, and as it is.
    pub moved: Vec<(ListedLine, ListedLine)>,
    /// Those that only the pinned list has.
    pub removed: Vec<ListedLine>,
    /// Those that only today's has.
    pub added: Vec<ListedLine>,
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
    /// Compares the list with today's in `revision`, or else in the one that was pinned. `budget` shortens the time.
    pub fn changes(&self, revision: Option<&str>, budget: Option<Budget>) -> Result<Changes> {
        let not_a_list = || Error::invalid("Only a list has changes, and this permalink is not of one.");
        let (then, mut follower) = (self.list.as_ref().ok_or_else(not_a_list)?, Follower::new(&self.visit, revision)?);
        follower.now.budget = budget.unwrap_or_else(|| self.visit.budget.clone());
        let visit = &follower.now;
        let now = follower.follow(&self.lasting_question()).and_then(|mut today| {
            // A global that is gone must not be mistaken for its namesake in some class.
            if let Topic::References(SymbolAt::Name { name, .. }, _) = &mut today.question.topic
                && !name.contains("::")
            {
                name.insert_str(0, "::");
            }
            visit.whole_list(&today.question.topic)
        });
        let now = match now {
            // What the list was of is gone, and so are all its rows.
            Err(error) if matches!(error.kind, ErrorKind::NotFound | ErrorKind::EmptyProject) => PinnedList::default(),
            other => other?.unwrap_or_default().0,
        };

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
        let mut rows = pair(old, lines_of(visit, &now, &new, |file| Ok(file.path.clone()))?);
        rows.unchanged += unchanged;
        let visit = follower.now.with_budget(self.visit.budget.clone());
        Ok(Changes { visit, rows, then: (self.visit.clone(), then.clone()), now })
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
        ListedLine { index: (indexes[file], row), path_today: paths[file].clone(), group: String::new(), ..line }
    };
    Ok(visit.pinned_rows(&files)?.into_iter().map(in_list).collect())
}

fn pair(old: Vec<ListedLine>, new: Vec<ListedLine>) -> Pairing {
    let words = |row: &ListedLine| row.text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut pairing = Pairing { removed: old, added: new, ..Pairing::default() };
    pairing.take(|row| Some((row.path_today.clone(), row.scope.clone(), row.line, words(row))));
    pairing.take(|row| Some((row.path_today.clone(), row.scope.clone(), words(row))));
    pairing.take(|row| Some((row.path_today.clone(), words(row))));
    // A function that went to another file.
    pairing.take(|row| (!row.scope.is_empty()).then(|| (row.scope.clone(), words(row))));
    pairing.moved.sort_by_key(|(_, now)| now.index);
    pairing
}

impl Pairing {
    /// Pairs, in order, the rows left that have the same key.
    fn take<K: Hash + Eq>(&mut self, key: impl Fn(&ListedLine) -> Option<K>) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, key) in self.added.iter().enumerate().filter_map(|(index, row)| Some((index, key(row)?))) {
            waiting.entry(key).or_default().push_back(index);
        }
        let mut new: Vec<_> = std::mem::take(&mut self.added).into_iter().map(Some).collect();
        for then in std::mem::take(&mut self.removed) {
            match key(&then).and_then(|key| new[waiting.get_mut(&key)?.pop_front()?].take()) {
                Some(now) if (&now.path, now.line) == (&then.path, then.line) => self.unchanged += 1,
                Some(now) => self.moved.push((then, now)),
                None => self.removed.push(then),
            }
        }
        self.added = new.into_iter().flatten().collect();
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows are `path:line:scope:text`; `old.c` has been renamed to `new.c`.
    fn check(old: &[&str], new: &[&str], expected: &str) {
        let row = |row: &&str| {
            let [path, line, scope, text]: [String; 4] =
                row.split(':').map(str::to_owned).collect::<Vec<_>>().try_into().unwrap();
            let path_today = path.replace("old.c", "new.c");
            ListedLine { path_today, path, line: line.parse().unwrap(), scope, text, ..ListedLine::default() }
        };
        let pairing = pair(old.iter().map(row).collect(), new.iter().map(row).collect());
        let place = |row: &ListedLine| format!("{}:{}", row.path, row.line);
        let mut found = vec![format!("={}", pairing.unchanged)];
        found.extend(pairing.removed.iter().map(|row| format!("-{}", place(row))));
        found.extend(pairing.added.iter().map(|row| format!("+{}", place(row))));
        found.extend(pairing.moved.iter().map(|(then, now)| format!("{}>{}", place(then), place(now))));
        assert_eq!(found.join(" "), expected);
    }

    #[test]
    fn rows_are_paired_by_text_and_place() {
        check(&["a:1:f:use(x);"], &["a:1:f:   use(x);"], "=1");
        check(&["a:1:f:use(x);"], &["a:1:f:use(x, 1);"], "=0 -a:1 +a:1");
        check(&["a:2:f:use(x);", "a:5:g:use(x);"], &["a:2:g:use(x);"], "=0 -a:2 a:5>a:2");
        check(&["a:2:f:use(x);"], &["a:2:renamed:use(x);"], "=1");
        check(&["old.c:1::int x;", "a:1::int x;"], &["b:1::int x;", "new.c:1::int x;"], "=0 -a:1 +b:1 old.c:1>new.c:1");
        check(&["a:2:f:use(x);"], &["b:3:g:use(x);", "b:9:f:use(x);"], "=0 +b:3 a:2>b:9");
    }
}
