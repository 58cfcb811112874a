//! Takes a project's branches and tags, and all of a bare repository, straight from git.

use std::collections::BTreeMap;
use std::path::PathBuf;

use globset::GlobBuilder;
use refscope_store::{Content, NewSnapshot, Snapshot, Stamp, Stamps, View, Writer};
use refscope_syntax::{Attributes, CheckoutAttributes};
use refscope_vcs::{Entry, EntryKind, ObjectId, Ref, RefKind, Repository};
use rustc_hash::FxHashMap;

use crate::languages::Rules;
use crate::plan::{Plan, Unread};
use crate::stamps::{plain_key, stamp_of};
use crate::{Error, Exclusions, Notice, Phase, Progress, Source, SourceError, changes, turns, vcs_metadata};
use crate::{ctags, git_rules};

/// Each revision is a whole list of files in a server's memory.
const MOST_REVISIONS: usize = 200;
/// Raise this when a commit yields other files than before, so that revisions that have not moved are listed again.
const LISTING_RULES: u32 = 2;

/// What git holds of one project.
#[derive(Default)]
pub(crate) struct Revisions {
    /// The revisions that are to be published.
    pub(crate) plans: Vec<Plan>,
    /// Those that are live already, and have not moved.
    pub(crate) unchanged: Vec<String>,
    pub(crate) notices: Vec<Notice>,
    /// To be saved under [`stamps_name`] once the plans are published, if they differ from the stored ones.
    pub(crate) stamps: Option<Stamps>,
}

impl Revisions {
    pub(crate) fn has(&self, revision: &str) -> bool {
        let planned = self.plans.iter().map(|plan| &plan.snapshot.revision);
        planned.chain(&self.unchanged).any(|name| name == revision)
    }
}

/// No project's name holds a slash.
pub(crate) fn stamps_name(source: &Source) -> String {
    format!("{}/git", source.name)
}

/// Whether the project has no files on the disk.
pub(crate) fn is_bare(source: &Source) -> bool {
    Repository::at(&source.directory).is_some_and(|repository| repository.is_bare())
}

/// Reads what is new in each wanted revision. A repository that was listed as bare has nothing `on_disk`. The inner
/// error is this project's alone.
pub(crate) fn read(
    source: &Source,
    on_disk: Option<&Stamps>,
    live: &View,
    writer: &mut Writer,
    progress: &Progress,
) -> Result<Result<Revisions, SourceError>, Error> {
    if source.options.refs.is_empty() && on_disk.is_some() {
        return Ok(Ok(Revisions::default()));
    }
    match read_all(source, on_disk, live, writer, progress) {
        Err(Error::Source(cause)) => Ok(Err(cause)),
        outcome => outcome.map(Ok),
    }
}

impl From<refscope_vcs::Error> for Error {
    fn from(cause: refscope_vcs::Error) -> Self {
        SourceError::Git(cause).into()
    }
}

fn read_all(
    source: &Source,
    mut on_disk: Option<&Stamps>,
    live: &View,
    writer: &mut Writer,
    progress: &Progress,
) -> Result<Revisions, Error> {
    let mut revisions = Revisions::default();
    let root = source.directory.canonicalize().map_err(|cause| SourceError::unreadable(&source.directory, cause))?;
    let repository = Repository::around(&root).map(Repository::for_indexing);
    if on_disk.is_none() && !repository.as_ref().is_some_and(Repository::is_bare) {
        return Err(SourceError::Empty(source.directory.clone()).into());
    }
    let Some(repository) = repository else {
        let reason = "it has no branches or tags to index, since it is not in a git repository";
        revisions.notices.push(notice(reason.into()));
        return Ok(revisions);
    };
    let refs = if source.options.refs.is_empty() { Vec::new() } else { repository.refs()? };
    let mut wanted = choose(&refs, &source.options.refs, &mut revisions.notices)?;
    if on_disk.is_none() {
        let head = repository.head()?.ok_or_else(|| SourceError::NoCommit(source.directory.clone()))?;
        wanted.insert(String::new(), head);
    }
    let stored = writer.stamps(&stamps_name(source))?;
    let exclusions = Exclusions::new(&source.options.exclude)?;
    let attributes = git_rules::attributes_towards(&root, [].into_iter());
    let root = writer.recorded_source(&root);
    let options = Rules::new(&source.options, &attributes)?.stamp.with(ctags::stamp());
    let options = options.and(format!("{LISTING_RULES} {}", root.display()).as_bytes());
    let mut reading =
        Reading { source, repository, exclusions, attributes, root, known: stored.clone(), writer, progress };
    let (mut used, mut unlisted) = (Stamps::default(), Vec::new());
    for (revision, commit) in wanted {
        // It stands for the revision as a whole, and lets a later run skip even the listing.
        let whole_at = |commit: &str| options.and(revision.as_bytes()).and(commit.as_bytes());
        let whole = whole_at(commit.as_str());
        let old = live.snapshot(&source.name, &revision);
        let old = old.filter(|old| old.commit.as_deref().is_some_and(|commit| stored.contains_key(&whole_at(commit))));
        if let Some(current) = old.filter(|old| old.commit.as_deref() == Some(commit.as_str())) {
            revisions.unchanged.push(revision);
            unlisted.push(current.slots.clone());
            used.extend(stored.get_key_value(&whole));
            continue;
        }
        let (plan, entries) = match old.and_then(|old| reading.list_changes(live, old, &commit)) {
            Some(listed) => {
                unlisted.extend(old.map(|old| old.slots.clone()));
                listed
            }
            None => {
                on_disk.take().map(|on_disk| reading.learn_from_checkout(on_disk)).transpose()?;
                reading.list(revision, &commit)?
            }
        };
        let plan = reading.read(plan, entries, &commit, live)?;
        reading.known.extend(&plan.stamps);
        used.extend(&plan.stamps);
        // Every run stores the patterns afresh, so a revision that has some must be listed by every run.
        used.extend(plan.remember(whole).filter(|_| plan.metadata_patterns.is_empty()));
        if !plan.snapshot.files.is_empty() {
            revisions.plans.push(plan);
        } else if plan.snapshot.revision.is_empty() {
            return Err(SourceError::Empty(source.directory.clone()).into());
        } else {
            revisions.notices.push(notice(format!("`{}` is left out: it has no files here", plan.snapshot.revision)));
        }
    }
    // The files that were not listed keep their stamps.
    let unlisted = unlisted.into_iter().flatten();
    let documents: rustc_hash::FxHashSet<_> = unlisted.filter_map(|slot| live.file(slot).document()).collect();
    let blobs = stored.iter().filter(|(_, document)| documents.contains(document));
    used.extend(blobs);
    revisions.stamps = (used != stored).then_some(used);
    Ok(revisions)
}

