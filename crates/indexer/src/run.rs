//! The steps of one run: rebuild what is derived, list, read, publish, read the history.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::time::{Duration, Instant};

use refscope_store::{LivePublication, NewSnapshot, Snapshot, Stamps, Store, View, Writer};
use refscope_vcs::ObjectId;
use rustc_hash::FxHashMap;

use crate::changes::{self, ChangedPaths};
use crate::history::{self, Nested};
use crate::plan::Plan;
use crate::revisions::{self, Revisions};
use crate::walk::LastRun;
use crate::{
    Error, Failure, Notice, Phase, Progress, ProjectReport, Report, Source, SourceError, directory, pipeline, turns,
};

const MOST_ATTEMPTS: usize = 3;
/// For another process to give way. After it the job fails, and is tried again later.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// A listing of more files than this lets other runs write meanwhile.
const MOST_FILES_LISTED_IN_TURN: usize = 5000;

/// Indexes `sources` and publishes them together. Other projects in `store` stay as they are.
///
/// A project that fails keeps its index, and is among the report's failures; the rest go ahead. Derived data that is
/// missing or damaged is rebuilt first, even with no source. The store is locked only during the call.
pub fn index(store: &Store, sources: &[Source], progress: &Progress) -> Result<Report, Error> {
    index_changes(store, sources, None, progress)
}

/// For each project of which it is known, the paths that have changed since its last run.
pub(crate) type Edits = BTreeMap<String, ChangedPaths>;

/// With `edits`, it is a job of a server, and so waits for other writers instead of failing.
pub(crate) fn index_changes(
    store: &Store,
    sources: &[Source],
    edits: Option<&Edits>,
    progress: &Progress,
) -> Result<Report, Error> {
    Source::check_names(sources)?;
    crate::ctags::look_again();
    let (began, mut attempts) = (Instant::now(), 1);
    loop {
        match attempt(store, sources, edits, progress) {
            // The run found damage, and has marked it for the next writer, or another writer overtook it.
            Err(Error::Store(refscope_store::Error::NeedsRebuild)) if attempts < MOST_ATTEMPTS => attempts += 1,
            outcome => return outcome.map(|report| Report { elapsed: began.elapsed(), ..report }),
        }
    }
}

fn attempt(store: &Store, sources: &[Source], edits: Option<&Edits>, progress: &Progress) -> Result<Report, Error> {
    std::thread::scope(|scope| {
        // The store keeps this view for the later steps, and a large one takes as long as the listing.
        (!sources.is_empty()).then(|| scope.spawn(|| drop(store.live())));
        let is_needless = || sources.is_empty() && !store.needs_rebuild();
        let stranger_since = Cell::new(Instant::now());
        let gives_up = || {
            // A run of this process shows its progress, and is waited for however long it takes.
            (progress.status().phase != Phase::Idle).then(|| stranger_since.set(Instant::now()));
            progress.check_cancelled().is_err() || is_needless() || stranger_since.get().elapsed() > LONGEST_WAIT
        };
        let writer = match if edits.is_some() { store.writer_in_turn(gives_up) } else { store.writer() } {
            // A server needs no lock, and no right to write, for an index that is whole.
            Err(_) if is_needless() => return Ok(Report::default()),
            Err(cause) => return progress.check_cancelled().and(Err(cause.into())),
            Ok(writer) => writer.analysing_with(crate::ctags::analyse_with_ctags),
        };
        let outcome = Run { store, writer, edits, progress, report: Report::default() }.complete(sources);
        progress.begin(Phase::Idle, 0, 0);
        outcome
    })
}

struct Run<'a> {
    store: &'a Store,
    writer: Writer,
    edits: Option<&'a Edits>,
    progress: &'a Progress,
    report: Report,
}

/// One source on its way through a run.
struct ProjectRun<'a> {
    source: &'a Source,
    known: Stamps,
    /// Of its files on the disk. A bare repository has none.
    plan: Result<Option<Plan>, SourceError>,
    revisions: Revisions,
}

