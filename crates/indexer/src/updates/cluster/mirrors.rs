//! Bounds the mirrors on a worker's disk. Any worker may take any project, so each would in time hold them all.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use refscope_store::Store;

pub(super) struct Mirrors {
    most_bytes: u64,
    /// Each with its size and last use, but those in use.
    spare: BTreeMap<PathBuf, (u64, SystemTime)>,
}

fn size_of(path: &Path) -> u64 {
    let size = |entry: std::fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => size_of(&entry.path()),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    };
    path.read_dir().into_iter().flatten().flatten().map(size).sum()
}

impl Mirrors {
    /// Counts what earlier processes have left, unfinished clones included.
    pub(super) fn in_directory_of(store: &Store, most_bytes: u64) -> Self {
        let hosted = store.hosted_mirrors();
        let entries = hosted.ancestors().take(2).filter_map(|place| place.read_dir().ok()).flatten().flatten();
        let found = entries.filter(|entry| entry.path() != hosted).filter_map(|entry| {
            Some((entry.path(), (size_of(&entry.path()), entry.metadata().ok()?.modified().ok()?)))
        });
        Self { most_bytes, spare: found.collect() }
    }

    /// Keeps a mirror until it is given back.
    pub(super) fn borrow(&mut self, mirror: &Path) {
        self.spare.remove(mirror);
        self.spare.remove(&mirror.with_added_extension("cloning"));
    }

    /// Deletes those that were used longest ago until the rest fit. The last one stays, however large.
    pub(super) fn give_back(&mut self, mirror: &Path) {
        let size = size_of(mirror);
        let mut bytes = size + self.spare.values().map(|own| own.0).sum::<u64>();
        while bytes > self.most_bytes
            && let Some(oldest) = self.spare.iter().min_by_key(|(_, own)| own.1).map(|(path, _)| path.clone())
        {
            bytes -= self.spare.remove(&oldest).map_or(0, |own| own.0);
            // Half of a mirror would pass for a whole one, but an unfinished clone is thrown away.
            let doomed = oldest.with_added_extension("cloning");
            let doomed = if std::fs::rename(&oldest, &doomed).is_ok() { doomed } else { oldest };
            if let Some(cause) = std::fs::remove_dir_all(&doomed).err().filter(|_| doomed.exists()) {
                tracing::warn!("cannot delete the mirror {}: {cause}", doomed.display());
            }
        }
        if size > 0 {
            self.spare.insert(mirror.to_owned(), (size, SystemTime::now()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_goes_first_and_one_in_use_stays() {
        let place = tempfile::tempdir().unwrap();
        let mut mirrors = Mirrors { most_bytes: 25, spare: BTreeMap::new() };
        let paths = ["a", "b", "c", "d"].map(|name| place.path().join(name));
        for path in &paths {
            std::fs::create_dir(path).unwrap();
            std::fs::write(path.join("pack"), [0; 10]).unwrap();
        }
        mirrors.give_back(&paths[0]);
        mirrors.give_back(&paths[1]);
        mirrors.borrow(&paths[0]);
        mirrors.give_back(&paths[2]);
        mirrors.give_back(&paths[3]);
        assert_eq!(paths.map(|path| path.exists()), [true, false, true, true]);
    }
}
