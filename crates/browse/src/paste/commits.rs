//! Finds the project that has a commit.

use std::collections::BTreeSet;

use super::{Destination, Located, PasteKind};
use crate::{ErrorKind, Result, Visit};

/// Asking git costs a process. The indexed logs say which projects to ask first, but lack unindexed branches.
const MOST_REPOSITORIES: usize = 8;

impl Visit {
    pub(super) fn at_commit(&self, hash: &str) -> Result<Located> {
        let (hash, history) = (hash.to_ascii_lowercase(), self.site.store.history());
        let mut mounts = BTreeSet::new();
        if let Some(numbers) = history.candidates(&[vec![&hash]])?.filter(|numbers| !numbers.is_empty()) {
            let revisions = Vec::from_iter(self.projects().map(|own| (&*own.project, &*own.revision)));
            for ((project, _), logs) in revisions.iter().zip(history.logs_of(&revisions)?) {
                let holding = logs.iter().filter(|log| !log.commits.is_disjoint(&numbers));
                mounts.extend(holding.map(|log| format!("/{project}/{}", log.mount)));
            }
        }
        let others =
            self.projects().filter(|own| self.site.store.keeps_history_of(own)).map(|own| format!("/{}/", own.project));
        let asked =
            mounts.iter().cloned().chain(others.filter(|mount| !mounts.contains(mount))).take(MOST_REPOSITORIES);
        let mut found = Vec::new();
        for mount in asked {
            let changeset = match self.changeset(&mount, Some(&hash)) {
                Ok(changeset) => changeset,
                // That repository may have it, and each of the rest could take as long to fail.
                Err(error) if error.kind == ErrorKind::Unavailable && found.is_empty() => return Err(error),
                Err(error) if error.kind == ErrorKind::Unavailable => break,
                Err(_) => continue,
            };
            let (commit, label) = (Some(changeset.commit.id.to_string()), changeset.commit.summary().to_owned());
            found.push(Destination { path: mount, commit, label, ..Destination::default() });
        }
        let is_sure = found.len() == 1;
        Located::new(PasteKind::Commit, found.into_iter().map(Ok), is_sure)
    }
}
