//! Finds where a term stands in the text of a frame.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memmem, memrchr};
use refscope_store::{FrameId, Slot, View};
use refscope_syntax::{FrameFacts, Language, words};

use crate::plan::{Leaf, Test};
use crate::query::{Field, Pattern, Phrase, TokenPattern};
use crate::{Budget, SearchError};

/// Bytes of a frame's text, within one line.
pub(crate) type Span = Range<usize>;

pub(crate) fn code_spans<'a>(pattern: &'a Pattern, text: &'a str) -> impl Iterator<Item = Span> + 'a {
    // No line starts after the last line break.
    pattern.regex.find_iter(text.strip_suffix('\n').unwrap_or(text)).map(|found| found.range())
}

/// Whether the tokens of `field` come from a lexer's marks, as opposed to the bare text.
fn is_marked(field: Field, language: Language) -> bool {
    field == Field::Defs || (field == Field::Refs && language.is_analysed())
}

fn marked_tokens(field: Field, facts: &FrameFacts) -> impl Iterator<Item = Span> {
    let is_token =
        move |class: refscope_syntax::Class| if field == Field::Defs { class.is_definition() } else { class.is_name() };
    facts.marks.iter().filter(move |mark| is_token(mark.class)).map(|mark| mark.range())
}

fn for_each_bare_token(field: Field, text: &str, visit: impl FnMut(Span)) {
    if field == Field::Refs { words::identifiers(text).for_each(visit) } else { words::full_text(text).for_each(visit) }
}

pub(super) fn token_spans(
    (field, pattern): (Field, &TokenPattern),
    language: Language,
    text: &str,
    facts: &FrameFacts,
    spans: &mut Vec<Span>,
) {
    if is_marked(field, language) {
        return spans.extend(marked_tokens(field, facts).filter(|token| pattern.matches(&text[token.clone()])));
    }
    // Only lines that hold the pattern's fixed start are split, unless folding would move offsets.
    let searched = if field.holds_names() { Cow::Borrowed(text) } else { text.to_ascii_lowercase().into() };
    let is_folded = field.holds_names() || text.is_ascii();
    let finder = memmem::Finder::new(if is_folded { pattern.prefix() } else { "" });
    let (bytes, mut from) = (searched.as_bytes(), 0);
    while let Some(found) = bytes.get(from..).and_then(|rest| finder.find(rest)).map(|distance| from + distance) {
        let start = memrchr(b'\n', &bytes[..found]).map_or(0, |end| end + 1);
        let end = memchr(b'\n', &bytes[found..]).map_or(bytes.len(), |distance| found + distance);
        let line = &searched[start..end];
        for_each_bare_token(field, line, |token| {
            let word = &line[token.clone()];
            if if is_folded { pattern.matches(word) } else { pattern.matches(&words::fold(word)) } {
                spans.push(start + token.start..start + token.end);
            }
        });
        from = end + 1;
    }
}

struct Token {
    frame: FrameId,
    span: Span,
    /// Which word of the phrase it is.
    word: Option<usize>,
}

/// The tokens of a file that make up a phrase, in order. It stops once they lie on `enough` lines.
pub(crate) fn phrase_spans(
    view: &View,
    slot: Slot,
    leaf: &Leaf,
    enough: usize,
    budget: &Budget,
) -> Result<Vec<(FrameId, Span)>, SearchError> {
    let Test::Phrase(field, phrase, anchor) = &leaf.test else { return Ok(Vec::new()) };
    let (file, reach) = (view.frames_of(slot), phrase.reach());
    let tokens_of = |frame| budget.check().and_then(|()| frame_tokens(view, slot, frame, *field, phrase));
    let (mut found, mut lines) = (Vec::new(), 0);
    for frame in leaf.frames.range(file.clone()) {
        let mut tokens = tokens_of(frame)?;
        let is_anchor = |token: &Token| token.word == Some(*anchor);
        let mut before = tokens.iter().position(is_anchor).unwrap_or(reach);
        let mut after = tokens.iter().rev().position(is_anchor).unwrap_or(reach);
        // A phrase runs on over lines, and so into the frames on either side.
        let (mut earlier, mut later) = ((file.start..frame).rev(), frame + 1..file.end);
        while let Some(previous) = earlier.next().filter(|_| before < reach) {
            let mut more = tokens_of(previous)?;
            let more = more.split_off(more.len().saturating_sub(reach - before));
            before += more.len();
            tokens.splice(..0, more);
        }
        while let Some(next) = later.next().filter(|_| after < reach) {
            let mut more = tokens_of(next)?;
            more.truncate(reach - after);
            after += more.len();
            tokens.extend(more);
        }
        let matched = phrase.find(tokens.iter().map(|token| token.word)).into_iter().map(|position| &tokens[position]);
        let first_new = found.len();
        found.extend(matched.map(|token| (token.frame, token.span.clone())));
        let own: Vec<usize> =
            found[first_new..].iter().filter(|token| token.0 == frame).map(|token| token.1.start).collect();
        if !own.is_empty() {
            let text = &view.frame(frame)?.text;
            lines += 1 + own.windows(2).filter(|pair| text[pair[0]..pair[1]].contains('\n')).count();
        }
        if lines >= enough {
            break;
        }
    }
    Ok(found)
}

fn frame_tokens(
    view: &View,
    slot: Slot,
    frame: FrameId,
    field: Field,
    phrase: &Phrase,
) -> Result<Vec<Token>, SearchError> {
    let text = &view.frame(frame)?.text;
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let push = |span: Span| tokens.push(Token { frame, word: phrase.word_of(field, &text[span.clone()]), span });
    match is_marked(field, view.file(slot).language) {
        true => marked_tokens(field, &*view.frame_facts(frame)?).for_each(push),
        false => for_each_bare_token(field, text, push),
    }
    Ok(tokens)
}
