//! Carries a mirror to another machine: its objects in bundles, and the rest as a [`Skeleton`].
//!
//! A bundle's own refs cannot be the mirror's. Git leaves out each ref whose commit the receiver has, refuses a bundle
//! with none, and has no way to say that one was deleted, or where a shallow repository ends.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::process::Lane;
use crate::{ObjectId, Repository, Result};

/// Git says nothing while it packs or unpacks, so the limit cannot be on silence.
const PACKING: Lane = Lane::Transfer(Duration::from_secs(2 * 60 * 60));

/// All of a bare repository but its objects.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skeleton {
    /// The content of `HEAD`.
    head: Vec<u8>,
    /// That of `packed-refs`. A name need not be UTF-8.
    refs: Vec<u8>,
    edge: Vec<ObjectId>,
    object_format: String,
}

fn lines<'a>(ids: impl IntoIterator<Item = &'a ObjectId>, mark: &str) -> String {
    ids.into_iter().map(|id| format!("{mark}{id}\n")).collect()
}

impl Skeleton {
    /// The objects that its refs name.
    pub fn tips(&self) -> BTreeSet<ObjectId> {
        let text = [&self.head, &self.refs].map(|bytes| String::from_utf8_lossy(bytes)).concat();
        text.lines().filter_map(|line| ObjectId::parse(line.split(' ').next()?)).collect()
    }

    /// The branch that `HEAD` names.
    pub fn branch(&self) -> Option<&str> {
        Some(str::from_utf8(&self.head).ok()?.strip_prefix("ref: refs/heads/")?.trim_end())
    }

    /// Whatever decides which objects a tip leads to.
    pub fn extent(&self) -> String {
        format!("{} {}", self.object_format, lines(&self.edge, ""))
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.refs.len()
    }

    /// The same with no refs but one for each of `tips`.
    pub fn with_only<'a>(&self, tips: impl IntoIterator<Item = &'a ObjectId>) -> Self {
        let refs: String = tips.into_iter().zip(0..).map(|(id, number)| format!("{id} refs/kept/{number}\n")).collect();
        let head = b"ref: refs/heads/none\n".to_vec();
        Self { head, refs: refs.into(), edge: self.edge.clone(), object_format: self.object_format.clone() }
    }

    /// Makes `dir` a repository with these refs, which borrows the objects of the bare repositories in `lenders`.
    pub fn lay_out(&self, dir: &Path, lenders: &[&Path]) -> Result<Repository> {
        ["objects/info", "objects/pack", "refs"].iter().try_for_each(|name| fs::create_dir_all(dir.join(name)))?;
        let format = &self.object_format;
        let config =
            format!("[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = {format}\n");
        let alternates = lenders.iter().flat_map(|lender| [lender.as_os_str().as_bytes(), b"/objects\n"]);
        let (alternates, edge) = (Vec::from_iter(alternates).concat(), lines(&self.edge, ""));
        let files = [
            ("config", config.as_bytes()),
            ("HEAD", &self.head),
            ("packed-refs", &self.refs),
            ("shallow", edge.as_bytes()),
            ("objects/info/alternates", &alternates),
        ];
        for (name, content) in files.into_iter().filter(|file| !file.1.is_empty()) {
            fs::write(dir.join(name), content)?;
        }
        let repository = Repository::at(dir).ok_or_else(|| std::io::Error::from(std::io::ErrorKind::NotFound))?;
        Ok(repository.in_lane(PACKING))
    }
}

impl Repository {
    /// Its branches, tags and `HEAD` as they are now.
    pub fn skeleton(&self) -> Result<Skeleton> {
        let ask = |arguments: &[&str]| self.run(&mut self.git(arguments), "");
        let branch = ask(&["symbolic-ref", "--quiet", "HEAD"])?.may_find_nothing().output()?;
        let object_format = ask(&["rev-parse", "--show-object-format"])?.text(b'\n')?.unwrap_or_default();
        let head = if branch.is_empty() { lines(&self.head()?, "").into() } else { [b"ref: ", &branch[..]].concat() };
        let refs = ask(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags"])?.output()?;
        Ok(Skeleton { head, refs, edge: self.shallow_edge()?, object_format })
    }

    /// Those of `ids` that it has.
    pub fn present_among(&self, ids: &BTreeSet<ObjectId>) -> Result<BTreeSet<ObjectId>> {
        let mut command = self.git(&["cat-file", "--buffer", "--batch-check=%(objectname)"]);
        let answers = self.run(&mut command, lines(ids, ""))?.output()?;
        Ok(String::from_utf8_lossy(&answers).lines().filter_map(ObjectId::parse).collect())
    }

    /// Whether `tips` lead to an object to which `known` do not. It must have them all.
    pub fn reaches_beyond(&self, tips: &BTreeSet<ObjectId>, known: &BTreeSet<ObjectId>) -> Result<bool> {
        let mut command = self.git(&["rev-list", "--objects", "--max-count=1", "--stdin"]);
        Ok(self.run(&mut command, lines(tips, "") + &lines(known, "^"))?.peek()?.is_some())
    }

    /// Writes to `file` what its refs lead to and `known` do not, which must be something.
    pub fn write_bundle(&self, file: &Path, known: &BTreeSet<ObjectId>) -> Result<()> {
        let mut command = self.git(&["bundle", "create", "--quiet"]);
        self.run(command.arg(file).args(["--all", "--stdin"]), lines(known, "^"))?.output().map(drop)
    }

    /// Takes in a bundle's objects, as one pack. Its refs must lead to what the bundle builds on.
    pub fn unbundle(&self, file: &Path) -> Result<()> {
        self.run(self.git(&["bundle", "unbundle"]).arg(file), "")?.output().map(drop)
    }
}
