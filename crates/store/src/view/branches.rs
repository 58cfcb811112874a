//! Says which branch a project's default revision was read from.

use rustc_hash::FxHashMap;

use super::View;
use crate::database::id_list;
use crate::holdings::Home;
use crate::repositories::is_mirrored;
use crate::{Result, Snapshot};

fn branch_on_disk(snapshot: &Snapshot) -> Option<String> {
    let source = snapshot.source.as_ref().filter(|source| source.is_absolute() && snapshot.commit.is_some())?;
    let head = [".git/HEAD", "HEAD"].into_iter().find_map(|file| std::fs::read_to_string(source.join(file)).ok())?;
    // A repository that keeps its references in a table has this placeholder.
    Some(head.strip_prefix("ref: refs/heads/")?.trim_end().to_owned()).filter(|branch| branch != ".invalid")
}

impl View {
    /// The project that owns the mirror of one of its snapshots, if that was read from one.
    pub(crate) fn home_of_mirror(&self, snapshot: &Snapshot) -> Option<Home> {
        let slot = snapshot.slots.clone().next().filter(|_| is_mirrored(snapshot))?;
        Some(self.state.table(self.state.place_of(slot)).home)
    }

    /// For each of some of its snapshots, the branch that git's `HEAD` names now, if it names one.
    pub fn default_branches(&self, snapshots: &[&Snapshot]) -> Result<Vec<Option<String>>> {
        if !self.state.record.is_shared() {
            return Ok(snapshots.iter().copied().map(branch_on_disk).collect());
        }
        let homes = Vec::from_iter(snapshots.iter().map(|snapshot| self.home_of_mirror(snapshot)));
        let query = "SELECT home, branch FROM mirror WHERE home IN (SELECT value FROM json_each(?))";
        let rows = self.state.record.look_up::<(Home, Option<String>)>(query, &[&id_list(homes.iter().flatten())])?;
        let branches = FxHashMap::from_iter(rows);
        Ok(homes.into_iter().map(|home| branches.get(&home?)?.clone()).collect())
    }
}
