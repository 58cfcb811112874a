//! What a project offers to others, and what it wants from them. Each is worked out once for a snapshot.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use refscope_store::{Declared, Slot, Snapshot};
use refscope_syntax::{Include, Kind, Language, Linkage};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::engine::{SnapshotFacts, SymbolRef, directory, last_name, normalise};
use crate::manifests::{crate_dependencies, crate_name, go_module_path, npm_package};
use crate::rules::{is_standard_header, path_of_import};

const FILES_PER_READ: usize = 512;

/// Where a name has its meaning.
#[derive(Clone, Copy, Hash)]
enum Registry {
    Headers,
    Python,
    Go,
    Npm,
    Cargo,
}

fn key(registry: Registry, name: &str) -> u64 {
    FxBuildHasher.hash_one((registry, name))
}

pub(super) fn has_packages(language: Language) -> bool {
    language.linkage() == Linkage::Packages
}

/// Copies of other people's packages, and samples, are not a project's to offer.
fn is_offered(path: &str) -> bool {
    const OTHERS: [&str; 12] = [
        "node_modules",
        "vendor",
        "third_party",
        "deps",
        "external",
        "test",
        "tests",
        "unittests",
        "testdata",
        "fixtures",
        "examples",
        "docs",
    ];
    !path.split('/').any(|name| OTHERS.contains(&name))
}

pub(super) struct Provisions(FxHashSet<u64>);

