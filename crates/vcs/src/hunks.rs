//! Reads the unified diffs that git and Mercurial print between the commits of a log.

use serde::{Deserialize, Serialize};

use crate::directory::Directory;
use crate::process::Process;
use crate::{Change, ChangeKind, Commit, Edit, Error, Result};

/// Starts each commit of such a log. No line of a diff starts with it.
pub(crate) const COMMIT_MARK: u8 = 1;

/// Some changed lines and their neighbours. Pins store it as JSON, so no field is renamed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hunk {
    /// The number of its first line in the old file and in the new.
    pub first_lines: [u32; 2],
    /// Each line starts with a space, `-` or `+`, and ends in LF.
    pub lines: String,
}

impl Hunk {
    /// Its text in the old file and in the new.
    pub fn texts(&self) -> [String; 2] {
        ['+', '-'].map(|other| {
            self.lines.split_inclusive('\n').filter(|line| !line.starts_with(other)).map(|line| &line[1..]).collect()
        })
    }

    /// The lines of [`Self::texts`] that differ.
    pub fn edits(&self) -> Vec<Edit> {
        let (mut edits, mut next) = (Vec::<Edit>::new(), [0, 0]);
        for line in self.lines.split_inclusive('\n') {
            let Some(side) = ['-', '+'].iter().position(|&sign| line.starts_with(sign)) else {
                next = next.map(|line| line + 1);
                continue;
            };
            let mut edit = edits.pop_if(|[old, new]| [old.end, new.end] == next).unwrap_or(next.map(|line| line..line));
            next[side] += 1;
            edit[side].end = next[side];
            edits.push(edit);
        }
        edits
    }

    /// An empty one, from a line such as `@@ -3,2 +3,4 @@`.
    pub(crate) fn starting(header: &str) -> Result<Self> {
        let first = |sign| header.split(' ').find_map(|word| word.strip_prefix(sign)?.split(',').next()?.parse().ok());
        let (old, new) = first('-').zip(first('+')).ok_or_else(|| Error::unexpected(header))?;
        Ok(Self { first_lines: [old, new].map(|line: u32| line.max(1)), lines: String::new() })
    }
}

/// Reads up to the next commit, and gives `commit` the change that the hunks belong to. A merge may have none. `None` if
/// the file then lay outside `directory`.
pub(crate) fn read(
    process: &mut Process,
    directory: &Directory,
    mut commit: Commit,
) -> Result<Option<(Commit, Vec<Hunk>)>> {
    let (mut paths, mut hunks, mut files) = (Vec::new(), Vec::<Hunk>::new(), 0);
    while process.peek()?.is_some_and(|byte| byte != COMMIT_MARK) {
        let line = process.text(b'\n')?.unwrap_or_default();
        files += usize::from(line.starts_with("diff "));
        match (hunks.last_mut(), line.split_at_checked(4)) {
            _ if files != 1 => {}
            (None, Some(("--- " | "+++ ", path))) => paths.push(unquote(path.strip_suffix('\t').unwrap_or(path))),
            (_, Some(("@@ -", _))) if paths.len() == 2 => hunks.push(Hunk::starting(&line)?),
            (Some(hunk), _) if line.starts_with([' ', '-', '+']) => hunk.lines.extend([&*line, "\n"]),
            // A path that holds a line break is not always quoted, and must not pass for a shorter one.
            (None, _) if !paths.is_empty() => return Err(Error::unexpected(&line)),
            _ => {}
        }
    }
    let [old, new] = &paths[..] else { return Ok(Some((commit, hunks))) };
    let Some(path) = new.strip_prefix("b/").and_then(|path| directory.relative(path)) else { return Ok(None) };
    let kind = match old.strip_prefix("a/").map(|path| directory.relative(path)) {
        None => ChangeKind::Added,
        Some(Some(old)) if old == path => ChangeKind::Modified,
        Some(Some(old)) => ChangeKind::Renamed(old),
        // The old side is not this directory's to show.
        Some(None) => {
            hunks.clear();
            ChangeKind::Added
        }
    };
    commit.changes = vec![Change { path, kind, old: None, new: None, is_submodule: false }];
    Ok(Some((commit, hunks)))
}

/// Undoes the C quoting of a path that holds a quote, a backslash or a control character.
pub(crate) fn unquote(path: &str) -> String {
    let Some(quoted) = path.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return path.to_owned() };
    let mut plain = String::new();
    let mut chars = quoted.chars();
    while let Some(c) = chars.next() {
        let escaped = if c == '\\' { chars.next() } else { None };
        plain.push(match escaped {
            None => c,
            Some(first @ '0'..='1') => {
                let digits = [first].into_iter().chain(chars.by_ref().take(2));
                char::from(digits.fold(0, |code, digit| code * 8 + (digit as u8 & 7)))
            }
            Some(letter) => "abtnvfr".find(letter).map_or(letter, |index| char::from(7 + index as u8)),
        });
    }
    plain
}
