//! Reads one of OpenGrok's fields, whose syntax is that of Lucene's classic parser.
//!
//! What Lucene accepts means the same here. Some of what it refuses is read as the code that it
//! plainly is: `free(`, `a[0]`, `->next`, `lib/io`.

use std::ops::Bound;

use refscope_syntax::words::is_word_character;

use super::{Field, Filter, Node, Occur, TokenPattern, terms};
use crate::error::closest;
use crate::{QueryError, limits};

type Parsed<T> = Result<T, QueryError>;

/// Returns `None` if the text holds no token at all.
pub(super) fn parse(field: Field, text: &str, allows_any_type: bool) -> Parsed<Option<Node>> {
    let characters: Vec<char> = text.chars().collect();
    let read = |reads_calls| {
        let mut parser =
            Parser { text: &characters, at: 0, outer: field, allows_any_type, reads_calls, open_calls: 0, patterns: 0 };
        parser.clauses(field, None, 0)
    };
    // An unquoted directory such as `/net/ipv4/` is no regular expression.
    let between_slashes = text.trim().strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
    if field == Field::Path && between_slashes.is_some_and(|inner| inner.contains('/') && !inner.contains(' ')) {
        return terms::phrase(field, text, 0);
    }
    read(false).or_else(|error| read(true).map_err(|_| error))
}

struct Parser<'a> {
    text: &'a [char],
    at: usize,
    /// The field that the text was typed into.
    outer: Field,
    /// Whether a type that is not known is one of which there are no files.
    allows_any_type: bool,
    /// Whether a bracket that touches a word belongs to it.
    reads_calls: bool,
    open_calls: usize,
    patterns: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Conjunction {
    And,
    Or,
}

/// An unquoted word.
#[derive(Default)]
struct Word {
    /// With its escapes.
    written: String,
    /// Without them.
    text: String,
    has_wildcard: bool,
    /// Whether it holds brackets, and so is a piece of code whose order matters.
    is_code: bool,
}

