//! The parts of a file that `in:` and `func:` keep a search to.

use std::ops::Range;

use refscope_syntax::{Class, FrameFacts};

use super::TokenPattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Code,
    Comment,
    String,
}

impl Syntax {
    pub(super) fn from_name(name: &str) -> Option<Self> {
        match name {
            "code" => Some(Self::Code),
            "comment" | "comments" => Some(Self::Comment),
            "string" | "strings" => Some(Self::String),
            _ => None,
        }
    }

    pub(super) fn plural(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Comment => "comments",
            Self::String => "strings",
        }
    }

    fn at(facts: &FrameFacts, offset: usize) -> Self {
        match facts.marks_in(offset..offset + 1).first().map(|mark| mark.class) {
            Some(Class::Comment) => Self::Comment,
            Some(Class::String) => Self::String,
            _ => Self::Code,
        }
    }
}

/// Values of which one must fit, if there are any, and values of which none may.
#[derive(Clone, Debug)]
pub(crate) struct Choice<T> {
    pub(crate) wanted: Vec<T>,
    unwanted: Vec<T>,
}

impl<T> Default for Choice<T> {
    fn default() -> Self {
        Self { wanted: Vec::new(), unwanted: Vec::new() }
    }
}

impl<T> Choice<T> {
    pub(super) fn add(&mut self, value: T, is_negated: bool) {
        if is_negated { &mut self.unwanted } else { &mut self.wanted }.push(value);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.wanted.is_empty() && self.unwanted.is_empty()
    }

    fn allows(&self, fits: impl Fn(&T) -> bool) -> bool {
        (self.wanted.is_empty() || self.wanted.iter().any(&fits)) && !self.unwanted.iter().any(fits)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Region {
    pub(crate) syntax: Choice<Syntax>,
    pub(crate) functions: Choice<TokenPattern>,
}

impl Region {
    pub(crate) fn is_everything(&self) -> bool {
        self.syntax.is_empty() && self.functions.is_empty()
    }

    /// Keeps the matches that start in the region. They lie in order in `text`, whose first line is `line`.
    pub(crate) fn retain(&self, matches: &mut Vec<Range<usize>>, (text, mut line): (&str, u32), facts: &FrameFacts) {
        let mut counted = 0;
        matches.retain(|found| {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..found.start]).count() as u32;
            counted = found.start;
            let is_in_function = |name: &TokenPattern| facts.scope_at(line).is_some_and(|own| name.matches(&own.name));
            self.syntax.allows(|&syntax| syntax == Syntax::at(facts, found.start))
                && self.functions.allows(is_in_function)
        });
    }
}
