//! Tells the updater which projects' files have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::RwLock;

use super::Updater;
use crate::{Exclusions, Source};

/// One watched project.
struct Tree {
    project: String,
    root: PathBuf,
    exclusions: Option<Exclusions>,
    /// Whether its directory was removed or moved. The system does not watch another that takes its place.
    is_lost: AtomicBool,
}

/// One for all projects, since the system allows few.
pub(super) struct Watcher {
    updater: Updater,
    data: PathBuf,
    trees: Arc<RwLock<Vec<Tree>>>,
    system: Option<RecommendedWatcher>,
    /// With why watching failed, if it did.
    roots: BTreeMap<PathBuf, Option<String>>,
}

impl Watcher {
    pub(super) fn new(updater: Updater, data: &Path) -> Self {
        Self { updater, data: data.to_owned(), trees: Arc::default(), system: None, roots: BTreeMap::new() }
    }

    /// Watches exactly those of `sources` that ask for it. Returns why, for each that cannot be.
    pub(super) fn follow(&mut self, sources: &[Source]) -> BTreeMap<String, String> {
        let watched = sources.iter().filter(|source| source.updates.watch && source.updates.remote.is_none());
        let tree = |source: &Source| {
            let exclusions = Exclusions::new(&source.options.exclude).ok();
            let root = source.directory.canonicalize().ok()?;
            Some(Tree { project: source.name.clone(), root, exclusions, is_lost: AtomicBool::default() })
        };
        let trees: Vec<Tree> = watched.filter_map(tree).collect();
        let roots: Vec<(String, PathBuf)> =
            trees.iter().map(|tree| (tree.project.clone(), tree.root.clone())).collect();
        let before = std::mem::replace(&mut *self.trees.write(), trees);
        let is_gone = |old: Tree| old.is_lost.into_inner() || roots.iter().all(|(_, root)| *root != old.root);
        // Projects can lie inside each other and share watches, so dropping one means starting again.
        if before.into_iter().any(is_gone) {
            (self.system, self.roots) = (None, BTreeMap::new());
        }
        let mut failures = BTreeMap::new();
        for (project, root) in roots {
            if self.roots.get(&root) == Some(&None) {
                continue;
            }
            let failure = self.add(&root).err().map(|cause| explain(&project, &cause));
            let is_news = self.roots.insert(root, failure.clone()).is_none();
            match failure {
                // It may have changed while nothing watched it.
                None => self.updater.note_edit(&project),
                Some(failure) => {
                    is_news.then(|| tracing::error!("{failure}"));
                    failures.insert(project, failure);
                }
            }
        }
        failures
    }

    fn add(&mut self, root: &Path) -> notify::Result<()> {
        let system = match self.system.take() {
            Some(system) => system,
            None => {
                let (updater, trees, data) = (self.updater.clone(), self.trees.clone(), self.data.clone());
                let handle = move |event: notify::Result<Event>| notice(&updater, &trees.read(), &data, event);
                RecommendedWatcher::new(handle, Config::default().with_follow_symlinks(false))?
            }
        };
        self.system.insert(system).watch(root, RecursiveMode::Recursive)
    }
}

fn explain(project: &str, cause: &notify::Error) -> String {
    let remedy =
        if matches!(cause.kind, ErrorKind::MaxFilesWatch) { "; raise fs.inotify.max_user_watches" } else { "" };
    format!("changes to project `{project}` cannot be followed: {cause}{remedy}")
}

/// After an error or an overflow anything may have changed.
fn notice(updater: &Updater, trees: &[Tree], data: &Path, event: notify::Result<Event>) {
    let paths = match &event {
        Ok(event) if matches!(event.kind, EventKind::Access(_)) => return,
        Ok(event) if !event.need_rescan() => Some(&event.paths),
        _ => None,
    };
    let is_edited = |tree: &&Tree| {
        paths.is_none_or(|paths| paths.iter().any(|path| !path.starts_with(data) && tree.cares_for(path)))
    };
    trees.iter().filter(is_edited).for_each(|tree| updater.note_edit(&tree.project));
    let is_departure =
        |event: &Event| matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
    let Some(departure) = event.ok().filter(is_departure) else { return };
    for tree in trees.iter().filter(|tree| departure.paths.contains(&tree.root)) {
        tree.is_lost.store(true, Ordering::Relaxed);
        updater.change(|state| state.must_list = true);
    }
}

impl Updater {
    fn note_edit(&self, project: &str) {
        self.change(|state| state.projects.get_mut(project).map(|tracked| tracked.edited(Instant::now())));
    }
}

impl Tree {
    /// Of git's own files, only those that say where a branch is matter.
    fn cares_for(&self, path: &Path) -> bool {
        let Ok(path) = path.strip_prefix(&self.root) else { return false };
        let mut in_git = path.iter().skip_while(|name| *name != ".git").skip(1);
        match in_git.next() {
            Some(name) => ["HEAD", "refs", "packed-refs", "reftable"].iter().any(|known| name == *known),
            None => {
                !self.exclusions.as_ref().is_some_and(|exclusions| exclusions.hides(&path.to_string_lossy(), false))
            }
        }
    }
}
