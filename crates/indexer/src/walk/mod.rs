//! Lists the files of a directory as its project sees them. It never follows a symlink.

mod checkout;

use std::fs::Metadata;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use ignore::gitignore::Gitignore;
use ignore::{Walk, WalkBuilder};
use jiff::Timestamp;
use parking_lot::Mutex;
use refscope_store::Stamp;
use refscope_syntax::CheckoutAttributes;
use refscope_vcs::{ObjectId, PathRules, Repository, System, checkout_at};
use rustc_hash::FxHashSet;

pub(crate) use self::checkout::LastRun;
use crate::exclusions;
use crate::git_rules::{self, Ignores};
use crate::vcs_metadata::{self, MetadataDirectory};
use crate::{Notice, Progress, Source, SourceError};

const LEAST_FILES_SHARED: usize = 4096;

/// A file, symlink or special file.
pub(crate) struct WalkedFile {
    /// Its path in the project, with bytes that are not UTF-8 replaced.
    pub(crate) path: String,
    pub(crate) on_disk: PathBuf,
    pub(crate) metadata: Metadata,
}

/// A directory's files, in order of path.
#[derive(Default)]
pub(crate) struct Listing {
    /// The directory, with no symlink in its path.
    pub(crate) root: PathBuf,
    pub(crate) began: Timestamp,
    pub(crate) commit: Option<ObjectId>,
    /// Says that with git's files and these paths as they are, the commit is this one and the walk missed nothing.
    pub(crate) checkout: Option<Stamp>,
    pub(crate) files: Vec<WalkedFile>,
    pub(crate) notices: Vec<Notice>,
    /// The checkouts inside it, each ending in a slash.
    pub(crate) nested: Vec<String>,
    pub(crate) attributes: Vec<CheckoutAttributes>,
    pub(crate) metadata_directories: Vec<MetadataDirectory>,
}

/// `data` is the canonical path of the data directory.
pub(crate) fn list(source: &Source, data: &Path, last: &LastRun, progress: &Progress) -> Result<Listing, SourceError> {
    let unreadable = |cause| SourceError::unreadable(&source.directory, cause);
    let root = source.directory.canonicalize().map_err(unreadable)?;
    root.read_dir().map_err(unreadable)?;
    if root == data {
        return Err(SourceError::IsData(source.directory.clone()));
    }
    if vcs_metadata::owner_on_disk(&root).is_some() {
        return Err(SourceError::Empty(source.directory.clone()));
    }
    let filter = Filter::new(&root, data, &source.options.exclude)?;
    let obeys_git = !source.options.no_ignore;
    let repository = Repository::around(&root).filter(|repository| !repository.is_bare());
    let repository = repository.map(Repository::for_indexing);
    let mut listing = Listing { root: root.clone(), began: Timestamp::now(), ..Listing::default() };
    let around = repository.as_ref().filter(|repository| !repository.prefix().is_empty());
    let mut tracked = around.map(|repository| listing.tracked(repository, &root)).unwrap_or_default();
    let mut rules = repository.as_ref().map(|repository| listing.read_rules(repository, ""));
    // A download that merely lies inside some checkout is no part of it, whatever that checkout ignores.
    let repository = repository.filter(|repository| repository.prefix().is_empty() || !tracked.is_empty());
    if let Some(rules) = rules.as_mut().filter(|_| repository.is_none()) {
        (rules.top, rules.excludes[1]) = (root.clone(), PathBuf::new());
        listing.attributes.clear();
    }

    let (mut trees, mut walked) = (vec![(root, rules)], Vec::new());
    while let Some((top, rules)) = trees.pop() {
        let ignores = rules.filter(|_| obeys_git).map(|rules| Arc::new(Mutex::new(Ignores::new(&rules, &top))));
        let (entries, boundaries) = walk_up_to_boundaries(&top, ignores.clone(), filter.clone());
        for entry in entries.take_while(|_| progress.check_cancelled().is_ok()) {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {}
                Ok(entry) => {
                    walked.push(entry.into_path());
                    progress.advance(&source.name, 1, 0);
                }
                Err(error) => listing.note_walk_error(&error),
            }
        }
        for (file, fault) in ignores.iter().flat_map(|ignores| std::mem::take(&mut ignores.lock().faults)) {
            listing.note(&file, format!("not followed: {fault}"));
        }
        for (top, boundary) in boundaries.try_iter() {
            let checkout = match boundary {
                Boundary::Checkout(checkout) => checkout,
                Boundary::Metadata(tool) => {
                    listing.metadata_directories.push(MetadataDirectory { path: listing.project_path(&top), tool });
                    continue;
                }
                Boundary::OtherCheckout => {
                    listing.nested.extend((top != listing.root).then(|| listing.project_path(&top) + "/"));
                    continue;
                }
            };
            let (checkout, mount) = (checkout.for_indexing(), listing.project_path(&top) + "/");
            let rules = listing.read_rules(&checkout, &mount);
            listing.nested.push(mount);
            if obeys_git {
                tracked.extend(listing.tracked(&checkout, &top));
            }
            trees.push((top, Some(rules)));
        }
    }
    listing.add_all(walked);
    if let Some(repository) = &repository {
        tracked.extend(listing.read_checkout(repository, last)?);
    }
    listing.read_other_checkout()?;
    listing.add_ignored(tracked, &filter);
    listing.sort();
    Ok(listing)
}

