//! Finds the files of the module that an import names.

use refscope_store::Slot;
use refscope_syntax::ModuleFile;

use super::Imports;
use crate::engine::{SnapshotFacts, directory, normalise};

/// The files in the same directory as `slot`, including it, whose languages are related to its own.
pub(super) fn siblings(facts: &SnapshotFacts, slot: Slot) -> Vec<Slot> {
    let (view, own) = (facts.view(), directory(facts.path(slot)));
    let under = view.slots_under(view.snapshot_of(slot), own);
    under.filter(|&other| directory(facts.path(other)) == own && facts.are_related(slot, other)).collect()
}

impl Imports {
    /// The file of a module, or all the files of one that is a directory.
    pub(super) fn files_at(&self, facts: &SnapshotFacts, from: Slot, file: &ModuleFile) -> Vec<Slot> {
        let (start, written) = match file {
            ModuleFile::Beside(written) => (directory(facts.path(from)), written),
            ModuleFile::Anywhere(written) => ("", written),
        };
        let path = normalise(start, written);
        let nearest = |slots: &mut dyn Iterator<Item = Slot>| slots.max_by_key(|&slot| facts.nearness(slot, from));
        if !written.ends_with('/') {
            let namesakes = facts.files_named(path.rsplit('/').next().unwrap_or_default()).iter().copied();
            let is_rooted = |slot| !start.is_empty() || self.is_import_root(facts, slot, &path);
            let fits = |&slot: &Slot| slot != from && facts.path(slot).ends_with(&path) && is_rooted(slot);
            return Vec::from_iter(nearest(&mut namesakes.filter(fits)));
        }
        let is_inside = |&slot: &Slot| {
            directory(facts.path(slot)).trim_end_matches('/').ends_with(&path) && facts.are_related(from, slot)
        };
        nearest(&mut facts.cache.slots.clone().filter(is_inside)).map(|slot| siblings(facts, slot)).unwrap_or_default()
    }

    /// Whether `file`'s path, less the suffix `path`, can be a root for absolute imports. A package directory cannot.
    fn is_import_root(&self, facts: &SnapshotFacts, file: Slot, path: &str) -> bool {
        let (view, root) = (facts.view(), facts.path(file).strip_suffix(path).unwrap_or_default());
        self.package_marker
            .is_none_or(|marker| view.find(view.snapshot_of(file), &format!("{root}/{marker}")).is_none())
    }
}
