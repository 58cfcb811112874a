//! Finds the files of the module that an import names.

use refscope_store::Slot;
use refscope_syntax::ModuleFile;

use super::{Dialect, Imports, script};
use crate::engine::{SnapshotFacts, directory, normalise};
use crate::manifests::go_module_path;

/// The files in the same directory as `slot`, including it, whose languages are related to its own.
pub(super) fn siblings(facts: &SnapshotFacts, slot: Slot) -> Vec<Slot> {
    files_in(facts, (slot, slot), directory(facts.path(slot)))
}

/// The files of this name in the project of `from` and then in those that it uses, nearest first.
pub(super) fn nearest_manifests(facts: &SnapshotFacts, from: Slot, name: &str) -> Vec<Slot> {
    facts.nearest_first(facts.files_named(name).iter().collect(), from).collect()
}

/// The files directly in a directory of `beside`'s project whose languages are related to that of `user`.
fn files_in(facts: &SnapshotFacts, (user, beside): (Slot, Slot), place: &str) -> Vec<Slot> {
    let (view, place) = (facts.view(), place.trim_end_matches('/'));
    let under = view.slots_under(view.snapshot_of(beside), &format!("{place}/"));
    under
        .filter(|&other| !facts.path(other)[place.len() + 1..].contains('/') && facts.are_related(user, other))
        .collect()
}

impl Imports {
    /// The files of a module as `from` writes it. What a manifest says goes before what the paths suggest.
    pub(super) fn files_of_module(&self, facts: &SnapshotFacts, from: Slot, module: &str) -> Vec<Slot> {
        let language = facts.view().file(from).language;
        let first_of = |places: Vec<ModuleFile>| {
            places.iter().map(|place| self.files_at(facts, from, place)).find(|files| !files.is_empty())
        };
        let at = |path: &str| {
            first_of(language.module_files(&format!("./{}{path}", "../".repeat(facts.path(from).matches('/').count()))))
        };
        match self.dialect {
            Dialect::Script if !module.starts_with('.') => {
                let in_packages = || {
                    nearest_manifests(facts, from, "package.json")
                        .into_iter()
                        .flat_map(|own| script::paths_in_package(facts, own, module))
                };
                if let Some(files) = script::mapped_paths(facts, from, module)
                    .into_iter()
                    .chain(in_packages())
                    .find_map(|path| at(&path))
                {
                    return files;
                }
            }
            Dialect::Go => {
                let manifests = facts.manifests_above(from, "go.mod");
                if let Some((own, _)) = manifests.first() {
                    let vendored =
                        || files_in(facts, (from, *own), &format!("{}vendor/{module}", directory(facts.path(*own))));
                    let in_module = |&manifest: &Slot| {
                        let rest = module.strip_prefix(go_module_path(&facts.manifest(manifest))?)?;
                        let place = format!("{}{rest}", directory(facts.path(manifest)).trim_end_matches('/'));
                        Some(files_in(facts, (from, manifest), &place))
                            .filter(|files| !files.is_empty() && (rest.is_empty() || rest.starts_with('/')))
                    };
                    let elsewhere = || nearest_manifests(facts, from, "go.mod").iter().find_map(in_module);
                    return in_module(own)
                        .or_else(|| Some(vendored()).filter(|files| !files.is_empty()))
                        .or_else(elsewhere)
                        .unwrap_or_default();
                } else if !module.contains('/') {
                    // The standard library has most of the short names.
                    return Vec::new();
                }
            }
            _ => {}
        }
        first_of(language.module_files(module)).unwrap_or_default()
    }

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