/// A directory that a walk reports.
enum Boundary {
    /// It has ignore rules of its own, and is not entered.
    Checkout(Repository),
    /// This version control tool owns it, and it is not entered.
    Metadata(&'static str),
    /// A checkout of Mercurial or Subversion.
    OtherCheckout,
}

impl Boundary {
    fn at(directory: &Path) -> Option<Self> {
        let checkout = || Repository::at(directory).filter(|found| !found.is_bare()).map(Self::Checkout);
        vcs_metadata::owner_on_disk(directory).map(Self::Metadata).or_else(checkout)
    }
}

fn walk_up_to_boundaries(
    top: &Path,
    ignores: Option<Arc<Mutex<Ignores>>>,
    filter: Filter,
) -> (Walk, Receiver<(PathBuf, Boundary)>) {
    let (report, boundaries) = mpsc::channel();
    let mut walk = WalkBuilder::new(top);
    walk.standard_filters(false).filter_entry(move |entry| {
        let (path, is_directory) = (entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()));
        if !filter.admits(path, is_directory) {
            // Noticing the marker as it passes costs less than looking for it in every directory.
            if let Some(top) = path.parent().filter(|_| matches!(entry.file_name().to_str(), Some(".hg" | ".svn")))
                && checkout_at(top).is_some_and(|checkout| checkout.system() != System::Git)
            {
                let _ = report.send((top.to_owned(), Boundary::OtherCheckout));
            }
            return false;
        }
        let mut ignores = ignores.as_ref().map(|ignores| ignores.lock());
        if ignores.as_mut().is_some_and(|ignores| ignores.is_ignored(path, is_directory)) {
            return false;
        }
        let boundary = is_directory.then(|| Boundary::at(path)).flatten();
        ignores.iter_mut().filter(|_| is_directory && boundary.is_none()).for_each(|ignores| ignores.enter(path));
        boundary.map(|boundary| report.send((path.to_owned(), boundary))).is_none()
    });
    (walk.build(), boundaries)
}

impl Listing {
    /// Notes the checkout's attributes too. One that git cannot read is named when its tracked files are asked for.
    fn read_rules(&mut self, checkout: &Repository, mount: &str) -> PathRules {
        let rules = checkout.path_rules().unwrap_or_else(|_| {
            let mut rules = PathRules::default();
            rules.top = self.root.join(mount).components().collect();
            rules
        });
        self.attributes.push(git_rules::attributes(checkout, &rules, mount));
        rules
    }

