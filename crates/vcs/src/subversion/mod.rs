//! Subversion. A checkout holds no history, so nearly every call goes to its server, with the credentials that the
//! server's own user has saved. Paths reach it only inside URLs, and it answers in XML.
//!
//! A *location* is a path in the whole repository, such as `/trunk/src`. The directory's own changes where it was
//! branched or moved.

mod files;
mod log;
mod server;

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;

use self::server::{Checkout, SILENCE, TIME_LIMIT, child, revision_of};
use crate::directory::Directory;
use crate::process::Lane;
use crate::{Blame, Change, Commit, Commits, Entry, Error, LogQuery, ObjectId, Result, System, VersionControl};

pub(crate) struct Subversion {
    directory: Directory,
    checkout: OnceLock<Checkout>,
    /// The directory's, by revision.
    locations: Mutex<HashMap<u64, String>>,
}

impl Subversion {
    pub(crate) fn new(directory: Directory) -> Self {
        let directory = Directory { lane: Lane::Request(TIME_LIMIT), ..directory };
        Self { directory, checkout: OnceLock::new(), locations: Mutex::default() }
    }
}

impl VersionControl for Subversion {
    fn system(&self) -> System {
        System::Subversion
    }

    fn prefix(&self) -> &str {
        &self.directory.prefix
    }

    fn queue_for_indexing(&mut self) {
        self.directory.lane = Lane::Indexing(SILENCE);
    }

    fn extent(&self) -> Result<String> {
        self.checkout().map(|checkout| format!("svn {} {}", checkout.uuid, checkout.location))
    }

    /// Each file of a checkout has a revision of its own, and a commit raises only those that it touches.
    fn head(&self) -> Result<Option<ObjectId>> {
        let listing = self.start(&["info", "--recursive", "--show-item=last-changed-revision", "."])?.output();
        let listing = match listing {
            // The directory merely lies inside a checkout.
            Err(Error::Failed(complaint)) if complaint.contains("W155010") => return Ok(None),
            listing => listing?,
        };
        let revision = |line: &str| line.split(' ').next()?.parse().ok();
        let newest = String::from_utf8_lossy(&listing).lines().filter_map(revision).max();
        Ok(newest.filter(|&newest| newest > 0).map(ObjectId::of_number))
    }

    /// A number stands for the last commit up to it that changed the directory. The others belong to other checkouts.
    fn resolve(&self, revision: &str) -> Result<ObjectId> {
        let unknown = || Error::UnknownRevision(revision.to_owned());
        if revision == "HEAD" {
            return self.head()?.ok_or_else(unknown);
        }
        let number: u32 = revision.strip_prefix('r').unwrap_or(revision).parse().map_err(|_| unknown())?;
        let last = self.about_directory(number.into(), |entry| revision_of(child(entry, "commit")?))?;
        last.filter(|&last| last > 0).map(ObjectId::of_number).ok_or_else(unknown)
    }

    fn revision_names(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn first_tag(&self, _: &ObjectId, _: Duration) -> Result<Option<String>> {
        Err(Error::Unsupported(System::Subversion, "tell a tag from any other copy"))
    }

    fn merge_base(&self, [a, b]: [&ObjectId; 2]) -> Result<Option<ObjectId>> {
        Ok(Some(ObjectId::of_number(a.number()?.min(b.number()?))))
    }

    fn log(&self, query: LogQuery) -> Result<Commits<'_>> {
        self.search_log(query)
    }

    fn commits(&self, ids: &[&ObjectId]) -> Result<Vec<Commit>> {
        self.with_changes(ids)
    }

    fn changes(&self, old: &ObjectId, new: &ObjectId) -> Result<Vec<Change>> {
        self.summary(old.number()?, new.number()?)
    }

    fn entry(&self, commit: &ObjectId, path: &str) -> Result<Option<Entry>> {
        self.find(commit.number()?, path)
    }

    fn children(&self, commit: &ObjectId, dir: &str) -> Result<Vec<Entry>> {
        self.list(commit.number()?, dir)
    }

    fn blob(&self, id: &ObjectId) -> Result<Vec<u8>> {
        self.read(id, u64::MAX)
    }

    fn small_blobs(&self, ids: &[&ObjectId], largest: u64) -> Result<HashMap<ObjectId, Vec<u8>>> {
        self.read_many(ids, largest)
    }

    fn blame(&self, commit: &ObjectId, path: &str, _: &[ObjectId]) -> Result<Option<(Blame, Vec<u8>)>> {
        self.annotate(commit, path)
    }
}
