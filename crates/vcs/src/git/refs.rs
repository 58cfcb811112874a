//! Turns names into commits: `HEAD`, branches, tags and whatever a URL calls a revision.

use crate::system::MAX_REVISION_BYTES;
use crate::{Error, ObjectId, Repository, Result};

/// Where a ref lives. The order is that in which a shared name is resolved, as in git.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RefKind {
    /// Under `refs/tags/`.
    Tag,
    /// Under `refs/heads/`.
    Branch,
    /// Under `refs/remotes/`; its name starts with the remote's.
    RemoteBranch,
}

impl RefKind {
    /// The kind and the short name of a full name, such as `refs/tags/v1`.
    pub fn split(full_name: &str) -> Option<(Self, &str)> {
        let places = [("refs/tags/", Self::Tag), ("refs/heads/", Self::Branch), ("refs/remotes/", Self::RemoteBranch)];
        places.into_iter().find_map(|(prefix, kind)| Some((kind, full_name.strip_prefix(prefix)?)))
    }
}

/// A branch or tag that leads to a commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ref {
    /// Its short name, such as `release/19.x`.
    pub name: String,
    /// Where it lives.
    pub kind: RefKind,
    /// The commit, with tags peeled.
    pub commit: ObjectId,
}

impl Repository {
    /// The commit that is checked out, or `None` if there are no commits yet.
    pub fn head(&self) -> Result<Option<ObjectId>> {
        Ok(self.peel(["HEAD"])?.pop().flatten())
    }

    /// The commit that a hash, its abbreviation, a branch or a tag names, with any `~N` or `^N` after it.
    pub fn resolve(&self, revision: &str) -> Result<ObjectId> {
        self.resolve_each(&[revision])?.pop().ok_or_else(|| Error::unexpected(""))
    }

    pub(super) fn resolve_each(&self, revisions: &[&str]) -> Result<Vec<ObjectId>> {
        // The rest of git's syntax reads reflogs, searches messages or names blobs. A stash is nobody's published work.
        let is_plain = |revision: &str| {
            !matches!(revision.split(['~', '^']).next().unwrap_or_default(), "" | "stash" | "refs/stash")
                && revision.len() <= MAX_REVISION_BYTES
                && !revision.contains(|c: char| c.is_control() || c == ':' || c == ' ')
                && !revision.contains("@{")
                && !revision.contains("^{")
        };
        let unknown = |revision: &str| Error::UnknownRevision(revision.to_owned());
        if let Some(odd) = revisions.iter().find(|revision| !is_plain(revision)) {
            return Err(unknown(odd));
        }
        let mut commits = self.peel(revisions.iter().copied())?.into_iter();
        revisions.iter().map(|revision| commits.next().flatten().ok_or_else(|| unknown(revision))).collect()
    }

    /// Every branch and tag that leads to a commit, sorted by kind and name.
    pub fn refs(&self) -> Result<Vec<Ref>> {
        let format = "--format=%(objectname)%09%(refname)%09%(symref)";
        let mut listing =
            self.run(&mut self.git(&["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes"]), "")?;
        let mut unpeeled = Vec::new();
        while let Some(line) = listing.text(b'\n')? {
            let [object, full_name, ""] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
            let Some((kind, name)) = RefKind::split(full_name) else { continue };
            unpeeled.push(Ref { name: name.to_owned(), kind, commit: ObjectId::from_output(object)? });
        }
        drop(listing);
        let commits = self.peel(unpeeled.iter().map(|found| found.commit.as_str()))?;
        let peeled =
            unpeeled.into_iter().zip(commits).filter_map(|(found, commit)| Some(Ref { commit: commit?, ..found }));
        let mut refs: Vec<Ref> = peeled.collect();
        refs.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        Ok(refs)
    }

    /// Names go in on standard input, where none can be an option.
    fn peel<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<Vec<Option<ObjectId>>> {
        let input: String = names.into_iter().map(|name| format!("{name}^{{commit}}\n")).collect();
        let mut answers = self.run(&mut self.git(&["cat-file", "--buffer", "--batch-check=%(objectname)"]), input)?;
        let mut commits = Vec::new();
        while let Some(line) = answers.text(b'\n')? {
            commits.push(ObjectId::parse(&line));
        }
        Ok(commits)
    }
}
