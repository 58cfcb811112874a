//! Reads commit messages for `hist`, once the source is published. A run reads only the commits that are new.

use refscope_store::{History, LivePublication, Log, LoggedCommit, Store, Writer};
use refscope_vcs::{ChangeKind, Commit, ObjectId, VersionControl, repository_around};
use rustc_hash::FxHashMap;

use crate::{Error, Phase, Progress, pipeline, turns};

const COMMITS_PER_BATCH: usize = 1000;
/// How many batches git works on at a time.
const BATCHES_AT_ONCE: usize = 4;

/// With more commits than this to read, other runs may write meanwhile.
const MOST_COMMITS_IN_TURN: usize = 100;

/// For each project of a run, the directories that are repositories of their own, each ending in a slash. `None` says
/// that they and their commits are as they were.
pub(crate) type Nested = FxHashMap<String, Option<Vec<String>>>;

/// Brings the logs of the projects in `nested` up to date, and returns the projects whose history could not be read.
pub(crate) fn update(
    store: &Store,
    writer: &mut Writer,
    nested: &Nested,
    progress: &Progress,
) -> Result<Vec<(String, String)>, Error> {
    if store.history().is_damaged() {
        store.history().erase()?;
    }
    match update_all(store, writer, nested, progress) {
        Err(Error::Store(refscope_store::Error::Damaged(_))) => {
            store.history().erase()?;
            update_all(store, writer, nested, progress)
        }
        outcome => outcome,
    }
}

fn update_all(
    store: &Store,
    writer: &mut Writer,
    nested: &Nested,
    progress: &Progress,
) -> Result<Vec<(String, String)>, Error> {
    let projects = Vec::from_iter(nested.keys().map(String::as_str));
    let (live, history, mut failures) = (store.live_publications_of(&projects)?, store.history(), Vec::new());
    for snapshots in live.chunk_by(|a, b| a.project == b.project) {
        let mounts = nested[&snapshots[0].project].iter().flatten();
        for mount in [""].into_iter().chain(mounts.map(String::as_str)) {
            let snapshots = if mount.is_empty() { snapshots } else { &snapshots[..1] };
            match update_repository(store, &history, writer, snapshots, mount, progress) {
                Err(Error::Source(cause)) => failures.push((snapshots[0].project.clone(), format!("{mount}{cause}"))),
                outcome => outcome?,
            }
            turns::give_way(writer, progress)?;
        }
    }
    let removed = store.removed_projects()?;
    let projects = Vec::from_iter(projects.into_iter().chain(removed.iter().map(String::as_str)));
    let live = store.live_publications_of(&projects)?;
    let live: FxHashMap<_, _> =
        live.iter().map(|snapshot| ((&*snapshot.project, &*snapshot.revision), snapshot)).collect();
    history.retain_among(Some(&projects), |project, mount, revision| match live.get(&(project, revision)) {
        Some(snapshot) if mount.is_empty() => snapshot.commit.is_some(),
        Some(_) => {
            nested.get(project).and_then(Option::as_ref).is_none_or(|mounts| mounts.iter().any(|own| own == mount))
        }
        None => false,
    })?;
    Ok(failures)
}

fn update_repository(
    store: &Store,
    history: &History,
    writer: &mut Writer,
    snapshots: &[LivePublication],
    mount: &str,
    progress: &Progress,
) -> Result<(), Error> {
    let project = &snapshots[0].project;
    let has_commits = !mount.is_empty() || snapshots.iter().any(|snapshot| snapshot.commit.is_some());
    let Some(source) = snapshots[0].source.as_ref().filter(|_| has_commits) else { return Ok(()) };
    // A cluster names a mirror by its place in a worker's directory.
    let directory = store.directory().join(source).join(mount).canonicalize().map_err(refscope_vcs::Error::from)?;
    let Some(mut repository) = repository_around(&directory) else { return Ok(()) };
    repository.queue_for_indexing();
    let extent = repository.extent()?;
    for snapshot in snapshots {
        let tip = if mount.is_empty() {
            snapshot.commit.as_deref().and_then(ObjectId::restore)
        } else {
            repository.head()?
        };
        let Some(tip) = tip else { continue };
        if history.tip(project, mount, &extent, &snapshot.revision)?.as_deref() == Some(tip.as_str()) {
            continue;
        }
        let empty = history.begin(project, mount, &extent)?;
        let stored = |revision| history.log_beside(&empty, revision);
        let own = stored(&snapshot.revision)?;
        // After a force-push the old tip may be gone.
        let start = own.or(stored("")?).and_then(|log| Some((repository.resolve(&log.tip).ok()?, log)));
        let (old_tip, mut log) = start.map_or((None, empty.clone()), |(tip, log)| (Some(tip), log));
        if let Some(old_tip) = &old_tip {
            for lost in repository.commits_between(Some(&tip), old_tip)?.chunks(COMMITS_PER_BATCH) {
                for number in numbers(history, &log, lost)?.into_values() {
                    log.commits.remove(number);
                }
            }
        }
        let commits = repository.commits_between(old_tip.as_ref(), &tip)?;
        add(history, writer, &*repository, &mut log, &commits, project, progress)?;
        log.tip = tip.to_string();
        history.save(&snapshot.revision, &log)?;
    }
    Ok(())
}

fn numbers(history: &History, log: &Log, commits: &[ObjectId]) -> Result<FxHashMap<String, u32>, Error> {
    Ok(history.numbers(log, &commits.iter().map(ObjectId::as_str).collect::<Vec<_>>())?)
}

/// Commits that are stored, by another revision or by a run that was stopped, are not read again.
fn add(
    history: &History,
    writer: &mut Writer,
    repository: &dyn VersionControl,
    log: &mut Log,
    commits: &[ObjectId],
    project: &str,
    progress: &Progress,
) -> Result<(), Error> {
    progress.begin(Phase::History, commits.len() as u64, 0);
    for round in commits.chunks(COMMITS_PER_BATCH * BATCHES_AT_ONCE) {
        let known = numbers(history, log, round)?;
        log.commits.extend(known.values());
        let unknown: Vec<&ObjectId> = round.iter().filter(|id| !known.contains_key(id.as_str())).collect();
        let read = |(order, ids)| Ok((order, repository.commits(ids)?.into_iter().map(logged).collect()));
        let mut batches: Vec<(usize, Vec<LoggedCommit>)> = Vec::new();
        let mut ask_git = || {
            pipeline::run(unknown.chunks(COMMITS_PER_BATCH).enumerate().map(|job| (0, job)), read, |batch| {
                batches.push(batch);
                progress.check_cancelled()
            })
        };
        if unknown.len() > MOST_COMMITS_IN_TURN { turns::aside(writer, progress, ask_git)? } else { ask_git() }?;
        batches.sort_by_key(|batch| batch.0);
        history.add(log, &batches.into_iter().flat_map(|batch| batch.1).collect::<Vec<_>>())?;
        progress.advance(project, round.len() as u64, 0);
    }
    Ok(())
}

fn logged(commit: Commit) -> LoggedCommit {
    let paths = commit.changes.into_iter().filter_map(|change| match change.kind {
        ChangeKind::Deleted => None,
        ChangeKind::Renamed(from) => Some((change.path, Some(from))),
        _ => Some((change.path, None)),
    });
    LoggedCommit {
        id: commit.id.to_string(),
        parent: commit.parents.first().map(ObjectId::to_string),
        date: jiff::Timestamp::from_second(commit.author.time).unwrap_or_default().strftime("%Y-%m-%d").to_string(),
        author: commit.author.to_string(),
        message: commit.message,
        paths: paths.collect(),
    }
}