fn notice(reason: String) -> Notice {
    Notice { path: String::new(), reason }
}

/// The refs that the patterns match, by name. A remote's branch also answers to its name without the remote.
fn choose(
    refs: &[Ref],
    patterns: &[String],
    notices: &mut Vec<Notice>,
) -> Result<BTreeMap<String, ObjectId>, SourceError> {
    let mut chosen = BTreeMap::new();
    for pattern in patterns {
        let (kind, short) = RefKind::split(pattern).map_or((None, &**pattern), |(kind, short)| (Some(kind), short));
        let glob =
            GlobBuilder::new(short).build().map_err(|cause| SourceError::BadRefs(cause.to_string()))?.compile_matcher();
        let mut matches_any = false;
        for found in refs.iter().filter(|found| kind.is_none_or(|kind| kind == found.kind)) {
            let local =
                found.name.split_once('/').filter(|_| found.kind == RefKind::RemoteBranch).map(|(_, name)| name);
            if let Some(name) =
                local.into_iter().chain([found.name.as_str()]).find(|name| *name == short || glob.is_match(name))
            {
                chosen.entry(name.to_owned()).or_insert_with(|| found.commit.clone());
                matches_any = true;
            }
        }
        notices.extend((!matches_any).then(|| notice(format!("no branch or tag matches `{pattern}`"))));
    }
    if chosen.len() > MOST_REVISIONS {
        return Err(SourceError::BadRefs(format!("{} match, and the limit is {MOST_REVISIONS}", chosen.len())));
    }
    Ok(chosen)
}

struct Reading<'a> {
    source: &'a Source,
    repository: Repository,
    exclusions: Exclusions,
    attributes: Vec<CheckoutAttributes>,
    root: PathBuf,
    /// Grows with each revision, so the next reads only its differences.
    known: Stamps,
    writer: &'a mut Writer,
    progress: &'a Progress,
}

/// With the size in it, a file that git converted as it checked it out does not pass for its blob.
fn blob_stamp(path: &str, blob: &ObjectId, size: u64) -> Stamp {
    Stamp::of(&[path.as_bytes(), blob.as_str().as_bytes(), &size.to_le_bytes()])
}

