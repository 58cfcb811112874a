//! Finds the string literals behind what a program prints or is given: its messages and its flags.

mod flags;
mod messages;

use refscope_store::{Frame, FrameId, Slot, View};
use refscope_syntax::{Class, FrameFacts};
use roaring::RoaringBitmap;

pub use flags::find_flag;
pub use messages::find_message;

use crate::demoted::Demoted;
use crate::{Budget, SearchError};

/// The most frames that one question reads.
const MOST_FRAMES: usize = 192;
const FRAMES_PER_READ: usize = 64;

/// A line that holds a string literal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FoundLiteral {
    /// Its file.
    pub slot: Slot,
    /// Counted from 1.
    pub line: u32,
    /// Whether it fits well, and better than any other.
    pub is_sure: bool,
}

/// A string literal, or adjacent ones joined.
struct Literal<'a> {
    line: u32,
    /// Without its quotes, and with its escapes as written.
    text: &'a str,
    /// The code before it, from the start of the line above.
    lead: &'a str,
}

fn literals_of<'a>(frame: &'a Frame, facts: &'a FrameFacts) -> Vec<Literal<'a>> {
    let (text, mut line, mut counted) = (frame.text.as_str(), frame.first_line, 0);
    let mut literals = Vec::new();
    for bytes in facts.marks.iter().filter(|mark| mark.class == Class::String).map(|mark| mark.range()) {
        line += text[std::mem::replace(&mut counted, bytes.start)..bytes.start].matches('\n').count() as u32;
        let near = text.floor_char_boundary(bytes.start.saturating_sub(300));
        let lead = &text[near..bytes.start];
        let lead = &lead[lead.rmatch_indices('\n').nth(1).map_or(0, |(end, _)| end)..];
        let is_quote = |character| matches!(character, '"' | '\'' | '`');
        // The pieces between interpolated values have no opening quote, and so no prefix such as `u8` or `f`.
        let token = &text[bytes];
        let quoted = token
            .split_once(is_quote)
            .filter(|(prefix, rest)| prefix.len() <= 3 && !prefix.contains(' ') && !rest.is_empty());
        literals.push(Literal { line, text: quoted.map_or(token, |parts| parts.1).trim_matches(is_quote), lead });
    }
    let joined = facts.split_strings.iter().filter_map(|joined| Some((joined.pieces.first()?.1.line, &joined.text)));
    literals.extend(joined.map(|(line, text)| Literal { line, text, lead: "" }));
    literals.sort_by_key(|literal| literal.line);
    literals
}

/// A place with its score. Tests, generated and vendored code sort after everything else.
#[derive(Clone, Copy)]
struct Scored {
    is_demoted: bool,
    score: usize,
    slot: Slot,
    line: u32,
}

/// Scores the literals of the frames that have the most votes, and gives the places best first.
fn best_places(
    (view, within, budget): (&View, &RoaringBitmap, &Budget),
    votes: impl IntoIterator<Item = (FrameId, f32)>,
    score_lines: impl Fn(Slot, &[Literal]) -> Vec<(u32, usize)>,
) -> Result<Vec<Scored>, SearchError> {
    let (demoted, mut candidates) = (Demoted::of(view), Vec::new());
    for (frame, weight) in votes {
        let is_wanted = |slot: &&Slot| within.contains(**slot) && view.file(**slot).language.is_analysed();
        let weigh = |&slot: &Slot| (if demoted.0.contains(slot) { weight / 2.0 } else { weight }, slot, frame);
        candidates.extend(view.slots_of_frame(frame).iter().filter(is_wanted).map(weigh));
    }
    candidates
        .sort_unstable_by(|left, right| right.0.total_cmp(&left.0).then((left.1, left.2).cmp(&(right.1, right.2))));
    candidates.truncate(MOST_FRAMES);
    let mut places = Vec::new();
    for batch in candidates.chunks(FRAMES_PER_READ) {
        budget.check()?;
        let ids: Vec<FrameId> = batch.iter().map(|candidate| candidate.2).collect();
        for ((&(_, slot, _), frame), facts) in
            batch.iter().zip(view.scan_frames(&ids)?).zip(view.facts_of_frames(&ids)?)
        {
            let scored = |(line, score)| Scored { is_demoted: demoted.0.contains(slot), score, slot, line };
            places.extend(score_lines(slot, &literals_of(&frame, &facts)).into_iter().map(scored));
        }
    }
    places.sort_unstable_by_key(|place| (place.is_demoted, std::cmp::Reverse(place.score), place.slot, place.line));
    places.dedup_by_key(|place| (place.slot, place.line));
    Ok(places)
}

/// The first of `places` is sure if it scores at least `least`, and nothing else of its rank scores as much.
fn found(places: &[Scored], least: usize) -> Vec<FoundLiteral> {
    let rank = |index: usize| places.get(index).map(|place| (place.is_demoted, place.score));
    let found = |(index, &Scored { slot, line, score, .. }): (usize, &Scored)| FoundLiteral {
        slot,
        line,
        is_sure: index == 0 && score >= least && rank(0) != rank(1),
    };
    places.iter().enumerate().map(found).collect()
}
