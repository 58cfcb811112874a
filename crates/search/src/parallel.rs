//! Lends idle cores to a search. On a busy server there are none, and each search keeps to its own thread.

use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::SearchError;

/// Waking a thread costs about as much as reading one frame.
const LEAST_ITEMS_EACH: usize = 4;
const MOST_HELPERS: usize = 7;

/// Not rayon's global pool, in which a search would wait behind a list of references.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let helpers = (std::thread::available_parallelism().map_or(1, NonZero::get) - 1).min(MOST_HELPERS);
    let builder = ThreadPoolBuilder::new().num_threads(helpers).thread_name(|index| format!("search-{index}"));
    (helpers > 0).then(|| builder.build().ok()).flatten()
});
/// The threads inside [`map_parts`], callers and helpers alike.
static AT_WORK: AtomicUsize = AtomicUsize::new(0);

struct Claim(usize);

impl Claim {
    /// Takes the caller's own thread, and as many idle ones as make `wanted`.
    fn up_to(wanted: usize, cores: usize) -> Self {
        let granted = |busy: usize| wanted.min(cores.saturating_sub(busy)).max(1);
        Self(granted(AT_WORK.update(Ordering::Relaxed, Ordering::Relaxed, |busy| busy + granted(busy))))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        AT_WORK.fetch_sub(self.0, Ordering::Relaxed);
    }
}

/// Gives `work` the items in one or more parts, and joins what it returns in the same order.
pub(crate) fn map_parts<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&[T]) -> Result<Vec<R>, SearchError> + Sync,
) -> Result<Vec<R>, SearchError> {
    let Some(pool) = HELPERS.as_ref() else { return work(items) };
    let claim = Claim::up_to(items.len() / LEAST_ITEMS_EACH, pool.current_num_threads() + 1);
    if claim.0 == 1 {
        return work(items);
    }
    let (own, others) = items.split_at(items.len().div_ceil(claim.0));
    let mut outcomes: Vec<_> = others.chunks(own.len()).map(|part| (part, Ok(Vec::new()))).collect();
    let mut results = pool.in_place_scope(|scope| {
        for (part, outcome) in &mut outcomes {
            scope.spawn(|_| *outcome = work(part));
        }
        work(own)
    })?;
    for (_, outcome) in outcomes {
        results.extend(outcome?);
    }
    Ok(results)
}
