//! Works out a document's terms, on the thread that analyses it.

use std::borrow::Cow;

use refscope_syntax::{Class, Facts, FrameFacts, Language, Text, words};

use super::term_postings::TermPostings;
use super::trigrams::Trigrams;
use crate::Declared;
use crate::declared::declarations;

/// A document's entries: one for each frame, or an empty one if it has no text, to show that it is indexed.
#[derive(Default)]
pub(crate) struct Entries {
    pub(super) count: u32,
    pub(crate) words: TermPostings,
    pub(crate) refs: TermPostings,
    /// Without those of `symbols`: see [`super::Field::stored_in`].
    pub(crate) defs: TermPostings,
    pub(crate) symbols: TermPostings,
    pub(crate) declared: TermPostings,
    pub(crate) trigrams: Trigrams,
    pub(crate) joined_trigrams: Trigrams,
}

impl Entries {
    pub(crate) fn of(language: Language, text: &Text, facts: &Facts) -> Self {
        let [words, refs] = [text.as_str().len(); 2].map(TermPostings::for_text_of);
        let mut entries = Self { words, refs, ..Self::default() };
        if text.as_str().is_empty() {
            entries.add_frame(language, "", &FrameFacts::default());
            return entries;
        }
        let frames = || text.frames().iter().map(|span| &text.as_str()[span.text.clone()]).zip(&facts.frames);
        declarations(facts, |declaration| entries.declared.add(&declaration.term()));
        let code_lines: u32 = frames().map(|(text, facts)| language.code_lines(text, facts)).sum();
        for bit in (0..u32::BITS).filter(|bit| code_lines >> bit & 1 == 1) {
            entries.declared.add(&Declared::CodeLinesBit(bit).term());
        }
        frames().for_each(|(text, facts)| entries.add_frame(language, text, facts));
        entries
    }

    fn add_frame(&mut self, language: Language, text: &str, facts: &FrameFacts) {
        // Nearly every frame is ASCII, and so can be folded whole and needs no composing.
        let folded = text.is_ascii().then(|| text.to_ascii_lowercase());
        let mut seen_marks = [false; 256];
        for token in words::full_text(text) {
            match (&text.as_bytes()[token.clone()], &folded) {
                (&[mark], _)
                    if mark.is_ascii_punctuation() && std::mem::replace(&mut seen_marks[mark as usize], true) => {}
                (_, Some(folded)) => self.words.add(&folded[token]),
                (_, None) => self.words.add(&words::fold(&text[token])),
            }
        }
        let composed = |name| if folded.is_some() { Cow::Borrowed(name) } else { words::composed(name) };
        let mut add_reference = |name: &str| {
            self.refs.add(name);
            if language.ignores_case() {
                self.refs.add(&in_any_case(name));
            }
        };
        for mark in facts.marks.iter().filter(|mark| mark.class.is_name()) {
            let name = composed(&text[mark.range()]);
            if language.is_analysed() {
                add_reference(&name);
            }
            if let Class::Defines(kind) = mark.class {
                let field = if kind.is_local() { &mut self.defs } else { &mut self.symbols };
                field.add(&name);
                if language.ignores_case() {
                    self.defs.add(&in_any_case(&name));
                }
            }
        }
        if !language.is_analysed() {
            language.names_in(text).for_each(|word| add_reference(&composed(&text[word])));
        }
        for field in [&mut self.words, &mut self.refs, &mut self.defs, &mut self.symbols, &mut self.declared] {
            field.end_entry();
        }
        self.trigrams.add_entry([text]);
        self.joined_trigrams.add_entry(facts.split_strings.iter().map(|joined| joined.text.as_str()));
        self.count += 1;
    }
}

/// Starts the second term that a name has in a language that ignores case. No name starts so.
pub(crate) const ANY_CASE: char = '\u{1}';

pub(crate) fn in_any_case(name: &str) -> String {
    format!("{ANY_CASE}{}", words::fold(name))
}