    /// Asking for their metadata is half of a run that finds no change, so many paths are spread over the cores.
    fn add_all(&mut self, paths: Vec<PathBuf>) {
        let look = |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|path| path.symlink_metadata()));
        let metadata = if paths.len() < LEAST_FILES_SHARED {
            look(&paths)
        } else {
            let share = paths.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
            thread::scope(|scope| {
                let parts: Vec<_> = paths.chunks(share).map(|part| scope.spawn(move || look(part))).collect();
                parts.into_iter().flat_map(|part| part.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
            })
        };
        paths.into_iter().zip(metadata).for_each(|(path, metadata)| self.add(path, metadata));
    }

    fn add(&mut self, on_disk: PathBuf, metadata: std::io::Result<Metadata>) {
        match metadata {
            Ok(metadata) if metadata.is_dir() => {}
            Ok(metadata) => self.files.push(WalkedFile { path: self.project_path(&on_disk), on_disk, metadata }),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {}
            Err(cause) => self.note(&on_disk, format!("cannot be read: {cause}")),
        }
    }

    pub(crate) fn keep_unlisted(&self, paths: &mut Vec<PathBuf>) {
        if !paths.is_empty() {
            let listed: FxHashSet<_> = self.files.iter().map(|file| file.on_disk.as_os_str()).collect();
            paths.retain(|path| !listed.contains(path.as_os_str()));
        }
    }

    /// Adds the tracked files that the walk left out.
    fn add_ignored(&mut self, mut tracked: Vec<PathBuf>, filter: &Filter) {
        self.keep_unlisted(&mut tracked);
        tracked.sort();
        tracked.dedup();
        tracked.retain(|path| {
            let mut parents = path.ancestors().skip(1).take_while(|parent| *parent != self.root);
            let is_inside = |parent: &Path| {
                filter.admits(parent, true) && !parent.is_symlink() && vcs_metadata::owner_on_disk(parent).is_none()
            };
            path.starts_with(&self.root) && filter.admits(path, false) && parents.all(is_inside)
        });
        self.add_all(tracked);
    }

    fn sort(&mut self) {
        self.files.sort_unstable_by(|a, b| (&a.path, &a.on_disk).cmp(&(&b.path, &b.on_disk)));
        self.files.dedup_by(|later, first| {
            let clashes = later.path == first.path;
            if clashes {
                let reason = "left out: its name is not UTF-8, and reads the same as another file's".into();
                self.notices.push(Notice { path: later.path.clone(), reason });
            }
            clashes
        });
    }

    fn project_path(&self, on_disk: &Path) -> String {
        on_disk.strip_prefix(&self.root).unwrap_or(on_disk).to_string_lossy().into_owned()
    }

    pub(crate) fn note(&mut self, on_disk: &Path, reason: String) {
        self.notices.push(Notice { path: self.project_path(on_disk), reason });
    }

    fn note_walk_error(&mut self, error: &ignore::Error) {
        match error {
            ignore::Error::WithDepth { err, .. } => self.note_walk_error(err),
            ignore::Error::WithPath { path, err } => {
                let cause = err.io_error().map_or_else(|| err.to_string(), |cause| cause.kind().to_string());
                self.note(path, format!("cannot be read: {cause}"));
            }
            _ => self.note(Path::new(""), error.to_string()),
        }
    }
}

/// What is left out whatever git says.
#[derive(Clone)]
struct Filter {
    data: PathBuf,
    excluded: Gitignore,
}

impl Filter {
    fn new(root: &Path, data: &Path, patterns: &[String]) -> Result<Self, SourceError> {
        Ok(Self { data: data.to_owned(), excluded: exclusions::compile(root, patterns)? })
    }

    fn admits(&self, path: &Path, is_directory: bool) -> bool {
        let is_metadata = path.file_name().and_then(|name| name.to_str()).is_some_and(vcs_metadata::is_reserved_name);
        !(is_metadata || (is_directory && path == self.data) || self.excluded.matched(path, is_directory).is_ignore())
    }
}
