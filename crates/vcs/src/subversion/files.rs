//! The files of a Subversion revision: listings, contents, differences and blame.

use std::collections::HashMap;
use std::time::Instant;

use roxmltree::Node;

use super::Subversion;
use super::log::person;
use super::server::{child, decoded, joined, revision_of, text_of};
use crate::process::MAX_OUTPUT_BYTES;
use crate::{Blame, BlamedLine, Change, Entry, EntryKind, Error, ObjectId, Origin, Result, VersionControl};

/// Names the content at a location, so that reading it takes no search for the directory.
pub(super) fn content(revision: u64, location: &str) -> ObjectId {
    ObjectId::of_file(&ObjectId::of_number(revision), location)
}

fn entry(node: Node, path: String, id: ObjectId) -> Entry {
    let kind = if node.attribute("kind") == Some("dir") { EntryKind::Directory } else { EntryKind::File };
    let size = node.attribute("size").unwrap_or(text_of(node, "size")).parse().unwrap_or(0);
    Entry { path, kind, id, size }
}

impl Subversion {
    pub(super) fn find(&self, revision: u64, path: &str) -> Result<Option<Entry>> {
        let location = self.locate(revision, path)?;
        let read = |node: Node| Some(entry(node, path.to_owned(), content(revision, &location)));
        Ok(self.elements(&["info", &self.url(&location, revision)?], "entry", read)?.pop())
    }

    pub(super) fn list(&self, revision: u64, dir: &str) -> Result<Vec<Entry>> {
        let location = self.locate(revision, dir)?;
        self.elements(&["list", &self.url(&location, revision)?], "entry", |node| {
            let name = text_of(node, "name");
            let path = if dir.is_empty() { name.to_owned() } else { joined(dir.trim_end_matches('/'), name) };
            Some(entry(node, path, content(revision, &joined(&location, name))))
        })
    }

    /// The locations of the files at any depth below a directory.
    pub(super) fn files_below(&self, revision: u64, location: &str) -> Result<Vec<String>> {
        self.elements(&["list", "--recursive", &self.url(location, revision)?], "entry", |node| {
            (node.attribute("kind") == Some("file")).then(|| joined(location, text_of(node, "name")))
        })
    }

    /// Keywords such as `$Id$` stay as they were committed, or every diff would show them.
    pub(super) fn read(&self, id: &ObjectId, largest: u64) -> Result<Vec<u8>> {
        let (commit, location) = id.file()?;
        let bytes = self.ask(&["cat", "--ignore-keywords", &self.url(&location, commit.number()?)?], largest)?;
        bytes.ok_or_else(|| Error::UnknownRevision(commit.to_string()))
    }

    pub(super) fn read_many(&self, ids: &[&ObjectId], largest: u64) -> Result<HashMap<ObjectId, Vec<u8>>> {
        let (began, mut blobs, mut room) = (Instant::now(), HashMap::new(), MAX_OUTPUT_BYTES / 2);
        for &id in ids {
            self.check_time(began)?;
            match self.read(id, largest.min(room)) {
                Ok(bytes) => {
                    room -= bytes.len() as u64;
                    blobs.insert(id.clone(), bytes);
                }
                Err(Error::TooLarge(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(blobs)
    }

    /// A comparison knows nothing of moves, so each is a deletion and an addition.
    pub(super) fn summary(&self, old: u64, new: u64) -> Result<Vec<Change>> {
        let (from, to) = (self.locate(old, "")?, self.locate(new, "")?);
        let (old_url, new_url) = (self.url(&from, old)?, self.url(&to, new)?);
        let top = decoded(old_url.rsplit_once('@').unwrap_or_default().0) + "/";
        let mut changes = self.elements(&["diff", "--summarize", &old_url, &new_url], "path", |node| {
            let url = decoded(node.text().filter(|_| node.attribute("kind") == Some("file"))?);
            let (path, item) = (url.strip_prefix(&top)?, node.attribute("item")?);
            let side = |revision, location| (path.to_owned(), content(revision, &joined(location, path)));
            Change::between(
                (item != "added").then(|| side(old, &from)),
                (item != "deleted").then(|| side(new, &to)),
                false,
            )
        })?;
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    pub(super) fn annotate(&self, commit: &ObjectId, path: &str) -> Result<Option<(Blame, Vec<u8>)>> {
        let url = self.url(&self.locate(commit.number()?, path)?, commit.number()?)?;
        // With its keywords filled in, as in the checkout.
        let Some(bytes) = self.ask(&["cat", &url], u64::MAX)? else { return Ok(None) };
        let log = self.file_log(commit, path, usize::MAX)?;
        let commits: HashMap<_, _> = log.iter().map(|commit| (&commit.id, commit)).collect();
        let (mut origins, mut places) = (Vec::new(), HashMap::new());
        let lines = self.elements(&["blame", "--force", &url], "entry", |entry| {
            let made = child(entry, "commit")?;
            let id = ObjectId::of_number(revision_of(made)?);
            let origin = *places.entry(id.clone()).or_insert_with(|| {
                let logged = commits.get(&id);
                origins.push(Origin {
                    author: person(made),
                    summary: logged.map_or("", |commit| commit.summary()).to_owned(),
                    path: logged.and_then(|commit| Some(commit.changes.first()?.path.clone())),
                    commit: id,
                    previous: None,
                });
                origins.len() - 1
            });
            Some(BlamedLine { origin, line: entry.attribute("line-number")?.parse().ok()? })
        })?;
        let blame = Blame { origins, lines }.ordered_by(&log);
        // Unlike the others, svn ends a line at a lone CR too. It reads UTF-16 as bytes, so there the counts can differ.
        let is_aligned = blame.lines.len() == crate::stored_line_of_each_shown_line(&bytes).len();
        Ok(Some((if is_aligned { blame } else { blame.of_shown_lines(&bytes)? }, bytes)))
    }
}
