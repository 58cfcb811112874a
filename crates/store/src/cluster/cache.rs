//! A node's bounded cache on its own disk. Anything in it may be deleted at any time: open files outlive their names.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use parking_lot::{Mutex, RwLock};
use tempfile::TempDir;

use crate::{Error, Result};

/// What a killed process has left is removed after this long.
const LONGEST_WORK: Duration = Duration::from_secs(6 * 3600);

pub(crate) struct DiskCache {
    directory: PathBuf,
    limit: u64,
    /// What has been added since the entries were last measured. A sweep leaves room for a tenth of the limit.
    added: AtomicU64,
    sweeping: Mutex<()>,
    /// The count of purges that the entries come after. Filling an entry holds it, so that none is older.
    purges: RwLock<i64>,
}

fn size_of(path: &Path) -> u64 {
    let inside = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| size_of(&entry.path())).sum::<u64>();
    inside + path.symlink_metadata().map_or(0, |own| own.len())
}

/// With when each was last used.
fn entries_of(directory: &Path) -> impl Iterator<Item = (SystemTime, PathBuf)> + use<> {
    fs::read_dir(directory)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|own| Some((own.metadata().ok()?.modified().ok()?, own.path())))
}

fn make_folders(directory: &Path) -> std::io::Result<()> {
    ["entries", "work"].into_iter().try_for_each(|name| fs::create_dir_all(directory.join(name)))
}

impl DiskCache {
    pub(super) fn new(directory: PathBuf, limit: u64) -> Result<Self> {
        make_folders(&directory)?;
        let purges =
            fs::read_to_string(directory.join("purges")).ok().and_then(|count| count.parse().ok()).unwrap_or(-1);
        Ok(Self { directory, limit, added: limit.into(), sweeping: Mutex::default(), purges: purges.into() })
    }

    /// A directory that goes when it is dropped.
    pub(crate) fn scratch(&self) -> Result<TempDir> {
        make_folders(&self.directory)?;
        Ok(TempDir::new_in(self.directory.join("work"))?)
    }

    /// Calls `open` on the directory called `name`, if it is there. One that does not open is removed.
    pub(crate) fn find<T>(&self, name: &str, open: impl FnOnce(&Path) -> Result<T>) -> Option<T> {
        let path = self.directory.join("entries").join(name);
        File::open(&path).and_then(|entry| entry.set_modified(SystemTime::now())).ok()?;
        let remove = |cause: &Error| {
            tracing::debug!("{name} is fetched again: {cause}");
            self.remove(&path);
        };
        open(&path).inspect_err(remove).ok()
    }

    /// Calls `open` on the directory called `name`, which `fill` is first asked to fill if it is not there.
    pub(crate) fn with<T>(
        &self,
        name: &str,
        fill: impl FnOnce(&Path) -> Result<()>,
        open: impl Fn(&Path) -> Result<T>,
    ) -> Result<T> {
        let (_current, path) = (self.purges.read(), self.directory.join("entries").join(name));
        if let Some(value) = self.find(name, &open) {
            return Ok(value);
        }
        let scratch = self.scratch()?;
        fill(scratch.path())?;
        self.make_room(size_of(scratch.path()));
        // Another process may have been quicker.
        open(if fs::rename(scratch.path(), &path).is_ok() { &path } else { scratch.path() })
    }

    /// It loses its name first, so that nobody opens half of it.
    fn remove(&self, entry: &Path) {
        if let Ok(aside) = self.scratch() {
            let _ = fs::rename(entry, aside.path().join("gone"));
        }
    }

    fn make_room(&self, bytes: u64) {
        let is_due = self.added.fetch_add(bytes, Ordering::Relaxed) + bytes > self.limit / 10;
        let Some(_alone) = self.sweeping.try_lock().filter(|_| is_due) else { return };
        self.added.store(0, Ordering::Relaxed);
        let (mut entries, mut kept) = (Vec::from_iter(entries_of(&self.directory.join("entries"))), bytes);
        entries.sort_unstable();
        for (_, entry) in entries.iter().rev() {
            kept += size_of(entry);
            if kept > self.limit - self.limit / 10 {
                self.remove(entry);
            }
        }
        let work = entries_of(&self.directory.join("work"));
        work.filter(|(used, _)| used.elapsed().is_ok_and(|age| age > LONGEST_WORK))
            .for_each(|(_, left)| self.remove(&left));
    }

    /// For a count that has gone back, as it does when a backup is restored.
    pub(super) fn distrust_if_after(&self, purges: i64) {
        if *self.purges.read_recursive() > purges {
            *self.purges.write() = -1;
        }
    }

    /// Says whether it did.
    pub(super) fn empty_if_before(&self, purges: i64) -> Result<bool> {
        if *self.purges.read_recursive() >= purges {
            return Ok(false);
        }
        let mut known = self.purges.write();
        entries_of(&self.directory.join("entries")).for_each(|(_, entry)| self.remove(&entry));
        make_folders(&self.directory)?;
        fs::write(self.directory.join("purges"), purges.to_string())?;
        *known = purges.max(*known);
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entries_that_were_used_last_stay_until_a_purge() {
        let directory = TempDir::new().unwrap();
        let cache = DiskCache::new(directory.path().to_owned(), 400_000).unwrap();
        let is_fetched = |name: &str| {
            let mut is_fetched = false;
            let fill = |path: &Path| Ok(fs::write(path.join("rows"), [0; 100_000]).map(|()| is_fetched = true)?);
            cache.with(name, fill, |path| Ok(File::open(path.join("rows"))?)).unwrap();
            is_fetched
        };
        assert_eq!(["a", "b", "c", "a", "d", "a", "b"].map(is_fetched), [true, true, true, false, true, false, true]);
        assert!(size_of(directory.path()) < 400_000);
        assert_eq!([1, 1].map(|purges| cache.empty_if_before(purges).unwrap()), [true, false]);
        assert!(is_fetched("a"));
    }
}