impl Parser<'_> {
    fn peek(&self, ahead: usize) -> Option<char> {
        self.text.get(self.at + ahead).copied()
    }

    fn skip_space(&mut self) {
        self.take_while(char::is_whitespace);
    }

    fn take_while(&mut self, accept: impl Fn(char) -> bool) -> String {
        let taken: String = self.text[self.at..].iter().take_while(|&&character| accept(character)).collect();
        self.at += taken.chars().count();
        taken
    }

    fn eat(&mut self, wanted: char) -> bool {
        let is_there = self.peek(0) == Some(wanted);
        self.at += usize::from(is_there);
        is_there
    }

    /// Takes an operator that stands as a word of its own.
    fn eat_operator(&mut self, spellings: &[&str]) -> bool {
        let is_there = |spelling: &&&str| {
            spelling.chars().enumerate().all(|(ahead, character)| self.peek(ahead) == Some(character))
                && self.peek(spelling.len()).is_none_or(|next| next.is_whitespace() || "()\"".contains(next))
        };
        let length = spellings.iter().find(is_there).map_or(0, |spelling| spelling.len());
        self.at += length;
        length > 0
    }

    fn clauses(&mut self, field: Field, opened_at: Option<usize>, depth: usize) -> Parsed<Option<Node>> {
        let (mut clauses, mut is_first) = (Vec::<(Occur, Node)>::new(), true);
        loop {
            self.skip_space();
            let start = self.at;
            match (self.peek(0), opened_at) {
                (None, None) => break,
                (None, Some(bracket)) => return Err(unbalanced('(', "is never closed").at(bracket)),
                (Some(')'), Some(bracket)) if is_first => return Err(unbalanced('(', "holds nothing").at(bracket)),
                (Some(')'), Some(_)) => {
                    self.at += 1;
                    break;
                }
                (Some(')'), None) => return Err(unbalanced(')', "closes nothing").at(start)),
                _ => {}
            }
            // Alone, `OR` is a name like any other.
            let mut after_letters = self.text[start..].iter().skip_while(|character| character.is_alphabetic());
            let stands_alone = is_first && after_letters.all(|character| character.is_whitespace());
            let conjunction = if stands_alone { None } else { self.conjunction() };
            if conjunction.is_some() && is_first {
                return Err(missing_term("before").at(start));
            }
            self.skip_space();
            let is_forbidden = !stands_alone && self.modifier();
            self.skip_space();
            let at_term = self.at;
            if self.peek(0).is_none_or(|next| next == ')') || (!stands_alone && self.conjunction().is_some()) {
                return Err(missing_term("after").at(start));
            }
            self.at = at_term;
            is_first = false;
            // There is no precedence: a conjunction changes its two neighbours only.
            let joined = if conjunction == Some(Conjunction::Or) { Occur::Optional } else { Occur::Required };
            if let Some((occur, _)) = clauses.last_mut().filter(|last| last.0 != Occur::Forbidden)
                && conjunction.is_some()
            {
                *occur = joined;
            }
            let occur = if is_forbidden { Occur::Forbidden } else { joined };
            clauses.extend(self.clause(field, depth)?.map(|node| (occur, node)));
        }
        Ok((!clauses.is_empty()).then(|| Node::group(clauses)))
    }

    fn conjunction(&mut self) -> Option<Conjunction> {
        if self.eat_operator(&["AND", "&&"]) {
            Some(Conjunction::And)
        } else {
            self.eat_operator(&["OR", "||"]).then_some(Conjunction::Or)
        }
    }

    /// Takes a sign, and says whether it forbids. One that touches no term is punctuation.
    fn modifier(&mut self) -> bool {
        let touches_term = self.peek(1).is_some_and(|next| !next.is_whitespace() && !"+->=)".contains(next));
        match self.peek(0) {
            Some(sign @ ('+' | '-' | '!')) if touches_term => {
                self.at += 1;
                sign != '+'
            }
            _ => self.eat_operator(&["NOT"]),
        }
    }

    fn clause(&mut self, field: Field, depth: usize) -> Parsed<Option<Node>> {
        if self.text[self.at..].starts_with(&['*', ':', '*']) {
            self.at += 3;
            return Ok(Some(Node::Filter(Filter::Everything)));
        }
        let field = self.field_prefix()?.unwrap_or(field);
        let start = self.at;
        let node = if self.eat('(') {
            if depth == limits::NESTING {
                let message = format!("brackets are nested more than {} deep", limits::NESTING);
                return Err(QueryError::new(message, "Leave out the brackets that change nothing.").at(start));
            }
            self.clauses(field, Some(start), depth + 1)?
        } else {
            match self.term(field) {
                Err(error) if self.allows_any_type && error.is_unknown_type() => Some(Node::NOTHING),
                term => term.map_err(|error| error.at(start))?,
            }
        };
        if !self.eat('^') {
            return Ok(node);
        }
        let caret = self.at - 1;
        let boost = self.number().ok_or_else(|| {
            QueryError::new("`^` needs a number after it", r"Write word^2 to boost a word, or \^ for the character.")
                .at(caret)
        })?;
        Ok(node.map(|node| Node::Boost(Box::new(node), boost.min(1e6))))
    }

    fn field_prefix(&mut self) -> Parsed<Option<Field>> {
        let start = self.at;
        let name = self.take_while(is_word_character);
        let is_prefix = self.outer == Field::Full && self.peek(0) == Some(':') && self.peek(1) != Some(':');
        if !is_prefix || !name.starts_with(char::is_alphabetic) || self.open_calls > 0 {
            self.at = start;
            return Ok(None);
        }
        let names = Field::ALL.map(Field::name);
        let field = Field::from_name(&name).ok_or_else(|| {
            let hint = match closest(&name, names) {
                Some(known) => format!("Did you mean `{known}:`? To search for the text, put it in quotes."),
                None => format!("The fields are {}. To search for the text, put it in quotes.", names.join(", ")),
            };
            QueryError::new(format!("there is no field called `{name}`"), hint).at(start)
        })?;
        self.at += 1;
        self.skip_space();
        if self.peek(0).is_none_or(|next| next == ')') {
            let hint = format!("Write {name}:word, or put the text in quotes.");
            return Err(QueryError::new(format!("`{name}:` needs a term after it"), hint).at(start));
        }
        Ok(Some(field))
    }

    /// Errors are placed from the start of the term.
    fn term(&mut self, field: Field) -> Parsed<Option<Node>> {
        let node = match self.peek(0) {
            Some('"') => {
                let text = unescape(&self.delimited('"')?);
                let slop = if self.eat('~') { self.number().unwrap_or(0.0) as u32 } else { 0 };
                if slop > limits::SLOP {
                    let message = format!("a phrase may allow at most {} moves", limits::SLOP);
                    return Err(QueryError::new(message, "Leave out the quotes to find the words anywhere in a file."));
                }
                return terms::phrase(field, &text, slop);
            }
            Some('/') if self.opens_regex(field) => {
                let source = self.delimited('/')?;
                let pattern = TokenPattern::lucene_regex(&source, !field.holds_names()).map_err(|error| error.at(1))?;
                terms::pattern(field, pattern)
            }
            Some('[' | '{') => terms::pattern(field, self.range(field)?),
            _ => {
                let word = self.word();
                let similarity = self.eat('~').then(|| self.number().unwrap_or(2.0));
                match similarity {
                    _ if word.is_code => return terms::phrase(field, &word.text, 0),
                    _ if word.has_wildcard => terms::wildcard(field, &word.written)?,
                    Some(_) if word.text.chars().count() > limits::FUZZY_LENGTH => {
                        let message = format!("a fuzzy term may have at most {} characters", limits::FUZZY_LENGTH);
                        return Err(QueryError::new(message, "Use a wildcard after a part of it."));
                    }
                    Some(similarity) => terms::pattern(field, fuzzy(field.fold(&word.text).into_owned(), similarity)),
                    None => return terms::word(field, &word.text),
                }
            }
        };
        self.patterns += 1;
        if self.patterns > limits::PATTERNS { Err(super::too_many_patterns()) } else { Ok(Some(node)) }
    }

    /// In a path a slash is ordinary, unless the whole term stands between two.
    fn opens_regex(&self, field: Field) -> bool {
        let mut rest = self.text[self.at + 1..].iter().take_while(|next| !next.is_whitespace());
        if field != Field::Path {
            return rest.next().is_some_and(|next| !"/*=".contains(*next));
        }
        rest.any(|next| *next == '/') && rest.all(|next| *next == ')')
    }

    /// The text up to the closing `mark`, escapes still in place.
    fn delimited(&mut self, mark: char) -> Parsed<String> {
        let mut text = String::new();
        self.at += 1;
        while !self.eat(mark) {
            let length = if self.peek(0) == Some('\\') { 2 } else { 1 };
            text.extend(self.text.get(self.at..self.at + length).ok_or_else(|| unbalanced(mark, "is never closed"))?);
            self.at += length;
        }
        Ok(text)
    }

    fn range(&mut self, field: Field) -> Parsed<TokenPattern> {
        let malformed = || {
            QueryError::new(
                "this bracket starts no range",
                "Write [a TO c], or put the text in quotes to search for it.",
            )
        };
        let includes_first = self.peek(0) == Some('[');
        self.at += 1;
        let inside = self.take_while(|character| !"]}".contains(character));
        let includes_last = self.eat(']');
        let [from, "TO", to] = inside.split_whitespace().collect::<Vec<_>>()[..] else { return Err(malformed()) };
        if !includes_last && !self.eat('}') {
            return Err(malformed());
        }
        let bound = |written: &str, is_included| {
            let word = field.fold(&unescape(written.trim_matches('"'))).into_owned();
            match (written, is_included) {
                ("*", _) => Bound::Unbounded,
                (_, true) => Bound::Included(word),
                (_, false) => Bound::Excluded(word),
            }
        };
        Ok(TokenPattern::Range(bound(from, includes_first), bound(to, includes_last)))
    }

    /// Takes at least one character.
    fn word(&mut self) -> Word {
        let mut word = Word::default();
        while let Some(mut character) = self.peek(0).filter(|next| !next.is_whitespace()) {
            let is_inner = !word.text.is_empty();
            let in_call = self.open_calls > 0;
            match character {
                '\\' if self.peek(1).is_some() => {
                    word.written.push('\\');
                    self.at += 1;
                    character = self.text[self.at];
                }
                '(' if self.reads_calls && is_inner => {
                    self.open_calls += 1;
                    word.is_code = true;
                }
                ')' if in_call => self.open_calls -= 1,
                // The tilde of `Box::~Box` asks for nothing fuzzy.
                '~' if self.peek(1).is_some_and(char::is_alphabetic) => {}
                '(' | ')' | '"' | '^' | '~' if is_inner && !in_call => break,
                '[' | '{' => word.is_code = self.outer != Field::Path,
                '*' | '?' => word.has_wildcard = true,
                _ => {}
            }
            word.written.push(character);
            word.text.push(character);
            self.at += 1;
        }
        word
    }

    fn number(&mut self) -> Option<f32> {
        self.take_while(|character| character.is_ascii_digit() || character == '.').parse().ok()
    }
}

/// Lucene takes a number under 1 as the share of the word that must stay.
fn fuzzy(word: String, similarity: f32) -> TokenPattern {
    let is_share = similarity > 0.0 && similarity < 1.0;
    let edits = if is_share { (1.0 - similarity) * word.chars().count() as f32 } else { similarity };
    TokenPattern::Fuzzy { word, distance: (edits as u8).min(2) }
}

fn unescape(text: &str) -> String {
    let mut characters = text.chars();
    std::iter::from_fn(|| characters.next().map(|c| if c == '\\' { characters.next().unwrap_or(c) } else { c }))
        .collect()
}

fn unbalanced(mark: char, fault: &str) -> QueryError {
    let hint = format!("Write \\{mark} to search for the character, or paste the text into the search box.");
    QueryError::new(format!("this `{mark}` {fault}"), hint)
}

fn missing_term(side: &str) -> QueryError {
    QueryError::new(format!("this operator needs a term {side} it"), "Put it in quotes to search for the word itself.")
}
