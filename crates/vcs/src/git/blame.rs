//! Reads git's blame.

use std::collections::HashMap;

use crate::hunks::unquote;
use crate::{Blame, BlamedLine, EntryKind, Error, ObjectId, Origin, Person, Repository, Result};

const IGNORE_FILE: &str = ".git-blame-ignore-revs";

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

        Ok(Some((self.parse_blame(&String::from_utf8_lossy(&output))?.of_shown_lines(&bytes)?, bytes)))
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
