//! Cuts the text of the search box into items. Nothing is an error here: what is not plainly syntax is text.

use std::ops::Range;

use super::region::Syntax;

/// What a `name:` prefix asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Refs,
    Defs,
    Word,
    Text,
    Regex,
    Path,
    Language,
    Type,
    Project,
    Group,
    History,
    Case,
    Revision,
    Syntax,
    Function,
}

/// Each filter's own name, then its aliases, Zoekt's among them.
pub(crate) const KEYS: &[(Key, &[&str])] = &[
    (Key::Refs, &["refs", "ref", "symbol"]),
    (Key::Defs, &["def", "defs", "sym"]),
    (Key::Word, &["full", "word"]),
    (Key::Text, &["code", "content", "c"]),
    (Key::Regex, &["regex"]),
    (Key::Path, &["path", "file", "f"]),
    (Key::Language, &["lang", "language"]),
    (Key::Type, &["type"]),
    (Key::Project, &["project", "repo", "r"]),
    (Key::Group, &["group"]),
    (Key::History, &["hist"]),
    (Key::Case, &["case"]),
    (Key::Revision, &["rev", "branch", "b"]),
    (Key::Syntax, &["in"]),
    (Key::Function, &["func", "function"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Bare,
    Quoted,
    Regex,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Term {
    pub(crate) is_negated: bool,
    pub(crate) key: Option<Key>,
    pub(crate) form: Form,
    /// Without its quotes or slashes.
    pub(crate) value: String,
    /// The offset of the value in the box.
    pub(crate) value_start: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Term(Term),
    Or,
    And,
    Open { is_negated: bool },
    Close,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) piece: Piece,
    pub(crate) bytes: Range<usize>,
}

impl Item {
    pub(crate) fn term(&self) -> Option<&Term> {
        match &self.piece {
            Piece::Term(term) => Some(term),
            _ => None,
        }
    }

    /// Whether it has the form of a filter but may well be code, as TableGen's `r:$src` and `C:\src` are.
    pub(crate) fn may_be_code(&self, text: &str) -> bool {
        let Some(term) = self.term().filter(|term| term.key.is_some() && !term.is_negated) else { return false };
        let is_in_list = term.value.ends_with([',', ';']) || text[..self.bytes.start].trim_end().ends_with(',');
        // Rules on access and build files are full of `group:name`.
        let is_common_text = term.key == Some(Key::Group);
        term.form == Form::Bare
            && (is_common_text
                || term.value_start - self.bytes.start == 2
                || term.value.starts_with(['$', '%', '@'])
                || is_in_list)
    }

    /// The same characters as a word of text.
    pub(super) fn as_text(&self, text: &str) -> Self {
        let (value, value_start) = (text[self.bytes.clone()].to_owned(), self.bytes.start);
        let term = Term { is_negated: false, key: None, form: Form::Bare, value, value_start };
        Self { piece: Piece::Term(term), bytes: self.bytes.clone() }
    }

    fn ends_operand(&self) -> bool {
        matches!(self.piece, Piece::Term(_) | Piece::Close)
    }
}

pub(crate) fn items(text: &str) -> Vec<Item> {
    // Brackets group only around an `or`; all others are code.
    let has_or = text.split_whitespace().any(|word| word.eq_ignore_ascii_case("or"));
    has_or.then(|| cut(text, true)).flatten().or_else(|| cut(text, false)).unwrap_or_default()
}

/// Fails only if brackets that group do not balance.
fn cut(text: &str, brackets_group: bool) -> Option<Vec<Item>> {
    let (mut items, mut at, mut depth) = (Vec::<Item>::new(), 0, 0);
    while let Some(space) = text[at..].find(|character: char| !character.is_whitespace()) {
        at += space;
        let rest = &text[at..];
        let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let joins = items.last().is_some_and(Item::ends_operand)
            && after.trim_start().starts_with(|next| next != ')' || depth == 0);
        let (piece, length) = match word {
            "or" | "OR" if joins => (Piece::Or, word.len()),
            "and" | "AND" if joins => (Piece::And, word.len()),
            _ if brackets_group && rest.starts_with('(') => (Piece::Open { is_negated: false }, 1),
            _ if brackets_group && rest.starts_with("-(") => (Piece::Open { is_negated: true }, 2),
            _ if depth > 0 && rest.starts_with(')') => (Piece::Close, 1),
            _ => term(rest, at, depth),
        };
        match piece {
            Piece::Open { .. } => depth += 1,
            Piece::Close if items.last().is_some_and(Item::ends_operand) => depth -= 1,
            Piece::Close => return None,
            _ => {}
        }
        items.push(Item { piece, bytes: at..at + length });
        at += length;
    }
    (depth == 0).then_some(items)
}

/// Reads the term that starts `text`, which lies at `offset` in the box inside `depth` groups.
fn term(text: &str, offset: usize, depth: usize) -> (Piece, usize) {
    let starts_term = |next: char| next.is_alphabetic() || "_\"/".contains(next);
    let is_negated = text.strip_prefix('-').is_some_and(|rest| rest.starts_with(starts_term));
    let mut start = usize::from(is_negated);
    let key = text[start..].split_once(':').and_then(|(name, value)| {
        let has_value = value.starts_with(|next: char| !next.is_whitespace())
            && (!value.starts_with(':') || (name.len() > 1 && value.starts_with("::")));
        let key = KEYS.iter().find(|(_, names)| has_value && names.contains(&name))?.0;
        // `in:` is common in code, so it is a filter only before one of its own values.
        let word = value.split([' ', ')']).next().unwrap_or_default();
        if key == Key::Syntax && Syntax::from_name(word).is_none() {
            return None;
        }
        start += name.len() + 1;
        Some(key)
    });
    let rest = &text[start..];
    let may_be_regex = !rest.starts_with("/*") && !rest.starts_with("/ ");
    let (form, value, length) = if let Some(inner) = delimited(rest, '"', depth) {
        (Form::Quoted, inner.replace("\\\"", "\""), inner.len() + 2)
    } else if let Some(inner) = delimited(rest, '/', depth).filter(|_| may_be_regex) {
        (Form::Regex, inner.to_owned(), inner.len() + 2)
    } else {
        let word = without_group_ends(rest.split(char::is_whitespace).next().unwrap_or(rest), depth);
        (Form::Bare, word.to_owned(), word.len())
    };
    let value_start = offset + start + usize::from(form != Form::Bare);
    (Piece::Term(Term { is_negated, key, form, value, value_start }), start + length)
}

/// What stands between `mark` at the start of `text` and the first `mark` that ends a word.
fn delimited(text: &str, mark: char, depth: usize) -> Option<&str> {
    let inner = text.strip_prefix(mark).filter(|inner| !inner.starts_with(mark))?;
    let closes = |&end: &usize| {
        let after = &inner[end + 1..];
        let after = if depth > 0 { after.trim_start_matches(')') } else { after };
        let backslashes = inner[..end].bytes().rev().take_while(|&byte| byte == b'\\').count();
        backslashes % 2 == 0 && after.chars().next().is_none_or(char::is_whitespace)
    };
    inner.match_indices(mark).map(|(end, _)| end).find(closes).map(|end| &inner[..end])
}

/// Leaves the closing brackets that the word did not open itself to the groups around it.
fn without_group_ends(word: &str, depth: usize) -> &str {
    let surplus = word.matches(')').count().saturating_sub(word.matches('(').count());
    let trailing = word.len() - word.trim_end_matches(')').len();
    &word[..word.len() - surplus.min(trailing).min(depth).min(word.len() - 1)]
}
