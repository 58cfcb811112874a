//! The lines that git takes for changed. Its heuristics choose among many right diffs, and readers compare with its counts.

use std::collections::HashMap;

use super::log::{DIFF_OPTIONS, only_the_file};
use crate::{Change, Edit, Hunk, ObjectId, Repository, Result};

impl Repository {
    pub(super) fn edited_lines(
        &self,
        [old, new]: [&ObjectId; 2],
        changes: &[&Change],
    ) -> Result<Vec<Option<Vec<Edit>>>> {
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        // With no context git first cuts off the common end, and can then choose another diff.
        let mut command = self.git(&["diff-tree", "-r", "-U1", "-M", "--full-index"]);
        command.args(DIFF_OPTIONS).args([old.as_str(), new.as_str(), "--"]).env("GIT_LITERAL_PATHSPECS", "0");
        for path in changes.iter().flat_map(|change| [change.old_path(), &change.path]) {
            command.arg(only_the_file(&self.pathspec(path)?.unwrap_or_default()));
        }
        let patch = self.run(&mut command, "")?.output()?;
        let patch = String::from_utf8_lossy(&patch);
        let by_blobs: HashMap<_, _> = patch.split("\ndiff --git ").filter_map(edits_of_file).collect();
        let edits =
            |change: &&Change| by_blobs.get(&*format!("{}..{}", change.old.as_ref()?, change.new.as_ref()?)).cloned();
        Ok(changes.iter().map(edits).collect())
    }
}

/// The blobs that one file's patch names, as `OLD..NEW`, and its edits. A binary file gives nothing.
fn edits_of_file(patch: &str) -> Option<(&str, Vec<Edit>)> {
    let blobs = patch.split_once("\nindex ")?.1.split([' ', '\n']).next()?;
    let mut edits = Vec::new();
    for text in patch[patch.find("\n@@ ")?..].split("\n@@ ").skip(1) {
        let (header, lines) = text.split_once('\n')?;
        let lines = lines.split_inclusive('\n').filter(|line| !line.starts_with('\\')).collect();
        let hunk = Hunk { lines, ..Hunk::starting(header).ok()? };
        let [old, new] = hunk.first_lines.map(|line| line as usize - 1);
        edits.extend(hunk.edits().into_iter().map(|[a, b]| [old + a.start..old + a.end, new + b.start..new + b.end]));
    }
    Some((blobs, edits))
}
