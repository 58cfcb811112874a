//! One request's access to one snapshot's facts, through the caches that requests share.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, Weak};

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use refscope_store::{Declared, Slot, View};
use refscope_syntax::Language;

use super::Resolver;
use super::declarations::{Declarations, Source};
use super::includes::IncludeGraph;
use super::rules::Rules;

const DECLARATIONS_REMEMBERED: usize = 20_000;

/// What is worked out once for a snapshot.
pub(super) struct Library {
    /// Keeps the view's address from being used again, but not its memory.
    _view: Weak<View>,
    pub(super) has_tablegen: bool,
    pub(super) slots: Range<Slot>,
    pub(super) includes: IncludeGraph,
    pub(super) rules: OnceLock<Rules>,
    /// By a keyed hash of the declaration. Every file of a reference list asks for the same few.
    declaring: RwLock<FxHashMap<u64, Arc<RoaringBitmap>>>,
    keys: RandomState,
}

impl Library {
    /// What it grows to, roughly.
    pub(super) fn weight(&self) -> usize {
        (self.slots.len() * 2048).min(16 << 20)
    }

    pub(super) fn new(view: &Arc<View>, slots: Range<Slot>) -> Self {
        let has_tablegen = slots.clone().any(|slot| view.file(slot).language == Language::TABLEGEN);
        Self {
            includes: IncludeGraph::new(view, slots.clone()),
            rules: OnceLock::new(),
            declaring: RwLock::default(),
            keys: RandomState::new(),
            _view: Arc::downgrade(view),
            has_tablegen,
            slots,
        }
    }
}

/// A failed read looks like an empty one, so that the rules need no error paths. [`Project::finish`] reports it.
pub(super) struct Project<'r> {
    resolver: &'r Resolver,
    view: &'r View,
    pub(super) library: Arc<Library>,
    failure: OnceLock<refscope_store::Error>,
}

impl<'r> Project<'r> {
    pub(super) fn new(resolver: &'r Resolver, view: &'r View, library: Arc<Library>) -> Self {
        Self { resolver, view, library, failure: OnceLock::new() }
    }

    pub(super) fn view(&self) -> &View {
        self.view
    }

    pub(super) fn read<T: Default>(&self, outcome: refscope_store::Result<T>) -> T {
        outcome.unwrap_or_else(|error| {
            self.failure.get_or_init(|| error);
            T::default()
        })
    }

    /// Whether a read has failed, so that what was worked out from it must not be kept.
    pub(super) fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    /// Gives `value`, unless a read failed on the way to it.
    pub(super) fn finish<T>(self, value: T) -> refscope_store::Result<T> {
        self.failure.into_inner().map_or(Ok(value), Err)
    }

    pub(super) fn source(&self, slot: Slot) -> Source {
        self.sources(&[slot]).remove(0)
    }

    pub(super) fn sources(&self, slots: &[Slot]) -> Vec<Source> {
        let key = |slot| self.view().file(slot).document();
        let cached: Vec<_> = slots.iter().map(|&slot| self.resolver.declarations.get(&key(slot))).collect();
        let missing: Vec<Slot> =
            slots.iter().zip(&cached).filter(|pair| pair.1.is_none()).map(|pair| *pair.0).collect();
        let loaded = if missing.is_empty() { Vec::new() } else { self.read(self.view().outlines(&missing)) };
        let mut loaded = loaded.into_iter().zip(missing).map(|(outline, slot)| {
            let declarations = Arc::new(Declarations::new(outline));
            self.resolver.declarations.insert(key(slot), declarations.clone());
            declarations
        });
        let source = |(&slot, cached): (&Slot, Option<_>)| {
            let declarations = cached.or_else(|| loaded.next());
            Source {
                slot,
                declarations: declarations.unwrap_or_else(|| Arc::new(Declarations::new(Default::default()))),
            }
        };
        slots.iter().zip(cached).map(source).collect()
    }

    /// The snapshot's files that may make a declaration, in order.
    pub(super) fn declaring(&self, declared: Declared) -> Vec<Slot> {
        self.shared_declaring(declared).iter().collect()
    }

    pub(super) fn shared_declaring(&self, declared: Declared) -> Arc<RoaringBitmap> {
        let key = self.library.keys.hash_one(declared);
        if let Some(known) = self.library.declaring.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known.clone();
        }
        let Some(slots) = self.read(self.view().files_declaring(declared).map(Some)) else { return Arc::default() };
        let slots = Arc::new(RoaringBitmap::from_iter(slots.iter().filter(|slot| self.library.slots.contains(slot))));
        let mut known = self.library.declaring.write().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= DECLARATIONS_REMEMBERED {
            known.clear();
        }
        known.insert(key, slots.clone());
        slots
    }

    pub(super) fn path(&self, slot: Slot) -> &str {
        &self.view().file(slot).path
    }

    /// How many directories two files have in common.
    pub(super) fn nearness(&self, left: Slot, right: Slot) -> usize {
        self.path(left).split('/').zip(self.path(right).split('/')).take_while(|(left, right)| left == right).count()
    }

    /// Whether a name in one file can mean something in the other. Prose can mean anything.
    pub(super) fn are_related(&self, user: Slot, declarer: Slot) -> bool {
        let [user, declarer] = [user, declarer].map(|slot| self.view.file(slot).language);
        !user.is_analysed() || user == declarer || user.family() == declarer.family()
    }

    /// Whether a file is compiled by itself, so that others do not see into it.
    pub(super) fn is_translation_unit(&self, slot: Slot) -> bool {
        let extension = self.view().file(slot).name().rsplit_once('.').map_or("", |parts| parts.1);
        ["c", "cc", "cpp", "cxx", "c++", "cp", "cu", "m", "mm"].iter().any(|own| own.eq_ignore_ascii_case(extension))
    }
}
