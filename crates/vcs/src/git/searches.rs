//! Searches through history. Logs are read as git finds their commits, so a page ends the search when it is full.

use std::ops::RangeInclusive;

use super::log::{FIELDS, Log};
use crate::hunks::{self, COMMIT_MARK};
use crate::{Commit, Commits, LineLog, LogOf, LogQuery, ObjectId, Repository, Result};

impl Repository {
    pub(super) fn search_log(&self, query: LogQuery) -> Result<Commits<'_>> {
        let (filter, is_file) = (&query.filter, query.of == LogOf::File);
        let mut command = self.log_command(&["--use-mailmap", "--extended-regexp", query.from.as_str()]);
        command.args(query.without.iter().map(|without| format!("^{without}")));
        command.args(filter.since.map(|since| format!("--max-age={}", since.max(0))));
        command.args(filter.changed.iter().map(|text| format!("-S{text}")));
        if is_file {
            // With `--author`, git would miss a rename that someone else made.
            command.arg("--follow");
        } else {
            command.args(filter.author.iter().map(|part| format!("--author={}", in_any_case(part))));
        }
        if query.lists_changes() {
            command.args(["--raw", if is_file || filter.changed.is_some() { "-M" } else { "--no-renames" }]);
        }
        if *filter != Default::default() {
            command.env("GIT_FLUSH", "1");
        }
        let log = Log::new(self, self.run(command.arg("--").args(self.pathspec(&query.path)?), "")?);
        // A file's commit with no change here was made before the file moved into this directory.
        let is_wanted = move |commit: &Commit| query.filter.admits(commit) && !(is_file && commit.changes.is_empty());
        Ok(Box::new(log.filter(move |commit| commit.as_ref().map_or(true, &is_wanted))))
    }

    pub(super) fn follow_lines(&self, from: &ObjectId, path: &str, lines: RangeInclusive<u32>) -> Result<LineLog<'_>> {
        let range = format!("-L{},{}:{}", lines.start(), lines.end(), self.pathspec(path)?.unwrap_or_default());
        let format = format!("--format=%x{COMMIT_MARK:02x}{FIELDS}");
        let mut command =
            self.log_command(&[&format, "-M", "--src-prefix=a/", "--dst-prefix=b/", &range, from.as_str()]);
        let mut log = Log::new(self, self.run(command.env("GIT_FLUSH", "1"), "")?);
        let mut next = move || {
            log.process.field(COMMIT_MARK)?;
            let Some(commit) = log.heading()? else { return Ok(None) };
            hunks::read(&mut log.process, &self.directory, commit)
        };
        Ok(Box::new(std::iter::from_fn(move || next().transpose()).fuse()))
    }

    /// A tag's own date would mislead, since tags are often made or remade long after their commits.
    pub(super) fn oldest_tag_holding(&self, commit: &ObjectId) -> Result<Option<String>> {
        let format =
            "--format=%(*committerdate:unix)%(committerdate:unix) %(objectname)%(*objectname) %(refname:strip=2)";
        let mut command = self.git(&["tag", "--list", "--no-column", format, "--contains", commit.as_str()]);
        let listing = self.run(&mut command, "")?.output()?;
        let listing = String::from_utf8_lossy(&listing);
        let tags = listing.lines().filter_map(|line| {
            let [time, objects, name] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some((!objects.ends_with(commit.as_str()), time.parse().unwrap_or(i64::MAX), name))
        });
        Ok(tags.min().map(|(.., name)| name.to_owned()))
    }

    pub(super) fn grep(&self, commit: &ObjectId, word: &str) -> Result<Vec<String>> {
        let mut command = self.git(&["grep", "-lzwFI", "--no-textconv", "--no-color", "--no-recurse-submodules"]);
        command.args(["-e", word, commit.as_str(), "--"]).args(self.pathspec("")?);
        let (mut listing, mut paths) = (self.run(&mut command, "")?.may_find_nothing(), Vec::new());
        while let Some(found) = listing.text(0)? {
            paths.extend(found.split_once(':').and_then(|(_, path)| self.relative(path)));
        }
        Ok(paths)
    }
}

/// An extended regular expression. Git's own option would fold only ASCII, and the text of `-S` with it.
fn in_any_case(text: &str) -> String {
    let pattern = |character: char| match character {
        _ if r".[]{}()\*+?^$|".contains(character) => format!("\\{character}"),
        _ if character.is_alphabetic() => {
            format!("({character}|{}|{})", character.to_lowercase(), character.to_uppercase())
        }
        _ => character.to_string(),
    };
    text.chars().map(pattern).collect()
}
