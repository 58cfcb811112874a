//! The steps of one run: rebuild what is derived, list, read, publish.

use std::time::Instant;

use refscope_store::{NewSnapshot, Stamps, Store, View, Writer};

use crate::plan::Plan;
use crate::{Error, Failure, Phase, Progress, ProjectReport, Report, Source, SourceError, directory, pipeline};

/// Indexes `sources` and publishes them together. Other projects in `store` stay as they are.
///
/// A project that fails keeps its index, and is among the report's failures; the rest go ahead. Derived data that is
/// missing or damaged is rebuilt first, even with no source. The store is locked only during the call.
pub fn index(store: &Store, sources: &[Source], progress: &Progress) -> Result<Report, Error> {
    let began = Instant::now();
    Source::check_names(sources)?;
    let writer = match store.writer() {
        // A server needs no lock, and no right to write, for an index that is whole.
        Err(_) if sources.is_empty() && !store.needs_rebuild() => return Ok(Report::default()),
        writer => writer?,
    };
    let outcome = Run { store, writer, progress, report: Report::default() }.complete(sources);
    progress.begin(Phase::Idle, 0, 0);
    Ok(Report { elapsed: began.elapsed(), ..outcome? })
}

struct Run<'a> {
    store: &'a Store,
    writer: Writer,
    progress: &'a Progress,
    report: Report,
}

/// One source on its way through a run.
struct Project<'a> {
    source: &'a Source,
    known: Stamps,
    plan: Result<Plan, SourceError>,
}

impl Run<'_> {
    fn complete(mut self, sources: &[Source]) -> Result<Report, Error> {
        self.rebuild()?;
        if !sources.is_empty() {
            let mut projects = self.list(sources)?;
            self.read(projects.iter_mut().filter_map(|project| project.plan.as_mut().ok()).collect())?;
            self.publish(projects)?;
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
            let jobs = documents.into_iter().map(|document| (RESTORED_BYTES, document));
            pipeline::run(
                jobs,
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

    fn list<'a>(&self, sources: &'a [Source]) -> Result<Vec<Project<'a>>, Error> {
        let (data, progress) = (self.store.directory(), self.progress);
        progress.begin(Phase::Listing, 0, 0);
        let stamps = sources.iter().map(|source| self.writer.stamps(&source.name)).collect::<Result<Vec<_>, _>>()?;
        let plan =
            |(source, known)| Ok(Project { plan: directory::plan(source, data, &known, progress), source, known });
        let mut projects = Vec::new();
        pipeline::run(sources.iter().zip(stamps).map(|job| (0, job)), plan, |project| {
            projects.push(project);
            progress.check_cancelled()
        })?;
        projects.sort_by_key(|project| &project.source.name);
        Ok(projects)
    }

    fn read(&mut self, mut plans: Vec<&mut Plan>) -> Result<(), Error> {
        let mut jobs = Vec::new();
        for (index, plan) in plans.iter_mut().enumerate() {
            jobs.extend(std::mem::take(&mut plan.unread).into_iter().map(|file| (file.size, (index, file))));
        }
        self.progress.begin(Phase::Reading, jobs.len() as u64, jobs.iter().map(|job| job.0).sum());
        let preparer = self.writer.preparer();
        let read = |(index, file)| Ok((index, directory::read(&file, &preparer)?, file));
        pipeline::run(jobs.into_iter(), read, |(index, read, file): (usize, _, _)| {
            self.progress.advance(&plans[index].snapshot.project, 1, file.size);
            plans[index].receive(file, read, &mut self.writer)?;
            self.progress.check_cancelled()
        })
    }

    fn publish(&mut self, projects: Vec<Project>) -> Result<(), Error> {
        self.progress.begin(Phase::Publishing, 0, 0);
        let before = self.store.live()?;
        let (mut snapshots, mut stamps) = (Vec::new(), Vec::new());
        for Project { source, known, plan } in projects {
            let has_index = before.snapshot(&source.name, "").is_some();
            match plan.and_then(|plan| still_there(source, plan)) {
                Ok(mut plan) => {
                    plan.notices.sort();
                    self.report
                        .projects
                        .push(ProjectReport { notices: plan.notices, ..compare(&before, &plan.snapshot) });
                    stamps.extend((plan.stamps != known).then_some((source.name.as_str(), plan.stamps)));
                    snapshots.push(plan.snapshot);
                }
                Err(SourceError::Empty(_)) if source.may_be_empty && !has_index => {
                    self.report.empty.push(source.name.clone())
                }
                Err(cause) => self.report.failures.push(Failure { project: source.name.clone(), cause, has_index }),
            }
        }
        if !stamps.is_empty() {
            self.writer.save_stamps(stamps.iter().map(|(name, stamps)| (*name, stamps)))?;
        }
        self.writer.publish(snapshots)?;
        Ok(())
    }
}

/// What a stored document is taken to weigh, its size being unknown until it is read.
const RESTORED_BYTES: u64 = 128 << 10;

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
    let (mut kept, mut same) = (0, 0);
    for file in &snapshot.files {
        if let Some(slot) = old.and_then(|old| before.find(old, &format!("/{}/{}", snapshot.project, file.path))) {
            kept += 1;
            same += usize::from(before.file(slot).content == file.content);
        }
    }
    ProjectReport {
        name: snapshot.project.clone(),
        files: snapshot.files.len(),
        bytes: snapshot.files.iter().map(|file| file.size).sum(),
        changed: snapshot.files.len() - same,
        removed: old.map_or(0, |old| old.slots.len()) - kept,
        notices: Vec::new(),
    }
}