impl Run<'_> {
    fn complete(mut self, sources: &[Source]) -> Result<Report, Error> {
        self.rebuild()?;
        if !sources.is_empty() {
            let names = Vec::from_iter(sources.iter().map(|source| source.name.as_str()));
            let live = self.store.live_publications_of(&names)?;
            let mut projects = self.list(sources, &live)?;
            self.read(projects.iter_mut().filter_map(|project| project.plan.as_mut().ok()?.as_mut()).collect())?;
            self.read_revisions(&mut projects)?;
            if self.store.live_publications_of(&names)? != live {
                // What another run published while this one stood aside may be the newer.
                return Err(refscope_store::Error::NeedsRebuild.into());
            }
            let nested = self.publish(projects)?;
            self.read_history(&nested)?;
        }
        // What was published stands, so a failure here is the next run's to mend.
        match self.writer.collect_if_due() {
            Ok(collected) if collected.snapshots > 0 => {
                tracing::info!(
                    "collected {} old snapshots and {} old versions of files",
                    collected.snapshots,
                    collected.documents
                );
            }
            Ok(_) => {}
            Err(cause) => {
                tracing::warn!("old snapshots were not collected: {cause}");
                return Ok(self.report);
            }
        }
        self.writer.finish()?;
        Ok(self.report)
    }

    fn rebuild(&mut self) -> Result<(), Error> {
        let stale = self.writer.stale_documents()?;
        self.report.rebuilt = stale.iter().map(Vec::len).sum();
        self.progress.begin(Phase::Rebuilding, self.report.rebuilt as u64, 0);
        let preparer = self.writer.preparer();
        for documents in stale {
            pipeline::run(
                documents.into_iter(),
                |document| Ok(preparer.restore(document)?),
                |prepared| {
                    self.writer.add(prepared)?;
                    self.progress.advance("", 1, 0);
                    self.progress.check_cancelled()
                },
            )?;
            // The live snapshots come first, and are served from here on.
            self.writer.commit()?;
        }
        Ok(())
    }

    fn list<'a>(&mut self, sources: &'a [Source], live: &[LivePublication]) -> Result<Vec<ProjectRun<'a>>, Error> {
        let (data, progress) = (self.store.directory(), self.progress);
        progress.begin(Phase::Listing, 0, 0);
        let (mut projects, mut unlisted) = (Vec::new(), Vec::new());
        for source in sources {
            let edited = self.edits.and_then(|edits| edits.get(&source.name));
            let plan = edited.and_then(|edited| changes::plan_directory(source, &*self.store.live().ok()?, edited));
            if plan.is_some() || revisions::is_bare(source) {
                projects.push(ProjectRun {
                    plan: Ok(plan),
                    source,
                    known: Stamps::default(),
                    revisions: Revisions::default(),
                });
            } else {
                unlisted.push(source);
            }
        }
        let stamps = self.writer.stamps_of(&Vec::from_iter(unlisted.iter().map(|source| source.name.as_str())))?;
        let is_long = stamps.iter().map(Stamps::len).sum::<usize>() > MOST_FILES_LISTED_IN_TURN
            || unlisted.iter().any(|source| live.binary_search_by_key(&&source.name, |own| &own.project).is_err());
        let defaults = live.iter().filter(|live| live.revision.is_empty());
        let commits: FxHashMap<_, _> =
            defaults.filter_map(|live| Some((&live.project, live.commit.as_ref()?))).collect();
        let plan = |(source, stamps): (&'a Source, _)| {
            let last = LastRun { stamps, commit: commits.get(&source.name).and_then(|id| ObjectId::parse(id)) };
            let plan = directory::plan(source, data, &last, progress).map(Some);
            Ok(ProjectRun { plan, source, known: last.stamps, revisions: Revisions::default() })
        };
        let walk = || {
            pipeline::run(unlisted.into_iter().zip(stamps).map(|job| (0, job)), plan, |project| {
                projects.push(project);
                progress.check_cancelled()
            })
        };
        if is_long { turns::aside(&mut self.writer, progress, walk)? } else { walk() }?;
        projects.sort_by_key(|project| &project.source.name);
        Ok(projects)
    }

    fn read(&mut self, mut plans: Vec<&mut Plan>) -> Result<(), Error> {
        let mut jobs = Vec::new();
        for (index, plan) in plans.iter_mut().enumerate() {
            jobs.extend(take(&mut plan.unread).into_iter().map(|file| (file.size, (index, file))));
        }
        self.progress.begin(Phase::Reading, jobs.len() as u64, jobs.iter().map(|job| job.0).sum());
        let preparer = self.writer.preparer();
        let read = |(index, mut file)| Ok((index, directory::read(&mut file, &preparer)?, file));
        turns::run_pipeline(
            &mut self.writer,
            self.progress,
            jobs.into_iter(),
            read,
            |(index, read, file): (usize, _, _), writer| {
                self.progress.advance(&plans[index].snapshot.project, 1, file.size);
                plans[index].receive(file, read, writer)
            },
        )?;
        for plan in plans.into_iter().filter(|plan| !plan.archives.is_empty()) {
            let bytes_of = |file: &mut _| Ok(directory::bytes_of(file));
            plan.read_archives(&*self.store.live()?, &mut self.writer, self.progress, bytes_of)?;
        }
        Ok(())
    }

    fn read_revisions(&mut self, projects: &mut [ProjectRun]) -> Result<(), Error> {
        let live = self.store.live()?;
        for project in projects.iter_mut().filter(|project| project.plan.is_ok()) {
            let on_disk = project.plan.iter().flatten().next().map(|plan| &plan.stamps);
            match revisions::read(project.source, on_disk, &live, &mut self.writer, self.progress)? {
                Ok(revisions) => {
                    self.store.share_repository(&project.source.name, &project.source.directory)?;
                    project.revisions = revisions;
                }
                Err(cause) => project.plan = Err(cause),
            }
            turns::give_way(&mut self.writer, self.progress)?;
        }
        Ok(())
    }

    fn publish(&mut self, projects: Vec<ProjectRun>) -> Result<Nested, Error> {
        self.progress.begin(Phase::Publishing, 0, 0);
        let before = self.store.live()?;
        let (mut snapshots, mut stamps, mut gone, mut nested) = (Vec::new(), Vec::new(), Vec::new(), Nested::default());
        let mut exclusions = Vec::new();
        for ProjectRun { source, known, plan, revisions } in projects {
            let has_index = before.snapshot(&source.name, "").is_some();
            let mut plan = match plan.and_then(|plan| plan.map(|plan| still_there(source, plan)).transpose()) {
                Ok(plan) => plan,
                Err(SourceError::Empty(_) | SourceError::NoCommit(_)) if source.may_be_empty && !has_index => {
                    self.report.empty.push(source.name.clone());
                    continue;
                }
                Err(cause) => {
                    self.report.failures.push(Failure { project: source.name.clone(), cause, has_index });
                    continue;
                }
            };
            let metadata = plan.iter().chain(&revisions.plans).flat_map(|plan| plan.metadata_patterns.clone());
            let patterns = source.options.exclude.iter().cloned().chain(BTreeSet::from_iter(metadata));
            let is_walked = plan.as_ref().is_none_or(|plan| !plan.is_partial);
            exclusions.extend(is_walked.then(|| (&*source.name, Vec::from_iter(patterns))));
            let mounts = plan.as_mut().map(|plan| take(&mut plan.nested)).unwrap_or_default();
            nested.insert(source.name.clone(), is_walked.then_some(mounts));
            let on_disk = plan.as_mut().map(Plan::take_stamps).filter(|stamps| is_walked && *stamps != known);
            stamps.extend(on_disk.map(|stamps| (source.name.clone(), stamps)));
            let others = before.revisions_of(&source.name).iter().filter(|old| !old.revision.is_empty());
            gone.extend(others.filter(|old| !revisions.has(&old.revision)).map(|old| (&*old.project, &*old.revision)));
            stamps.extend(revisions.stamps.map(|stamps| (revisions::stamps_name(source), stamps)));

            let kept = revisions.unchanged.iter().filter_map(|revision| before.snapshot(&source.name, revision));
            let mut reports: Vec<_> = kept.map(|snapshot| unchanged(&before, snapshot)).collect();
            for plan in plan.into_iter().chain(revisions.plans) {
                reports.push(ProjectReport { notices: plan.notices, ..compare(&before, &plan.snapshot) });
                snapshots.push(plan.snapshot);
            }
            reports.sort_by(|a, b| a.revision.cmp(&b.revision));
            reports[0].notices.extend(revisions.notices);
            reports.iter_mut().for_each(|report| report.notices.sort());
            self.report.projects.extend(reports);
        }
        self.store.set_exclusions(&Vec::from_iter(exclusions.iter().map(|(name, patterns)| (*name, &patterns[..]))))?;
        self.writer.publish(snapshots, &gone)?;
        // After publishing, since a revision's stamp says that it is live.
        if !stamps.is_empty() {
            self.writer.save_stamps(stamps.iter().map(|(name, stamps)| (name.as_str(), stamps)))?;
        }
        Ok(nested)
    }

    fn read_history(&mut self, nested: &Nested) -> Result<(), Error> {
        for (project, cause) in history::update(self.store, &mut self.writer, nested, self.progress)? {
            if let Some(report) = self.report.projects.iter_mut().find(|report| report.name == project) {
                let reason = format!("its commit messages are not indexed: {cause}");
                report.notices.push(Notice { path: String::new(), reason });
            }
        }
        Ok(())
    }
}

