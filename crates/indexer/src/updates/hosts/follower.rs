//! Brings the record in line with one code host: adds, renames and removes projects, and keeps their readers.
//!
//! A project is removed only after a whole listing, and only if the host then denies it when asked for it alone.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use refscope_forge::{Error as HostError, Host, Repository};
use refscope_store::{Hosted, Store};
use refscope_vcs::Remote;

use super::Forge;
use super::readers::Readers;
use crate::Source;

/// For the turn to write, which a renaming needs.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Why the record may be behind the host. It names no repository.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("cannot list `{0}`: {1}")]
    Listing(String, HostError),
    #[error(transparent)]
    Host(#[from] HostError),
    #[error(transparent)]
    Store(#[from] refscope_store::Error),
}

impl Fault {
    /// How long the host must be left alone.
    pub(super) fn pause(&self) -> Option<Duration> {
        match self {
            Self::Listing(_, HostError::RateLimited(pause)) | Self::Host(HostError::RateLimited(pause)) => Some(*pause),
            _ => None,
        }
    }
}

/// What the updater has yet to learn.
#[derive(Default)]
pub(super) struct News {
    /// Whether a project has come, gone, or got another name or address.
    pub(super) has_moves: bool,
    /// The other projects that may have something to fetch.
    pub(super) pushed: BTreeSet<String>,
}

pub(super) struct Follower {
    pub(super) forge: Arc<Forge>,
    pub(super) news: News,
    /// Set when new settings take over. Writing holds it, so that an answer that comes late cannot undo them.
    pub(super) is_retired: Arc<Mutex<bool>>,
    host: Host,
    store: Store,
    readers: Readers,
    /// Says whether a directory that is not indexed yet will have a name.
    is_reserved: Box<dyn Fn(&str) -> bool + Send>,
    /// The repositories for which both names are taken.
    nameless: BTreeSet<i64>,
    /// How many projects it had at the last listing, and how many of those are for their readers.
    pub(super) counts: (usize, usize),
}

impl Follower {
    pub(super) fn new(
        forge: Arc<Forge>,
        store: &Store,
        is_reserved: impl Fn(&str) -> bool + Send + 'static,
    ) -> Result<Self, Fault> {
        Ok(Self {
            host: forge.connect()?,
            forge,
            news: News::default(),
            is_retired: Arc::default(),
            store: store.clone(),
            readers: Readers::default(),
            is_reserved: Box::new(is_reserved),
            nameless: BTreeSet::new(),
            counts: (0, 0),
        })
    }

    fn write(&self, work: impl FnOnce(&Store) -> refscope_store::Result<()>) -> Result<(), Fault> {
        let is_retired = self.is_retired.lock();
        if *is_retired { Ok(()) } else { Ok(work(&self.store)?) }
    }

    /// Lists every organisation, and queues the asking for readers.
    pub(super) fn list(&mut self) -> Result<(), Fault> {
        let forge = self.forge.clone();
        let (mut listed, mut doubtful, mut fault) = (BTreeMap::new(), Vec::new(), None);
        self.host.forget_memberships();
        for organisation in &forge.organisations {
            let mut found = Vec::new();
            match self.host.list(organisation, &mut found) {
                Ok(()) => listed.extend(found.into_iter().map(|repository| (repository.id, repository))),
                Err(cause) => {
                    doubtful.extend(found);
                    // A limit comes first, since it says when to try again.
                    let own = Fault::Listing(organisation.clone(), cause);
                    fault = if own.pause().is_some() { Some(own) } else { fault.or(Some(own)) };
                }
            }
        }
        let all = self.store.all_hosted()?;
        let known = BTreeMap::from_iter(all.iter().filter(|own| forge.is_host_of(own)).map(|own| (own.host_id, own)));
        // Of a partial list, only what closes a project counts.
        let closes = |repository: &Repository| {
            let old = *known.get(&repository.id)?;
            let new = forge.describe(old.clone(), repository);
            let openness = |own: &Hosted| (own.allow.is_none(), !own.admits_readers);
            (openness(&new) < openness(old)).then_some(old)
        };
        let closing = doubtful.iter().filter_map(|repository| Some((closes(repository)?, repository)));
        let present = listed.values().filter_map(|repository| Some((*known.get(&repository.id)?, repository)));
        let mut kept = self.update(present.chain(closing))?;

        let outcome = fault.map_or_else(|| self.remove_the_rest(&all, &listed), Err);
        if outcome.is_ok() {
            self.nameless.retain(|id| listed.get(id).is_some_and(|repository| forge.wants(repository)));
        }
        kept.retain(|(_, repository)| forge.wants(repository));
        let new = listed.values().filter(|repository| !known.contains_key(&repository.id) && forge.wants(repository));
        let renamed = self.rename(kept.iter().map(|own| &own.0));
        kept.extend(self.add(new)?);
        // New ones go to the front, and so end up in the order in which they were added.
        kept.into_iter().rev().for_each(|(hosted, repository)| self.queue_readers(&hosted, repository, false));

        let all = self.store.all_hosted()?;
        let own = || all.iter().filter(|own| own.forge == forge.name);
        self.counts = (own().count(), own().filter(|own| own.admits_readers).count());
        self.readers.keep_only(&own().filter(|own| own.admits_readers).map(|own| own.id).collect());
        self.delete_spare_mirrors(&all);
        outcome.and(renamed)
    }

    /// Asks about one repository. Answers `false` if it seems to be gone, which only a listing may settle.
    pub(super) fn look_at(&mut self, id: i64, path: &str, is_push: bool) -> Result<bool, Fault> {
        let known = self.store.hosted_at(self.forge.address.url(), id)?;
        if known.is_none() && !self.forge.has_organisation_of(path) {
            return Ok(true);
        }
        let found = self.host.find(id, path)?;
        let is_wanted = |found: &Repository| self.forge.has_organisation_of(&found.path) && self.forge.wants(found);
        let Some(found) = found.filter(is_wanted) else { return Ok(known.is_none()) };
        let own = match &known {
            Some(known) => self.update([(known, &found)].into_iter())?,
            None => self.add([&found].into_iter())?,
        };
        for (hosted, repository) in own {
            let has_moved = known.as_ref().is_none_or(|old| old.details.path != hosted.details.path);
            (is_push && !has_moved).then(|| self.news.pushed.insert(hosted.project.clone()));
            if !is_push || known.as_ref().is_none_or(|old| !old.admits_readers) {
                self.queue_readers(&hosted, repository, true);
            }
            self.rename([&hosted].into_iter())?;
        }
        Ok(true)
    }

    /// Saves what has changed. Gives each as it now is, less those that belong to another forge.
    fn update<'a, 'r>(
        &mut self,
        pairs: impl Iterator<Item = (&'a Hosted, &'r Repository)>,
    ) -> Result<Vec<(Hosted, &'r Repository)>, Fault> {
        let (forge, mut own, mut changed) = (&self.forge, Vec::new(), Vec::new());
        for (old, repository) in
            pairs.filter(|(old, _)| old.forge == forge.name || !forge.site.forges.contains(&old.forge))
        {
            let new = forge.describe(old.clone(), repository);
            let place = |own: &Hosted| (own.forge.clone(), own.details.path.clone(), own.details.ssh_url.clone());
            if place(old) != place(&new) {
                self.news.has_moves = true;
            } else if old.details.stamp != new.details.stamp {
                self.news.pushed.insert(new.project.clone());
            }
            changed.extend((*old != new).then(|| new.clone()));
            own.push((new, repository));
        }
        self.write(|store| store.save_hosted(&changed)).map(|()| own)
    }

    fn remove_the_rest(&mut self, all: &[Hosted], listed: &BTreeMap<i64, Repository>) -> Result<(), Fault> {
        let (forge, mut gone, mut outcome) = (self.forge.clone(), Vec::new(), Ok(()));
        for hosted in all.iter().filter(|own| own.forge == forge.name) {
            let is_wanted = match listed.get(&hosted.host_id) {
                _ if !forge.is_host_of(hosted) => false,
                Some(repository) => forge.wants(repository),
                // Pages shift when a repository is deleted while they are read.
                None => match self.host.find(hosted.host_id, &hosted.details.path) {
                    Ok(Some(found)) if forge.has_organisation_of(&found.path) && forge.wants(&found) => {
                        for (hosted, repository) in self.update([(hosted, &found)].into_iter())? {
                            self.queue_readers(&hosted, repository, false);
                        }
                        true
                    }
                    Ok(_) | Err(HostError::Forbidden(_)) => false,
                    Err(cause) => {
                        outcome = Err(cause.into());
                        break;
                    }
                },
            };
            gone.extend((!is_wanted).then_some(hosted));
        }
        self.write(|store| store.remove_hosted(&Vec::from_iter(gone.iter().map(|own| own.id))))?;
        for hosted in gone {
            tracing::info!("project `{}` was removed: {} no longer gives it", hosted.project, forge.name);
            self.news.has_moves = true;
        }
        outcome
    }

    fn is_usable(&self, name: &str) -> bool {
        Source::new(name, "").is_ok() && !self.forge.site.projects.contains(name) && !(self.is_reserved)(name)
    }

    fn is_free(&self, name: &str) -> Result<bool, Fault> {
        Ok(self.is_usable(name) && !self.store.has_project(name)?)
    }

    /// Renames the projects whose names no longer fit. One may need the name that another gives up.
    fn rename<'a>(&mut self, own: impl Iterator<Item = &'a Hosted>) -> Result<(), Fault> {
        let with_names = own.map(|hosted| (hosted.project.clone(), self.forge.names_for(&hosted.details.path)));
        let mut pending = Vec::from_iter(with_names.filter(|(name, names)| !names.contains(name)));
        let mut choice = 0;
        while !pending.is_empty() && choice < 2 {
            let mut free = pending.iter().map(|(_, names)| self.is_free(&names[choice])).enumerate();
            let Some(index) = free.find_map(|(index, is_free)| is_free.map(|own| own.then_some(index)).transpose())
            else {
                choice += 1;
                continue;
            };
            let ((old, names), asked) = (pending.swap_remove(index?), Instant::now());
            let mut writer = self.store.writer_in_turn(|| asked.elapsed() > LONGEST_WAIT)?;
            self.write(|_| writer.rename_project(&old, &names[choice]))?;
            self.news.has_moves = true;
            tracing::info!("project `{old}` is now `{}`, as at {}", names[choice], self.forge.name);
            writer.finish()?;
            // Where two swap names, one stands aside under its second until the other has moved.
            pending.extend((choice == 1).then(|| (names[1].clone(), names)));
            choice = 0;
        }
        for (name, [wanted, _]) in pending.iter().filter(|(name, names)| !names.contains(name)) {
            tracing::warn!("project `{name}` keeps its name, since another has the name `{wanted}`");
        }
        Ok(())
    }

    fn add<'r>(&mut self, new: impl Iterator<Item = &'r Repository>) -> Result<Vec<(Hosted, &'r Repository)>, Fault> {
        let (mut named, mut taken) = (Vec::new(), BTreeSet::new());
        for repository in new {
            let mut hosted = self.forge.describe(Hosted::default(), repository);
            for name in self.forge.names_for(&repository.path).into_iter().rev() {
                if !taken.contains(&name) && (self.is_free(&name)? || self.was_mirrored_as(&name, repository)) {
                    hosted.project = name;
                }
            }
            if !hosted.project.is_empty() {
                self.nameless.remove(&repository.id);
                taken.insert(hosted.project.clone());
                named.push((hosted, repository));
            } else if self.nameless.insert(repository.id) {
                tracing::warn!("{} is left out, since other projects have its names; set `prefix`", repository.path);
            }
        }
        self.write(|store| store.save_hosted(&Vec::from_iter(named.iter().map(|own| own.0.clone()))))?;
        self.news.has_moves |= !named.is_empty();
        let saved = |(hosted, repository): (Hosted, _)| {
            Some(self.store.hosted_at(&hosted.host, hosted.host_id).transpose()?.map(|saved| (saved, repository)))
        };
        Ok(named.into_iter().filter_map(saved).collect::<Result<_, _>>()?)
    }

    /// Whether a `[[project]]` that is no longer in the file mirrored this very repository. It then carries on.
    fn was_mirrored_as(&self, name: &str, repository: &Repository) -> bool {
        let is_cluster = self.store.is_cluster();
        let mirror = Source::mirror_directory(name, if is_cluster { "".as_ref() } else { self.store.directory() });
        let origin = || if is_cluster { self.store.jobs().origin(name).ok()? } else { Remote::origin_of(&mirror) };
        let is_from_there = |live: &refscope_store::LivePublication| live.source.as_deref() == mirror.to_str();
        self.is_usable(name)
            && origin().is_some_and(|url| self.forge.leads_to(&url, repository))
            && self.store.live_publications_of(&[name]).is_ok_and(|live| live.iter().all(is_from_there))
    }

    /// A fetch that was under way can bring a mirror back, so this is done at every listing.
    fn delete_spare_mirrors(&self, all: &[Hosted]) {
        let in_use = BTreeSet::from_iter(all.iter().map(|own| own.id));
        for entry in self.store.hosted_mirrors().read_dir().into_iter().flatten().flatten() {
            let id = entry.file_name().to_str().and_then(|name| name.split('.').next()?.parse().ok());
            // Another forge may have added it since.
            if id.is_some_and(|id| !in_use.contains(&id) && matches!(self.store.hosted(id), Ok(None)))
                && let Err(cause) = std::fs::remove_dir_all(entry.path())
            {
                tracing::warn!("cannot delete the mirror {}: {cause}", entry.path().display());
            }
        }
    }

    fn queue_readers(&mut self, hosted: &Hosted, repository: &Repository, is_urgent: bool) {
        if hosted.admits_readers && self.forge.site.has_sign_in {
            self.readers.queue(hosted, repository, is_urgent);
        }
    }

    /// How many repositories wait for [`Self::ask_for_readers`].
    pub(super) fn unasked(&self) -> usize {
        self.readers.unasked()
    }

    pub(super) fn awaits_first_answers(&self) -> bool {
        self.readers.awaits_first_answers()
    }

    /// Asks who may read the next repository, if there is one.
    pub(super) fn ask_for_readers(&mut self) -> Result<(), Fault> {
        let outcome = self.readers.ask_next(&mut self.host, &self.forge);
        let answers = self.readers.take_answers(outcome.is_err());
        self.write(|store| store.set_readers(&answers))?;
        Ok(outcome?)
    }

    /// What an administrator should know, beside a fault. The log names the repositories.
    pub(super) fn notices(&self) -> Vec<String> {
        let closed = if self.forge.site.has_sign_in { 0 } else { self.counts.1 };
        let mut notices = self.readers.notices();
        notices.extend((closed > 0).then(|| {
            format!("Repositories that are not public are closed to all, since nobody can sign in: {closed}. Add [auth], or set `follow_permissions = false`.")
        }));
        notices.extend((!self.nameless.is_empty()).then(|| {
            format!(
                "Repositories left out, since other projects have their names: {}. Set `prefix`.",
                self.nameless.len()
            )
        }));
        notices
    }
}
