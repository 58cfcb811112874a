//! Reads the one search box.
//!
//! `return -EINVAL` may be pasted code or a word and an exclusion, and only the indexed text can tell.
//! So the box has several interpretations, from the most literal on, and a search keeps the first that finds anything.

use std::sync::Arc;

use refscope_syntax::Language;
use refscope_syntax::words::{fold, is_identifier, is_word_character};

use super::box_items::{Form, Item, KEYS, Key, Piece, Term, items};
use super::box_settings::Settings;
use super::tree::is_qualified_name;
use super::{Field, Filter, Interpretation, Node, Occur, Pattern, Reading, TokenPattern, path_filter, terms};
use crate::error::closest;
use crate::{QueryError, limits};

type Parsed<T> = Result<T, QueryError>;

pub(super) fn parse(text: &str, match_case: bool) -> Parsed<Vec<Interpretation>> {
    let (items, mut found) = (items(text), Vec::new());
    if items.iter().any(|item| item.may_be_code(text)) {
        let as_code = |item: &Item| if item.may_be_code(text) { item.as_text(text) } else { item.clone() };
        // A fault in this reading is a fault in the next too, which reports it.
        _ = interpret(text, items.iter().map(as_code).collect(), match_case, true, &mut found);
    }
    let outcome = interpret(text, items.clone(), match_case, false, &mut found);
    match outcome.and_then(|()| check_closed(text, &items)) {
        Err(error) if found.is_empty() => return Err(error),
        // Pasted code need not also make sense as a query, so the fault counts only if no file has the text.
        Err(error) => found.push(Interpretation::of(Node::Refused(error.within("query", text)))),
        Ok(()) => {}
    }
    Ok(found)
}

/// Adds the interpretations of `items` to `found`, the most literal first.
fn interpret(
    text: &str,
    mut items: Vec<Item>,
    match_case: bool,
    only_as_pasted: bool,
    found: &mut Vec<Interpretation>,
) -> Parsed<()> {
    let settings = Settings::take(text, &mut items, match_case)?;
    let has_capital = items.iter().filter_map(Item::term).any(|term| is_text(term) && has_capital(term));
    let cases = if settings.case.is_none() && has_capital { vec![None, Some(false)] } else { vec![settings.case] };
    let only_excludes = items.iter().all(|item| item.term().is_some_and(|term| term.is_negated));
    let pasted = |key| as_pasted(text, &items, only_excludes, key);
    let is_pasted = pasted(None).is_some();
    let attempts = [
        pasted(None).map(|items| (items, &cases[..])),
        // A longer paste may have crossed lines, or been spaced anew on its way here.
        pasted(Some(Key::Word)).filter(|pasted| items.len() - pasted.len() >= 3).map(|items| (items, &cases[..1])),
        (!is_pasted || !(only_excludes || only_as_pasted)).then(|| (items.clone(), &cases[..])),
    ];
    let region = (!settings.region.is_everything()).then(|| Arc::new(settings.region));
    for (items, cases) in attempts.iter().flatten() {
        for &case in *cases {
            let (clauses, mut reading) = BoxParser { text, items, case, patterns: 0 }.all(0)?;
            reading.extend(settings.reading.iter().cloned());
            let (revision, region) = (settings.revision.clone(), region.clone());
            found.push(Interpretation { root: Node::group(quieten(clauses)), reading, revision, region });
        }
    }
    Ok(())
}

/// Refuses a quote or a regular expression that was opened and never closed.
fn check_closed(text: &str, items: &[Item]) -> Parsed<()> {
    for term in items.iter().filter_map(Item::term).filter(|term| term.form == Form::Bare && is_text(term)) {
        let rest = &text[term.value_start..];
        let is_open = |mark: char| rest.starts_with(mark) && rest.matches(mark).count() == 1;
        let has_regex_sign = [r"\w", r"\d", r"\s", r"\b", r"\(", r"\.", ".*", ".+", "]+", "]*", "/^"];
        let error = if is_open('"') && !text[..term.value_start].contains('"') {
            QueryError::new("this `\"` is never closed, and no file has the text as it stands", "Close the quote.")
        } else if is_open('/') && has_regex_sign.iter().any(|sign| rest.contains(sign)) {
            let hint = "End a regular expression with `/`.";
            QueryError::new("this `/` is never closed, and no file has the text as it stands", hint)
        } else {
            continue;
        };
        return Err(error.at(text[..term.value_start].chars().count()));
    }
    Ok(())
}