fn unchanged(live: &View, snapshot: &Snapshot) -> ProjectReport {
    ProjectReport {
        name: snapshot.project.clone(),
        revision: snapshot.revision.clone(),
        files: snapshot.slots.len(),
        bytes: snapshot.slots.clone().map(|slot| live.file(slot).size).sum(),
        ..ProjectReport::default()
    }
}

/// A directory can vanish, or be unmounted, while it is read.
fn still_there(source: &Source, plan: Plan) -> Result<Plan, SourceError> {
    let mut entries = source.directory.read_dir().map_err(|cause| SourceError::unreadable(&source.directory, cause))?;
    if entries.next().is_none() || plan.snapshot.files.len() == plan.unreadable {
        return Err(SourceError::Empty(source.directory.clone()));
    }
    Ok(plan)
}

fn compare(before: &View, snapshot: &NewSnapshot) -> ProjectReport {
    let old = before.snapshot(&snapshot.project, &snapshot.revision);
    let (mut kept, mut same, mut next) = (0, 0, old.map_or(0, |old| old.slots.start));
    for file in &snapshot.files {
        // Files mostly come in the order of their slots.
        let is_next =
            |old: &Snapshot| next < old.slots.end && before.file(next).path[old.project.len() + 2..] == file.path;
        let find =
            |old| if is_next(old) { Some(next) } else { before.find(old, &format!("/{}/{}", old.project, file.path)) };
        if let Some(slot) = old.and_then(find) {
            next = slot + 1;
            kept += 1;
            same += usize::from(before.file(slot).content == file.content);
        }
    }
    ProjectReport {
        name: snapshot.project.clone(),
        revision: snapshot.revision.clone(),
        files: snapshot.files.len(),
        bytes: snapshot.files.iter().map(|file| file.size).sum(),
        changed: snapshot.files.len() - same,
        removed: old.map_or(0, |old| old.slots.len()) - kept,
        notices: Vec::new(),
    }
}
