//! One request's access to one snapshot's facts, through the caches that requests share.

use std::hash::{BuildHasher, RandomState};
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::RwLock;
use refscope_store::{Cache, Declared, DocumentId, Slot, View};
use refscope_syntax::Language;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::includes::IncludeGraph;
use super::outline::{IndexedOutline, SourceFile};
use super::rules::Rules;

const DECLARATIONS_REMEMBERED: usize = 20_000;

/// Outlines keyed by document, so that snapshots share the outline of a file with the same content.
pub(crate) type OutlineCache = Cache<Option<DocumentId>, Arc<IndexedOutline>>;

/// Chooses the rules for a language. It is passed in, so that the engine need not know the families.
type RulesOf = fn(Language) -> &'static dyn Rules;

/// The data that all requests on one snapshot share.
pub(crate) struct SnapshotCache {
    /// Stops the view's address, which is in this cache's key, from being reused, without keeping the view alive.
    _view: Weak<View>,
    pub(crate) slots: Range<Slot>,
    pub(crate) includes: IncludeGraph,
    /// Cached index lookups, by a hash of the [`Declared`] key that `keys` seeds. The files of a reference search all
    /// repeat the same few lookups.
    declaring: RwLock<FxHashMap<u64, Arc<RoaringBitmap>>>,
    keys: RandomState,
    /// The frames (chunks of text) of the snapshot's files. They filter the view's postings, which also cover other
    /// projects, so that those cannot affect an answer.
    pub(crate) frames: RoaringBitmap,
}

impl SnapshotCache {
    /// An estimate of its eventual size in bytes.
    pub(crate) fn weight(&self) -> usize {
        (self.slots.len() * 2048).min(16 << 20)
    }

    pub(crate) fn new(view: &Arc<View>, slots: Range<Slot>) -> Self {
        Self {
            includes: IncludeGraph::new(view, slots.clone()),
            declaring: RwLock::default(),
            keys: RandomState::new(),
            frames: slots.clone().flat_map(|slot| view.frames_of(slot)).collect(),
            _view: Arc::downgrade(view),
            slots,
        }
    }
}

/// One request's reader of a snapshot. A failed read returns an empty value, so that the rules need no error paths, and
/// [`SnapshotFacts::finish`] reports the first failure.
pub(crate) struct SnapshotFacts<'r> {
    outlines: &'r OutlineCache,
    rules_of: RulesOf,
    view: &'r View,
    pub(crate) cache: Arc<SnapshotCache>,
    failure: OnceLock<refscope_store::Error>,
}

impl<'r> SnapshotFacts<'r> {
    pub(crate) fn new(
        view: &'r View,
        cache: Arc<SnapshotCache>,
        outlines: &'r OutlineCache,
        rules_of: RulesOf,
    ) -> Self {
        Self { outlines, rules_of, view, cache, failure: OnceLock::new() }
    }

    pub(crate) fn view(&self) -> &View {
        self.view
    }

    pub(crate) fn rules(&self, slot: Slot) -> &'static dyn Rules {
        (self.rules_of)(self.view.file(slot).language)
    }

    /// Unwraps the result of a read, or records its error and returns the default value.
    pub(crate) fn read<T: Default>(&self, outcome: refscope_store::Result<T>) -> T {
        outcome.unwrap_or_else(|error| {
            self.failure.get_or_init(|| error);
            T::default()
        })
    }

    /// Whether a read has failed, in which case results must not be cached.
    pub(crate) fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    /// Gives `value`, unless a read failed on the way to it.
    pub(crate) fn finish<T>(self, value: T) -> refscope_store::Result<T> {
        self.failure.into_inner().map_or(Ok(value), Err)
    }

    pub(crate) fn source(&self, slot: Slot) -> SourceFile {
        self.sources(&[slot]).remove(0)
    }

    pub(crate) fn sources(&self, slots: &[Slot]) -> Vec<SourceFile> {
        let key = |slot| self.view().file(slot).document();
        let cached: Vec<_> = slots.iter().map(|&slot| self.outlines.get(&key(slot))).collect();
        let missing: Vec<Slot> =
            slots.iter().zip(&cached).filter(|pair| pair.1.is_none()).map(|pair| *pair.0).collect();
        let loaded = if missing.is_empty() { Vec::new() } else { self.read(self.view().outlines(&missing)) };
        let mut loaded = loaded.into_iter().zip(missing).map(|(outline, slot)| {
            let declarations = Arc::new(IndexedOutline::new(outline));
            self.outlines.insert(key(slot), declarations.clone());
            declarations
        });
        let source = |(&slot, cached): (&Slot, Option<_>)| {
            let declarations = cached.or_else(|| loaded.next());
            SourceFile {
                slot,
                declarations: declarations.unwrap_or_else(|| Arc::new(IndexedOutline::new(Default::default()))),
            }
        };
        slots.iter().zip(cached).map(source).collect()
    }

    /// The snapshot's files that the index lists under `declared`, in slot order. Only their outlines can confirm a
    /// match.
    pub(crate) fn declaring(&self, declared: Declared) -> Vec<Slot> {
        self.shared_declaring(declared).iter().collect()
    }

    /// As [`Self::declaring`], but returns the cached bitmap without copying it.
    pub(crate) fn shared_declaring(&self, declared: Declared) -> Arc<RoaringBitmap> {
        let key = self.cache.keys.hash_one(declared);
        if let Some(known) = self.cache.declaring.read().get(&key) {
            return known.clone();
        }
        let Some(slots) = self.read(self.view().files_declaring(declared).map(Some)) else { return Arc::default() };
        let slots = Arc::new(RoaringBitmap::from_iter(slots.iter().filter(|slot| self.cache.slots.contains(slot))));
        let mut known = self.cache.declaring.write();
        if known.len() >= DECLARATIONS_REMEMBERED {
            known.clear();
        }
        known.insert(key, slots.clone());
        slots
    }

    pub(crate) fn path(&self, slot: Slot) -> &str {
        &self.view().file(slot).path
    }

    /// How many leading components the paths of two files share.
    pub(crate) fn nearness(&self, left: Slot, right: Slot) -> usize {
        self.path(left).split('/').zip(self.path(right).split('/')).take_while(|(left, right)| left == right).count()
    }

    /// Whether the languages of two files let a name in `user` refer to a declaration in `declarer`. Text with no lexer
    /// can refer to any language.
    pub(crate) fn are_related(&self, user: Slot, declarer: Slot) -> bool {
        let [user, declarer] = [user, declarer].map(|slot| self.view.file(slot).language);
        !user.is_analysed() || user == declarer || user.family() == declarer.family()
    }

    /// Whether a file is compiled by itself, so that its macros and internal names are private to it.
    pub(crate) fn is_translation_unit(&self, slot: Slot) -> bool {
        self.rules(slot).is_translation_unit(self.view.file(slot).name())
    }

    /// The text of the `wanted` lines, leaving out any past the end of the file.
    pub(crate) fn lines(&self, slot: Slot, wanted: RangeInclusive<u32>) -> Vec<String> {
        self.read(self.view.lines(slot, wanted)).iter().map(|line| line.text().to_owned()).collect()
    }
}
