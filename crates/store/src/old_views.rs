//! The few views of old sets that were read last. One that leaves is dropped at once, which ends its lease.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use crate::View;

const KEPT: usize = 4;
const IDLE_TIME: Duration = Duration::from_secs(600);

struct KeptView {
    generation: i64,
    last_read: Instant,
    view: Arc<View>,
}

#[derive(Default)]
pub(crate) struct OldViews(Mutex<Vec<KeptView>>);

impl OldViews {
    fn entries(&self) -> MutexGuard<'_, Vec<KeptView>> {
        self.0.lock()
    }

    pub(crate) fn get(&self, generation: i64, id: &str) -> Option<Arc<View>> {
        let mut entries = self.entries();
        let entry = entries.iter_mut().find(|entry| entry.generation >= generation && entry.view.id() == id)?;
        entry.last_read = Instant::now();
        Some(entry.view.clone())
    }

    pub(crate) fn insert(&self, generation: i64, view: Arc<View>) {
        let mut entries = self.entries();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.last_read));
        entries.truncate(KEPT - 1);
        entries.push(KeptView { generation, last_read: Instant::now(), view });
    }

    /// Drops the views that are idle, or were loaded before `generation`.
    pub(crate) fn prune(&self, generation: i64) {
        self.entries().retain(|entry| entry.generation >= generation && entry.last_read.elapsed() < IDLE_TIME);
    }
}