/// Beside words, a part such as `||` would only bury their lines under its own.
fn quieten(mut clauses: Vec<Clause>) -> Vec<Clause> {
    let is_text = |clause: &Clause, has_word: bool| match clause {
        (Occur::Required, Node::Code(pattern)) => {
            pattern.literal().is_some_and(|text| text.contains(is_word_character) == has_word)
        }
        _ => false,
    };
    if clauses.iter().any(|clause| is_text(clause, true)) {
        clauses.iter_mut().filter(|clause| is_text(clause, false)).for_each(|clause| clause.0 = Occur::Filtering);
    }
    clauses
}

fn is_text(term: &Term) -> bool {
    matches!(term.key, None | Some(Key::Text | Key::Regex))
}

fn has_capital(term: &Term) -> bool {
    let is_regex = term.form == Form::Regex || term.key == Some(Key::Regex);
    let previous = std::iter::once(' ').chain(term.value.chars());
    term.value.chars().zip(previous).any(|(letter, previous)| letter.is_uppercase() && !(is_regex && previous == '\\'))
}

/// The items with everything between the filters as one text, if the box may have been meant so.
fn as_pasted(text: &str, items: &[Item], only_excludes: bool, key: Option<Key>) -> Option<Vec<Item>> {
    let is_filter = |item: &Item| item.term().is_some_and(|term| term.key.is_some());
    let first = items.iter().position(|item| !is_filter(item))?;
    let last = items.iter().rposition(|item| !is_filter(item))?;
    let middle = &items[first..=last];
    let is_bare = |item: &Item| item.term().is_some_and(|term| term.form == Form::Bare);
    let is_operator = |item: &Item| matches!(item.piece, Piece::Or | Piece::And);
    // `read or write` may be text. `read OR write` is taken for text only among other words, as in SQL.
    let is_shouted = |item: &Item| is_operator(item) && text[item.bytes.clone()].starts_with(char::is_uppercase);
    let is_plain = |item: &Item| is_bare(item) && item.term().is_some_and(|term| !term.is_negated);
    let is_sentence = middle.windows(2).any(|pair| pair.iter().all(is_plain));
    let is_query = middle.iter().any(is_filter)
        || !middle.iter().any(is_bare)
        || (middle.len() == 1 && !only_excludes)
        || (middle.iter().any(is_shouted) && !is_sentence)
        || is_operator(&items[first])
        || is_operator(&items[last]);
    if is_query {
        return None;
    }
    let bytes = items[first].bytes.start..items[last].bytes.end;
    let value = text[bytes.clone()].to_owned();
    let term = Term { is_negated: false, key, form: Form::Quoted, value, value_start: bytes.start };
    Some([&items[..first], &[Item { piece: Piece::Term(term), bytes }], &items[last + 1..]].concat())
}

struct BoxParser<'a> {
    text: &'a str,
    /// What is still to read.
    items: &'a [Item],
    /// Whether case matters, or `None` for only in text with a capital.
    case: Option<bool>,
    patterns: usize,
}

/// A node, whether it is excluded, and what that means in words.
type Operand = (Node, bool, String);
type Clause = (Occur, Node);

