//! Plans a snapshot from the live one and the few paths that git or the watcher says have changed.
//!
//! Whatever could alter which other files belong to the project, or how they are read, makes it decline. The project is
//! then listed whole.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;

use refscope_store::{NewFile, NewSnapshot, Snapshot, View};
use refscope_syntax::Attributes;
use refscope_vcs::{ChangeKind, ObjectId, Repository};

use crate::archives::{MEMBERS, is_archive};
use crate::languages::Rules;
use crate::plan::{Plan, Unread};
use crate::{Source, git_rules, vcs_metadata};

/// Past this many paths, a whole listing is about as quick.
pub(crate) const MOST_CHANGES: usize = 1000;

/// Relative to the project.
pub(crate) type ChangedPaths = BTreeSet<String>;

/// The paths that differ between two commits, if they are few and none is a submodule.
pub(crate) fn between(repository: &Repository, old: &str, new: &ObjectId) -> Option<ChangedPaths> {
    let mut paths = ChangedPaths::new();
    for change in repository.changes(&ObjectId::parse(old)?, new).ok()? {
        if change.is_submodule || paths.len() >= MOST_CHANGES {
            return None;
        }
        if let ChangeKind::Renamed(from) = change.kind {
            paths.insert(from);
        }
        paths.insert(change.path);
    }
    Some(paths)
}

fn bears_on_others(path: &str) -> bool {
    let has_lost_bytes = path.contains(char::REPLACEMENT_CHARACTER);
    let has_members = is_archive(path) || path.contains(MEMBERS);
    has_lost_bytes
        || has_members
        || Attributes::is_file(path)
        || path.ends_with(".gitignore")
        || vcs_metadata::may_be_evidence(path)
}

/// A plan that has settled every file of `old` other than the `changed` ones.
pub(crate) fn plan_rest(source: &Source, live: &View, old: &Snapshot, changed: &ChangedPaths) -> Option<Plan> {
    if changed.iter().any(|path| bears_on_others(path)) {
        return None;
    }
    let (project, revision) = (old.project.clone(), old.revision.clone());
    let mut snapshot =
        NewSnapshot { project, revision, commit: old.commit.clone(), source: old.source.clone(), files: Vec::new() };
    let checkouts = git_rules::attributes_towards(&source.directory.canonicalize().ok()?, changed.iter());
    let mut rules = Rules::new(&source.options, &checkouts).ok()?;
    for (file, slot) in live.files_in(old.slots.clone()).iter().zip(old.slots.start..) {
        let path = &file.path[old.project.len() + 2..];
        if Attributes::is_file(path) && file.document().is_some() && !path.contains(MEMBERS) {
            let bytes = live.bytes(slot).ok()?;
            rules.add_attributes(path, file.size, || Some(bytes));
        }
        if !changed.contains(path) {
            let (size, modified, content) = (file.size, file.modified, file.content.clone());
            snapshot.files.push(NewFile { path: path.to_owned(), size, modified, content });
        }
    }
    Some(Plan::new(snapshot, rules))
}

/// Plans a watched directory. A new file is left to the walk, which knows the rules of what is ignored.
pub(crate) fn plan_directory(source: &Source, live: &View, edited: &ChangedPaths) -> Option<Plan> {
    // Other revisions bring patterns and stamps of their own, which only a whole run keeps.
    let old = live.snapshot(&source.name, "").filter(|_| source.options.refs.is_empty())?;
    let root = source.directory.canonicalize().ok().filter(|root| old.source.as_ref() == Some(root))?;
    let (mut changed, mut commit) = (edited.clone(), None);
    if let Some(old_commit) = &old.commit {
        let repository = Repository::around(&root)?.for_indexing();
        let head = repository.head().ok()??;
        if head.as_str() != old_commit {
            // A commit can take in a file that is ignored.
            changed.extend(between(&repository, old_commit, &head)?);
        }
        commit = Some(head.to_string());
    } else if root.join(".git").exists() || refscope_vcs::checkout_at(&root).is_some() {
        return None;
    }
    let mut plan = plan_rest(source, live, old, &changed)?;
    (plan.is_partial, plan.snapshot.commit) = (true, commit);
    for path in changed {
        let (on_disk, in_view) = (root.join(&path), format!("/{}/{path}", source.name));
        match on_disk.symlink_metadata() {
            Ok(metadata) if metadata.is_file() && live.find(old, &in_view).is_some() => {
                let (size, modified, max_size) = (metadata.len(), metadata.mtime(), source.options.max_file_size);
                let file = Unread { on_disk, size, ..Unread::bare(path, modified, max_size) };
                plan.consider(file, &Default::default());
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound && live.slots_under(old, &(in_view + "/")).is_empty() => {
            }
            _ => return None,
        }
    }
    Some(plan)
}
