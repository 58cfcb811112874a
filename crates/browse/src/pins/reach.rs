//! Records which other projects the rows of a pinned list were resolved with. A row tells something of each of them.

use std::collections::BTreeMap;

use refscope_store::{PinPart, PinnedList, Store};

use crate::{Error, Result, Topic, Visit};

const PART: &str = "projects-used";

/// For each project that has rows, the others.
type ProjectsUsed = BTreeMap<String, Vec<String>>;

impl Visit {
    /// `None` if every project stood alone.
    pub(super) fn projects_used_part(&self, topic: &Topic, list: Option<&PinnedList>) -> Result<Option<PinPart>> {
        let mut used = ProjectsUsed::new();
        for file in list.iter().filter(|_| matches!(topic, Topic::References(..))).flat_map(|list| &list.files) {
            if let Some(snapshot) =
                self.view.snapshot(file.project(), &file.revision).filter(|own| !used.contains_key(&own.project))
            {
                let others = self.resolver.reach(&self.view, snapshot.slots.start)?.into_iter().skip(1);
                used.insert(
                    snapshot.project.clone(),
                    others.map(|slot| self.view.snapshot_of(slot).project.clone()).collect(),
                );
            }
        }
        used.retain(|_, others| !others.is_empty());
        let bytes = (!used.is_empty()).then(|| serde_json::to_vec(&used)).transpose().map_err(Error::internal)?;
        Ok(bytes.map(|bytes| PinPart::new(PART, "", bytes)))
    }
}

pub(super) fn projects_used(store: &Store, pin: &str) -> Result<ProjectsUsed> {
    let part = store.pinned_parts(pin, &[PART])?.pop();
    part.map_or(Ok(ProjectsUsed::new()), |part| serde_json::from_slice(&part.bytes).map_err(Error::internal))
}
