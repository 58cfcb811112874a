//! Mercurial's commits and what they changed.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::{Mercurial, decoded, escaped, node, quoted};
use crate::hunks::{self, COMMIT_MARK};
use crate::process::{MAX_OUTPUT_BYTES, Process};
use crate::{Change, ChangeKind, Commit, Commits, Error, LineLog, LogOf, LogQuery, ObjectId, Person, Result};

/// The fields of a commit, with tabs between them.
const FIELDS: &str = r"{node}\t{p1node} {p2node}\t{author|person|urlescape}\t{author|email|urlescape}\t{date|hgdate}\t{tags % '{tag|urlescape} '}\t{desc|urlescape}\t";
/// The last field: words as in [`Mercurial::status`].
const FILES: &str = "{file_adds % 'A{file|urlescape} '}{file_mods % 'M{file|urlescape} '}{file_dels % 'R{file|urlescape} '}{file_copies % 'C{name|urlescape}={source|urlescape} '}";

/// The name, the address and the date as [`FIELDS`] prints them.
pub(super) fn person(name: &str, email: &str, date: &str) -> Person {
    let time = date.split(' ').next().and_then(|seconds| seconds.parse().ok()).unwrap_or(0);
    // A user who gave no address gets their name for one.
    let email = Some(decoded(email)).filter(|email| email.contains('@')).unwrap_or_default();
    Person { name: decoded(name), email, time }
}

