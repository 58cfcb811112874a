//! Tells the updater which projects' files have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use notify::event::{CreateKind, ModifyKind};
use notify::{Config, ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::{Mutex, RwLock};

use super::git_places::{git_directories_outside, holds_branches};
use super::{LISTING_PERIOD, Updater};
use crate::{Exclusions, Source};

/// How often the watched directories are looked at, to see whether another has taken the place of one.
const LOOKING_PERIOD: Duration = Duration::from_millis(250);
const LOOKING_TIME_PER_DIRECTORY: Duration = Duration::from_micros(500);

/// A directory's device and inode, if it is there.
type Identity = Option<(u64, u64)>;

fn identity(directory: &Path) -> Identity {
    directory.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// One watched directory.
struct Tree {
    /// Whether it is a git directory that lies outside its projects. Only its branches are watched then.
    is_git: bool,
    /// With what each leaves out.
    projects: Vec<(String, Option<Exclusions>)>,
    identity: Identity,
    /// Whether it was removed or moved. The system does not watch another that takes its place.
    is_lost: AtomicBool,
}

/// By their roots.
type Trees = BTreeMap<PathBuf, Tree>;

/// One for all projects, since the system allows few.
pub(super) struct Watcher {
    updater: Updater,
    data: PathBuf,
    trees: Arc<RwLock<Trees>>,
    system: Option<RecommendedWatcher>,
    /// Directories that are new, or have new permissions. The system's own watching of them stops at any that it cannot read.
    doubtful: Arc<Mutex<BTreeMap<PathBuf, bool>>>,
    /// With why watching failed, if it did.
    roots: BTreeMap<PathBuf, Option<String>>,
    /// The directories as they were named, each with when it was last listed. One that is being swapped is missing from
    /// a listing or two.
    named: BTreeMap<PathBuf, (Identity, Instant)>,
    last_look: Instant,
}

impl Watcher {
    pub(super) fn new(updater: Updater, data: &Path) -> Self {
        let (data, trees, last_look) = (data.to_owned(), Arc::default(), Instant::now());
        let (doubtful, roots, named) = Default::default();
        Self { updater, data, trees, system: None, doubtful, roots, named, last_look }
    }

    /// When [`Self::finds_replacement`] should be called.
    pub(super) fn next_look(&self) -> Option<Instant> {
        let period = LOOKING_PERIOD.max(LOOKING_TIME_PER_DIRECTORY * self.named.len() as u32);
        (!self.named.is_empty()).then(|| self.last_look + period)
    }

    /// Whether some name now leads to another directory. No event tells of that.
    pub(super) fn finds_replacement(&mut self) -> bool {
        self.last_look = Instant::now();
        self.watch_doubtful();
        let mut is_replaced = false;
        for (directory, (known, _)) in &mut self.named {
            is_replaced |= std::mem::replace(known, identity(directory)) != *known;
        }
        is_replaced
    }

    fn watch_doubtful(&mut self) {
        let (doubtful, mut done) = (std::mem::take(&mut *self.doubtful.lock()), BTreeSet::new());
        for (directory, has_new_permissions) in doubtful {
            let Some(system) = self.system.as_mut() else { return };
            if !directory.ancestors().any(|above| done.contains(above)) {
                let is_whole = watch_readable(system, &directory).unwrap_or(true);
                if has_new_permissions || !is_whole {
                    // It may have changed while nothing watched it.
                    let trees = self.trees.read();
                    let event = Event::new(EventKind::Any).add_path(directory.clone());
                    notice(&self.updater, &trees, &self.data, Ok(event));
                }
                done.insert(directory);
            }
        }
    }

    /// Watches exactly those of `sources` that ask for it. Returns why, for each that cannot be.
    pub(super) fn follow(&mut self, sources: &[Source]) -> BTreeMap<String, String> {
        let mut trees = Trees::new();
        self.named.retain(|_, (_, listed)| listed.elapsed() < 2 * LISTING_PERIOD);
        for source in sources.iter().filter(|source| source.updates.watch && source.updates.remote.is_none()) {
            let identity = identity(&source.directory);
            self.named.insert(source.directory.clone(), (identity, Instant::now()));
            let Ok(root) = source.directory.canonicalize() else { continue };
            let git_directories = git_directories_outside(&root).into_iter().map(|directory| (directory, true));
            for (root, is_git) in git_directories.chain([(root, false)]) {
                let (projects, is_lost) = Default::default();
                let new = Tree { is_git, projects, identity: self::identity(&root), is_lost };
                let tree = trees.entry(root).or_insert(new);
                tree.is_git &= is_git;
                tree.projects.push((source.name.clone(), Exclusions::new(&source.options.exclude).ok()));
            }
        }
        let shared = self.trees.clone();
        let before = std::mem::replace(&mut *shared.write(), trees);
        for (root, old) in before {
            if old.is_lost.into_inner() || shared.read().get(&root).is_none_or(|new| new.identity != old.identity) {
                self.remove(&root);
            }
        }
        let mut failures = BTreeMap::new();
        for (root, tree) in shared.read().iter() {
            if self.roots.get(root) == Some(&None) {
                continue;
            }
            let outcome = self.add(root, tree.is_git);
            for (project, _) in &tree.projects {
                let failure = outcome.as_ref().err().map(|cause| explain(project, cause));
                let is_news = self.roots.insert(root.clone(), failure.clone()).is_none();
                match failure {
                    // It may have changed while nothing watched it.
                    None => self.updater.note_edit(project, None),
                    Some(failure) => {
                        is_news.then(|| tracing::error!("{failure}"));
                        failures.insert(project.clone(), failure);
                    }
                }
            }
        }
        failures
    }

    fn remove(&mut self, root: &Path) {
        // It fails for a directory that is gone, whose watches have ended with it.
        for watched in [root.to_owned(), root.join("refs"), root.join("reftable")] {
            let _ = self.system.as_mut().map(|system| system.unwatch(&watched));
        }
        // Projects that lie inside each other share watches, so those are made again.
        self.roots.retain(|other, _| !other.starts_with(root) && !root.starts_with(other));
    }

    fn add(&mut self, root: &Path, is_git: bool) -> notify::Result<()> {
        let system = match self.system.take() {
            Some(system) => system,
            None => {
                let (updater, trees, data) = (self.updater.clone(), self.trees.clone(), self.data.clone());
                let doubtful = self.doubtful.clone();
                let handle = move |event: notify::Result<Event>| {
                    event.iter().for_each(|event| note_doubtful(&mut doubtful.lock(), event, &trees.read(), &data));
                    notice(&updater, &trees.read(), &data, event);
                };
                RecommendedWatcher::new(handle, Config::default().with_follow_symlinks(false))?
            }
        };
        let system = self.system.insert(system);
        // Watching a directory a second time would replace its recursive watch.
        let is_covered = root
            .ancestors()
            .skip(1)
            .any(|above| self.trees.read_recursive().get(above).is_some_and(|tree| !tree.is_git));
        if !is_git {
            return root.read_dir().map_err(notify::Error::io).and_then(|_| watch_readable(system, root)).map(drop);
        } else if is_covered {
            return Ok(());
        }
        system.watch(root, RecursiveMode::NonRecursive)?;
        let branches = ["refs", "reftable"].map(|name| root.join(name));
        branches.iter().filter(|own| own.is_dir()).try_for_each(|own| watch_readable(system, own).map(drop))
    }
}

/// Watches a directory and all that can be read below it. Says whether that was all.
fn watch_readable(system: &mut RecommendedWatcher, directory: &Path) -> notify::Result<bool> {
    let is_out_of_reach = |cause: &notify::Error| match &cause.kind {
        ErrorKind::Io(cause) => matches!(cause.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound),
        kind => matches!(kind, ErrorKind::PathNotFound),
    };
    match system.watch(directory, RecursiveMode::Recursive) {
        Err(cause) if is_out_of_reach(&cause) => {
            // The directory itself is watched by now, if it can be.
            let entries = directory.read_dir().into_iter().flatten().flatten();
            let mut children = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            children.try_for_each(|child| watch_readable(system, &child.path()).map(drop)).map(|()| false)
        }
        outcome => outcome.map(|()| true),
    }
}

fn note_doubtful(doubtful: &mut BTreeMap<PathBuf, bool>, event: &Event, trees: &Trees, data: &Path) {
    let has_new_permissions = match event.kind {
        EventKind::Create(CreateKind::Folder) | EventKind::Modify(ModifyKind::Name(_)) => false,
        EventKind::Modify(ModifyKind::Metadata(_)) => true,
        _ => return,
    };
    let is_in_a_project = |path: &Path| {
        !path.starts_with(data) && path.ancestors().any(|root| trees.get(root).is_some_and(|tree| !tree.is_git))
    };
    let is_directory = |path: &Path| path.symlink_metadata().is_ok_and(|found| found.is_dir());
    for path in event.paths.iter().filter(|path| is_in_a_project(path) && is_directory(path)) {
        *doubtful.entry(path.clone()).or_default() |= has_new_permissions;
    }
}

fn explain(project: &str, cause: &notify::Error) -> String {
    let remedy =
        if matches!(cause.kind, ErrorKind::MaxFilesWatch) { "; raise fs.inotify.max_user_watches" } else { "" };
    format!("changes to project `{project}` cannot be followed: {cause}{remedy}")
}

/// After an error or an overflow anything may have changed.
fn notice(updater: &Updater, trees: &Trees, data: &Path, event: notify::Result<Event>) {
    let event = match event {
        Ok(event) if matches!(event.kind, EventKind::Access(_)) => return,
        Ok(event) if !event.need_rescan() => event,
        _ => return trees.values().flat_map(|tree| &tree.projects).for_each(|own| updater.note_edit(&own.0, None)),
    };
    for path in event.paths.iter().filter(|path| !path.starts_with(data)) {
        for (root, tree) in path.ancestors().filter_map(|root| trees.get_key_value(root)) {
            let inside = path.strip_prefix(root).unwrap_or(path);
            let inside = &if tree.is_git { Path::new(".git").join(inside) } else { inside.to_owned() };
            for (project, _) in tree.projects.iter().filter(|(_, exclusions)| matters(inside, exclusions.as_ref())) {
                // A run reads the project's own HEAD in any case.
                let paths = if inside.starts_with(".git") {
                    Some(Vec::new())
                } else {
                    inside.to_str().map(|path| vec![path.to_owned()])
                };
                updater.note_edit(project, paths);
            }
            if root == path && matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
                tree.is_lost.store(true, Ordering::Relaxed);
                updater.change(|state| state.must_list = true);
            }
        }
    }
}

impl Updater {
    fn note_edit(&self, project: &str, paths: Option<Vec<String>>) {
        self.change(|state| state.projects.get_mut(project).map(|tracked| tracked.edited(paths, Instant::now())));
    }
}

/// Of git's own files, only those that say where a branch is matter.
fn matters(path: &Path, exclusions: Option<&Exclusions>) -> bool {
    match path.iter().skip_while(|name| *name != ".git").nth(1) {
        Some(name) => holds_branches(name),
        None => !exclusions.is_some_and(|exclusions| exclusions.hides(&path.to_string_lossy(), false)),
    }
}
