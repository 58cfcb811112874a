//! Finds the project that has a commit.

use std::collections::BTreeSet;

use super::{Destination, Located, PasteKind};
use crate::{Result, Visit};

/// Asking git costs a process. The indexed logs say which projects to ask first, but lack unindexed branches.
const MOST_REPOSITORIES: usize = 8;

impl Visit {
    pub(super) fn at_commit(&self, hash: &str) -> Result<Located> {
        let (hash, history) = (hash.to_ascii_lowercase(), self.site.store.history());
        let mut mounts = BTreeSet::new();
        if let Some(numbers) = history.candidates(&[vec![&hash]])?.filter(|numbers| !numbers.is_empty()) {
            for snapshot in self.projects() {
                let logs = history.logs(&snapshot.project, &snapshot.revision)?.into_iter();
                let holding = logs.filter(|log| !log.commits.is_disjoint(&numbers));
                mounts.extend(holding.map(|log| format!("/{}/{}", snapshot.project, log.mount)));
            }
        }
        let others = self.projects().filter(|own| own.commit.is_some()).map(|own| format!("/{}/", own.project));
        let asked =
            mounts.iter().cloned().chain(others.filter(|mount| !mounts.contains(mount))).take(MOST_REPOSITORIES);
        let found = asked.filter_map(|mount| {
            let changeset = self.changeset(&mount, Some(&hash)).ok()?;
            let (commit, label) = (Some(changeset.commit.id.to_string()), changeset.commit.summary().to_owned());
            Some(Destination { path: mount, commit, label, ..Destination::default() })
        });
        let found: Vec<_> = found.collect();
        let is_sure = found.len() == 1;
        Located::new(PasteKind::Commit, found.into_iter().map(Ok), is_sure)
    }
}
