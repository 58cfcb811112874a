//! One set of snapshots, as a request reads it from start to end.

mod branches;
mod candidates;
mod content;
mod focus;
mod parts;
mod postings;

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

pub use candidates::Candidates;
pub(crate) use content::Caches;
use focus::Focus;
pub use parts::FileParts;

use crate::catalog::{Publications, StoredFile, Table};
use crate::database::Database;
use crate::holdings::Holdings;
use crate::{File, FrameId, Slot, Snapshot, Totals};

/// Several snapshots are given a focus for one search, which must be quick to make.
const MOST_FILES_OF_PASSING_FOCUS: usize = 20_000;

/// An unchanging set of snapshots with their index.
///
/// Its methods panic on a slot of another view.
pub struct View {
    state: Arc<State>,
    focus: Arc<Focus>,
}

/// Lays the tables of its snapshots end to end. It has nothing of its own for each file.
struct State {
    id: String,
    snapshots: Vec<Snapshot>,
    /// In the order of `snapshots`.
    publications: Publications,
    /// The first slot of each snapshot, and last the number of files.
    starts: Vec<Slot>,
    whole: Arc<Focus>,
    /// For each snapshot, the focus on it alone.
    focuses: Vec<OnceLock<Arc<Focus>>>,
    all_files: OnceLock<Vec<File>>,
    holdings: Box<dyn Holdings>,
    record: Arc<Database>,
    caches: Arc<Caches>,
    purges: i64,
    _lease: Option<std::fs::File>,
}

/// What a view is made from.
#[derive(Default)]
pub(crate) struct LoadedSet {
    pub(crate) id: String,
    pub(crate) publications: Publications,
    /// The rules of each restricted project, by its row.
    pub(crate) allow_lists: FxHashMap<u32, String>,
    pub(crate) purges: i64,
    pub(crate) lease: Option<std::fs::File>,
}

/// Two views give the same key only for a snapshot that has the same files in the same slots in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SnapshotKey(u64, Slot);

impl State {
    fn table(&self, place: usize) -> &Table {
        &self.publications[place].table
    }

    fn place_of(&self, slot: Slot) -> usize {
        self.starts.partition_point(|&start| start <= slot) - 1
    }

    fn focus_on(&self, place: usize) -> &Arc<Focus> {
        self.focuses[place].get_or_init(|| Arc::new(Focus::on(vec![place])))
    }

    /// The table that has a file, and where in it.
    fn locate(&self, slot: Slot) -> (&Table, usize) {
        let place = self.place_of(slot);
        (self.table(place), (slot - self.starts[place]) as usize)
    }

    fn places_holding(&self, files: &RoaringBitmap) -> impl Iterator<Item = usize> {
        let from = |slot| files.range(slot..self.starts[self.snapshots.len()]).next().map(|slot| self.place_of(slot));
        std::iter::successors(from(0), move |&place| from(self.starts[place + 1]))
    }
}

impl View {
    pub(crate) fn new(record: Arc<Database>, holdings: Box<dyn Holdings>, caches: Arc<Caches>, set: LoadedSet) -> Self {
        let LoadedSet { id, publications, allow_lists, purges, lease } = set;
        let (mut snapshots, mut starts) = (Vec::with_capacity(publications.len()), vec![0]);
        for publication in &*publications {
            let start = starts[snapshots.len()];
            let slots = start..start + publication.table.totals.files as Slot;
            let allow = allow_lists.get(&publication.project_row).map(|rules| crate::codec::lines(rules));
            starts.push(slots.end);
            snapshots.push(Snapshot { slots, allow, ..publication.snapshot.clone() });
        }
        let state = State {
            id,
            focuses: snapshots.iter().map(|_| OnceLock::new()).collect(),
            snapshots,
            publications,
            starts,
            whole: Arc::default(),
            all_files: OnceLock::new(),
            record,
            holdings,
            caches,
            purges,
            _lease: lease,
        };
        Self { focus: state.whole.clone(), state: Arc::new(state) }
    }

