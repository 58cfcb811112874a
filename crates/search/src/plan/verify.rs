//! Reads the frames that settle what the index leaves open.

use std::sync::Arc;

use refscope_store::{FrameId, Slot, View};
use roaring::RoaringBitmap;

use super::{Doubt, Leaf, Plan, Result, Test, phrase_spans};
use crate::Budget;
use crate::parallel::map_parts;
use crate::query::{Occur, Pattern};

/// The most frames that are in memory at once.
const FRAMES_PER_READ: usize = 128;

/// Where the text comes from.
#[derive(Clone, Copy)]
pub(crate) struct Verifier<'a> {
    pub(crate) view: &'a View,
    pub(crate) budget: &'a Budget,
    /// Whether the files are about to be shown, so that their frames are worth caching.
    pub(crate) will_show: bool,
    /// Finds the files in which a leaf selects a line. Only the matcher knows where a match stands.
    pub(crate) with_lines: fn(Self, &Arc<Leaf>, &RoaringBitmap) -> Result<RoaringBitmap>,
}

impl Plan {
    /// Which of `files` match.
    pub(crate) fn verify(&self, files: &RoaringBitmap, reader: Verifier) -> Result<RoaringBitmap> {
        let mut open = (files & &self.maybe) - &self.sure;
        match &self.doubt {
            _ if open.is_empty() => {}
            Doubt::None => {}
            Doubt::Read(leaf) if leaf.region.is_some() => open = (reader.with_lines)(reader, leaf, &open)?,
            Doubt::Read(leaf) => open = leaf.verify(&open, reader)?,
            Doubt::Group(parts) => {
                let choices = || parts.iter().filter(|part| part.0 == Occur::Optional);
                if choices().next().is_some() {
                    let mut unchosen = choices().fold(open.clone(), |left, (_, choice)| left - &choice.sure);
                    for (_, choice) in choices() {
                        unchosen -= choice.verify(&unchosen, reader)?;
                    }
                    open -= unchosen;
                }
                for (occur, part) in parts {
                    match occur {
                        Occur::Optional => {}
                        Occur::Required | Occur::Filtering => open = part.verify(&open, reader)?,
                        Occur::Forbidden => open -= part.verify(&open, reader)?,
                    }
                }
            }
        }
        Ok(open | (files & &self.sure))
    }
}

impl Leaf {
    fn verify(&self, files: &RoaringBitmap, reader: Verifier) -> Result<RoaringBitmap> {
        if let Test::Code(pattern) = &self.test {
            return self.verify_code(pattern, files, reader);
        }
        let holders = map_parts(&Vec::from_iter(files), |slots| {
            let holds = |&slot: &Slot| {
                Ok((!phrase_spans(reader.view, slot, self, 1, reader.budget)?.is_empty()).then_some(slot))
            };
            slots.iter().map(holds).collect()
        })?;
        Ok(holders.into_iter().flatten().collect())
    }

    /// Reads in rounds, a few more frames of each file every time, because most files match in their first.
    fn verify_code(&self, pattern: &Pattern, files: &RoaringBitmap, reader: Verifier) -> Result<RoaringBitmap> {
        let Verifier { view, budget, will_show, .. } = reader;
        let have_matches = |frames: &[FrameId]| {
            Ok(match will_show {
                true => view.frames(frames)?.iter().map(|frame| pattern.is_in(&frame.text)).collect(),
                false => view.scan_frames(frames)?.iter().map(|frame| pattern.is_in(&frame.text)).collect(),
            })
        };
        let mut unread: Vec<_> = files.iter().map(|slot| (slot, self.frames.range(view.frames_of(slot)))).collect();
        let (mut found, mut share) = (RoaringBitmap::new(), 1);
        while !unread.is_empty() {
            let round = unread.iter_mut().flat_map(|(slot, frames)| frames.take(share).map(|frame| (*slot, frame)));
            for batch in round.collect::<Vec<_>>().chunks(FRAMES_PER_READ) {
                budget.check()?;
                let (slots, frames): (Vec<Slot>, Vec<FrameId>) = batch.iter().copied().unzip();
                let outcomes: Vec<bool> = map_parts(&frames, have_matches)?;
                found.extend(slots.into_iter().zip(outcomes).filter(|outcome| outcome.1).map(|outcome| outcome.0));
            }
            unread.retain(|(slot, frames)| !found.contains(*slot) && frames.len() > 0);
            share = (share * 2).min(FRAMES_PER_READ);
        }
        Ok(found)
    }
}
