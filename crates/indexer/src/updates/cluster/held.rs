//! A job in a worker's hands.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use refscope_store::{Jobs, Lease, Store};

use super::{RunReport, SiteReport};
use crate::{Progress, Stage};

/// Several renewals can fail before a lease runs out.
const RENEWAL_PERIOD: Duration = Duration::from_secs(Jobs::LEASE_TIME.as_secs() / 5);

pub(super) struct Held {
    pub(super) lease: Lease,
    /// It writes only while the lease holds.
    pub(super) store: Store,
    pub(super) progress: Progress,
    pub(super) stage: Mutex<Stage>,
    pub(super) transfer: Mutex<Option<String>>,
    /// Stands in for the three above in the job that leads.
    pub(super) site: Mutex<Option<SiteReport>>,
    /// The last report that the store took, and when.
    sent: Mutex<(String, Instant)>,
    is_lost: AtomicBool,
}

impl Held {
    pub(super) fn new(store: &Store, lease: Lease) -> Arc<Self> {
        Arc::new(Self {
            store: store.for_job(&lease.project, lease.number),
            lease,
            progress: Progress::default(),
            stage: Mutex::new(Stage::Queued),
            transfer: Mutex::default(),
            site: Mutex::default(),
            sent: Mutex::new((String::new(), Instant::now())),
            is_lost: AtomicBool::new(false),
        })
    }

    /// Renews the lease, if that is due or there is news. If the store cannot be reached, the next call tries again.
    pub(super) fn beat(&self) {
        // Whoever is sending already may be waiting for the store, and the other jobs must not.
        let Some(mut sent) = self.sent.try_lock() else { return };
        let report = match &*self.site.lock() {
            Some(site) => serde_json::to_string(site),
            None => serde_json::to_string(&RunReport {
                stage: *self.stage.lock(),
                transfer: self.transfer.lock().clone(),
                progress: self.progress.status(),
            }),
        };
        let report = report.unwrap_or_default();
        if report != sent.0 || sent.1.elapsed() >= RENEWAL_PERIOD {
            match self.store.jobs().renew(&self.lease, &report) {
                Ok(true) => *sent = (report, Instant::now()),
                Ok(false) => self.lose(),
                Err(cause) => tracing::debug!("the lease on `{}` was not renewed: {cause}", self.lease.project),
            }
        }
    }

    /// Finds out at once whether the lease still holds.
    pub(super) fn renew(&self) {
        self.sent.lock().0.clear();
        self.beat();
    }

    pub(super) fn enter(&self, stage: Stage) {
        (*self.stage.lock(), *self.transfer.lock()) = (stage, None);
        self.beat();
    }

    pub(super) fn is_in(&self, stage: Stage) -> bool {
        *self.stage.lock() == stage
    }

    /// Ends the work as soon as can be.
    pub(super) fn lose(&self) {
        self.is_lost.store(true, Ordering::Relaxed);
        self.progress.cancel();
    }

    pub(super) fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }
}