impl Reading<'_> {
    /// A file that was indexed with the metadata that git remembers holds the blob that git remembers. So even the first
    /// branch is read only where it differs from the checkout.
    fn learn_from_checkout(&mut self, on_disk: &Stamps) -> Result<(), Error> {
        for file in self.repository.staged_files()? {
            let stamp = stamp_of(&self.root.join(&file.path), file.times, file.size, file.inode);
            self.known.extend(
                on_disk
                    .get(&plain_key(stamp))
                    .map(|&document| (plain_key(blob_stamp(&file.path, &file.id, file.size)), document)),
            );
        }
        Ok(())
    }

    /// As [`Self::list`], with only the entries that differ from those of `old`.
    fn list_changes(&self, live: &View, old: &Snapshot, commit: &ObjectId) -> Option<(Plan, Vec<Entry>)> {
        let changed = changes::between(&self.repository, old.commit.as_deref()?, commit)?;
        let mut plan = changes::plan_rest(self.source, live, old, &changed)?;
        plan.snapshot.commit = Some(commit.to_string());
        let mut entries =
            self.repository.files_among(commit, &Vec::from_iter(changed.iter().map(String::as_str))).ok()?;
        entries.retain(|entry| changed.contains(&entry.path) && !self.exclusions.hides(&entry.path, false));
        Some((plan, entries))
    }

    /// A plan with no file yet, and the entries that it is to have.
    fn list(&self, revision: String, commit: &ObjectId) -> Result<(Plan, Vec<Entry>), Error> {
        let (project, source) = (self.source.name.clone(), Some(self.root.clone()));
        let snapshot = NewSnapshot { project, revision, commit: Some(commit.to_string()), source, files: Vec::new() };
        let mut entries = self.repository.files(commit)?;
        entries.retain(|entry| !self.exclusions.hides(&entry.path, false));
        let directories = vcs_metadata::directories_in(&self.repository, &entries);
        let metadata = Exclusions::new(&Vec::from_iter(directories.iter().map(|directory| directory.pattern())))?;
        entries.retain(|entry| !metadata.hides(&entry.path, false));
        let mut rules = Rules::new(&self.source.options, &self.attributes)?;
        let is_regular = |kind| !matches!(kind, EntryKind::Link | EntryKind::Submodule);
        for entry in entries.iter().filter(|entry| Attributes::is_file(&entry.path) && is_regular(entry.kind)) {
            rules.add_attributes(&entry.path, entry.size, || self.repository.blobs(&[&entry.id]).ok()?.next()?.ok());
        }
        let mut plan = Plan::new(snapshot, rules);
        plan.note_metadata(directories);
        Ok((plan, entries))
    }

    fn read(&mut self, mut plan: Plan, entries: Vec<Entry>, commit: &ObjectId, live: &View) -> Result<Plan, Error> {
        let (modified, max_size) = (self.repository.commit_time(commit)?, self.source.options.max_file_size);
        let (mut blobs, mut links) = (FxHashMap::default(), Vec::new());
        for entry in entries {
            let is_odd = entry.path.split('/').any(|name| matches!(name, "" | "." | ".."));
            let refusal = match entry.kind {
                EntryKind::Submodule => Some("it is a submodule, whose files are in another repository"),
                _ if is_odd || blobs.contains_key(&entry.path) => {
                    Some("its name cannot be a path, or reads as another's")
                }
                _ => None,
            };
            if let Some(why) = refusal {
                plan.notices.push(Notice { path: entry.path, reason: format!("left out: {why}") });
                continue;
            }
            let stamp = Some(blob_stamp(&entry.path, &entry.id, entry.size));
            blobs.insert(entry.path.clone(), entry.id);
            let file = Unread { size: entry.size, stamp, ..Unread::bare(entry.path, modified, max_size) };
            if entry.kind == EntryKind::Link && file.size <= max_size.as_u64() {
                links.push(file);
            } else {
                plan.consider(file, &self.known);
            }
        }
        let ids = |files: &[Unread]| files.iter().map(|file| &blobs[&file.path]).collect::<Vec<_>>();
        for (target, link) in self.repository.blobs(&ids(&links))?.zip(links) {
            plan.settle(link, Content::Link(String::from_utf8_lossy(&target?).into()));
        }

        let unread = std::mem::take(&mut plan.unread);
        self.progress.begin(Phase::Reading, unread.len() as u64, unread.iter().map(|file| file.size).sum());
        // A failure of git ends the supply and not the pipeline, since other projects may rely on what is prepared.
        let mut failure = None;
        let contents = self.repository.blobs(&ids(&unread))?;
        let contents = contents.map_while(|bytes| bytes.map_err(|cause| failure = Some(cause)).ok()).fuse();
        let jobs = contents.zip(unread).map(|(bytes, file)| (file.size, (file, bytes)));
        let preparer = self.writer.preparer();
        let prepare = |(file, bytes): (Unread, Vec<u8>)| Ok((file.prepare(&preparer, &bytes)?, file));
        turns::run_pipeline(self.writer, self.progress, jobs, prepare, |(read, file), writer| {
            self.progress.advance(&self.source.name, 1, file.size);
            plan.receive(file, read, writer)
        })?;
        if let Some(cause) = failure {
            return Err(cause.into());
        }
        let bytes_of = |file: &mut Unread| match self.repository.blobs(&[&blobs[&file.path]])?.next() {
            Some(bytes) => Ok(Ok(bytes?)),
            None => Ok(Err(std::io::ErrorKind::UnexpectedEof.into())),
        };
        plan.read_archives(live, self.writer, self.progress, bytes_of)?;
        Ok(plan)
    }
}
