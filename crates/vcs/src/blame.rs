//! Which commit last changed each line, counting lines as a reader sees them.

use std::collections::HashMap;

use crate::{Commit, Error, ObjectId, Person, Result};

/// A commit that some lines come from, and the file's path in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The commit.
    pub commit: ObjectId,
    /// Who wrote it.
    pub author: Person,
    /// The first line of its message.
    pub summary: String,
    /// The file's path then, unless that lay outside the directory.
    pub path: Option<String>,
    /// The parent commit and the file's path in it, if the file existed there.
    pub previous: Option<(ObjectId, String)>,
}

/// Where one line comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlamedLine {
    /// An index into [`Blame::origins`].
    pub origin: usize,
    /// Its number in that commit, where only LF ends a line. See [`crate::System::numbers_origins`].
    pub line: u32,
}

/// The origin of every line of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blame {
    /// Each origin once.
    pub origins: Vec<Origin>,
    /// One entry for each line, where LF, CRLF and a lone CR all end a line.
    pub lines: Vec<BlamedLine>,
}

impl Blame {
    /// Puts the origins newest first, and says what came before each, as the file's `log` does.
    pub(crate) fn ordered_by(mut self, log: &[Commit]) -> Self {
        let commits: HashMap<_, _> = log.iter().enumerate().map(|(age, commit)| (&commit.id, (age, commit))).collect();
        let mut origins = Vec::from_iter(self.origins.into_iter().enumerate());
        origins.sort_by_key(|(_, origin)| commits.get(&origin.commit).map_or(usize::MAX, |found| found.0));
        let mut places = vec![0; origins.len()];
        for (place, (index, origin)) in origins.iter_mut().enumerate() {
            places[*index] = place;
            origin.previous = commits.get(&origin.commit).and_then(|(_, commit)| {
                let change = commit.changes.first().filter(|change| change.old.is_some())?;
                Some((commit.parents.first()?.clone(), change.old_path().to_owned()))
            });
        }
        self.lines.iter_mut().for_each(|line| line.origin = places[line.origin]);
        Self { origins: origins.into_iter().map(|(_, origin)| origin).collect(), lines: self.lines }
    }

    /// Turns a blame of the stored lines of `bytes` into one of the lines that are shown.
    pub(crate) fn of_shown_lines(self, bytes: &[u8]) -> Result<Self> {
        let shown = stored_line_of_each_shown_line(bytes).into_iter().map(|index| self.lines.get(index).copied());
        let lines = shown.collect::<Option<_>>().ok_or_else(|| Error::Failed("blame left out some lines".into()))?;
        Ok(Self { lines, ..self })
    }
}

/// Version control ends a line at each LF byte and nowhere else, even in UTF-16. For each line that a reader sees, this
/// gives the line that holds its first character, counted from 0.
pub fn stored_line_of_each_shown_line(bytes: &[u8]) -> Vec<usize> {
    let (skip, cr, lf): (usize, &[u8], &[u8]) = match bytes {
        [0xff, 0xfe, ..] => (2, b"\r\0", b"\n\0"),
        [0xfe, 0xff, ..] => (2, b"\0\r", b"\0\n"),
        [0xef, 0xbb, 0xbf, ..] => (3, b"\r", b"\n"),
        _ => (0, b"\r", b"\n"),
    };
    let mut lines = Vec::new();
    let (mut stored_line, mut at_start) = (0, true);
    let mut units = bytes[skip..].chunks(lf.len()).peekable();
    while let Some(unit) = units.next() {
        if at_start {
            lines.push(stored_line);
        }
        stored_line += unit.iter().filter(|&&byte| byte == b'\n').count();
        at_start = unit == lf || (unit == cr && units.peek() != Some(&lf));
    }
    lines
}
