//! Where git notes which commit a checkout is at, for a directory that does not hold those files itself.

use std::path::{Path, PathBuf};

use refscope_vcs::Repository;

/// The git directories outside `root`, which must be canonical: that of the checkout around it, or those of a linked
/// worktree or a submodule. A worktree has its `HEAD` in one of its own, and its branches in the main one.
pub(super) fn git_directories_outside(root: &Path) -> Vec<PathBuf> {
    let Some(top) = root.ancestors().find(|top| Repository::at(top).is_some()) else { return Vec::new() };
    let named_in = |file: PathBuf, prefix| {
        file.metadata().ok().filter(|file| file.is_file() && file.len() < 4096)?;
        let text = std::fs::read_to_string(&file).ok()?;
        Some(file.parent()?.join(text.strip_prefix(prefix)?.trim_end_matches(['\r', '\n'])))
    };
    let own = named_in(top.join(".git"), "gitdir: ").unwrap_or_else(|| top.join(".git"));
    let directories = named_in(own.join("commondir"), "").into_iter().chain([own]);
    directories.filter_map(|directory| directory.canonicalize().ok()).filter(|found| !found.starts_with(root)).collect()
}

/// Whether the entry of a git directory that has this name says where a branch is.
pub(super) fn holds_branches(name: &std::ffi::OsStr) -> bool {
    ["HEAD", "refs", "packed-refs", "reftable"].iter().any(|known| name == *known)
}
