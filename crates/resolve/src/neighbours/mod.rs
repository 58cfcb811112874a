//! Finds the other projects that a project uses: those that provide what it imports and does not have itself.

mod provisions;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use refscope_store::{Declared, Slot, Snapshot, View};
use roaring::RoaringBitmap;

use provisions::{Need, Needs, Provisions};

use crate::engine::{SnapshotFacts, SymbolRef, last_name};

/// The most projects that one is resolved with. The nearest are taken first.
const MOST_PROJECTS: usize = 64;
/// The most projects that are taken to share one namespace.
const MOST_SHARERS: usize = 8;

/// The projects among which one reader's imports are looked up. Nothing outside them has any effect on an answer.
#[derive(Clone, Default)]
pub struct Neighbourhood {
    visible: RoaringBitmap,
    depends: Arc<BTreeMap<String, Vec<String>>>,
}

impl Neighbourhood {
    /// `visible` has the files that the reader may see. `depends` has, for some projects, those that settle a tie.
    pub fn new(visible: RoaringBitmap, depends: Arc<BTreeMap<String, Vec<String>>>) -> Self {
        Self { visible, depends }
    }

    /// Stands for it, and for the state, in the keys of caches.
    pub(crate) fn fingerprint(&self, view: &View) -> u64 {
        static KEYS: std::sync::LazyLock<std::hash::RandomState> = std::sync::LazyLock::new(Default::default);
        let mut hasher = KEYS.build_hasher();
        self.projects(view).for_each(|snapshot| view.snapshot_key(snapshot.slots.start).hash(&mut hasher));
        self.depends.hash(&mut hasher);
        std::hash::Hasher::finish(&hasher)
    }

    /// The default revision of each project that the reader may see.
    pub(crate) fn projects<'v>(&self, view: &'v View) -> impl Iterator<Item = &'v Snapshot> {
        view.snapshots_holding(&self.visible).filter(|snapshot| snapshot.revision.is_empty())
    }

    /// Whether there are too many projects to look at all, so that one uses only those that `depends` names.
    pub(crate) fn is_too_wide(&self, view: &View) -> bool {
        view.is_too_wide(&self.visible)
    }

    /// The same with only the projects that `keep` takes, if it is too wide.
    fn at_most(&self, view: &View, keep: impl Fn(&str) -> bool) -> Cow<'_, Self> {
        if !self.is_too_wide(view) {
            return Cow::Borrowed(self);
        }
        let visible = Snapshot::slots_of(self.projects(view).filter(|own| keep(&own.project)));
        Cow::Owned(Self { visible, depends: self.depends.clone() })
    }

    /// The files of the projects that may use others.
    pub(crate) fn possible_users(&self, view: &View) -> RoaringBitmap {
        self.at_most(view, |project| self.depends.contains_key(project)).into_owned().visible
    }

    /// The first slots of the projects that provide what the project of `own` lacks. `own` reads that project alone.
    pub(crate) fn providers(&self, view: &View, own: &SnapshotFacts) -> BTreeSet<Slot> {
        let home = view.snapshot_of(own.cache.slots.start);
        let is_named =
            |other: &str| self.depends.get(&home.project).is_some_and(|names| names.iter().any(|name| name == other));
        self.at_most(view, is_named).choose(view, home, own)
    }

    fn choose(&self, view: &View, home: &Snapshot, own: &SnapshotFacts) -> BTreeSet<Slot> {
        let needs = Needs::of(own);
        if needs.0.is_empty() {
            return BTreeSet::new();
        }
        let others = self.projects(view).filter(|other| other.project != home.project);
        let others: Vec<_> = others
            .map(|other| (other, Provisions::of(own, other)))
            .filter(|(_, provided)| !provided.is_empty())
            .collect();
        let is_preferred =
            |other: &&Snapshot| self.depends.get(&home.project).is_some_and(|names| names.contains(&other.project));
        let mut chosen = BTreeSet::new();
        for need in &needs.0 {
            let (mut found, most): (Vec<&Snapshot>, _) = match need {
                Need::Provision(key) => {
                    (others.iter().filter(|(_, provided)| provided.has(*key)).map(|other| other.0).collect(), 1)
                }
                Need::Member(path) => self.declaring(view, own, path),
            };
            found.retain(|other| other.project != home.project);
            if found.iter().any(is_preferred) {
                found.retain(is_preferred);
            }
            // To pick one of several would be a guess.
            chosen.extend(found.iter().filter(|_| found.len() <= most).map(|other| other.slots.start));
        }
        chosen
    }

    /// The projects that declare a class or a namespace, and how many may do so without that being a tie.
    fn declaring<'v>(&self, view: &'v View, facts: &SnapshotFacts, path: &str) -> (Vec<&'v Snapshot>, usize) {
        let (scope, name) = path.rsplit_once("::").unwrap_or(("", path));
        let whole = view.focused_on(&self.visible);
        let files =
            RoaringBitmap::from_iter(facts.read(whole.files_declaring(Declared::Member(name, last_name(scope)))))
                & &self.visible;
        let (mut found, mut most) = (Vec::new(), 1);
        for snapshot in view.snapshots_holding(&files).filter(|own| own.revision.is_empty()) {
            let is_it = |own: &SymbolRef| !own.kind.is_import() && own.written_name() == path;
            let declared =
                files.range(snapshot.slots.clone()).find_map(|slot| facts.plain_source(slot).named(name).find(is_it));
            if let Some(symbol) = declared.filter(|own| provisions::has_packages(view.file(own.source.slot).language)) {
                most = if symbol.namespace_path().is_some() { MOST_SHARERS } else { most };
                found.push(snapshot);
            }
        }
        (found, most)
    }
}

/// A project and those that it uses, however indirectly, each by its first slot. `providers` gives the direct ones.
pub(crate) fn reach<E>(home: Slot, providers: impl Fn(Slot) -> Result<Arc<[Slot]>, E>) -> Result<Vec<Slot>, E> {
    let (mut reach, mut next) = (vec![home], 0);
    while let Some(&project) = reach.get(next) {
        for &provider in &*providers(project)? {
            reach.extend((reach.len() < MOST_PROJECTS && !reach.contains(&provider)).then_some(provider));
        }
        next += 1;
    }
    Ok(reach)
}
