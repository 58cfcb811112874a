//! One request's access to one snapshot's facts, through the caches that requests share.

use std::hash::{BuildHasher, Hash, RandomState};
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use refscope_store::{Cache, Declared, DocumentId, FrameId, Slot, Snapshot, View};
use refscope_syntax::Language;
use refscope_syntax::preprocess::{MacroTable, ScannedText};
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::includes::IncludeGraph;
use super::outline::{IndexedOutline, SourceFile};
use super::rules::Rules;

const DECLARATIONS_REMEMBERED: usize = 20_000;

/// The caches that all snapshots share. What depends on one file alone is keyed by its document, and the rest by the id
/// of a [`SnapshotCache`] and a slot.
pub(crate) struct SharedCaches {
    outlines: Cache<Option<DocumentId>, Arc<IndexedOutline>>,
    pub(crate) entities: Cache<(u64, crate::Place), crate::Entity>,
    crate_names: Cache<Option<DocumentId>, Option<Arc<str>>>,
    manifests: Cache<Option<DocumentId>, Arc<str>>,
    pub(super) texts: Cache<Option<DocumentId>, Arc<ScannedText>>,
    pub(super) macros: Cache<(u64, Slot), Arc<MacroTable>>,
    pub(super) expanded: Cache<(u64, Slot), Arc<IndexedOutline>>,
}

impl Default for SharedCaches {
    fn default() -> Self {
        Self {
            outlines: Cache::new(20, |outline| outline.weight()),
            entities: Cache::new(32, |entity| entity.qualified_name.len() + size_of_val(&entity.locations[..])),
            crate_names: Cache::new(1, |_| 0),
            manifests: Cache::new(2, |text| text.len()),
            texts: Cache::new(8, |text| text.weight()),
            macros: Cache::new(2, |macros| macros.len() * 64),
            expanded: Cache::new(8, |outline| outline.weight()),
        }
    }
}

/// Chooses the rules for a language. It is passed in, so that the engine need not know the families.
type RulesOf = fn(Language) -> &'static dyn Rules;

/// The data that all requests on one snapshot share.
pub(crate) struct SnapshotCache {
    pub(crate) id: u64,
    /// The files of the snapshot that is asked about.
    pub(crate) slots: Range<Slot>,
    /// Those, and the files of the projects that it uses. Names are looked up in all of them.
    pub(crate) reach: RoaringBitmap,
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
        (self.reach.len() as usize * 2048).min(16 << 20)
    }

    pub(crate) fn new(view: &View, slots: Range<Slot>, reach: RoaringBitmap) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            includes: IncludeGraph::new(view, &reach),
            declaring: RwLock::default(),
            keys: RandomState::new(),
            frames: slots.clone().flat_map(|slot| view.frames_of(slot)).collect(),
            reach,

            slots,
        }
    }
}

/// One request's reader of a snapshot. A failed read returns an empty value, so that the rules need no error paths, and
/// [`SnapshotFacts::finish`] reports the first failure.
pub(crate) struct SnapshotFacts<'r> {
    pub(crate) shared: &'r SharedCaches,
    rules_of: RulesOf,
    view: &'r View,
    pub(crate) cache: Arc<SnapshotCache>,
    failure: OnceLock<refscope_store::Error>,
}

