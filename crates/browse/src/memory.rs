//! The memory that requests may take between them, for their work and for answers that clients have not read yet.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Error, ErrorKind, Result, Site, Visit, format};

/// What a site allows unless it is told otherwise.
pub const DEFAULT_REQUEST_MEMORY: u64 = 1 << 30;
/// Less than this is never refused, so that ordinary pages go on while large answers are turned away. The number of
/// requests at work bounds it.
const TRIFLE: u64 = 1 << 20;

/// A part of a site's memory for requests. Dropping it gives that back.
#[must_use]
#[derive(Default)]
pub struct Reservation {
    taken: Arc<AtomicU64>,
    bytes: u64,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.taken.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

impl Site {
    /// Sets memory aside, or refuses the request if the site's requests would then have more than their limit.
    pub fn reserve(&self, bytes: u64) -> Result<Reservation> {
        let limit = self.settings.read().request_memory.unwrap_or(DEFAULT_REQUEST_MEMORY);
        let add = |taken: u64| taken.checked_add(bytes).filter(|&total| total <= limit);
        if self.reserved.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).is_ok() {
            return Ok(Reservation { taken: self.reserved.clone(), bytes });
        }
        let (wanted, allowed) = (format::size(bytes), format::size(limit));
        Err(if bytes > limit {
            let message = format!("This answer needs about {wanted} of memory, and `request_memory` allows {allowed}.");
            Error::new(ErrorKind::TooLarge, message)
        } else {
            let message = format!("Other requests hold the {allowed} that `request_memory` allows. Try again shortly.");
            Error::new(ErrorKind::Unavailable, message)
        })
    }
}

impl Visit {
    /// As [`Site::reserve`], for memory that is needed only while an answer is made.
    pub fn reserve(&self, bytes: u64) -> Result<Reservation> {
        if bytes < TRIFLE { Ok(Reservation::default()) } else { self.site.reserve(bytes) }
    }
}
