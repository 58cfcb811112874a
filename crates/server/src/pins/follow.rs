//! Finds the projects, files and lines of an old view in the live one.
//!
//! It goes by content alone, so it works for a tree with no git, and after a force-push.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use refscope_store::{Slot, Snapshot, View};
use refscope_syntax::Text;

use super::lines::{self, Found, Versions};
use crate::{Reader, Result, tree};

/// How many lines of a vanished file are looked up in the index.
const PROBES: usize = 12;
/// How many of the files that those lead to are read.
const CANDIDATES: usize = 5;

pub(super) struct Present<'a> {
    pub(super) then: &'a Reader,
    /// Reads the live view, in the revision that is followed to.
    pub(super) now: Reader,
}

/// Where some lines are today.
pub(super) struct Place {
    pub(super) slot: Slot,
    pub(super) found: Found,
}

impl<'a> Present<'a> {
    /// Follows to `revision`, or else to the revision that `then` reads while that is indexed. `asker` gives the time.
    pub(super) fn new(then: &'a Reader, asker: &Reader, revision: Option<&str>) -> Result<Self> {
        let live = asker.turned_to("/")?;
        let is_indexed = |revision: &&str| live.snapshots().any(|snapshot| snapshot.revision == *revision);
        let revision = revision.or(Some(then.revision()).filter(is_indexed)).unwrap_or_default();
        Ok(Self { then, now: asker.turned_to(&format!("/?rev={}", crate::urls::encode_component(revision)))? })
    }

    /// What a project is called today. One that is gone keeps its name.
    pub(super) fn project(&self, name: &str) -> Result<String> {
        let Some(old) = self.then.snapshots().find(|snapshot| snapshot.project == name) else {
            return Ok(name.to_owned());
        };
        let present = self.now.app.store.present_name(old)?.filter(|name| self.now.may_see(name));
        Ok(present.unwrap_or_else(|| name.to_owned()))
    }

    /// `path` under its project's present name.
    pub(super) fn path(&self, path: &str) -> Result<String> {
        let old = tree::project(path);
        Ok(path.replacen(old, &self.project(old)?, 1))
    }

    /// The file of the live view that carries on an old one, under any name.
    pub(super) fn file(&self, old: Slot) -> Result<Option<Slot>> {
        let (then, now) = (&self.then.view, &self.now.view);
        let path = self.path(&then.file(old).path)?;
        let Some(snapshot) = self.now.project_of(&path) else { return Ok(None) };
        if let Some(slot) = now.find(snapshot, &path) {
            return Ok(Some(slot));
        }
        self.now.budget.check()?;
        let is_new = |slot: &Slot| self.predecessor(old, *slot).is_none();
        let has_its_name = |slot: Slot| now.file(slot).name() == then.file(old).name();
        let is_copy = |slot: &Slot| then.file(old).size > 0 && now.file(*slot).content == then.file(old).content;
        if let Some(copy) =
            snapshot.slots.clone().filter(is_copy).filter(is_new).min_by_key(|&slot| !has_its_name(slot))
        {
            return Ok(Some(copy));
        }

        let text = text_of(then, old)?;
        let mut telling = lines::trimmed(text.as_str());
        telling.retain(|line| lines::is_telling(line));
        let probes = telling.iter().copied().step_by(telling.len().div_ceil(PROBES).max(1));
        let (own, mut best) = (HashSet::<&str>::from_iter(telling.iter().copied()), None);
        for slot in self.holders(snapshot, probes, is_new)? {
            let text = text_of(now, slot)?;
            let other: HashSet<&str> =
                text.as_str().lines().map(str::trim).filter(|line| lines::is_telling(line)).collect();
            // As in git, a rename keeps half of the file.
            let percent = 100 * own.intersection(&other).count() / own.len().max(other.len());
            best = best.max((percent >= 50).then_some((percent, has_its_name(slot), slot)));
        }
        Ok(best.map(|(.., slot)| slot))
    }

