//! Pairs the rows of two lists.
//!
//! Two rows can be the same use only if their text is the same, apart from white space. Such rows are paired in
//! rounds, first by file, function and line and then by less, so that of several equal lines the right one is reported.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use super::ListedLine;
use super::follow_symbol::with_word_replaced;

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

/// `renamed` has the old and the new name of the symbol that the lists are of, if those differ.
pub(super) fn pair(old: Vec<ListedLine>, new: Vec<ListedLine>, renamed: Option<(&str, &str)>) -> Pairing {
    let words = |row: &ListedLine| {
        let text = row.text.split_whitespace().collect::<Vec<_>>().join(" ");
        renamed.map(|(old, new)| with_word_replaced(&text, old, new)).unwrap_or(text)
    };
    let mut pairing = Pairing { removed: old, added: new, ..Pairing::default() };
    pairing.take(|row| Some((row.path_today.clone(), row.scope.clone(), row.line, words(row))));
    pairing.take(|row| Some((row.path_today.clone(), row.scope.clone(), words(row))));
    pairing.take(|row| Some((row.path_today.clone(), words(row))));
    // A function that went to another file.
    pairing.take(|row| (!row.scope.is_empty()).then(|| (row.scope.clone(), words(row))));
    // A symbol's own declaration stays the same row, however it is reworded.
    pairing.take(|row| Some((row.path_today.clone(), row.declares?)));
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
        let pairing = pair(old.iter().map(row).collect(), new.iter().map(row).collect(), None);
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