impl Mercurial {
    pub(super) fn search_log(&self, query: LogQuery) -> Result<Commits<'_>> {
        let (pattern, from) = (quoted(&self.pattern(&query.path)?), format!("id({})", query.from));
        let mut revisions = match query.of {
            // Only a file that is there can be followed.
            LogOf::File if self.find(&query.from, &query.path)?.is_some() => {
                format!("follow({pattern}, startrev={from})")
            }
            _ if query.path.is_empty() && self.directory.prefix.is_empty() => format!("::{from}"),
            _ => format!("::{from} and file({pattern})"),
        };
        revisions.extend(query.without.iter().map(|without| format!(" and not ::id({without})")));
        let revisions = format!("sort({revisions}, -rev)");
        let search = query
            .filter
            .changed
            .clone()
            .map(|text| self.changing(&query, &revisions, &text).map(|found| (text, found)));
        let search = search.transpose()?;
        let mut log = self.start_log(&revisions, query.lists_changes())?;
        // A file has several names at once where branches renamed it.
        let mut names = HashSet::from([query.path.clone()]);
        let directory = format!("{}/", query.path.trim_end_matches('/'));
        let mut narrow = move |mut commit: Commit| {
            if query.of == LogOf::File {
                let is_own = |change: &Change| change.new.is_some() && names.contains(&change.path);
                let own = commit.changes.iter().find(|change| is_own(change));
                let own = own.or_else(|| commit.changes.iter().find(|change| change.old_path() == query.path))?;
                let mut own = own.clone();
                if !names.contains(&own.path) {
                    own = Change::between(Some((query.path.clone(), own.old?)), None, false)?;
                }
                names.insert(own.old_path().to_owned());
                commit.changes = vec![own];
            } else if !query.path.is_empty() {
                commit.changes.retain(|own| own.path.starts_with(&directory) || own.old_path().starts_with(&directory));
            }
            query.filter.admits(&commit).then_some(commit)
        };
        let commits = std::iter::from_fn(move || self.next_commit(&mut log).transpose());
        let commits = commits.filter_map(move |commit| commit.map(&mut narrow).transpose());
        let Some((text, matching)) = search else { return Ok(Box::new(commits)) };
        // The log gives up its turn first. Calls that each held one while waiting for another could take them all.
        let commits = commits.collect::<Result<Vec<_>>>()?.into_iter();
        Ok(Box::new(commits.filter_map(move |commit| self.keep_matching(commit, &text, &matching).transpose())))
    }

    /// `hg grep` passes over a deleted file and takes a moved one for new, so those are read.
    fn keep_matching(
        &self,
        mut commit: Commit,
        text: &str,
        matching: &HashSet<(ObjectId, String)>,
    ) -> Result<Option<Commit>> {
        let is_unsearched = |change: &Change| matches!(change.kind, ChangeKind::Deleted | ChangeKind::Renamed(_));
        let unsearched = commit.changes.iter().filter(|change| is_unsearched(change));
        let mut counts = HashMap::new();
        for ids in Vec::from_iter(unsearched.flat_map(|change| [&change.old, &change.new]).flatten()).chunks(500) {
            let count = |(id, bytes): (_, Vec<u8>)| (id, String::from_utf8_lossy(&bytes).matches(text).count());
            counts.extend(self.read_many(ids, MAX_OUTPUT_BYTES / 4)?.into_iter().map(count));
        }
        let count = |id: &Option<ObjectId>| id.as_ref().and_then(|id| counts.get(id)).copied().unwrap_or(0);
        commit.changes.retain(|change| match is_unsearched(change) {
            true => count(&change.old) != count(&change.new),
            false => matching.contains(&(commit.id.clone(), change.path.clone())),
        });
        Ok((!commit.changes.is_empty()).then_some(commit))
    }

    /// Each commit and file in which the lines that hold `text` became more or fewer.
    fn changing(&self, query: &LogQuery, revisions: &str, text: &str) -> Result<HashSet<(ObjectId, String)>> {
        let (expression, pattern) = (escaped(text), self.pattern(&query.path)?);
        let follows = revisions.contains("follow(");
        let mut arguments = vec!["grep", "--diff", "--template", r"{node} {change} {path|urlescape}\n"];
        arguments.extend(if follows {
            vec!["--follow", "--rev", query.from.as_str()]
        } else {
            vec!["--rev", revisions]
        });
        arguments.extend(["--", &expression, &pattern]);
        let (mut found, mut balances) = (self.run(&arguments)?.may_find_nothing(), HashMap::new());
        while let Some(line) = found.text(b'\n')? {
            let [id, sign, path] = line.split(' ').collect::<Vec<_>>()[..] else {
                return Err(Error::unexpected(&line));
            };
            let Some(place) = node(id).zip(self.directory.relative(&decoded(path))) else { continue };
            *balances.entry(place).or_insert(0) += if sign == "+" { 1 } else { -1 };
        }
        Ok(balances.into_iter().filter(|(_, balance)| *balance != 0).map(|(place, _)| place).collect())
    }

    pub(super) fn follow_lines(&self, from: &ObjectId, path: &str, lines: RangeInclusive<u32>) -> Result<LineLog<'_>> {
        let range = format!("--line-range={},{}:{}", self.pattern(path)?, lines.start(), lines.end());
        let template = format!(r"\x{COMMIT_MARK:02x}{FIELDS}\n");
        let mut log = self.run(&[
            "log",
            "--follow",
            "--rev",
            from.as_str(),
            &range,
            "--patch",
            "--git",
            "--template",
            &template,
        ])?;
        let mut next = move || {
            log.field(COMMIT_MARK)?;
            let Some(commit) = self.next_commit(&mut log)? else { return Ok(None) };
            hunks::read(&mut log, &self.directory, commit)
        };
        Ok(Box::new(std::iter::from_fn(move || next().transpose()).fuse()))
    }

    pub(super) fn with_changes(&self, ids: &[&ObjectId]) -> Result<Vec<Commit>> {
        let mut commits = Vec::new();
        // One argument holds them all, and may have 128 KiB.
        for ids in ids.chunks(1000) {
            let mut log = self.start_log(&Vec::from_iter(ids.iter().map(|id| id.as_str())).join("+"), true)?;
            while let Some(commit) = self.next_commit(&mut log)? {
                commits.push(commit);
            }
        }
        // A merge records only the files that differ from both parents.
        for commit in commits.iter_mut().filter(|commit| commit.parents.len() > 1) {
            commit.changes = self.status(&commit.parents[0], &commit.id)?;
        }
        Ok(commits)
    }

    pub(super) fn status(&self, old: &ObjectId, new: &ObjectId) -> Result<Vec<Change>> {
        let template = "{status}{path|urlescape} {if(source, 'C{path|urlescape}={source|urlescape} ')}";
        let pattern = self.pattern("")?;
        let arguments = [
            "status",
            "--copies",
            "--rev",
            old.as_str(),
            "--rev",
            new.as_str(),
            "--template",
            template,
            "--",
            &pattern,
        ];
        Ok(self.read_changes(&String::from_utf8_lossy(&self.run(&arguments)?.output()?), Some(old), new))
    }

    fn start_log(&self, revisions: &str, lists_changes: bool) -> Result<Process> {
        let template = format!(r"{FIELDS}{}\n", if lists_changes { FILES } else { "" });
        self.run(&["log", "--rev", revisions, "--template", &template])
    }

    fn next_commit(&self, log: &mut Process) -> Result<Option<Commit>> {
        let Some(line) = log.text(b'\n')? else { return Ok(None) };
        let [id, parents, name, email, date, tags, message, files] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(Error::unexpected(&line));
        };
        let (id, parents) = (ObjectId::from_output(id)?, Vec::from_iter(parents.split(' ').filter_map(node)));
        Ok(Some(Commit {
            changes: self.read_changes(files, parents.first(), &id),
            id,
            parents,
            author: person(name, email, date),
            committer: person(name, email, date),
            tags: tags.split_whitespace().filter(|tag| *tag != "tip").map(decoded).collect(),
            message: decoded(message).trim_end().to_owned(),
        }))
    }

    /// Each word is `A`, `M` or `R` and a path, or `C` and `COPY=SOURCE`. A copy whose source is removed is a rename.
    fn read_changes(&self, words: &str, old: Option<&ObjectId>, new: &ObjectId) -> Vec<Change> {
        let of_kind = |kind| words.split(' ').filter_map(move |word: &str| word.strip_prefix(kind));
        let sources: HashMap<_, _> = of_kind('C').filter_map(|pair| pair.split_once('=')).collect();
        let mut removed: HashSet<_> = of_kind('R').collect();
        let side = |commit: Option<&ObjectId>, path: Option<&str>| {
            let path = self.directory.relative(&decoded(path?))?;
            Some((path.clone(), ObjectId::of_file(commit?, &path)))
        };
        let change = |from, to, is_copy| Change::between(side(old, from), side(Some(new), to), is_copy);
        let mut changes = Vec::from_iter(of_kind('M').filter_map(|path| change(Some(path), Some(path), false)));
        for path in of_kind('A') {
            let source = sources.get(path).copied();
            changes.extend(change(source, Some(path), source.is_some_and(|source| !removed.remove(source))));
        }
        changes.extend(removed.into_iter().filter_map(|path| change(Some(path), None, false)));
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        changes
    }
}
