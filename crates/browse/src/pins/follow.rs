//! Finds the projects, files and lines of an old state in the live one.
//!
//! It goes by content alone, so it works for a tree with no git, and after a force-push.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use refscope_store::Snapshot;

use crate::line_map::{self, Followed, LineMap, is_distinctive, trimmed};
use crate::{Error, IndexedFile, Result, State, Visit, paths};

/// How many lines of a vanished file are looked up in the index.
const PROBES: usize = 12;
/// How many of the files that hold those lines are then read.
const CANDIDATES: usize = 5;

pub(super) struct Follower<'a> {
    pub(super) then: &'a Visit,
    pub(super) now: Visit,
}

impl<'a> Follower<'a> {
    /// Follows to `revision`. Without one it keeps to the revision that `then` reads, if that is still indexed.
    pub(super) fn new(then: &'a Visit, revision: Option<&str>) -> Result<Self> {
        let live = then.moved_to(State::Live, "")?;
        let is_indexed = |revision: &&str| live.snapshots().any(|snapshot| snapshot.revision == *revision);
        if let Some(name) = revision.filter(|name| !is_indexed(name)) {
            return Err(Error::not_found(format!("No revision `{name}` is indexed.")));
        }
        Ok(Self {
            then,
            now: live.in_revision(revision.or(Some(then.revision()).filter(is_indexed)).unwrap_or_default()),
        })
    }

    /// `path` under its project's present name. A project that is gone keeps its name.
    pub(super) fn path(&self, path: &str) -> Result<String> {
        let old = self.then.snapshots().find(|snapshot| snapshot.project == paths::project(path));
        let Some(old) = old else { return Ok(path.to_owned()) };
        let name = self.now.site.store.present_name(old)?;
        // A kept state may be from before the project was renamed.
        let is_there = |name: &String| self.now.is_live() || !self.now.view.revisions_of(name).is_empty();
        let name = name.filter(|name| self.now.may_see(name) && is_there(name));
        Ok(path.replacen(&old.project, name.as_ref().unwrap_or(&old.project), 1))
    }

    /// The live file that carries on an old one, under any name.
    pub(super) fn file(&self, old: IndexedFile) -> Result<Option<IndexedFile<'_>>> {
        let path = self.path(&old.path)?;
        let Some(snapshot) = self.now.project_of(&path) else { return Ok(None) };
        if let Some(slot) = self.now.view.find(snapshot, &path) {
            return Ok(Some(self.now.file_at(slot)));
        }
        self.now.budget.check()?;
        let is_new = |file: &IndexedFile| self.predecessor(old, *file).is_none();
        let files = snapshot.slots.clone().map(|slot| self.now.file_at(slot));
        let copies = files.filter(|file| old.size > 0 && file.content == old.content).filter(is_new);
        if let Some(copy) = copies.min_by_key(|copy| copy.name() != old.name()) {
            return Ok(Some(copy));
        }

        let text = old.text()?;
        let lines: Vec<&str> = trimmed(text.as_str()).into_iter().filter(|line| is_distinctive(line)).collect();
        let probes = lines.iter().copied().step_by(lines.len().div_ceil(PROBES).max(1));
        let (own, mut best) = (HashSet::<&str>::from_iter(lines.iter().copied()), None);
        for file in self.holders(snapshot, probes, is_new)? {
            let text = file.text()?;
            let other: HashSet<&str> = trimmed(text.as_str()).into_iter().filter(|line| is_distinctive(line)).collect();
            // As in git, a file counts as renamed if half of it is the same.
            let percent = 100 * own.intersection(&other).count() / own.len().max(other.len());
            best = best.max((percent >= 50).then_some((percent, file.name() == old.name(), file.slot)));
        }
        Ok(best.map(|(.., slot)| self.now.file_at(slot)))
    }

    /// Follows lines, counted from 0, of an old file. Lines that are gone lead to where they stood, if the file is left.
    pub(super) fn lines(&self, old: IndexedFile, range: Range<usize>) -> Result<Option<(IndexedFile<'_>, Followed)>> {
        let (text, mut nearest) = (old.text()?, None);
        let before = trimmed(text.as_str());
        if let Some(file) = self.file(old)? {
            match LineMap::new(&before, &trimmed(file.text()?.as_str())).locate(range.clone()) {
                Ok(followed) => return Ok(Some((file, followed))),
                Err(place) => nearest = Some((file, place)),
            }
        }
        Ok(self.in_another_file(old, &before, line_map::within(&before, range))?.or(nearest))
    }

    /// Lines that were cut out and pasted into a file that did not have them.
    fn in_another_file(
        &self,
        old: IndexedFile,
        before: &[&str],
        range: Range<usize>,
    ) -> Result<Option<(IndexedFile<'_>, Followed)>> {
        let Some(snapshot) = self.now.project_of(&self.path(&old.path)?) else { return Ok(None) };
        let mut anchors = line_map::anchors(before, range.clone());
        anchors.retain(|&line| is_distinctive(before[line]));
        let has_changed =
            |file: &IndexedFile| self.predecessor(old, *file).is_none_or(|was| was.content != file.content);
        let (mut best, mut most_neighbours) = (None, 0);
        for file in self.holders(snapshot, anchors.iter().map(|&line| before[line]), has_changed)? {
            let (text, earlier) = (file.text()?, self.predecessor(old, file).map(IndexedFile::text).transpose()?);
            let after = trimmed(text.as_str());
            for &anchor in &anchors {
                let was_there = earlier.as_ref().is_some_and(|earlier| earlier.as_str().contains(before[anchor]));
                if let Some((copy, neighbours)) = line_map::best_copy(before, anchor, &after, 0).filter(|_| !was_there)
                    && neighbours > most_neighbours
                {
                    (best, most_neighbours) =
                        (Some((file, line_map::carried(before, &range, anchor, &after, copy))), neighbours);
                }
            }
        }
        Ok(best)
    }

    /// The file that stood at the path of a live one, in the snapshot of `old`.
    fn predecessor(&self, old: IndexedFile, live: IndexedFile) -> Option<IndexedFile<'a>> {
        let snapshot = self.then.view.snapshot_of(old.slot);
        let path = live.path.replacen(paths::project(&live.path), &snapshot.project, 1);
        Some(self.then.file_at(self.then.view.find(snapshot, &path)?))
    }

    /// The few live files that may hold the most of `probes`.
    fn holders<'t>(
        &self,
        snapshot: &Snapshot,
        probes: impl Iterator<Item = &'t str>,
        is_wanted: impl Fn(&IndexedFile) -> bool,
    ) -> Result<Vec<IndexedFile<'_>>> {
        let (view, mut votes) = (&self.now.view, HashMap::<_, usize>::new());
        for probe in probes {
            for slot in view.slots_of(&view.frames_containing(probe.as_bytes())?).range(snapshot.slots.clone()) {
                *votes.entry(slot).or_default() += 1;
            }
        }
        let mut ranked = Vec::from_iter(votes);
        ranked.sort_unstable_by_key(|&(slot, votes)| (std::cmp::Reverse(votes), slot));
        Ok(ranked.into_iter().map(|(slot, _)| self.now.file_at(slot)).filter(is_wanted).take(CANDIDATES).collect())
    }
}