impl Provisions {
    pub(super) fn of(facts: &SnapshotFacts, snapshot: &Snapshot) -> Arc<Self> {
        facts.memo_for(snapshot, || {
            Self(snapshot.slots.clone().flat_map(|slot| offered_by(facts, snapshot, slot)).collect())
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has(&self, key: u64) -> bool {
        self.0.contains(&key)
    }
}

fn offered_by(facts: &SnapshotFacts, snapshot: &Snapshot, slot: Slot) -> Vec<u64> {
    let (view, file) = (facts.view(), facts.view().file(slot));
    let path = &file.path[snapshot.project.len() + 1..];
    let is_header = matches!(file.name().rsplit_once('.'), Some((_, "h" | "hh" | "hpp" | "hxx" | "inc" | "def")));
    let one = |registry, name: Option<&str>| Vec::from_iter(name.map(|name| key(registry, name)));
    // A package lies beside the file that describes it, or in `src` there.
    let is_python_root = |place: &str| {
        let top = place.strip_suffix("src/").unwrap_or(place);
        ["pyproject.toml", "setup.py", "setup.cfg"]
            .iter()
            .any(|name| view.find(snapshot, &format!("{top}{name}")).is_some())
    };
    match file.name() {
        _ if !(is_header || matches!(file.name(), "go.mod" | "package.json" | "Cargo.toml" | "__init__.py"))
            || !is_offered(path) =>
        {
            Vec::new()
        }
        "go.mod" => one(Registry::Go, go_module_path(&facts.manifest(slot))),
        "package.json" => one(Registry::Npm, Some(&npm_package(&facts.manifest(slot)).name)),
        "Cargo.toml" => one(Registry::Cargo, crate_name(&facts.manifest(slot)).as_deref()),
        "__init__.py" => {
            let package = directory(&file.path).trim_end_matches('/');
            one(Registry::Python, package.rsplit('/').next().filter(|_| is_python_root(directory(package))))
        }
        _ => {
            // A name with no directory, such as `config.h`, is too common to mean anything outside `include`.
            let public = path.rfind("/include/").map(|start| &path[start + "/include".len()..]);
            let others =
                [Some(path), path.strip_prefix("/src")].into_iter().flatten().filter(|own| own.rfind('/') > Some(0));
            public.into_iter().chain(others).map(|own| key(Registry::Headers, own)).collect()
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Provision(u64),
    /// A class or a namespace, by its qualified name.
    Member(String),
}

pub(super) struct Needs(pub(super) BTreeSet<Need>);

impl Needs {
    /// `facts` reads one project alone.
    pub(super) fn of(facts: &SnapshotFacts) -> Arc<Self> {
        let (view, snapshot) = (facts.view(), facts.view().snapshot_of(facts.cache.slots.start));
        facts.memo_for(snapshot, || {
            let (mut needs, mut seen) = (BTreeSet::new(), FxHashSet::default());
            let analysed =
                Vec::from_iter(snapshot.slots.clone().filter(|&slot| view.file(slot).language.is_analysed()));
            for slots in analysed.chunks(FILES_PER_READ) {
                for (&slot, summary) in slots.iter().zip(facts.read(view.summaries(slots))) {
                    let family = view.file(slot).language.family();
                    let is_new = |include: &&Include| seen.insert((family, include.path.clone()));
                    needs.extend(
                        summary
                            .includes
                            .iter()
                            .filter(is_new)
                            .flat_map(|own| unmet(facts, slot, own))
                            .map(Need::Provision),
                    );
                }
                let with_packages =
                    Vec::from_iter(slots.iter().copied().filter(|&slot| has_packages(view.file(slot).language)));
                for source in facts.sources(&with_packages) {
                    needs.extend(
                        source
                            .symbols()
                            .filter(|own| own.kind.is_import())
                            .flat_map(|import| imported(&import))
                            .map(Need::Member),
                    );
                }
            }
            needs.retain(|need| !matches!(need, Need::Member(path) if is_own_class(facts, path)));
            let manifests = Vec::from_iter(facts.files_named("Cargo.toml").iter().map(|&slot| facts.manifest(slot)));
            let own = Vec::from_iter(manifests.iter().filter_map(|text| crate_name(text)));
            let crates = manifests.iter().flat_map(|text| crate_dependencies(text)).filter(|name| !own.contains(name));
            needs.extend(crates.map(|name| Need::Provision(key(Registry::Cargo, &name))));
            Self(needs)
        })
    }
}

/// What an import names, and for a static one its class.
fn imported(import: &SymbolRef) -> Vec<String> {
    let path = path_of_import(import);
    let is_in_class =
        import.kind == Kind::Using && path.iter().rev().nth(1).is_some_and(|name| name.starts_with(char::is_uppercase));
    Vec::from_iter(Some(path[..path.len() - usize::from(is_in_class)].join("::")).filter(|path| !path.is_empty()))
}

/// A namespace is never wholly one project's, but a class is.
fn is_own_class(facts: &SnapshotFacts, path: &str) -> bool {
    let (scope, name) = path.rsplit_once("::").unwrap_or(("", path));
    let files = facts.shared_declaring(Declared::Member(name, last_name(scope)));
    files
        .iter()
        .take(8)
        .any(|slot| facts.source(slot).named(name).any(|own| own.is_tag() && own.written_name() == path))
}

/// The keys under which another project might provide an include, unless this one does.
fn unmet(facts: &SnapshotFacts, from: Slot, include: &Include) -> Vec<u64> {
    let (language, path) = (facts.view().file(from).language, &*include.path);
    let keys = match language.family().name() {
        _ if language.linkage() == Linkage::Includes => {
            let path = normalise("", path);
            Vec::from_iter((!is_standard_header(&path)).then(|| key(Registry::Headers, &path)))
        }
        _ if path.starts_with(['.', '/']) => Vec::new(),
        "Python" => Vec::from_iter(path.split('.').next().map(|package| key(Registry::Python, package))),
        "Go" => path
            .match_indices('/')
            .map(|(slash, _)| &path[..slash])
            .chain([path])
            .map(|module| key(Registry::Go, module))
            .collect(),
        "JavaScript" => {
            let end =
                path.match_indices('/').nth(usize::from(path.starts_with('@'))).map_or(path.len(), |(slash, _)| slash);
            vec![key(Registry::Npm, &path[..end])]
        }
        _ => Vec::new(),
    };
    if keys.is_empty() || facts.included(from, include).is_empty() { keys } else { Vec::new() }
}
