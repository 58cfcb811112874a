//! What a word, a phrase or a pattern means in each of OpenGrok's fields.

use refscope_syntax::{OPENGROK_TYPES, words};

use super::tree::is_qualified_name;
use super::{Field, Filter, Node, Occur, Phrase, TokenPattern};
use crate::QueryError;

/// Words that OpenGrok leaves out of its history index, so its users expect them not to count.
const HISTORY_STOP_WORDS: &str = "a an and are as at be but by for if in into is it no not of on or s such t that the \
                                  their then there these they this to was will with / : . 0.0 1.0";

/// An unquoted word: all of its tokens, in any order. `None` if it has none.
pub(super) fn word(field: Field, text: &str) -> Result<Option<Node>, QueryError> {
    // Terms may be in different commits, so the pieces of a date or a hash would be found in any long log.
    let core = text.trim_matches(['/', ':', '.', ',']);
    if field == Field::Hist && field.tokens(core).len() > 1 {
        return tokens_in_order(field, core, 0);
    }
    Ok(as_name(field, text, all_tokens(field, text)?))
}

pub(super) fn phrase(field: Field, text: &str, slop: u32) -> Result<Option<Node>, QueryError> {
    Ok(as_name(field, text, tokens_in_order(field, text, slop)?))
}

/// Adds to the `tokens` of a text what it means as one name, or as a qualified one.
fn as_name(field: Field, text: &str, tokens: Option<Node>) -> Option<Node> {
    if !field.holds_names() {
        return tokens;
    }
    let text = &*words::composed(text);
    let whole = Node::word(field, text.to_owned());
    let Some(tokens) = tokens else { return text.contains('$').then_some(whole) };
    let is_sign = |rest: &str| !rest.is_empty() && !rest.contains(words::is_word_character);
    let is_special_member =
        text.strip_prefix("operator").is_some_and(is_sign) || text.strip_prefix('~').is_some_and(words::is_identifier);
    // In some languages `llvm.abs.i32`, `add-item`, `$el`, `empty?` or `log::warn` is one name.
    let is_part = |character: char| words::is_word_character(character) || ".-$?!/+*<>=%&#'".contains(character);
    let or_whole =
        |tokens| Node::any([whole.clone(), Node::Pieces { name: text.to_owned(), tokens: Box::new(tokens) }]);
    let with_colons = text.replace(['.', ':'], "::");
    Some(match tokens {
        _ if field == Field::Defs && is_special_member => whole,
        Node::Qualified { field, name, otherwise } => {
            Node::Qualified { field, name, otherwise: or_whole(*otherwise).into() }
        }
        // In prose, each such letter is a name.
        tokens if field == Field::Refs && words::is_identifier(text) && text.contains(words::is_unspaced) => {
            let pieces = Vec::from_iter(words::full_text_words(text).map(|piece| text[piece].to_owned()));
            if pieces.len() > 1 { or_whole(Node::Phrase(field, Phrase::new(pieces, 0))) } else { tokens }
        }
        // Vim's `s:helper` is `helper`.
        tokens if let [b's' | b'g' | b'b' | b'w' | b't', b':', _, ..] = text.as_bytes() => {
            Node::any([Node::word(field, text[2..].to_owned()), tokens])
        }
        tokens if field == Field::Defs && !text.contains("::") && is_qualified_name(&with_colons) => {
            Node::Qualified { field, name: with_colons, otherwise: or_whole(tokens).into() }
        }
        tokens if words::is_identifier(text) || !text.chars().all(is_part) => tokens,
        tokens => or_whole(tokens),
    })
}

fn all_tokens(field: Field, text: &str) -> Result<Option<Node>, QueryError> {
    let mut tokens = field.tokens(text);
    if field == Field::Hist {
        tokens.retain(|token| !HISTORY_STOP_WORDS.split(' ').any(|stop| stop == token));
    }
    let is_word = |token: &String| token.contains(words::is_word_character);
    let has_words = tokens.iter().any(is_word);
    // The letters of a word in an unspaced script are tokens, and must stand together.
    let is_letter =
        |token: &String| !field.holds_names() && field != Field::Type && token.starts_with(words::is_unspaced);
    let clause = |run: &[String]| match run {
        [token] => {
            let occur = if has_words && !is_word(token) { Occur::Filtering } else { Occur::Required };
            Ok((occur, exact(field, token.clone())?))
        }
        letters => Ok((Occur::Required, Node::Phrase(field, Phrase::new(letters.to_vec(), 0)))),
    };
    let runs = tokens.chunk_by(|left, right| is_letter(left) && is_letter(right));
    let clauses = runs.map(clause).collect::<Result<Vec<_>, QueryError>>()?;
    if clauses.is_empty() {
        return Ok(None);
    }
    let all = Node::group(clauses);
    Ok(Some(match field.holds_names() && is_qualified_name(text) {
        true => Node::Qualified { field, name: words::composed(text).into_owned(), otherwise: Box::new(all) },
        false => all,
    }))
}

fn tokens_in_order(field: Field, text: &str, slop: u32) -> Result<Option<Node>, QueryError> {
    let mut tokens = field.tokens(text);
    match tokens.len() {
        0 => Ok(None),
        1 => exact(field, tokens.remove(0)).map(Some),
        _ if field == Field::Type => exact(field, tokens.join(" ")).map(Some),
        _ => Ok(Some(Node::Phrase(field, Phrase::new(tokens, slop)))),
    }
}

fn exact(field: Field, token: String) -> Result<Node, QueryError> {
    Ok(match field {
        Field::Type => Node::Filter(Filter::file_type(&token)?),
        // `.c` is a token only in a file of that very name; it is meant as an extension.
        Field::Path if token.len() > 1 && token.starts_with('.') => {
            let source = format!(r"{}(?:$|[/.\s])", regex::escape(&token));
            Node::Filter(Filter::path_regex(&token, &source)?)
        }
        _ => Node::word(field, token),
    })
}

/// A word with `*` or `?` in it, escapes still in place.
pub(super) fn wildcard(field: Field, written: &str) -> Result<Node, QueryError> {
    // No token holds a `/` or an inner dot, so such a pattern is meant for whole names.
    if field == Field::Path && written.contains(['.', '/']) {
        return Filter::path_glob(written).map(Node::Filter);
    }
    let pattern = pattern(field, TokenPattern::wildcard(&field.fold(written))?);
    // Such a word is found inside a longer run anyway, and no one token holds it.
    let core = written.trim_matches('*');
    let is_unspaced = field != Field::Defs && core.contains(words::is_unspaced) && words::is_identifier(core);
    Ok(if is_unspaced { Node::any([pattern].into_iter().chain(word(field, core)?)) } else { pattern })
}

pub(super) fn pattern(field: Field, pattern: TokenPattern) -> Node {
    if field != Field::Type {
        return Node::Token(field, pattern);
    }
    let types = OPENGROK_TYPES.iter().filter(|row| pattern.matches(row.0));
    Node::any(types.map(|row| Node::Filter(Filter::Type(row.0))))
}
