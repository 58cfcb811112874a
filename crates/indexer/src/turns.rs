//! Makes a long run give way to other writers, at points where it has nothing in hand.

use std::sync::atomic::{AtomicBool, Ordering};

use refscope_store::Writer;

use crate::{Error, Progress, pipeline};

/// Lets other runs write, and show their own progress, while `work` runs.
pub(crate) fn aside<T>(writer: &mut Writer, progress: &Progress, work: impl FnOnce() -> T) -> Result<T, Error> {
    let resume = progress.suspend();
    let value = writer.aside(work, || progress.check_cancelled().is_err());
    progress.check_cancelled()?;
    resume();
    Ok(value?)
}

pub(crate) fn give_way(writer: &mut Writer, progress: &Progress) -> Result<(), Error> {
    if writer.is_awaited() { aside(writer, progress, || ()) } else { Ok(()) }
}

/// As [`pipeline::run`], but whenever another writer waits, it finishes the jobs at hand and gives way.
pub(crate) fn run_pipeline<J, T: Send>(
    writer: &mut Writer,
    progress: &Progress,
    mut jobs: impl Iterator<Item = (u64, J)> + Send,
    work: impl Fn(J) -> Result<T, Error> + Sync,
    mut take: impl FnMut(T, &mut Writer) -> Result<(), Error>,
) -> Result<(), Error> {
    while jobs.size_hint().1 != Some(0) {
        let is_awaited = AtomicBool::new(false);
        let stretch = std::iter::from_fn(|| if is_awaited.load(Ordering::Relaxed) { None } else { jobs.next() });
        pipeline::run(stretch, &work, |result| {
            take(result, writer)?;
            is_awaited.fetch_or(writer.is_awaited(), Ordering::Relaxed);
            progress.check_cancelled()
        })?;
        if !is_awaited.into_inner() {
            break;
        }
        aside(writer, progress, || ())?;
    }
    Ok(())
}