    /// How many purges there had been when it was loaded.
    pub(crate) fn purges(&self) -> i64 {
        self.state.purges
    }

    pub(crate) fn publications(&self) -> &Publications {
        &self.state.publications
    }

    /// The same view, with the same slots and frames, for look-ups that need only reach `files`. It may leave out the
    /// frames and holders of other snapshots, and then takes no time for them.
    pub fn focused_on(&self, files: &RoaringBitmap) -> Self {
        let state = &self.state;
        let (mut places, mut size) = (Vec::new(), 0);
        for place in state.places_holding(files) {
            size += state.table(place).totals.files;
            places.push(place);
            let is_large = size > self.file_count() / 2 || places.len() > 1 && size > MOST_FILES_OF_PASSING_FOCUS;
            // In a cluster, every project in focus may have to be fetched.
            if is_large && !state.record.is_shared() {
                return Self { state: state.clone(), focus: state.whole.clone() };
            }
        }
        let focus = match places[..] {
            [only] => state.focus_on(only).clone(),
            _ if places.len() == state.snapshots.len() => state.whole.clone(),
            _ => Arc::new(Focus::on(places)),
        };
        Self { state: state.clone(), focus }
    }

    /// The snapshots that its look-ups reach: all of them, unless it is [focused](Self::focused_on).
    pub fn snapshots_in_focus(&self) -> impl Iterator<Item = &Snapshot> {
        self.focus.places(&self.state).map(|place| &self.state.snapshots[place])
    }

    /// The snapshots that hold any of `files`, in order.
    pub fn snapshots_holding(&self, files: &RoaringBitmap) -> impl Iterator<Item = &Snapshot> {
        self.state.places_holding(files).map(|place| &self.state.snapshots[place])
    }

    /// This view's one value of type `T`, built on first use.
    pub fn memo<T: Any + Send + Sync>(&self, build: impl FnOnce() -> T) -> Arc<T> {
        self.focus.memos.get(build)
    }

    /// As [`View::memo`]. A failure is not kept.
    pub fn try_memo<T: Any + Send + Sync, E>(&self, build: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        self.focus.memos.try_get(build)
    }

    /// The one value of type `T` for the snapshot that holds `slot`. Other views share it, so it must hold no slot.
    pub fn snapshot_memo<T: Any + Send + Sync>(&self, slot: Slot, build: impl FnOnce() -> T) -> Arc<T> {
        self.state.locate(slot).0.memos.get(build)
    }

    /// As [`View::snapshot_memo`]. A failure is not kept.
    pub fn try_snapshot_memo<T: Any + Send + Sync, E>(
        &self,
        slot: Slot,
        build: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        self.state.locate(slot).0.memos.try_get(build)
    }

    /// Names the snapshot that holds `slot`, for caches of values that hold its slots.
    pub fn snapshot_key(&self, slot: Slot) -> SnapshotKey {
        let (table, offset) = self.state.locate(slot);
        SnapshotKey(table.serial, slot - offset as Slot)
    }

    /// The `at=` value, derived from the content of the snapshots.
    pub fn id(&self) -> &str {
        &self.state.id
    }

    /// By project, with each project's default revision first.
    pub fn snapshots(&self) -> &[Snapshot] {
        &self.state.snapshots
    }

    /// Every revision of a project, the default one first.
    pub fn revisions_of(&self, project: &str) -> &[Snapshot] {
        let rest =
            &self.state.snapshots[self.state.snapshots.partition_point(|snapshot| *snapshot.project < *project)..];
        &rest[..rest.partition_point(|snapshot| snapshot.project == project)]
    }

    /// One revision of a project; `""` is the default one.
    pub fn snapshot(&self, project: &str, revision: &str) -> Option<&Snapshot> {
        let found = self.state.snapshots.binary_search_by_key(&(project, revision), |s| (&s.project, &s.revision));
        found.ok().map(|index| &self.state.snapshots[index])
    }

