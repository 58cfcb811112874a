//! The files of a Mercurial changeset: listings, contents and blame.

use std::collections::{BTreeMap, HashMap};

use super::log::person;
use super::{Mercurial, decoded, quoted};
use crate::process::{MAX_OUTPUT_BYTES, Process};
use crate::{Blame, BlamedLine, Entry, EntryKind, Error, ObjectId, Origin, Result, VersionControl};

const LINE: &str = r"{lines % '{node}\t{path|urlescape}\t{lineno}\t{user|person|urlescape}\t{user|email|urlescape}\t{date|hgdate}\t{desc|firstline|urlescape}\n'}";

impl Mercurial {
    pub(super) fn find(&self, commit: &ObjectId, path: &str) -> Result<Option<Entry>> {
        let directory = Entry { path: path.to_owned(), kind: EntryKind::Directory, id: commit.clone(), size: 0 };
        if self.directory.path_from_top(path)?.is_none() {
            return Ok(Some(directory));
        }
        let first = self.next_file(&mut self.start_listing(commit, path, "{size}")?, commit)?;
        Ok(first.map(|file| if file.path == path { file } else { directory }))
    }

    /// Mercurial has no directories, so they are made from the paths of the files below.
    pub(super) fn list(&self, commit: &ObjectId, dir: &str) -> Result<Vec<Entry>> {
        // Each size is a look-up of its own.
        let size = format!(
            "{{ifeq(dirname(path), {}, size)}}",
            quoted(&self.directory.path_from_top(dir)?.unwrap_or_default())
        );
        let (mut listing, mut children) = (self.start_listing(commit, dir, &size)?, BTreeMap::new());
        let start = if dir.is_empty() { 0 } else { dir.trim_end_matches('/').len() + 1 };
        while let Some(mut entry) = self.next_file(&mut listing, commit)? {
            let Some(below) = entry.path.get(start..) else { continue };
            if let Some(slash) = below.find('/') {
                entry.path.truncate(start + slash);
                entry = Entry { kind: EntryKind::Directory, id: commit.clone(), size: 0, ..entry };
            }
            children.insert(entry.path.clone(), entry);
        }
        Ok(children.into_values().collect())
    }

    fn start_listing(&self, commit: &ObjectId, path: &str, size: &str) -> Result<Process> {
        let template = format!(r"{{flags}} {size} {{path|urlescape}}\n");
        let arguments = ["files", "--rev", commit.as_str(), "--template", &template, "--", &self.pattern(path)?];
        Ok(self.run(&arguments)?.may_find_nothing())
    }

    fn next_file(&self, listing: &mut Process, commit: &ObjectId) -> Result<Option<Entry>> {
        let Some(line) = listing.text(b'\n')? else { return Ok(None) };
        let [flags, size, path] = line.split(' ').collect::<Vec<_>>()[..] else { return Err(Error::unexpected(&line)) };
        Ok(self.directory.relative(&decoded(path)).map(|path| Entry {
            kind: if flags == "l" { EntryKind::Link } else { EntryKind::File },
            id: ObjectId::of_file(commit, &path),
            size: size.parse().unwrap_or(0),
            path,
        }))
    }

    /// One call for each commit.
    pub(super) fn read_many(&self, ids: &[&ObjectId], largest: u64) -> Result<HashMap<ObjectId, Vec<u8>>> {
        let mut by_commit: BTreeMap<ObjectId, Vec<String>> = BTreeMap::new();
        for id in ids {
            let (commit, path) = id.file()?;
            by_commit.entry(commit).or_default().push(self.pattern(&path)?);
        }
        let (small, template) =
            (format!("--include=set:size('<={largest}')"), r"{path|urlescape} {data|count}\n{data}");
        let (mut blobs, mut total) = (HashMap::new(), 0);
        for (commit, patterns) in &by_commit {
            let mut arguments = vec!["cat", "--rev", commit.as_str(), &small, "--template", template, "--"];
            arguments.extend(patterns.iter().map(String::as_str));
            let mut files = self.run(&arguments)?.may_find_nothing();
            while total < MAX_OUTPUT_BYTES / 2
                && let Some(header) = files.text(b'\n')?
            {
                let file = header.split_once(' ').and_then(|(path, size)| Some((path, size.parse().ok()?)));
                let (path, size) = file.ok_or_else(|| Error::unexpected(&header))?;
                let path = self.directory.relative(&decoded(path)).unwrap_or_default();
                blobs.insert(ObjectId::of_file(commit, &path), files.bytes(size)?);
                total += size as u64;
            }
        }
        Ok(blobs)
    }

    pub(super) fn annotate(&self, commit: &ObjectId, path: &str) -> Result<Option<(Blame, Vec<u8>)>> {
        let Some(entry) = self.find(commit, path)?.filter(|entry| entry.kind != EntryKind::Directory) else {
            return Ok(None);
        };
        let bytes = self.blob(&entry.id)?;
        let arguments =
            ["annotate", "--text", "--rev", commit.as_str(), "--template", LINE, "--", &self.pattern(path)?];
        let output = self.run(&arguments)?.output()?;
        let (output, mut blame, mut origins) = (String::from_utf8_lossy(&output), Blame::default(), HashMap::new());
        for line in output.lines() {
            let [id, path, number, name, email, date, summary] = line.split('\t').collect::<Vec<_>>()[..] else {
                return Err(Error::unexpected(line));
            };
            let commit = ObjectId::from_output(id)?;
            let origin = *origins.entry((id, path)).or_insert_with(|| {
                let (path, author) = (self.directory.relative(&decoded(path)), person(name, email, date));
                blame.origins.push(Origin { commit, author, summary: decoded(summary), path, previous: None });
                blame.origins.len() - 1
            });
            blame.lines.push(BlamedLine { origin, line: number.parse().map_err(|_| Error::unexpected(line))? });
        }
        let log = self.file_log(commit, path, usize::MAX)?;
        Ok(Some((blame.ordered_by(&log).of_shown_lines(&bytes)?, bytes)))
    }
}
