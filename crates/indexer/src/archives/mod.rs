//! Makes each member of an archive a file of the project, at a path such as `kit.zip!/src/a.c`.

#[cfg(test)]
mod tests;
mod unpack;

use std::ops::ControlFlow;
use std::sync::mpsc;
use std::thread;

use refscope_store::{Content, NewFile, NewSnapshot, View, Writer};
use refscope_syntax::LfsPointer;
use rustc_hash::FxHashSet;
use unpack::{Format, Limits, Member};

use crate::plan::{Plan, Read, Unread};
use crate::{Error, Notice, Progress, turns};

/// What follows an archive's path in those of its members.
pub const MEMBERS: &str = "!/";
/// The name of the skipped file that stands for the members that could not be read.
pub const UNREAD_MEMBERS: &str = "(not indexed)";

pub(crate) fn is_archive(path: &str) -> bool {
    Format::of(path).is_some()
}

impl Plan {
    /// Settles the archives that were [considered](Self::consider). `bytes_of` is asked only for those that changed.
    pub(crate) fn read_archives(
        &mut self,
        live: &View,
        writer: &mut Writer,
        progress: &Progress,
        mut bytes_of: impl FnMut(&mut Unread) -> Result<std::io::Result<Vec<u8>>, Error>,
    ) -> Result<(), Error> {
        let archives = std::mem::take(&mut self.archives);
        let paths = self.snapshot.files.iter().map(|file| &file.path).chain(archives.iter().map(|own| &own.0.path));
        let directories = paths
            .filter(|_| !archives.is_empty())
            .flat_map(|path| path.match_indices(MEMBERS).map(|(end, _)| &path[..end]));
        let taken = FxHashSet::from_iter(directories.map(str::to_owned));
        for (mut file, known) in archives {
            let is_taken = taken.contains(&file.path);
            if let Some(content) = known.filter(|content| !is_taken && self.keep_members(&file, content, live)) {
                self.settle_known(file, content);
                continue;
            }
            let bytes = match bytes_of(&mut file)? {
                Ok(bytes) if bytes.len() as u64 > file.max_size.as_u64() => Err(Read::TooLarge),
                outcome => outcome.map_err(Read::Failed),
            };
            match bytes {
                Ok(bytes) => self.read_archive(file, &bytes, is_taken, writer, progress)?,
                Err(read) => self.receive(file, read, writer)?,
            }
        }
        Ok(())
    }

    /// Takes over the members of an archive that the live snapshot has as it is.
    fn keep_members(&mut self, file: &Unread, content: &Content, live: &View) -> bool {
        let NewSnapshot { project, revision, .. } = &self.snapshot;
        let path = format!("/{project}/{}", file.path);
        let is_same = |old: &&_| live.find(old, &path).is_some_and(|slot| live.file(slot).content == *content);
        let Some(old) = live.snapshot(project, revision).filter(is_same) else { return false };
        let members = live.files_in(live.slots_under(old, &(path.clone() + MEMBERS)));
        let kept = members.iter().map(|member| NewFile {
            path: member.path[project.len() + 2..].to_owned(),
            size: member.size,
            modified: member.modified,
            content: member.content.clone(),
        });
        self.snapshot.files.extend(Vec::from_iter(kept));
        true
    }

    fn read_archive(
        &mut self,
        file: Unread,
        bytes: &[u8],
        is_taken: bool,
        writer: &mut Writer,
        progress: &Progress,
    ) -> Result<(), Error> {
        let first_member = self.snapshot.files.len();
        if is_taken {
            let reason = "its members are not indexed: a directory has the name that they would be under".into();
            self.notices.push(Notice { path: file.path.clone(), reason });
        } else if !bytes.is_empty() && LfsPointer::parse(bytes).is_none() && !writer.preparer().is_purged(bytes) {
            self.read_members(&file, bytes, writer, progress)?;
        }
        if self.snapshot.files[first_member..].iter().any(|member| member.content == Content::purged()) {
            self.skip(file, "it holds a file that was purged".into());
            return Ok(());
        }
        let read = file.prepare(&writer.preparer(), bytes)?;
        self.receive(file, read, writer)
    }

    /// One thread unpacks, and waits whenever the pipeline is full.
    fn read_members(
        &mut self,
        archive: &Unread,
        bytes: &[u8],
        writer: &mut Writer,
        progress: &Progress,
    ) -> Result<(), Error> {
        let (rules, preparer) = (self.rules.clone(), writer.preparer());
        let limits = Limits { member: Limits::USUAL.member.min(archive.max_size), ..Limits::USUAL };
        let (first_member, mut rests) = (self.snapshot.files.len(), Vec::new());
        thread::scope(|scope| {
            let (sender, members) = mpsc::sync_channel(0);
            let (rules, preparer) = (&rules, &preparer);
            let unpack = move || {
                let (mut seen, mut is_tainted) = (FxHashSet::default(), FxHashSet::<String>::default());
                let mut send = |path: String, mut member: Member| {
                    if !matches!(member, Member::Fault(_) | Member::Rest(_)) && !seen.insert(path.clone()) {
                        member = Member::Fault("left out: an earlier member has the same name".into());
                    }
                    if let Member::File(bytes) = &member {
                        if is_tainted.contains(&path) {
                            member = Member::Skipped(0, "it holds a file that was purged".into());
                        } else if preparer.is_purged(bytes) {
                            is_tainted.extend(path.match_indices(MEMBERS).map(|(end, _)| path[..end].to_owned()));
                        }
                    }
                    let size = if let Member::File(bytes) = &member { bytes.len() as u64 } else { 0 };
                    if sender.send((size, (path, member))).is_ok() {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                };
                let is_wanted = |path: &str| !rules.exclusions.hides(path, path.ends_with('/'));
                unpack::unpack((&archive.path, bytes), limits, &is_wanted, &mut send);
            };
            thread::Builder::new().name("unpacker".into()).spawn_scoped(scope, unpack).map_err(Error::Thread)?;
            let prepare = |(path, member): (String, Member)| {
                let file = rules.applied_to(Unread::bare(path, archive.modified, limits.member));
                Ok(match member {
                    Member::File(bytes) => (Ok(file.prepare(preparer, &bytes)?), file),
                    other => (Err(other), file),
                })
            };
            turns::run_pipeline(writer, progress, members.into_iter(), prepare, |(read, file), writer| {
                match read {
                    Ok(read) => self.receive(file, read, writer)?,
                    Err(Member::Link(target)) => self.settle(file, Content::Link(target.into())),
                    Err(Member::Skipped(size, reason)) => {
                        self.skip(Unread { size: size.min(i64::MAX as u64 >> 16), ..file }, reason)
                    }
                    Err(Member::Fault(reason)) => self.notices.push(Notice { path: file.path, reason }),
                    Err(Member::Rest(reason)) => rests.push((file, reason)),
                    Err(Member::File(_)) => {}
                }
                Ok(())
            })
        })?;
        // The summary is soon gone, so the snapshot says it too.
        for (file, reason) in rests {
            self.notices.push(Notice { path: file.path.clone(), reason: reason.clone() });
            let path = format!("{}{MEMBERS}{UNREAD_MEMBERS}", file.path);
            if self.snapshot.files[first_member..].iter().all(|member| member.path != path) {
                self.settle(Unread { path, ..file }, Content::Skipped(reason.into()));
            }
        }
        Ok(())
    }
}