    /// The snapshot that holds a file.
    pub fn snapshot_of(&self, slot: Slot) -> &Snapshot {
        &self.state.snapshots[self.state.place_of(slot)]
    }

    /// Every file, by slot. The first call copies them all, which [`View::files_in`] does not.
    pub fn files(&self) -> &[File] {
        let tables = self.state.publications.iter().map(|own| &own.table);
        self.state.all_files.get_or_init(|| tables.flat_map(|table| table.rows().files.iter().cloned()).collect())
    }

    /// How many files there are; their slots count from 0.
    pub fn file_count(&self) -> usize {
        self.state.starts[self.state.snapshots.len()] as usize
    }

    /// Sums over files of one snapshot. For all of them it reads nothing.
    pub fn totals(&self, slots: Range<Slot>) -> Totals {
        let is_whole = !slots.is_empty() && self.snapshot_of(slots.start).slots == slots;
        if is_whole { self.state.locate(slots.start).0.totals } else { Totals::of(self.files_in(slots)) }
    }

    /// Files of one snapshot.
    pub fn files_in(&self, slots: Range<Slot>) -> &[File] {
        if slots.is_empty() {
            return &[];
        }
        let (table, offset) = self.state.locate(slots.start);
        &table.rows().files[offset..][..slots.len()]
    }

    /// One file.
    pub fn file(&self, slot: Slot) -> &File {
        let (table, offset) = self.state.locate(slot);
        &table.rows().files[offset]
    }

    /// The files of `snapshot` whose paths start with `prefix`, such as `/project/directory/`.
    pub fn slots_under(&self, snapshot: &Snapshot, prefix: &str) -> Range<Slot> {
        // A cluster's node need not read a project for a prefix that does not reach into it.
        let top = format!("/{}/", snapshot.project);
        if !prefix.starts_with(&top) || prefix == top {
            return snapshot.slots.start..if top.starts_with(prefix) {
                snapshot.slots.end
            } else {
                snapshot.slots.start
            };
        }
        let files = self.files_in(snapshot.slots.clone());
        let before = files.partition_point(|file| *file.path < *prefix);
        let start = snapshot.slots.start + before as Slot;
        start..start + files[before..].partition_point(|file| file.path.starts_with(prefix)) as Slot
    }

    /// The file of `snapshot` at `/project/directory/name`.
    pub fn find(&self, snapshot: &Snapshot, path: &str) -> Option<Slot> {
        self.slots_under(snapshot, path).next().filter(|&slot| *self.file(slot).path == *path)
    }

    /// Every frame that a look-up has given is below this. A frame that only other states of the store have is in no file of this one.
    pub fn frame_count(&self) -> FrameId {
        self.state.caches.catalog.frames.count()
    }

    /// The frames of a file, in order. One without text has none.
    pub fn frames_of(&self, slot: Slot) -> Range<FrameId> {
        self.stored(slot).frames.clone()
    }

    /// The files that hold a frame: several, if they are copies.
    pub fn slots_of_frame(&self, frame: FrameId) -> &[Slot] {
        self.focus.group_of(&self.state, frame).map_or(&[], |group| group.holders(&self.state).of(frame))
    }

    /// The files that hold any of `frames`.
    pub fn slots_of(&self, frames: &RoaringBitmap) -> RoaringBitmap {
        let (mut slots, mut last): (Vec<Slot>, &[Slot]) = (Vec::new(), &[]);
        for holders in frames.iter().map(|frame| self.slots_of_frame(frame)) {
            // The frames of a document come together.
            if holders.first() != last.first() {
                slots.extend(holders);
                last = holders;
            }
        }
        slots.sort_unstable();
        slots.into_iter().collect()
    }

    fn stored(&self, slot: Slot) -> &StoredFile {
        let (table, offset) = self.state.locate(slot);
        &table.rows().stored[offset]
    }
}
