//! Separate queues for cheap and costly requests, so that a flood of one kind leaves the others their turn.
//!
//! The lanes together run no more handlers than the site has threads for.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::params::Params;

const MOST_WAITING_PER_CORE: usize = 64;
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Routes that read one file or one listing from the index.
const PAGE_ROUTES: &[&str] = &[
    "/",
    "/account",
    "/api/openapi.json",
    "/api/v1/file/content",
    "/api/v1/file/defs",
    "/api/v1/file/genre",
    "/api/v1/list",
    "/api/v1/projects",
    "/api/v2/context",
    "/api/v2/outline",
    "/api/v2/status",
    "/api/v2/symbol",
    "/api/v2/tree",
    "/download",
    "/excerpt",
    "/help",
    "/image",
    "/opensearch",
    "/raw",
    "/status",
    "/xref",
];

/// Routes that wait for git or for the sign-in provider.
const WAITING_ROUTES: &[&str] = &[
    "/api/v1/annotation",
    "/api/v1/history",
    "/auth/callback",
    "/auth/sign-in",
    "/commit",
    "/diff",
    "/history",
    "/rss",
    "/switch",
];

/// Routes that must answer however busy the site is.
const FREE_ROUTES: &[&str] =
    &["/api/v1/system/ping", "/healthz", "/hooks/{project}", "/metrics", "/readyz", "/static/{version}/{*name}"];

pub(super) struct Lane {
    pub(super) name: &'static str,
    width: usize,
    running: Arc<Semaphore>,
    /// Counts those who run too.
    admitted: Arc<Semaphore>,
    longest_wait: Duration,
}

impl Lane {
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

    pub(super) fn running(&self) -> usize {
        self.width - self.running.available_permits()
    }
}

pub(super) struct Lanes {
    pages: Lane,
    searches: Lane,
    waits: Lane,
}

impl Lanes {
    pub(super) fn new(cores: usize) -> Self {
        let lane = |name, width, waiting| Lane::new(name, cores * width, cores * waiting, LONGEST_WAIT);
        Self {
            pages: lane("page", 3, 8 * MOST_WAITING_PER_CORE),
            searches: lane("search", 2, MOST_WAITING_PER_CORE),
            waits: lane("history", 2, MOST_WAITING_PER_CORE),
        }
    }

    pub(super) fn all(&self) -> [&Lane; 3] {
        [&self.pages, &self.searches, &self.waits]
    }

    /// A route that is not listed counts as a search.
    pub(super) fn of(&self, route: &str, query: Option<&str>) -> Option<&Lane> {
        if FREE_ROUTES.contains(&route) {
            None
        } else if PAGE_ROUTES.contains(&route) {
            let params = Params::parse(query.unwrap_or_default());
            Some(if params.flag("a") || params.get("r").is_some() { &self.waits } else { &self.pages })
        } else if WAITING_ROUTES.contains(&route) {
            Some(&self.waits)
        } else {
            Some(&self.searches)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_full_queue_or_a_long_wait_is_refused_and_a_freed_place_is_taken() {
        for lane in [Lane::new("full", 1, 0, Duration::MAX), Lane::new("slow", 1, 9, Duration::ZERO)] {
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
        for (route, query) in [("/search", None), ("/new", None), ("/xref", Some("a=true")), ("/diff", None)] {
            places.push(lanes.of(route, query).unwrap().enter().await.unwrap());
        }
        assert_eq!(lanes.all().map(Lane::running), [0, 2, 2]);
        assert_eq!(lanes.of("/xref", None).unwrap().name, "page");
        assert!(lanes.of("/healthz", None).is_none());
    }
}
