//! What all visits share: the store, the resolver, the caches and the settings.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use refscope_indexer::{Progress, Updater};
use refscope_resolve::Resolver;
use refscope_search::Budget;
use refscope_store::{Cache, DocumentId, Store};
use refscope_syntax::Highlighted;
use refscope_vcs::{Blame, Commit, ObjectId};

use crate::{Admission, LastCommits, ProjectGroup, ProjectLinks};

/// The commits behind a hash never change, but their tags and `.mailmap` do, and a shallow clone can be deepened.
const HISTORY_CACHE_TIME: Duration = Duration::from_secs(300);
/// Colouring that ran out of time on a busy server gets another try after this.
const COLOUR_CACHE_TIME: Duration = Duration::from_secs(600);

/// A path in a commit of the repository in a directory.
pub(crate) type FileKey = (PathBuf, ObjectId, String);
/// A file's blame and the text that it is of. `None` if the commit lacks the file.
type BlamedFile = Option<Arc<(Blame, Vec<u8>)>>;

/// What can change while a site runs. The default is an open site.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// With `None`, nobody is asked who they are.
    pub admission: Option<Admission>,
    /// How long users' own tokens work after their last sign-in, if not [`DEFAULT_TOKEN_RECHECK`](crate::DEFAULT_TOKEN_RECHECK).
    pub token_recheck: Option<Duration>,
    /// Whether the record must not be changed.
    pub is_read_only: bool,
    /// Named sets of projects.
    pub groups: Vec<ProjectGroup>,
    /// How long a visit may search. With `None`, until it is cancelled.
    pub search_time: Option<Duration>,
    /// How many bytes all requests may take between them, if not [`DEFAULT_REQUEST_MEMORY`](crate::DEFAULT_REQUEST_MEMORY).
    pub request_memory: Option<u64>,
    /// For some projects, those that they use where several provide one import.
    pub depends: Arc<std::collections::BTreeMap<String, Vec<String>>>,
}

/// One data directory, ready for questions.
pub struct Site {
    pub(crate) store: Arc<Store>,
    pub(crate) resolver: Resolver,
    /// Keeps the projects current, once it is run.
    pub updater: Updater,
    pub(crate) reserved: Arc<std::sync::atomic::AtomicU64>,
    /// How far the indexing has got.
    pub progress: Arc<Progress>,
    pub(crate) settings: RwLock<Arc<Settings>>,
    pub(crate) links: RwLock<HashMap<String, Arc<ProjectLinks>>>,
    pub(crate) index_error: RwLock<Option<String>>,
    /// The sessions that were ended here, each with the time when it would have expired.
    pub(crate) ended_sessions: Mutex<HashMap<String, i64>>,
    /// For the languages whose colours are not stored. They are slow to work out.
    pub(crate) colours: Cache<(DocumentId, RangeInclusive<u32>), Arc<Highlighted>>,
    /// By file, and by the most commits asked for.
    pub(crate) logs: Cache<(FileKey, usize), Arc<[Commit]>>,
    /// By file, and by the commit whose list of revisions to ignore applies.
    pub(crate) blames: Cache<(FileKey, Option<ObjectId>), BlamedFile>,
    /// By directory.
    pub(crate) last_commits: Cache<FileKey, Arc<LastCommits>>,
    /// By pin, state, revision and visitor.
    pub(crate) list_lengths: Cache<(String, String, String, String), usize>,
    is_ready: AtomicBool,
    pub(crate) has_reached_services: AtomicBool,
}

impl Site {
    /// Until [`Site::set_ready`] is called, an empty index is taken to be still under construction.
    pub fn new(store: Arc<Store>, progress: Arc<Progress>) -> Arc<Self> {
        let log_bytes = |log: &Arc<[Commit]>| log.iter().map(|commit| commit.message.len() + 600).sum();
        let blame_bytes = |blamed: &BlamedFile| {
            blamed.as_deref().map_or(0, |(blame, text)| text.len() + 16 * blame.lines.len() + 400 * blame.origins.len())
        };
        Arc::new(Self {
            store,
            progress,
            resolver: Resolver::default(),
            updater: Updater::default(),
            reserved: Arc::default(),
            settings: RwLock::default(),
            links: RwLock::default(),
            index_error: RwLock::default(),
            ended_sessions: Mutex::default(),
            colours: Cache::new(8, |colours: &Arc<Highlighted>| size_of_val(&colours.marks[..]))
                .expiring(COLOUR_CACHE_TIME),
            logs: Cache::new(16, log_bytes).expiring(HISTORY_CACHE_TIME),
            blames: Cache::new(16, blame_bytes).expiring(HISTORY_CACHE_TIME),
            last_commits: Cache::new(8, |found: &Arc<LastCommits>| 300 * found.entries.len())
                .expiring(HISTORY_CACHE_TIME),
            list_lengths: Cache::new(1, |_: &usize| 200).expiring(HISTORY_CACHE_TIME),
            is_ready: AtomicBool::new(false),
            has_reached_services: AtomicBool::new(false),
        })
    }

    /// Puts `settings` in force for the visits that follow.
    pub fn configure(&self, settings: Settings) {
        *self.settings.write() = Arc::new(settings);
    }

    /// Replaces the links to bug trackers and upstream hosts, by project name.
    pub fn set_links(&self, links: impl IntoIterator<Item = (String, ProjectLinks)>) {
        *self.links.write() = links.into_iter().map(|(project, links)| (project, Arc::new(links))).collect();
    }

    /// Says that the start-up indexing is over.
    pub fn set_ready(&self) {
        self.is_ready.store(true, Ordering::Release);
    }

    /// Whether the start-up indexing is over.
    pub fn is_ready(&self) -> bool {
        self.is_ready.load(Ordering::Acquire) || self.updater.standing().is_some_and(|standing| standing.has_started)
    }

    /// Sets what every reader is told about a failed indexing run, or with `None` takes it away.
    pub fn set_index_error(&self, error: Option<String>) {
        *self.index_error.write() = error;
    }

    /// Whether the latest indexing run failed.
    pub fn has_index_error(&self) -> bool {
        self.index_error.read().is_some()
    }

    /// The time that a visit may take, from now.
    pub fn budget(&self) -> Budget {
        self.budget_after(Duration::ZERO)
    }

    /// The same, for a request that has worked for `spent` already.
    pub fn budget_after(&self, spent: Duration) -> Budget {
        self.settings.read().search_time.map_or_else(Budget::unlimited, |time| Budget::new(time.saturating_sub(spent)))
    }
}
