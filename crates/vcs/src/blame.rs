//! Says which commit last changed each line, counting lines as a reader sees them.

use std::collections::HashMap;

use crate::{EntryKind, Error, ObjectId, Person, Repository, Result};

const IGNORE_FILE: &str = ".git-blame-ignore-revs";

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
    /// Its number in that commit, as git counts.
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

impl Repository {
    /// The commits that `.git-blame-ignore-revs`, at the top of the repository, lists in `commit`.
    pub fn ignored_revisions(&self, commit: &ObjectId) -> Result<Vec<ObjectId>> {
        let mut batch = self.run(&mut self.git(&["cat-file", "--batch"]), format!("{commit}:{IGNORE_FILE}\n"))?;
        batch.field(b'\n')?;
        let list = batch.output()?;
        let list = String::from_utf8_lossy(&list);
        let words = list.lines().filter_map(|line| line.split('#').next()?.split_whitespace().next());
        // Git would refuse the whole file for one bad line.
        let ids = words.filter_map(|word| ObjectId::parse(word.trim_start_matches('\u{feff}')));
        Ok(ids.filter(|id| id.as_str().len() == commit.as_str().len()).collect())
    }

    /// Blames the file at `path` in `commit`, looking through `ignored`. Returns its bytes too, or `None` if there is no
    /// such file.
    pub fn blame(&self, commit: &ObjectId, path: &str, ignored: &[ObjectId]) -> Result<Option<(Blame, Vec<u8>)>> {
        let entry = self.entry(commit, path)?.filter(|entry| matches!(entry.kind, EntryKind::File | EntryKind::Link));
        let Some(entry) = entry else { return Ok(None) };
        let bytes = self.blob(&entry.id)?;

        let mut command = self.git(&["blame", "--incremental", "--no-textconv", "--encoding=UTF-8"]);
        command.args(["--no-ignore-revs-file", "--ignore-revs-file=/dev/stdin", commit.as_str(), "--"]);
        let input: String = ignored.iter().map(|id| format!("{id}\n")).collect();
        let output = self.run(command.args(self.pathspec(path)?), input)?.output()?;

        let Blame { origins, lines } = self.parse_blame(&String::from_utf8_lossy(&output))?;
        let shown = git_line_of_each_shown_line(&bytes).into_iter().map(|index| lines.get(index).copied());
        let lines = shown.collect::<Option<_>>().ok_or_else(|| Error::Failed("blame left out some lines".into()))?;
        Ok(Some((Blame { origins, lines }, bytes)))
    }

    /// Each run of lines is a header, then its commit's facts the first time only, then `filename`.
    fn parse_blame(&self, output: &str) -> Result<Blame> {
        let mut blame = Blame::default();
        let mut commits: HashMap<&str, (Person, &str)> = HashMap::new();
        let mut origins: HashMap<(&str, &str), usize> = HashMap::new();
        let mut runs = Vec::new();
        let mut lines = output.split_terminator('\n');
        while let Some(header) = lines.next() {
            let (id, numbers) = header.split_once(' ').ok_or_else(|| Error::unexpected(header))?;
            let [then, today, count] = numbers.split(' ').flat_map(str::parse).collect::<Vec<u32>>()[..] else {
                return Err(Error::unexpected(header));
            };
            let commit = ObjectId::from_output(id)?;
            let (author, summary) = commits.entry(id).or_default();
            let mut previous = None;
            let path = loop {
                let line = lines.next().ok_or_else(|| Error::unexpected(header))?;
                match line.split_once(' ').unwrap_or((line, "")) {
                    ("author", name) => author.name = name.to_owned(),
                    ("author-mail", email) => author.email = email.trim_matches(['<', '>']).to_owned(),
                    ("author-time", time) => author.time = time.parse().unwrap_or(0),
                    ("summary", text) => *summary = text,
                    ("previous", place) => previous = place.split_once(' '),
                    ("filename", path) => break path,
                    _ => {}
                }
            };
            let origin = *origins.entry((id, path)).or_insert_with(|| {
                blame.origins.push(Origin {
                    commit,
                    author: author.clone(),
                    summary: (*summary).to_owned(),
                    path: self.relative(&unquote(path)),
                    previous: previous.and_then(|(id, path)| ObjectId::parse(id).zip(self.relative(&unquote(path)))),
                });
                blame.origins.len() - 1
            });
            runs.push((today, count, then, origin));
        }
        runs.sort_unstable();
        for (_, count, then, origin) in runs {
            blame.lines.extend((then..then + count).map(|line| BlamedLine { origin, line }));
        }
        Ok(blame)
    }
}

/// Git ends a line at each LF byte and nowhere else, even in UTF-16. A shown line belongs to the git line that holds its
/// first character.
fn git_line_of_each_shown_line(bytes: &[u8]) -> Vec<usize> {
    let (skip, cr, lf): (usize, &[u8], &[u8]) = match bytes {
        [0xff, 0xfe, ..] => (2, b"\r\0", b"\n\0"),
        [0xfe, 0xff, ..] => (2, b"\0\r", b"\0\n"),
        [0xef, 0xbb, 0xbf, ..] => (3, b"\r", b"\n"),
        _ => (0, b"\r", b"\n"),
    };
    let mut lines = Vec::new();
    let (mut git_line, mut at_start) = (0, true);
    let mut units = bytes[skip..].chunks(lf.len()).peekable();
    while let Some(unit) = units.next() {
        if at_start {
            lines.push(git_line);
        }
        git_line += unit.iter().filter(|&&byte| byte == b'\n').count();
        at_start = unit == lf || (unit == cr && units.peek() != Some(&lf));
    }
    lines
}

/// Undoes the C quoting of a path that holds a quote, a backslash or a control character.
fn unquote(path: &str) -> String {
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
