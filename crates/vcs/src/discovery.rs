//! Finds repositories by what is on the disk. It runs no program, so a tree without one never asks for any.

use std::path::Path;

use crate::directory::Directory;
use crate::mercurial::Mercurial;
use crate::subversion::Subversion;
use crate::{Repository, VersionControl};

/// The checkout whose top is exactly `dir`. If it is one of several systems, git comes first.
pub fn checkout_at(dir: &Path) -> Option<Box<dyn VersionControl>> {
    match Repository::at(dir) {
        Some(git) => (!git.is_bare()).then(|| Box::new(git) as _),
        None => other_than_git(dir, dir),
    }
}

/// The nearest repository that holds `dir`, which must be canonical, seen from there.
pub fn repository_around(dir: &Path) -> Option<Box<dyn VersionControl>> {
    for top in dir.ancestors() {
        if Repository::at(top).is_some() {
            return Some(Box::new(Repository::around(dir)?));
        } else if let Some(other) = other_than_git(top, dir) {
            return Some(other);
        }
    }
    None
}

fn other_than_git(top: &Path, dir: &Path) -> Option<Box<dyn VersionControl>> {
    if top.join(".hg/requires").is_file() {
        Some(Box::new(Mercurial::new(Directory::new(top, dir))))
    } else {
        top.join(".svn/wc.db").is_file().then(|| Box::new(Subversion::new(Directory::new(top, dir))) as _)
    }
}
