//! Marks tokens in order, and fills what lies between them inside a string.

use std::ops::Range;

use crate::facts::{Builtin, Class, FactsBuilder, NameId};

#[derive(Default)]
pub(super) struct Marker {
    /// The offset up to which the text is marked.
    done: usize,
    is_in_string: bool,
}

impl Marker {
    pub(super) fn is_in_string(&self) -> bool {
        self.is_in_string
    }

    /// Says whether the text from `offset` on is string or code.
    pub(super) fn switch(&mut self, facts: &mut FactsBuilder, offset: usize, is_string: bool) {
        self.reach(facts, offset);
        self.is_in_string = is_string;
    }

    fn reach(&mut self, facts: &mut FactsBuilder, offset: usize) {
        if self.is_in_string && self.done < offset {
            facts.mark(self.done..offset, Class::String);
        }
        self.done = self.done.max(offset);
    }

    /// Whether `range` can be the next mark. A parser that recovers from an error makes up empty tokens.
    fn admit(&mut self, facts: &mut FactsBuilder, range: &Range<usize>) -> bool {
        let is_next = range.start >= self.done && facts.text.get(range.clone()).is_some_and(|text| !text.is_empty());
        if is_next {
            self.reach(facts, range.start);
            self.done = range.end;
        }
        is_next
    }

    pub(super) fn mark(&mut self, facts: &mut FactsBuilder, range: Range<usize>, class: Class) {
        if self.admit(facts, &range) {
            facts.mark(range, class);
        }
    }

    /// Marks a name without its sigil. `$` stays, since JavaScript and Java take it for a letter.
    pub(super) fn name(&mut self, facts: &mut FactsBuilder, mut range: Range<usize>) -> Option<NameId> {
        range.start = range.end - facts.text.get(range.clone())?.trim_start_matches(['@', ':', '#']).len();
        self.admit(facts, &range).then(|| facts.mark_name(range))
    }
}

/// The names in the `{name}` and `{name:…}` of a format string.
pub(super) fn placeholders(text: &str, string: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let text = &text[..string.end];
    let mut at = string.start;
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find('{')? + 1;
            let is_escaped = text[start..].starts_with('{');
            at = start + if is_escaped { 1 } else { crate::words::word_length(&text[start..]) };
            if crate::words::is_identifier(&text[start..at]) && text[at..].starts_with(['}', ':']) {
                return Some(start..at);
            }
        }
    })
}

/// The type of a number, or the one that a keyword names or has. It tells overloads apart.
pub(super) fn builtin(token: &str, class: Class) -> Option<Builtin> {
    Some(match (class, token) {
        (Class::Number, _) if token.ends_with(['l', 'L']) => Builtin::Long,
        (Class::Number, _) if token.contains('.') && token.ends_with(['f', 'F']) => Builtin::Float,
        (Class::Number, _) if token.contains('.') => Builtin::Double,
        (Class::Number, _) | (Class::Keyword, "int") => Builtin::Int,
        (Class::Keyword, "bool" | "boolean" | "true" | "false") => Builtin::Bool,
        (Class::Keyword, "null" | "nil" | "None" | "undefined") => Builtin::Null,
        (Class::Keyword, "True" | "False") => Builtin::Bool,
        (Class::Keyword, "char") => Builtin::Char,
        (Class::Keyword, "short") => Builtin::Short,
        (Class::Keyword, "long") => Builtin::Long,
        (Class::Keyword, "float") => Builtin::Float,
        (Class::Keyword, "double") => Builtin::Double,
        _ => return None,
    })
}
