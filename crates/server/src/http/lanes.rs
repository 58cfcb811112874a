//! Separate queues for cheap and costly requests, so that a flood of one kind leaves the others their turn.
//!
//! The lanes together run no more handlers than the site has threads for.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Params;

const MOST_WAITING_PER_CORE: usize = 64;
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Which queue a route's requests wait in.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    /// It reads one file or one listing from the index.
    Page,
    /// It may read much of the index.
    Search,
    /// It waits for git or for the sign-in provider.
    History,
    /// None: it must answer however busy the site is.
    Free,
}

pub(crate) struct Queue {
    pub(crate) name: &'static str,
    width: usize,
    running: Arc<Semaphore>,
    /// Counts the requests that wait and those that run.
    admitted: Arc<Semaphore>,
    longest_wait: Duration,
}

impl Queue {
    fn new(name: &'static str, width: usize, most_waiting: usize, longest_wait: Duration) -> Self {
        let (running, admitted) = (Semaphore::new(width).into(), Semaphore::new(width + most_waiting).into());
        Self { name, width, running, admitted, longest_wait }
    }

    /// A place in the lane, or `None` if the queue is full or does not move.
    pub(super) async fn enter(&self) -> Option<[OwnedSemaphorePermit; 2]> {
        let admitted = self.admitted.clone().try_acquire_owned().ok()?;
        let running = tokio::time::timeout(self.longest_wait, self.running.clone().acquire_owned()).await.ok()?.ok()?;
        Some([admitted, running])
    }

    pub(crate) fn running(&self) -> usize {
        self.width - self.running.available_permits()
    }
}

pub(crate) struct Lanes {
    pages: Queue,
    searches: Queue,
    waits: Queue,
}

impl Lanes {
    pub(super) fn new(cores: usize) -> Self {
        let lane = |name, width, waiting| Queue::new(name, cores * width, cores * waiting, LONGEST_WAIT);
        Self {
            pages: lane("page", 3, 8 * MOST_WAITING_PER_CORE),
            searches: lane("search", 2, MOST_WAITING_PER_CORE),
            waits: lane("history", 2, MOST_WAITING_PER_CORE),
        }
    }

    pub(crate) fn all(&self) -> [&Queue; 3] {
        [&self.pages, &self.searches, &self.waits]
    }

    pub(super) fn of(&self, lane: Lane, query: Option<&str>) -> Option<&Queue> {
        // Blame and old revisions are options of the ordinary page of a file.
        let needs_git = |params: Params| {
            params.flag("a") || params.get("r").or(params.get("from").filter(|from| from.contains('@'))).is_some()
        };
        match lane {
            Lane::Page if !needs_git(Params::parse(query.unwrap_or_default())) => Some(&self.pages),
            Lane::Page | Lane::History => Some(&self.waits),
            Lane::Search => Some(&self.searches),
            Lane::Free => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_full_queue_or_a_long_wait_is_refused_and_a_freed_place_is_taken() {
        for lane in [Queue::new("full", 1, 0, Duration::MAX), Queue::new("slow", 1, 9, Duration::ZERO)] {
            let place = lane.enter().await;
            assert!(place.is_some() && lane.enter().await.is_none(), "{}", lane.name);
            drop(place);
            assert!(lane.enter().await.is_some());
        }
    }

    #[tokio::test]
    async fn searches_and_blame_leave_pages_their_lane() {
        let lanes = Lanes::new(1);
        let mut places = Vec::new();
        for (lane, query) in
            [(Lane::Search, None), (Lane::Search, None), (Lane::Page, Some("a=true")), (Lane::History, None)]
        {
            places.push(lanes.of(lane, query).unwrap().enter().await.unwrap());
        }
        assert_eq!(lanes.all().map(Queue::running), [0, 2, 2]);
        assert_eq!(lanes.of(Lane::Page, None).unwrap().name, "page");
        assert!(lanes.of(Lane::Free, None).is_none());
    }
}