impl BoxParser<'_> {
    /// Reads up to the end of a group. `or` binds more tightly than standing side by side.
    fn all(&mut self, depth: usize) -> Parsed<(Vec<Clause>, Vec<Reading>)> {
        let (mut clauses, mut reading) = (Vec::new(), Vec::new());
        while let Some(first) = self.items.first().filter(|item| item.piece != Piece::Close) {
            let before = self.items;
            let mut choices = Vec::from_iter(self.operand(depth)?);
            while self.items.first().is_some_and(|item| item.piece == Piece::Or) {
                self.items = &self.items[1..];
                choices.extend(self.operand(depth)?);
            }
            let meaning = choices.iter().map(|choice| choice.2.as_str()).collect::<Vec<_>>().join(", or ");
            let end = before[before.len() - self.items.len() - 1].bytes.end;
            clauses.push(match choices.pop() {
                None => continue,
                Some((node, true, _)) if choices.is_empty() => (Occur::Forbidden, node),
                Some(last) => (Occur::Required, Node::any(choices.into_iter().chain([last]).map(standing_alone))),
            });
            reading.push(Reading { text: self.text[first.bytes.start..end].to_owned(), meaning });
        }
        Ok((clauses, reading))
    }

    fn operand(&mut self, depth: usize) -> Parsed<Option<Operand>> {
        let Some((item, rest)) = self.items.split_first().filter(|(item, _)| item.piece != Piece::Close) else {
            return Ok(None);
        };
        self.items = rest;
        let position = |offset: usize| self.text[..offset].chars().count();
        let (node, is_negated, meaning) = match &item.piece {
            Piece::Term(term) => {
                let start = position(term.value_start);
                let (node, meaning) = self.term(term).map_err(|error| error.at(start))?;
                (node, term.is_negated, meaning)
            }
            Piece::Open { .. } if depth == limits::NESTING => {
                let message = format!("brackets are nested more than {} deep", limits::NESTING);
                return Err(QueryError::new(message, "Put code in quotes.").at(position(item.bytes.start)));
            }
            Piece::Open { is_negated } => {
                let (clauses, reading) = self.all(depth + 1)?;
                self.items = self.items.get(1..).unwrap_or_default();
                let parts: Vec<String> = reading.into_iter().map(|part| part.meaning).collect();
                (Node::group(clauses).among_all_files(), *is_negated, format!("({})", parts.join(", and ")))
            }
            Piece::Or | Piece::And | Piece::Close => return Ok(None),
        };
        Ok(Some((node, is_negated, if is_negated { format!("not {meaning}") } else { meaning })))
    }

    fn term(&mut self, term: &Term) -> Parsed<(Node, String)> {
        let value = term.value.as_str();
        self.patterns += usize::from(term.form == Form::Regex || (term.key.is_some() && value.contains(['*', '?'])));
        if self.patterns > limits::PATTERNS {
            return Err(super::too_many_patterns());
        }
        let filter = |filter, meaning: String| (Node::Filter(filter), meaning);
        Ok(match term.key {
            Some(Key::Refs) => (tokens(Field::Refs, term)?, format!("the name {value} in code")),
            Some(Key::Defs) => (tokens(Field::Defs, term)?, format!("a definition of {value}")),
            Some(Key::Word) if term.form == Form::Quoted => {
                (tokens(Field::Full, term)?, format!("the words “{value}” in this order, with any spacing and case"))
            }
            Some(Key::Word) => (tokens(Field::Full, term)?, format!("{value} as whole words, in any case")),
            Some(Key::History) => (tokens(Field::Hist, term)?, format!("{value} in a file's commits")),
            Some(Key::Path) => {
                let (paths, meaning) = path_filter::of_term(term)?;
                filter(paths, meaning)
            }
            Some(Key::Language) => {
                let language = Filter::language(value)?;
                let meaning = format!("files in {}", language.to_string().trim_start_matches("lang:"));
                filter(language, meaning)
            }
            Some(Key::Type) => filter(Filter::file_type(&fold(value))?, format!("files of the type {value}")),
            Some(Key::Project) => {
                let projects = value.split(',').map(Filter::project).collect::<Parsed<Vec<_>>>()?;
                let which = if value.contains(['*', '?']) { "projects that match" } else { "the project" };
                let meaning = format!("files in {which} {}", value.replace(',', " or "));
                (Node::any(projects.into_iter().map(Node::Filter)), meaning)
            }
            Some(Key::Group) => {
                let groups = value.split(',').map(|name| Node::Filter(Filter::Group(name.to_owned())));
                (Node::any(groups), format!("files in the group {}", value.replace(',', " or ")))
            }
            _ => self.text(term)?,
        })
    }

    fn text(&self, term: &Term) -> Parsed<(Node, String)> {
        let value = term.value.as_str();
        let is_regex = term.form == Form::Regex || term.key == Some(Key::Regex);
        let match_case = self.case.unwrap_or_else(|| has_capital(term));
        let code = Node::Code(Pattern::new(value, is_regex, match_case)?);
        let what = if is_regex { "the regular expression" } else { "the text" };
        let case = if match_case { "in this case" } else { "in any case" };
        let mut meaning = format!("{what} “{value}” {case}");
        let is_bare = term.form == Form::Bare && term.key.is_none();
        if is_bare && is_qualified_name(value) && !term.is_negated {
            let otherwise = Box::new(Node::NOTHING);
            let definitions = Node::Qualified { field: Field::Defs, name: value.to_owned(), otherwise };
            return Ok((Node::any([code, definitions]), meaning + ", or a definition of that name"));
        }
        if let Some(path) = file_name(value).filter(|_| is_bare && !term.is_negated) {
            let meaning = format!("{meaning}, or paths that contain {path}");
            return Ok((Node::any([code, Node::Filter(Filter::PathText(fold(&path).into_owned()))]), meaning));
        }
        let was_quoted = self.text[..term.value_start].ends_with('"');
        if !was_quoted && (1..3).contains(&value.matches(' ').count()) && value.split(' ').all(is_identifier) {
            meaning += match value.split(' ').nth(1) {
                Some("or") => " (write OR to find either word)",
                Some("and") => " (write AND to find the words apart)",
                _ => " (put AND between the words to find them apart)",
            };
        }
        if let Some((name, rest)) = value.split_once(':').filter(|_| is_bare)
            && is_identifier(name)
            && rest.starts_with(|next| next != ':' && next != '/')
        {
            meaning += &match closest(name, KEYS.iter().map(|(_, names)| names[0])) {
                Some("in") => " (in: is a filter before code, comment or string)".to_owned(),
                Some(known) => format!(" ({name}: is not a filter, but {known}: is)"),
                None => format!(" ({name}: is not a filter)"),
            };
        }
        Ok((code, meaning))
    }
}

