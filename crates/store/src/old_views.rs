//! The old states that were read last. A view that leaves is dropped at once, which ends its lease.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::View;
use crate::catalog::Publications;

const MOST_STATES: usize = 64;
/// For what the live state does not hold anyway.
const MOST_BYTES: usize = 192 << 20;
const BYTES_PER_SNAPSHOT: usize = 400;
/// For a look-up in all projects, which needs to know the files of each frame.
const BYTES_PER_FILE: usize = 12;
const IDLE_TIME: Duration = Duration::from_secs(600);

struct KeptState {
    id: String,
    generation: i64,
    last_read: Instant,
    bytes: usize,
    /// Until the next generation, which may bring other segments and access rules.
    view: Option<Arc<View>>,
    /// These outlive the view, so that the next is quick to make.
    _publications: Publications,
}

#[derive(Default)]
pub(crate) struct OldViews(Mutex<Vec<KeptState>>);

impl OldViews {
    pub(crate) fn get(&self, generation: i64, id: &str) -> Option<Arc<View>> {
        let mut states = self.0.lock();
        let state = states.iter_mut().find(|state| state.generation >= generation && state.id == id)?;
        state.last_read = Instant::now();
        state.view.clone()
    }

    pub(crate) fn insert(&self, generation: i64, view: Arc<View>, live: &View) {
        let (id, publications) = (view.id().to_owned(), view.publications().clone());
        let is_live = |key, serial| {
            let found = live.publications().binary_search_by_key(&key, |own| own.key());
            found.is_ok_and(|index| live.publications()[index].table.serial == serial)
        };
        let own_tables = publications.iter().filter(|own| !is_live(own.key(), own.table.serial));
        let bytes = own_tables.map(|own| own.table.bytes()).sum::<usize>()
            + publications.len() * BYTES_PER_SNAPSHOT
            + view.file_count() * BYTES_PER_FILE;
        let (mut states, mut total) = (self.0.lock(), bytes);
        states.sort_by_key(|state| std::cmp::Reverse(state.last_read));
        states.truncate(MOST_STATES - 1);
        states.retain(|state| state.id != id);
        states.retain(|state| {
            total += state.bytes;
            total <= MOST_BYTES
        });
        let (last_read, view) = (Instant::now(), Some(view));
        states.push(KeptState { id, generation, last_read, bytes, view, _publications: publications });
    }

    /// Drops the states that are idle, and the views that were loaded before `generation`.
    pub(crate) fn prune(&self, generation: i64) {
        let mut states = self.0.lock();
        states.retain(|state| state.last_read.elapsed() < IDLE_TIME);
        states.iter_mut().filter(|state| state.generation < generation).for_each(|state| state.view = None);
    }
}
