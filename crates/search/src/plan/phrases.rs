//! Finds a phrase around each occurrence of its rarest word.

use memchr::{memchr, memrchr};
use refscope_store::{FrameId, Slot, View};
use refscope_syntax::{Language, words};

use super::{Leaf, Test};
use crate::query::{Field, Phrase};
use crate::spans::{Span, for_each_bare_token, is_marked, lines_containing, marked_tokens};
use crate::{Budget, SearchError};

/// Past this reach, splitting a whole frame is cheaper than choosing its lines.
const LONGEST_LOCAL_REACH: usize = 64;
const FRAMES_PER_READ: usize = 4;

struct Token {
    frame: FrameId,
    span: Span,
    /// Which word of the phrase it is.
    word: Option<usize>,
}

/// The tokens of a file that make up a phrase. It stops once they lie on `enough` lines.
pub(crate) fn phrase_spans(
    view: &View,
    slot: Slot,
    leaf: &Leaf,
    enough: usize,
    budget: &Budget,
) -> Result<Vec<(FrameId, Span)>, SearchError> {
    let Test::Phrase(field, phrase, anchor) = &leaf.test else { return Ok(Vec::new()) };
    let file = File { view, slot, language: view.file(slot).language, field: *field, phrase, anchor: *anchor, budget };
    let (mut found, mut lines) = (Vec::new(), 0);
    for ids in Vec::from_iter(leaf.frames.range(view.frames_of(slot))).chunks(FRAMES_PER_READ) {
        for (&id, frame) in ids.iter().zip(view.frames(ids)?) {
            let tokens = file.tokens_near_anchors(id, &frame.text)?;
            let matched = phrase.find(tokens.iter().map(|token| token.word), budget)?;
            let matched = || matched.iter().map(|&position| &tokens[position]);
            found.extend(matched().map(|token| (token.frame, token.span.clone())));
            let own: Vec<usize> = matched().filter(|token| token.frame == id).map(|token| token.span.start).collect();
            lines += own.chunk_by(|&left, &right| !frame.text[left..right].contains('\n')).count();
            if lines >= enough {
                return Ok(found);
            }
        }
    }
    Ok(found)
}

struct File<'a> {
    view: &'a View,
    slot: Slot,
    language: Language,
    field: Field,
    phrase: &'a Phrase,
    anchor: usize,
    budget: &'a Budget,
}

impl File<'_> {
    /// Every token within reach of an anchor in this frame. Others may be missing, since no match can use them.
    fn tokens_near_anchors(&self, frame: FrameId, text: &str) -> Result<Vec<Token>, SearchError> {
        let (file, reach) = (self.view.frames_of(self.slot), self.phrase.reach());
        let mut tokens = self.tokens(frame, text, || self.stretches_near_anchors(text))?;
        let is_anchor = |token: &Token| token.word == Some(self.anchor);
        let mut before = tokens.iter().position(is_anchor).unwrap_or(reach);
        let mut after = tokens.iter().rev().position(is_anchor).unwrap_or(reach);
        // A phrase runs on over lines, and so into the frames on either side.
        let (mut earlier, mut later) = ((file.start..frame).rev(), frame + 1..file.end);
        while let Some(previous) = earlier.next().filter(|_| before < reach) {
            let text = &self.view.frame(previous)?.text;
            let mut more =
                self.tokens(previous, text, || Vec::from_iter(Some(self.reach_back(text, text.len(), 0)..text.len())))?;
            let more = more.split_off(more.len().saturating_sub(reach - before));
            before += more.len();
            tokens.splice(..0, more);
        }
        while let Some(next) = later.next().filter(|_| after < reach) {
            let text = &self.view.frame(next)?.text;
            let mut more = self.tokens(next, text, || Vec::from_iter(Some(0..self.reach_on(text, 0))))?;
            more.truncate(reach - after);
            after += more.len();
            tokens.extend(more);
        }
        Ok(tokens)
    }

    /// The tokens of at least the `stretches` of a frame.
    fn tokens(&self, frame: FrameId, text: &str, stretches: impl Fn() -> Vec<Span>) -> Result<Vec<Token>, SearchError> {
        self.budget.check()?;
        let mut tokens = Vec::new();
        let ignores_case = self.field.holds_names() && self.language.ignores_case();
        let word_of = |token: &str| match ignores_case {
            true => self.phrase.words().iter().position(|word| words::fold(word) == words::fold(token)),
            false => self.phrase.word_of(self.field, token),
        };
        let mut push = |span: Span| tokens.push(Token { frame, word: word_of(&text[span.clone()]), span });
        if is_marked(self.field, self.language) {
            marked_tokens(self.field, &*self.view.frame_facts(frame)?).for_each(push);
            return Ok(tokens);
        }
        for Span { start, end } in stretches() {
            for_each_bare_token(self.field, self.language, &text[start..end], |token| {
                push(start + token.start..start + token.end)
            });
        }
        Ok(tokens)
    }

    fn stretches_near_anchors(&self, text: &str) -> Vec<Span> {
        let mut stretches = Vec::<Span>::new();
        if self.phrase.reach() > LONGEST_LOCAL_REACH {
            stretches.push(0..text.len());
            return stretches;
        }
        for line in lines_containing(self.field, self.language, text, &self.phrase.words()[self.anchor]) {
            let covered = stretches.last().map_or(0, |last| last.end);
            let (start, end) = (self.reach_back(text, line.start, covered), self.reach_on(text, line.end));
            match stretches.last_mut() {
                Some(last) if start <= covered => last.end = end.max(covered),
                _ => stretches.push(start..end),
            }
        }
        stretches
    }

    /// Goes back from `start` by whole lines, over the phrase's reach in tokens or as far as `floor`.
    fn reach_back(&self, text: &str, mut start: usize, floor: usize) -> usize {
        let mut count = 0;
        while count < self.phrase.reach() && start > floor {
            let previous = memrchr(b'\n', &text.as_bytes()[..start - 1]).map_or(0, |end| end + 1);
            for_each_bare_token(self.field, self.language, &text[previous..start], |_| count += 1);
            start = previous;
        }
        start
    }

    fn reach_on(&self, text: &str, mut end: usize) -> usize {
        let mut count = 0;
        while count < self.phrase.reach() && end < text.len() {
            let next = memchr(b'\n', &text.as_bytes()[end..]).map_or(text.len(), |distance| end + distance + 1);
            for_each_bare_token(self.field, self.language, &text[end..next], |_| count += 1);
            end = next;
        }
        end
    }
}
