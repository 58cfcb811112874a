//! Finds messages that C and C++ split over adjacent string literals.

use std::sync::Arc;

use refscope_store::{FrameId, Slot};
use refscope_syntax::SplitString;
use roaring::RoaringBitmap;

use crate::demoted::Demoted;
use crate::lines::{Matcher, verifier};
use crate::plan::{Leaf, Need, Planner};
use crate::query::{Node, Pattern};
use crate::search::planner;
use crate::{FileHit, LineKind, LineOptions, Occurrence, Occurrences, Options, Search, SearchError, limits, scope};

const FILES_PER_READ: usize = 32;

impl Search {
    /// Up to `limit` files in which the text that was asked for runs over adjacent string literals.
    /// They are no part of the total. Only a query with one text, of three characters or more, has any.
    pub fn split_hits(&self, limit: usize, lines: &LineOptions) -> Result<Vec<FileHit>, SearchError> {
        let Some(asked) = &self.asked else { return Ok(Vec::new()) };
        let root = &asked.interpretation().root;
        let patterns = root.wanted_leaves().into_iter().filter_map(|leaf| match leaf {
            Node::Code(pattern) => Some(pattern),
            _ => None,
        });
        let [pattern] = patterns.collect::<Vec<_>>()[..] else { return Ok(Vec::new()) };
        let need = Need::of(&pattern.hir);
        if !need.is_selective() {
            return Ok(Vec::new());
        }
        let options = Options { budget: self.options.budget.renewed(), ..self.options.clone() };
        let (view, budget) = (&*self.view, &options.budget);
        let frames = need.frames(&|text| budget.check().and_then(|()| Ok(view.frames_with_split_string(text)?)))?;
        let candidates = scope::in_language(view, view.slots_of(&frames) & &asked.scope, &asked.query);
        let is_word = pattern.literal().is_some_and(|text| !text.contains(' '));
        if candidates.is_empty() || (is_word && candidates.len() > limits::SPLIT_WORD_FILES) {
            return Ok(Vec::new());
        }
        let region = asked.interpretation().region.clone();
        let mut planner =
            Planner { assumes_code: true, region: region.clone(), ..planner(view, &self.visible, &options) };
        let rest = planner.plan(root, &candidates, Some(1.0))?;
        let demoted = Demoted::of(view);
        let order: Vec<Slot> = (&rest.maybe - &demoted.0).into_iter().chain(&rest.maybe & &demoted.0).collect();
        let (mut found, mut places) = (Vec::new(), Occurrences::new());
        for slots in order.chunks(FILES_PER_READ) {
            budget.check()?;
            let in_file = |&slot: &Slot| frames.range(view.frames_of(slot)).map(move |frame| (slot, frame));
            let (owners, ids): (Vec<Slot>, Vec<FrameId>) = slots.iter().flat_map(in_file).unzip();
            let mut holders = RoaringBitmap::new();
            for (slot, facts) in owners.into_iter().zip(view.facts_of_frames(&ids)?) {
                for part in facts.split_strings.iter().flat_map(|joined| parts_of_matches(pattern, joined)) {
                    holders.insert(slot);
                    places.entry(slot).or_default().push(part);
                }
            }
            let holders = rest.verify(&holders, verifier(view, budget, false))?;
            found.extend(slots.iter().filter(|&&slot| holders.contains(slot)));
            if found.len() >= limit {
                break;
            }
        }
        found.truncate(limit);
        let leaves = [Arc::new(Leaf { region, ..Leaf::listed(places) })];
        let mut hits = Matcher { view, leaves: &leaves, options: *lines, budget }.files(&found)?;
        hits.retain(|hit| !hit.lines.is_empty());
        for line in hits.iter_mut().flat_map(|hit| &mut hit.lines).filter(|line| line.kind == LineKind::Match) {
            line.kind = LineKind::Split;
        }
        Ok(hits)
    }
}

/// Where the parts lie of each match that no single literal holds.
fn parts_of_matches(pattern: &Pattern, joined: &SplitString) -> Vec<Occurrence> {
    let mut parts = Vec::new();
    for found in pattern.find(&joined.text, usize::MAX).into_iter().filter(|found| !found.is_empty()) {
        let piece_at = |offset: usize| joined.pieces.partition_point(|piece| piece.0 as usize <= offset) - 1;
        let (first, last) = (piece_at(found.start), piece_at(found.end - 1));
        for index in (first..=last).filter(|_| first < last) {
            let (start, position) = (joined.pieces[index].0 as usize, joined.pieces[index].1);
            let end = joined.pieces.get(index + 1).map_or(joined.text.len(), |next| next.0 as usize);
            let (from, to) = (found.start.max(start), found.end.min(end));
            // A raw or continued literal has line breaks of its own.
            let before = &joined.text[start..from];
            let column = before.rfind('\n').map_or(position.column as usize + before.len(), |at| before.len() - at - 1);
            let line = position.line + before.matches('\n').count() as u32;
            parts.push(Occurrence { line, columns: column as u32..(column + to - from) as u32 });
        }
    }
    parts
}
