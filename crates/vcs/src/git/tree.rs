//! Reads the files of a revision, with no checkout.

use std::collections::HashMap;

use crate::process::{MAX_OUTPUT_BYTES, Process};
use crate::{Entry, EntryKind, Error, ObjectId, Repository, Result};

impl Repository {
    /// What `path` is in `commit`, if it is there. The empty path is a directory if the commit has it.
    pub fn entry(&self, commit: &ObjectId, path: &str) -> Result<Option<Entry>> {
        let Some(full) = self.pathspec(path)? else {
            return Ok(Some(Entry { path: String::new(), kind: EntryKind::Directory, id: commit.clone(), size: 0 }));
        };
        let listing = self.run(&mut self.git(&["ls-tree", "-z", "-l", commit.as_str(), "--", &full]), "")?;
        Ok(self.entries(listing)?.pop())
    }

    /// The direct children of a directory.
    pub fn children(&self, commit: &ObjectId, dir: &str) -> Result<Vec<Entry>> {
        let inside = self.pathspec(dir)?.map(|full| full + "/");
        self.entries(self.run(self.git(&["ls-tree", "-z", "-l", commit.as_str(), "--"]).args(inside), "")?)
    }

    /// Every file, link and submodule of a revision.
    pub fn files(&self, commit: &ObjectId) -> Result<Vec<Entry>> {
        let inside = self.pathspec("")?.map(|full| full + "/");
        self.entries(self.run(self.git(&["ls-tree", "-z", "-l", "-r", commit.as_str(), "--"]).args(inside), "")?)
    }

    /// As [`Self::files`], for those that lie at or under these paths.
    pub fn files_among(&self, commit: &ObjectId, paths: &[&str]) -> Result<Vec<Entry>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let paths = paths.iter().map(|path| self.pathspec(path)).collect::<Result<Vec<_>>>()?;
        let mut listing = self.git(&["ls-tree", "-z", "-l", "-r", commit.as_str(), "--"]);
        self.entries(self.run(listing.args(paths.into_iter().flatten()), "")?)
    }

    /// The bytes of one blob, as committed: no filter or line-ending conversion applies.
    pub fn blob(&self, id: &ObjectId) -> Result<Vec<u8>> {
        self.run(&mut self.git(&["cat-file", "blob", id.as_str()]), "")?.output()
    }

    /// The bytes of many blobs, in order, from one process. Each is read when the iterator reaches it.
    pub fn blobs(&self, ids: &[&ObjectId]) -> Result<impl Iterator<Item = Result<Vec<u8>>> + Send + use<>> {
        let mut batch = self.run(&mut self.git(READ_BLOBS), one_per_line(ids))?;
        Ok((0..ids.len()).map(move |_| next_blob(&mut batch)))
    }

    /// Those of the blobs that have at most `largest` bytes, for as long as they fit well in one answer.
    pub fn small_blobs(&self, ids: &[&ObjectId], largest: u64) -> Result<HashMap<ObjectId, Vec<u8>>> {
        let mut command = self.git(&["cat-file", "--buffer", "--batch-check=%(objectsize)"]);
        let sizes = self.run(&mut command, one_per_line(ids))?.output()?;
        let (mut small, mut total) = (Vec::new(), 0);
        for (&id, size) in ids.iter().zip(String::from_utf8_lossy(&sizes).lines()) {
            let size: u64 = size.parse().map_err(|_| Error::PartialClone)?;
            if size <= largest && total + size <= MAX_OUTPUT_BYTES / 2 {
                total += size;
                small.push(id);
            }
        }
        let mut batch = self.run(&mut self.git(READ_BLOBS), one_per_line(&small))?;
        small.into_iter().map(|id| Ok((id.clone(), next_blob(&mut batch)?))).collect()
    }

    fn entries(&self, mut listing: Process) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        while let Some(record) = listing.text(0)? {
            let (facts, path) = record.split_once('\t').ok_or_else(|| Error::unexpected(&record))?;
            let [mode, _, id, size] = facts.split_whitespace().collect::<Vec<_>>()[..] else {
                return Err(Error::unexpected(&record));
            };
            let size = match size {
                "-" => 0,
                // Git prints `BAD` for a blob that it does not have.
                size => size.parse().map_err(|_| Error::PartialClone)?,
            };
            let path = self.relative(path).unwrap_or_default();
            entries.push(Entry { path, kind: EntryKind::of_mode(mode), id: ObjectId::from_output(id)?, size });
        }
        Ok(entries)
    }
}

const READ_BLOBS: &[&str] = &["cat-file", "--buffer", "--batch=%(objectsize)"];

pub(crate) fn one_per_line(ids: &[&ObjectId]) -> String {
    ids.iter().map(|id| format!("{id}\n")).collect()
}

fn next_blob(batch: &mut Process) -> Result<Vec<u8>> {
    let header = batch.text(b'\n')?.unwrap_or_default();
    let bytes = batch.bytes(header.parse().map_err(|_| Error::unexpected(&header))?)?;
    batch.bytes(1)?;
    Ok(bytes)
}

impl EntryKind {
    pub(crate) fn of_mode(mode: &str) -> Self {
        match mode {
            "040000" => Self::Directory,
            "120000" => Self::Link,
            "160000" => Self::Submodule,
            _ => Self::File,
        }
    }
}
