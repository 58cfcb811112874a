//! What git remembers of the files in a checkout, which tells their blobs without reading them.

use std::os::unix::fs::MetadataExt;

use crate::{ObjectId, Repository, Result};

/// A file whose blob git has worked out, with its metadata at that time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Staged {
    /// Its path.
    pub path: String,
    /// Its blob.
    pub id: ObjectId,
    /// When it was modified and when it was changed, each as seconds and then nanoseconds.
    pub times: [i64; 4],
    /// The low 32 bits of its size on the disk.
    pub size: u64,
    /// The low 32 bits of its inode number.
    pub inode: u64,
}

impl Repository {
    /// The files that still hold their blob if they still have their metadata. Any may be left out.
    pub fn staged_files(&self) -> Result<Vec<Staged>> {
        let Ok(index) = self.git_file("index")?.metadata() else { return Ok(Vec::new()) };
        let mut command = self.git(&["ls-files", "-z", "--stage", "--debug", "--"]);
        let output = self.run(command.args(self.pathspec("")?), "")?.output()?;
        let output = String::from_utf8_lossy(&output);
        let (mut rest, mut files) = (&*output, Vec::new());
        while let Some((entry, after)) = rest.split_once('\0') {
            let mut lines = after.splitn(6, '\n');
            let facts: Vec<&str> = lines.by_ref().take(5).collect();
            rest = lines.next().unwrap_or_default();
            files.extend(self.staged(entry, &facts.join(" ")));
        }
        // One that is as young as the index could have been changed again within the same tick of the clock.
        files.retain(|file| (file.times[2], file.times[3]) < (index.mtime(), index.mtime_nsec()));
        Ok(files)
    }

    /// Git does not promise the form of `--debug`, so what is not as expected gives nothing.
    fn staged(&self, entry: &str, facts: &str) -> Option<Staged> {
        let (head, path) = entry.split_once('\t')?;
        let ["100644" | "100755", id, "0"] = head.split(' ').collect::<Vec<_>>()[..] else { return None };
        let words: Vec<&str> = facts.split([' ', '\t', ':']).filter(|word| !word.is_empty()).collect();
        let number = |name: &str, offset: usize| -> Option<i64> {
            words.get(words.iter().position(|word| *word == name)? + offset)?.parse().ok()
        };
        Some(Staged {
            path: self.relative(path)?,
            id: ObjectId::parse(id)?,
            times: [number("mtime", 1)?, number("mtime", 2)?, number("ctime", 1)?, number("ctime", 2)?],
            size: number("size", 1)?.try_into().ok()?,
            inode: number("ino", 1)?.try_into().ok()?,
        })
    }
}