/// The path in a word such as `lib/io.c` or `../io.c:12:5`, as compilers and people write one.
fn file_name(word: &str) -> Option<String> {
    let (path, place) = word.split_once(':').unwrap_or((word, ""));
    let path = place
        .chars()
        .all(|character| character.is_ascii_digit() || character == ':')
        .then(|| path.replace('\\', "/"))?;
    let path = path.trim_start_matches("../").trim_start_matches("./");
    let is_plain = path.chars().all(|character| is_word_character(character) || "/.-+".contains(character));
    let (stem, extension) = path.rsplit_once('.')?;
    (is_plain && !stem.is_empty() && Language::from_word(extension).is_some()).then(|| path.to_owned())
}

fn standing_alone((node, is_negated, _): Operand) -> Node {
    match is_negated {
        true => Node::Group(vec![(Occur::Forbidden, node)]).among_all_files(),
        false => node,
    }
}

fn tokens(field: Field, term: &Term) -> Parsed<Node> {
    let value = term.value.as_str();
    let node = match term.form {
        Form::Regex => {
            let flags = if field.holds_names() { "" } else { "(?i)" };
            super::pattern::parse_regex(value, false)?;
            Some(Node::Token(field, TokenPattern::from_regex(format!("/{value}/"), &format!("{flags}{value}"))?))
        }
        Form::Quoted => terms::phrase(field, value, 0)?,
        Form::Bare if value.contains(['*', '?']) => Some(terms::wildcard(field, value)?),
        Form::Bare => terms::word(field, value)?,
    };
    node.ok_or_else(|| super::nothing_to_find(field))
}
