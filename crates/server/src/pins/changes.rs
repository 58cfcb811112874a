//! What has become of a pinned list: which rows are gone, which are new, and which stand elsewhere.
//!
//! Two rows are one reference if their text is the same but for white space. They are paired by ever weaker evidence of
//! place, so that of several equal lines the right one is reported.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use axum::http::StatusCode;
use refscope_search::LineOptions;
use refscope_store::{PinnedFile, PinnedList, PinnedRow};

use super::follow::Present;
use super::{Opened, list, today};
use crate::{Reader, Result};

/// A row of a list, or a file that is listed with none.
#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    /// Its indexes in its list.
    file: usize,
    row: usize,
    /// The path of its file today, whatever the file was called.
    home: String,
    pub(super) path: String,
    /// 0 for a file.
    pub(super) line: u32,
    pub(super) scope: String,
    pub(super) text: String,
}

#[derive(Debug, Default)]
pub(super) struct Pairing {
    pub(super) unchanged: usize,
    /// Then, and now.
    pub(super) moved: Vec<(Entry, Entry)>,
    pub(super) removed: Vec<Entry>,
    pub(super) added: Vec<Entry>,
}

pub(super) struct Changes {
    /// Reads the live view.
    pub(super) reader: Reader,
    pub(super) list: PinnedList,
    pub(super) rows: Pairing,
}

impl Changes {
    /// Compares with `revision`, or without one with the revision that was pinned.
    pub(super) fn of(asker: &Reader, opened: &Opened, then: &PinnedList, revision: Option<&str>) -> Result<Self> {
        let present = Present::new(&opened.reader, asker, revision)?;
        let address = today::follow(&present, &today::lookup(&opened.address, then)?);
        let now = address
            .and_then(|(address, _)| list::read(&address.open(&present.now, Some(present.now.view.id()))?, &address));
        let now = match now {
            // What the list was of is gone, and so are all its rows.
            Err(error) if error.status == StatusCode::NOT_FOUND => PinnedList::default(),
            other => other?.unwrap_or_default(),
        };

        // Most files are as they were, and need not be read.
        let key = |file: &PinnedFile| (file.group.clone(), file.path.clone());
        let mut unpaired: HashMap<_, usize> = now.files.iter().map(key).zip(0..).collect();
        let reader = &present.now;
        let (mut unchanged, mut old) = (0, Vec::new());
        for (index, file) in then.files.iter().enumerate() {
            let content = &opened.reader.view.file(list::slot(&opened.reader, file)?).content;
            match unpaired.get(&key(file)).map(|&twin| &now.files[twin]) {
                Some(twin)
                    if twin.rows == file.rows && reader.view.file(list::slot(reader, twin)?).content == *content =>
                {
                    unchanged += list::weight(file);
                    unpaired.remove(&key(file));
                }
                _ => old.push(index),
            }
        }
        let mut new: Vec<usize> = unpaired.into_values().collect();
        new.sort_unstable();
        let home = |file: &PinnedFile| {
            let slot = present.file(list::slot(&opened.reader, file)?)?;
            Ok(slot.map_or_else(String::new, |slot| present.now.view.file(slot).path.to_string()))
        };
        let old = entries(&opened.reader, then, &old, home)?;
        let mut rows = pair(old, entries(reader, &now, &new, |file| Ok(file.path.clone()))?);
        rows.unchanged += unchanged;
        Ok(Self { reader: present.now, list: now, rows })
    }
}

fn entries(
    reader: &Reader,
    list: &PinnedList,
    indexes: &[usize],
    home: impl Fn(&PinnedFile) -> Result<String>,
) -> Result<Vec<Entry>> {
    let files: Vec<_> = indexes.iter().map(|&index| list.files[index].clone()).collect();
    let mut entries = Vec::new();
    for (hit, &file) in list::hits(reader, &files, &LineOptions::default())?.into_iter().zip(indexes) {
        let of_file = Entry { file, home: home(&list.files[file])?, path: hit.path, ..Entry::default() };
        entries.extend(hit.lines.is_empty().then(|| of_file.clone()));
        entries.extend(hit.lines.into_iter().enumerate().map(|(row, line)| Entry {
            row,
            line: line.number,
            scope: line.scope.map(|scope| scope.name).unwrap_or_default(),
            text: line.text,
            ..of_file.clone()
        }));
    }
    Ok(entries)
}

fn pair(old: Vec<Entry>, new: Vec<Entry>) -> Pairing {
    let words = |entry: &Entry| entry.text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut pairing = Pairing { removed: old, added: new, ..Pairing::default() };
    pairing.take(|entry| Some((entry.home.clone(), entry.scope.clone(), entry.line, words(entry))));
    pairing.take(|entry| Some((entry.home.clone(), entry.scope.clone(), words(entry))));
    pairing.take(|entry| Some((entry.home.clone(), words(entry))));
    // A function that went to another file.
    pairing.take(|entry| (!entry.scope.is_empty()).then(|| (entry.scope.clone(), words(entry))));
    pairing.moved.sort_by_key(|(_, now)| (now.file, now.row));
    pairing
}

impl Pairing {
    /// Pairs, in order, the rows left that have the same key.
    fn take<K: Hash + Eq>(&mut self, key: impl Fn(&Entry) -> Option<K>) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, key) in self.added.iter().enumerate().filter_map(|(index, entry)| Some((index, key(entry)?))) {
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

/// The part of `list` that holds these entries, each under its new tag if it is given one.
pub(super) fn select<'a>(
    list: &PinnedList,
    entries: impl IntoIterator<Item = (&'a Entry, Option<String>)>,
) -> Vec<PinnedFile> {
    let entries: Vec<_> = entries.into_iter().collect();
    let of_file = |entries: &[(&Entry, Option<String>)]| {
        let file = &list.files[entries[0].0.file];
        let row = |(entry, tag): &(&Entry, Option<String>)| {
            let row = file.rows.get(entry.row)?.clone();
            Some(PinnedRow { tag: tag.clone().or(row.tag), ..row })
        };
        list::with_rows(file, entries.iter().filter_map(row).collect())
    };
    entries.chunk_by(|left, right| left.0.file == right.0.file).map(of_file).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows are `path:line:scope:text`; `old.c` has been renamed to `new.c`.
    fn check(old: &[&str], new: &[&str], expected: &str) {
        let entry = |row: &&str| {
            let [path, line, scope, text]: [String; 4] =
                row.split(':').map(str::to_owned).collect::<Vec<_>>().try_into().unwrap();
            let home = path.replace("old.c", "new.c");
            Entry { home, path, line: line.parse().unwrap(), scope, text, ..Entry::default() }
        };
        let pairing = pair(old.iter().map(entry).collect(), new.iter().map(entry).collect());
        let place = |entry: &Entry| format!("{}:{}", entry.path, entry.line);
        let mut found = vec![format!("={}", pairing.unchanged)];
        found.extend(pairing.removed.iter().map(|entry| format!("-{}", place(entry))));
        found.extend(pairing.added.iter().map(|entry| format!("+{}", place(entry))));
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
