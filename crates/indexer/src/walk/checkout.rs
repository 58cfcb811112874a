//! Asks git which commit a checkout holds and which files it tracks.
//!
//! The two calls cost far more than walking a small project, so a checkout that has not moved is spared them.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use refscope_store::{Stamp, Stamps};
use refscope_vcs::{Error as GitError, ObjectId, Repository, System, repository_around};

use super::Listing;
use crate::SourceError;
use crate::stamps::settled_stamp;

/// What the last run found in a project.
#[derive(Default)]
pub(crate) struct LastRun {
    pub(crate) stamps: Stamps,
    pub(crate) commit: Option<ObjectId>,
}

impl Listing {
    /// Finds the commit, after the walk. For the top of a checkout, it returns the tracked files that the walk missed.
    pub(crate) fn read_checkout(
        &mut self,
        repository: &Repository,
        last: &LastRun,
    ) -> Result<Vec<PathBuf>, SourceError> {
        let state = self.state(repository);
        let stamp_at = |commit: &Option<ObjectId>| Some(state?.and(commit.as_ref()?.as_str().as_bytes()));
        if let Some(stamp) = stamp_at(&last.commit).filter(|stamp| last.stamps.contains_key(stamp)) {
            (self.commit, self.checkout) = (last.commit.clone(), Some(stamp));
            return Ok(Vec::new());
        }
        self.commit = match repository.head() {
            // Publishing without the commit would drop the history that is indexed, for a fault that will pass.
            Err(cause @ (GitError::TimedOut(_) | GitError::Io(_))) => return Err(SourceError::Git(cause)),
            // The listing of tracked files names any other.
            commit => commit.unwrap_or_default(),
        };
        if !repository.prefix().is_empty() {
            return Ok(Vec::new());
        }
        let notices = self.notices.len();
        let mut missed = self.tracked(repository, &self.root.clone());
        self.keep_unlisted(&mut missed);
        self.checkout = stamp_at(&self.commit).filter(|_| missed.is_empty() && self.notices.len() == notices);
        Ok(missed)
    }

    /// Finds the commit, if the nearest checkout is of Mercurial or Subversion.
    pub(crate) fn read_other_checkout(&mut self) -> Result<(), SourceError> {
        let Some(mut checkout) = repository_around(&self.root).filter(|found| found.system() != System::Git) else {
            return Ok(());
        };
        checkout.queue_for_indexing();
        self.checkout = None;
        self.commit = match checkout.head() {
            Err(cause @ (GitError::TimedOut(_) | GitError::Io(_))) => return Err(SourceError::Git(cause)),
            head => head.unwrap_or_else(|cause| {
                self.note(Path::new(""), format!("it has no history: {cause}"));
                None
            }),
        };
        Ok(())
    }

    /// A checkout that git cannot read, such as a worktree copied from its repository, is still worth indexing.
    pub(crate) fn tracked(&mut self, repository: &Repository, directory: &Path) -> Vec<PathBuf> {
        let files = repository.tracked_files().unwrap_or_else(|cause| {
            self.note(directory, format!("ignored files are left out even if they are tracked: {cause}"));
            Vec::new()
        });
        files.iter().map(|path| directory.join(path)).collect()
    }

    /// Stands for git's own files and the paths that were walked.
    fn state(&self, repository: &Repository) -> Option<Stamp> {
        let own_files = repository.state_files()?;
        let paths = Vec::from_iter(self.files.iter().map(|file| file.on_disk.as_os_str().as_bytes()));
        let mut state = Stamp::of(&[&paths.join(&0)]);
        for path in own_files {
            match path.metadata() {
                Ok(metadata) => state = state.with(settled_stamp(&path, &metadata, self.began)?),
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                Err(_) => return None,
            }
        }
        Some(state)
    }
}
