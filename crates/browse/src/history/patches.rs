//! Changes as a patch: git's own, or for the other systems one in git's format, which they read too.

use std::io::Write;
use std::time::Instant;

use refscope_vcs::{Change, ChangeKind, ObjectId, System};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use super::{ChangeSource, Changeset, Comparison, FileChange, LARGEST_FILE_BYTES};
use crate::line_map::DIFF_TIME;
use crate::{Error, ErrorKind, Result, Visit};

/// Paths reach git as arguments, so a patch is asked for in parts.
const CHANGES_PER_CALL: usize = 200;
const CONTEXT_LINES: usize = 3;

impl Visit {
    /// A commit's changes from its first parent.
    pub fn patch(&self, Changeset { source, commit, has_hidden_changes }: &Changeset) -> Result<Vec<u8>> {
        self.patch_of(source, (commit.parents.first(), &commit.id), &commit.changes, !has_hidden_changes)
    }

    /// One file's.
    pub fn file_patch(&self, FileChange { source, commits: [old, new], change, .. }: &FileChange) -> Result<Vec<u8>> {
        self.patch_of(source, (Some(old), new), std::slice::from_ref(change), false)
    }

    /// Those since the merge base.
    pub fn comparison_patch(&self, Comparison { mount, base, tips, changes, .. }: &Comparison) -> Result<Vec<u8>> {
        let source = ChangeSource { mount: mount.clone(), largest_bytes: LARGEST_FILE_BYTES, commits: None, pin: None };
        self.patch_of(&source, (Some(base), &tips[1]), changes, false)
    }

    /// `is_all` says that the commits differ by nothing but `changes`.
    fn patch_of(
        &self,
        source: &ChangeSource,
        (old, new): (Option<&ObjectId>, &ObjectId),
        changes: &[Change],
        is_all: bool,
    ) -> Result<Vec<u8>> {
        let repository = self.history(&source.mount)?.repository;
        if repository.system() == System::Git && is_all {
            return Ok(repository.patch(old, new, &[])?);
        }
        let (mut patch, deadline) = (Vec::new(), Instant::now() + DIFF_TIME);
        for changes in changes.chunks(CHANGES_PER_CALL) {
            self.budget.check()?;
            if repository.system() == System::Git {
                let paths = Vec::from_iter(changes.iter().flat_map(|change| [change.old_path(), &change.path]));
                patch.extend(repository.patch(old, new, &paths)?);
                continue;
            }
            let ids = Vec::from_iter(changes.iter().flat_map(|change| [&change.old, &change.new]).flatten());
            let blobs = repository.small_blobs(&ids, LARGEST_FILE_BYTES)?;
            for change in changes {
                let read = |id: &Option<ObjectId>| id.as_ref().map_or(Some(&[][..]), |id| Some(blobs.get(id)?));
                let too_large =
                    || Error::new(ErrorKind::TooLarge, format!("{} is too large for a patch.", change.path));
                let texts = [read(&change.old).ok_or_else(too_large)?, read(&change.new).ok_or_else(too_large)?];
                write_file(&mut patch, change, texts, deadline).map_err(Error::internal)?;
            }
            if patch.len() as u64 > 4 * LARGEST_FILE_BYTES {
                return Err(Error::new(ErrorKind::TooLarge, "This patch is too large. Ask for those of single files."));
            }
        }
        Ok(patch)
    }
}

fn write_file(out: &mut Vec<u8>, change: &Change, texts: [&[u8]; 2], deadline: Instant) -> std::io::Result<()> {
    let (from, to) = (change.old_path(), &change.path);
    let event = match (&change.old, &change.new, &change.kind) {
        (None, ..) => "new file mode 100644\n".to_owned(),
        (_, None, _) => "deleted file mode 100644\n".to_owned(),
        _ if from == to => String::new(),
        (.., ChangeKind::Copied(_)) => format!("copy from {from}\ncopy to {to}\n"),
        _ => format!("rename from {from}\nrename to {to}\n"),
    };
    if texts[0] != texts[1] || !event.is_empty() {
        write!(out, "diff --git a/{from} b/{to}\n{event}")?;
    }
    let name = |id: &Option<ObjectId>, name: String| if id.is_some() { name } else { "/dev/null".to_owned() };
    let (from, to) = (name(&change.old, format!("a/{from}")), name(&change.new, format!("b/{to}")));
    if texts[0] == texts[1] {
        return Ok(());
    } else if texts.iter().any(|text| text.contains(&0)) {
        return writeln!(out, "Binary files {from} and {to} differ");
    }
    // The tab says where a name with spaces ends.
    write!(out, "--- {from}\t\n+++ {to}\t\n")?;
    let [old, new] = texts.map(|text| Vec::from_iter(text.split_inclusive(|&byte| byte == b'\n')));
    for hunk in
        group_diff_ops(capture_diff_slices_deadline(Algorithm::Patience, &old, &new, Some(deadline)), CONTEXT_LINES)
    {
        let (first, last) = (hunk[0], hunk[hunk.len() - 1]);
        let [before, after] =
            [first.old_range().start..last.old_range().end, first.new_range().start..last.new_range().end]
                .map(|lines| format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len()));
        writeln!(out, "@@ -{before} +{after} @@")?;
        for step in hunk {
            let (removed, added) = (&old[step.old_range()], &new[step.new_range()]);
            let runs = if step.tag() == DiffTag::Equal {
                [(b' ', removed), (b'+', &[])]
            } else {
                [(b'-', removed), (b'+', added)]
            };
            for (sign, line) in runs.into_iter().flat_map(|(sign, lines)| lines.iter().map(move |line| (sign, line))) {
                out.push(sign);
                out.extend_from_slice(line);
                out.extend_from_slice(if line.ends_with(b"\n") { b"" } else { b"\n\\ No newline at end of file\n" });
            }
        }
    }
    Ok(())
}
