//! Finds where a token stands in the text of a frame.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memmem, memrchr};
use refscope_syntax::{Class, FrameFacts, Language, words};

use crate::limits;
use crate::query::{Field, TokenPattern};

/// Bytes of a frame's text.
pub(crate) type Span = Range<usize>;

/// Whether the tokens of `field` come from a lexer's marks, as opposed to the bare text.
pub(crate) fn is_marked(field: Field, language: Language) -> bool {
    field == Field::Defs || (field == Field::Refs && language.is_analysed())
}

fn is_token(field: Field, class: Class) -> bool {
    if field == Field::Defs { class.is_definition() } else { class.is_name() }
}

pub(crate) fn marked_tokens(field: Field, facts: &FrameFacts) -> impl Iterator<Item = Span> {
    facts.marks.iter().filter(move |mark| is_token(field, mark.class)).map(|mark| mark.range())
}

pub(crate) fn for_each_bare_token(field: Field, language: Language, text: &str, visit: impl FnMut(Span)) {
    if field == Field::Refs { language.names_in(text).for_each(visit) } else { words::full_text(text).for_each(visit) }
}

/// At least the lines in which a token of `field` contains `part`.
pub(crate) fn lines_containing<'a>(
    field: Field,
    language: Language,
    text: &'a str,
    part: &str,
) -> impl Iterator<Item = Span> + 'a {
    let is_exact = field.holds_names() && !language.ignores_case();
    let searched = if is_exact { Cow::Borrowed(text) } else { text.to_ascii_lowercase().into() };
    // Folding or composing other letters would move the offsets.
    let is_comparable = if is_exact { matches!(words::composed(text), Cow::Borrowed(_)) } else { text.is_ascii() };
    let part = if !is_comparable {
        String::new()
    } else if is_exact {
        part.to_owned()
    } else {
        part.to_ascii_lowercase()
    };
    let finder = memmem::Finder::new(&part).into_owned();
    let mut from = 0;
    std::iter::from_fn(move || {
        let bytes = searched.as_bytes();
        let found = from + finder.find(bytes.get(from..)?)?;
        let start = memrchr(b'\n', &bytes[..found]).map_or(0, |end| end + 1);
        let end = memchr(b'\n', &bytes[found..]).map_or(bytes.len(), |distance| found + distance);
        from = end + 1;
        Some(start..end)
    })
}

/// The matching tokens of at least the first `enough` lines that have any.
pub(crate) fn token_spans(
    (field, pattern): (Field, &TokenPattern),
    language: Language,
    text: &str,
    facts: &FrameFacts,
    enough: usize,
) -> Vec<Span> {
    let (mut spans, mut lines) = (Vec::new(), 0);
    let ignores_case = field.holds_names() && language.ignores_case();
    let in_any_case = pattern.as_exact().filter(|_| ignores_case).map(words::fold);
    let matches = |token: &str| match &in_any_case {
        Some(name) => words::fold(token) == *name,
        None => pattern.matches_folded(field, token),
    };
    for line in lines_containing(field, language, text, pattern.prefix()) {
        let earlier = spans.len();
        if is_marked(field, language) {
            let marks = facts.marks_in(line).iter().filter(|mark| is_token(field, mark.class));
            spans.extend(marks.map(|mark| mark.range()).filter(|token| matches(&text[token.clone()])));
        } else {
            for_each_bare_token(field, language, &text[line.clone()], |token| {
                let token = line.start + token.start..line.start + token.end;
                if spans.len() - earlier < limits::MATCHES_PER_LINE && matches(&text[token.clone()]) {
                    spans.push(token);
                }
            });
        }
        lines += usize::from(spans.len() > earlier);
        if lines >= enough {
            break;
        }
    }
    spans
}