impl<'r> SnapshotFacts<'r> {
    pub(crate) fn new(view: &'r View, cache: Arc<SnapshotCache>, shared: &'r SharedCaches, rules_of: RulesOf) -> Self {
        Self { shared, rules_of, view, cache, failure: OnceLock::new() }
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

    /// The cached value, or else a computed one, which is cached unless a read has failed.
    pub(crate) fn cached<K: Eq + Hash + Clone, V: Clone>(
        &self,
        cache: &Cache<K, V>,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> V {
        cache.get(&key).unwrap_or_else(|| {
            let value = compute();
            if !self.has_failed() {
                cache.insert(key, value.clone());
            }
            value
        })
    }

    /// Gives `value`, unless a read failed on the way to it.
    pub(crate) fn finish<T>(self, value: T) -> refscope_store::Result<T> {
        self.failure.into_inner().map_or(Ok(value), Err)
    }

    pub(crate) fn source(&self, slot: Slot) -> SourceFile {
        self.sources(&[slot]).remove(0)
    }

    pub(crate) fn sources(&self, slots: &[Slot]) -> Vec<SourceFile> {
        let in_true_scopes = |own: SourceFile| if own.has_lone_macro() { self.with_macros_expanded(&own) } else { own };
        self.plain_sources(slots).into_iter().map(in_true_scopes).collect()
    }

    /// A file as it is stored, which needs nothing of its project.
    pub(crate) fn plain_source(&self, slot: Slot) -> SourceFile {
        self.plain_sources(&[slot]).remove(0)
    }

    /// A value that depends on one snapshot alone, and holds no slot. It is not kept if a read has failed.
    pub(crate) fn memo_for<T: Send + Sync + 'static>(&self, snapshot: &Snapshot, build: impl FnOnce() -> T) -> Arc<T> {
        let checked = || {
            let value = build();
            if self.has_failed() { Err(Arc::new(value)) } else { Ok(value) }
        };
        self.view.try_snapshot_memo(snapshot.slots.start, checked).unwrap_or_else(|incomplete| incomplete)
    }

    fn plain_sources(&self, slots: &[Slot]) -> Vec<SourceFile> {
        let key = |slot| self.view().file(slot).document();
        let cached: Vec<_> = slots.iter().map(|&slot| self.shared.outlines.get(&key(slot))).collect();
        let missing: Vec<Slot> =
            slots.iter().zip(&cached).filter(|pair| pair.1.is_none()).map(|pair| *pair.0).collect();
        let loaded = if missing.is_empty() { Vec::new() } else { self.read(self.view().outlines(&missing)) };
        let mut loaded = loaded.into_iter().zip(missing).map(|(outline, slot)| {
            let declarations = Arc::new(IndexedOutline::new(outline));
            self.shared.outlines.insert(key(slot), declarations.clone());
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

    /// The files in whose code `name` occurs.
    pub(crate) fn files_naming(&self, name: &str) -> Vec<Slot> {
        let frames = self.read(self.view.frames_with(refscope_store::Field::Refs, name));
        self.in_files(frames).map(|(slot, _)| slot).collect::<RoaringBitmap>().iter().collect()
    }

    /// The files called `name` in the directory of `slot` and those above it, nearest first, each with its text.
    pub(crate) fn manifests_above(&self, slot: Slot, name: &str) -> Vec<(Slot, Arc<str>)> {
        let (path, snapshot) = (self.path(slot), self.view.snapshot_of(slot));
        let found = path
            .rmatch_indices('/')
            .filter_map(|(slash, _)| self.view.find(snapshot, &format!("{}{name}", &path[..=slash])));
        found.map(|manifest| (manifest, self.manifest(manifest))).collect()
    }

    /// The name of the library that a `Cargo.toml` describes.
    pub(crate) fn crate_name(&self, manifest: Slot) -> Option<Arc<str>> {
        let read = || crate::manifests::crate_name(&self.manifest(manifest)).map(Arc::from);
        self.cached(&self.shared.crate_names, self.view.file(manifest).document(), read)
    }

    /// The text of a small file that describes a package.
    pub(crate) fn manifest(&self, slot: Slot) -> Arc<str> {
        const LARGEST_MANIFEST_BYTES: u64 = 1 << 20;
        let file = self.view.file(slot);
        self.cached(&self.shared.manifests, file.document(), || {
            let bytes = if file.size > LARGEST_MANIFEST_BYTES { Vec::new() } else { self.read(self.view.bytes(slot)) };
            refscope_syntax::Text::decode(&bytes).as_str().into()
        })
    }

    /// As [`Self::declaring`], but returns the cached bitmap without copying it.
    pub(crate) fn shared_declaring(&self, declared: Declared) -> Arc<RoaringBitmap> {
        let key = self.cache.keys.hash_one(declared);
        if let Some(known) = self.cache.declaring.read().get(&key) {
            return known.clone();
        }
        let Some(slots) = self.read(self.view().files_declaring(declared).map(Some)) else { return Arc::default() };
        let mut slots = RoaringBitmap::from_iter(slots.iter().filter(|&&slot| self.cache.reach.contains(slot)));
        // The index lists what a namespace holds under the global scope if a macro opens that namespace.
        let unscoped = match declared {
            Declared::Member(name, scope) if !scope.is_empty() => Some(Declared::Member(name, "")),
            Declared::Forward(name, scope) if !scope.is_empty() => Some(Declared::Forward(name, "")),
            Declared::UsingIn(scope) if !scope.is_empty() => Some(Declared::UsingIn("")),
            _ => None,
        };
        if let Some(unscoped) = unscoped {
            slots |= &*self.shared_declaring(unscoped) & &*self.shared_declaring(Declared::LoneMacro);
        }
        let slots = Arc::new(slots);
        let mut known = self.cache.declaring.write();
        if known.len() >= DECLARATIONS_REMEMBERED {
            known.clear();
        }
        known.insert(key, slots.clone());
        slots
    }

    /// Each of the snapshot's files that holds one of these frames, with the frame.
    pub(crate) fn in_files(&self, frames: RoaringBitmap) -> impl Iterator<Item = (Slot, FrameId)> {
        let slots = |frame| self.view.slots_of_frame(frame).iter().map(move |&slot| (slot, frame));
        frames.into_iter().flat_map(slots).filter(|(slot, _)| self.cache.slots.contains(slot))
    }

    pub(crate) fn path(&self, slot: Slot) -> &str {
        &self.view().file(slot).path
    }

    /// How many leading components the paths of two files share.
    pub(crate) fn nearness(&self, left: Slot, right: Slot) -> usize {
        self.path(left).split('/').zip(self.path(right).split('/')).take_while(|(left, right)| left == right).count()
    }

    /// `files` by their [nearness](Self::nearness) to `origin`, and then in order. The first few cost next to nothing,
    /// however many there are.
    pub(crate) fn nearest_first(&self, files: RoaringBitmap, origin: Slot) -> impl Iterator<Item = Slot> {
        let (path, snapshot) = (self.path(origin), self.view.snapshot_of(origin));
        let directories =
            path.rmatch_indices('/').map(move |(slash, _)| self.view.slots_under(snapshot, &path[..=slash]));
        let mut inner = origin..origin + 1;
        let mut rings = directories.chain(std::iter::once(0..Slot::MAX)).flat_map(move |outer| {
            let inner = std::mem::replace(&mut inner, outer.clone());
            [outer.start..inner.start, inner.end..outer.end]
        });
        let mut ring = origin..origin + 1;
        std::iter::from_fn(move || {
            loop {
                match files.range(ring.start..).next().filter(|slot| ring.contains(slot)) {
                    Some(slot) => break Some(slot).inspect(|slot| ring.start = slot + 1),
                    None => ring = rings.find(|ring| !ring.is_empty())?,
                }
            }
        })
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
