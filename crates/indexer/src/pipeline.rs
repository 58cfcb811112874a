//! Spreads jobs over every core, and hands their results to the one thread that may write.
//!
//! The threads are its own, so a run inside a server takes none from the searches' pool.

use std::sync::mpsc;
use std::thread;

use parking_lot::{Condvar, Mutex};

use crate::Error;

/// How much source may be between the disk and the writer. Memory is a multiple of this; a larger file goes alone.
const BYTES_IN_FLIGHT: u64 = 16 << 20;
/// Room for the workers to go on while the writer waits for the disk.
const QUEUE_LENGTH: usize = 512;
/// Parsers recurse, up to their limit of nesting.
const STACK_BYTES: usize = 64 << 20;

/// Calls `work` for each job, which comes with its size in bytes, and `take` for each result. Stops at the first error.
pub(crate) fn run<J, T: Send>(
    jobs: impl Iterator<Item = (u64, J)> + Send,
    work: impl Fn(J) -> Result<T, Error> + Sync,
    mut take: impl FnMut(T) -> Result<(), Error>,
) -> Result<(), Error> {
    let workers = thread::available_parallelism().map_or(1, usize::from).min(jobs.size_hint().1.unwrap_or(usize::MAX));
    let (jobs, allowance) = (Mutex::new(jobs), Allowance::default());
    // Waiting under the lock keeps small files from overtaking a large one for ever.
    let next = || {
        let mut jobs = jobs.lock();
        jobs.next().map(|(bytes, job)| (allowance.take(bytes), job))
    };
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(QUEUE_LENGTH);
        for sender in std::iter::repeat_n(sender, workers) {
            let worker = thread::Builder::new().name("indexer".into()).stack_size(STACK_BYTES);
            let (next, work) = (&next, &work);
            let drain = move || std::iter::from_fn(next).all(|(share, job)| sender.send((work(job), share)).is_ok());
            worker.spawn_scoped(scope, drain).map_err(Error::Thread)?;
        }
        results.into_iter().try_for_each(|(result, _share)| take(result?))
    })
}

#[derive(Default)]
struct Allowance {
    in_flight: Mutex<u64>,
    freed: Condvar,
}

/// Dropping it gives the bytes back.
struct Share<'a>(&'a Allowance, u64);

impl Allowance {
    fn take(&self, bytes: u64) -> Share<'_> {
        let bytes = bytes.min(BYTES_IN_FLIGHT);
        let mut in_flight = self.in_flight.lock();
        self.freed.wait_while(&mut in_flight, |in_flight| *in_flight + bytes > BYTES_IN_FLIGHT);
        *in_flight += bytes;
        Share(self, bytes)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        *self.0.in_flight.lock() -= self.1;
        self.0.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    #[test]
    fn every_job_is_done_within_the_allowance() {
        let sizes = (0..300).map(|job| (job % 7) * BYTES_IN_FLIGHT / 6);
        let (held, mut taken) = (AtomicU64::new(0), 0);
        let work = |bytes| {
            assert!(held.fetch_add(bytes, SeqCst) + bytes <= BYTES_IN_FLIGHT);
            Ok(bytes)
        };
        let take = |bytes| {
            held.fetch_sub(bytes, SeqCst);
            taken += bytes;
            Ok(())
        };
        run(sizes.clone().map(|bytes| (bytes, bytes)), work, take).unwrap();
        assert_eq!(taken, sizes.sum::<u64>());
    }

    #[test]
    fn an_error_ends_an_endless_supply() {
        let outcome = run(std::iter::repeat((u64::MAX, ())), Ok, |()| Err(Error::Cancelled));
        assert!(matches!(outcome, Err(Error::Cancelled)));
    }
}
