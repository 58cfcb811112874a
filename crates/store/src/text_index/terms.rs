//! Works out a document's terms. That is done on the analysing threads; tantivy's one thread only splits lists.

use std::borrow::Cow;
use std::cell::RefCell;

use refscope_syntax::{Class, Facts, FrameFacts, Language, Text, words};
use tantivy::TantivyDocument;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::{DECLARED, DOCUMENT, FRAME, Field, JOINED_TRIGRAMS, TRIGRAMS};
use crate::codec::row_id;
use crate::declared::declarations;
use crate::{Declared, DocumentId};

/// tantivy drops a token of 64 KB. A prefix of it still serves any query short enough to be accepted.
const LONGEST_TERM_BYTES: usize = 32 * 1024;

thread_local! {
    /// One bit for each trigram of seven-bit bytes.
    static SEEN: RefCell<Vec<u64>> = RefCell::new(vec![0; 1 << 15]);
}

/// One entry for each frame. A document without text has an empty one, to show that it is indexed.
pub(crate) fn entries(document: DocumentId, language: Language, text: &Text, facts: &Facts) -> Vec<TantivyDocument> {
    let entry = |number| {
        let mut entry = TantivyDocument::new();
        entry.add_u64(DOCUMENT, document.0.into());
        entry.add_u64(FRAME, row_id(document.0, number) as u64);
        entry
    };
    if text.as_str().is_empty() {
        return vec![entry(0)];
    }
    let mut entries: Vec<_> = (0..text.frames().len() as u32).map(entry).collect();
    for ((entry, span), facts) in entries.iter_mut().zip(text.frames()).zip(&facts.frames) {
        add_frame(entry, language, &text.as_str()[span.text.clone()], facts);
    }
    let mut declared = String::new();
    declarations(facts, |declaration| push_term(&mut declared, &declaration.term()));
    let frames = text.frames().iter().zip(&facts.frames);
    let code_lines: u32 =
        frames.map(|(span, facts)| language.code_lines(&text.as_str()[span.text.clone()], facts)).sum();
    for bit in (0..u32::BITS).filter(|bit| code_lines >> bit & 1 == 1) {
        push_term(&mut declared, &Declared::CodeLinesBit(bit).term());
    }
    entries[0].add_text(DECLARED, declared);
    entries
}

fn add_frame(entry: &mut TantivyDocument, language: Language, text: &str, facts: &FrameFacts) {
    let [mut full, mut refs, mut defs, mut symbols] = [text.len(), text.len(), 0, 0].map(String::with_capacity);
    let mut seen_marks = [false; 256];
    for token in words::full_text(text) {
        match text.as_bytes()[token.clone()] {
            [mark] if mark.is_ascii_punctuation() && std::mem::replace(&mut seen_marks[mark as usize], true) => {}
            _ => push_term(&mut full, &text[token]),
        }
    }
    for mark in facts.marks.iter().filter(|mark| mark.class.is_name()) {
        push_term(&mut refs, &text[mark.range()]);
        if mark.class.is_definition() {
            push_term(&mut defs, &text[mark.range()]);
        }
        if matches!(mark.class, Class::Defines(kind) if !kind.is_local()) {
            push_term(&mut symbols, &text[mark.range()]);
        }
    }
    if !language.is_analysed() {
        refs.clear();
        language.names_in(text).for_each(|word| push_term(&mut refs, &text[word]));
    }
    if language.ignores_case() {
        for list in [&mut refs, &mut defs] {
            *list += &String::from_iter(list.lines().map(|name| in_any_case(name) + "\n"));
        }
    }
    for list in [&mut refs, &mut defs, &mut symbols] {
        if let Cow::Owned(composed) = words::composed(list) {
            *list = composed;
        }
    }
    entry.add_text(Field::Words.in_schema(), words::fold(&full));
    entry.add_text(Field::Refs.in_schema(), refs);
    entry.add_text(Field::Defs.in_schema(), defs);
    entry.add_text(Field::Symbols.in_schema(), symbols);
    entry.add_text(TRIGRAMS, distinct_trigrams(std::iter::once(text)));
    let joined_strings = facts.split_strings.iter().map(|joined| joined.text.as_str());
    entry.add_text(JOINED_TRIGRAMS, distinct_trigrams(joined_strings));
}

/// Starts the second term that a name has in a language that ignores case. No name starts so.
pub(crate) const ANY_CASE: char = '\u{1}';

pub(crate) fn in_any_case(name: &str) -> String {
    format!("{ANY_CASE}{}", words::fold(name))
}

fn push_term(list: &mut String, term: &str) {
    list.push_str(&term[..term.floor_char_boundary(LONGEST_TERM_BYTES)]);
    list.push('\n');
}

/// Folds ASCII case, and other bytes into the capitals that this frees, so that a trigram is valid text.
pub(crate) fn trigram_byte(byte: u8) -> u8 {
    if byte.is_ascii() { byte.to_ascii_lowercase() } else { b'A' + byte % 26 }
}

/// Every byte of a line starts a trigram, padded with line feeds, so a shorter pattern is a prefix of one.
fn distinct_trigrams<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    const PADDING: usize = (b'\n' as usize) << 14 | (b'\n' as usize) << 7;
    let mut found = Vec::with_capacity(4096);
    SEEN.with_borrow_mut(|seen| {
        for text in texts {
            let mut trigram = PADDING;
            for byte in text.bytes().rev() {
                if byte == b'\n' {
                    trigram = PADDING;
                    continue;
                }
                trigram = usize::from(trigram_byte(byte)) << 14 | trigram >> 7;
                let (word, bit) = (&mut seen[trigram / 64], 1 << (trigram % 64));
                if *word & bit == 0 {
                    *word |= bit;
                    found.push(trigram);
                }
            }
        }
        found.iter().for_each(|trigram| seen[trigram / 64] = 0);
    });
    let mut list = String::with_capacity(found.len() * 3);
    for trigram in found {
        list.extend([14, 7, 0].map(|shift| char::from((trigram >> shift) as u8 & 0x7f)));
    }
    list
}

/// Splits a list of terms.
#[derive(Clone, Default)]
pub(super) struct Splitter {
    /// Without a width, each term ends in a line feed.
    width: Option<usize>,
    token: Token,
}

impl Splitter {
    pub(super) fn lines() -> Self {
        Self::default()
    }

    pub(super) fn triples() -> Self {
        Self { width: Some(3), ..Self::default() }
    }
}

pub(super) struct Terms<'a> {
    splitter: &'a mut Splitter,
    rest: &'a str,
}

impl Tokenizer for Splitter {
    type TokenStream<'a> = Terms<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Terms<'a> {
        self.token.position = 0;
        Terms { splitter: self, rest: text }
    }
}

impl TokenStream for Terms<'_> {
    fn advance(&mut self) -> bool {
        let split = match self.splitter.width {
            Some(width) => self.rest.split_at_checked(width),
            None => {
                self.rest.bytes().position(|byte| byte == b'\n').map(|end| (&self.rest[..end], &self.rest[end + 1..]))
            }
        };
        let Some((term, rest)) = split else { return false };
        term.clone_into(&mut self.splitter.token.text);
        self.rest = rest;
        true
    }

    fn token(&self) -> &Token {
        &self.splitter.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.splitter.token
    }
}