    /// Follows lines, counted from 0, of an old file. Lines that are gone lead to where they stood, if the file is left.
    pub(super) fn lines(&self, old: Slot, range: Range<usize>) -> Result<Option<Place>> {
        let text = text_of(&self.then.view, old)?;
        let before = lines::trimmed(text.as_str());
        let mut nearest = None;
        if let Some(slot) = self.file(old)? {
            match self.lines_in(slot, &before, range.clone())? {
                Ok(found) => return Ok(Some(Place { slot, found })),
                Err(found) => nearest = Some(Place { slot, found }),
            }
        }
        Ok(self.in_another_file(old, &before, lines::within(&before, range))?.or(nearest))
    }

    /// Where lines of `before` are in a live file or, if they are gone, where they stood.
    pub(super) fn lines_in(&self, slot: Slot, before: &[&str], range: Range<usize>) -> Result<Result<Found, Found>> {
        let (text, range) = (text_of(&self.now.view, slot)?, lines::within(before, range));
        let after = lines::trimmed(text.as_str());
        let versions = Versions::new(before, &after);
        let line = versions.place_of(range.start).0;
        Ok(versions.follow(range).ok_or(Found { lines: line..line + 1, is_same: false }))
    }

    /// Lines that were cut out and pasted into a file that did not have them.
    fn in_another_file(&self, old: Slot, before: &[&str], range: Range<usize>) -> Result<Option<Place>> {
        let (then, now) = (&self.then.view, &self.now.view);
        let Some(snapshot) = self.now.project_of(&self.path(&then.file(old).path)?) else { return Ok(None) };
        let mut anchors = lines::anchors(before, range.clone());
        anchors.retain(|&line| lines::is_telling(before[line]));
        let has_changed = |slot: &Slot| {
            self.predecessor(old, *slot).is_none_or(|was| then.file(was).content != now.file(*slot).content)
        };
        let mut best: Option<(usize, Place)> = None;
        for slot in self.holders(snapshot, anchors.iter().map(|&line| before[line]), has_changed)? {
            let (text, earlier) = (text_of(now, slot)?, self.predecessor(old, slot).map(|was| text_of(then, was)));
            let (after, earlier) = (lines::trimmed(text.as_str()), earlier.transpose()?);
            for &anchor in &anchors {
                let is_old = earlier.as_ref().is_some_and(|earlier| earlier.as_str().contains(before[anchor]));
                if let Some((copy, company)) = lines::best_copy(before, anchor, &after, 0).filter(|_| !is_old)
                    && company > best.as_ref().map_or(0, |(company, _)| *company)
                {
                    best = Some((company, Place { slot, found: lines::carried(before, &range, anchor, &after, copy) }));
                }
            }
        }
        Ok(best.map(|(_, place)| place))
    }

    /// The file that stood at the path of a live one, in the snapshot of `old`.
    fn predecessor(&self, old: Slot, live: Slot) -> Option<Slot> {
        let (snapshot, path) = (self.then.view.snapshot_of(old), &self.now.view.file(live).path);
        self.then.view.find(snapshot, &path.replacen(tree::project(path), &snapshot.project, 1))
    }

    /// The few live files that may hold most of `probes`.
    fn holders<'t>(
        &self,
        snapshot: &Snapshot,
        probes: impl Iterator<Item = &'t str>,
        is_wanted: impl Fn(&Slot) -> bool,
    ) -> Result<Vec<Slot>> {
        let (view, mut votes) = (&self.now.view, HashMap::<Slot, usize>::new());
        for probe in probes {
            for slot in view.slots_of(&view.frames_containing(probe.as_bytes())?).range(snapshot.slots.clone()) {
                *votes.entry(slot).or_default() += 1;
            }
        }
        let mut ranked = Vec::from_iter(votes);
        ranked.sort_unstable_by_key(|&(slot, votes)| (std::cmp::Reverse(votes), slot));
        Ok(ranked.into_iter().map(|(slot, _)| slot).filter(is_wanted).take(CANDIDATES).collect())
    }
}

pub(super) fn text_of(view: &View, slot: Slot) -> Result<Text> {
    Ok(Text::decode(&view.bytes(slot)?))
}
