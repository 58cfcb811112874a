//! What OpenSearch is told of a document, and how a condition asks for it.
//!
//! An entry has the terms that its frames have in tantivy, each once. Terms are cut and some letters are merged, on both
//! sides alike, so an answer may have too many documents but never too few.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::declared::without_scope;
use crate::text_index::{Entries, in_any_case, trigram_byte};
use crate::{Condition, Field};

/// The whitespace tokenizer splits a token of over 255 characters.
const LONGEST_TERM_BYTES: usize = 100;
/// OpenSearch refuses a query of over 1,024 clauses in all.
const MOST_CLAUSES: usize = 900;
/// More of them narrow no further.
const TRIGRAMS_ASKED: usize = 24;
/// A shorter prefix stands for much of the dictionary, and so costs more than it saves.
const SHORTEST_PREFIX_BYTES: usize = 2;

pub(super) fn mapping() -> Value {
    let terms = json!({ "type": "text", "analyzer": "whitespace", "index_options": "docs", "norms": false });
    let properties = json!({ "home": { "type": "keyword" }, "words": terms, "refs": terms, "defs": terms, "declared": terms, "trigrams": terms });
    json!({ "dynamic": "strict", "_source": { "enabled": false }, "_routing": { "required": true }, "properties": properties })
}

fn name_of(field: Field) -> &'static str {
    match field {
        Field::Words => "words",
        Field::Refs => "refs",
        Field::Defs | Field::Symbols => "defs",
    }
}

/// With nothing in it that parts tokens or that JSON must escape.
fn push_plain(plain: &mut String, term: &str) {
    for letter in term[..term.floor_char_boundary(LONGEST_TERM_BYTES)].chars() {
        plain.push(match letter {
            ' ' => 'S',
            '"' => 'Q',
            '\\' => 'B',
            _ if letter.is_control() || letter.is_whitespace() => 'C',
            _ => letter,
        });
    }
}

/// The fields of a document's entry, as the inside of a JSON object.
pub(super) fn entry_of(frames: &Entries) -> String {
    let mut entry = String::new();
    let mut add = |name: &str, terms: &mut dyn Iterator<Item = &str>| {
        entry += &format!("\"{name}\":\"");
        for term in terms {
            push_plain(&mut entry, term);
            entry.push(' ');
        }
        entry += "\",";
    };
    add(name_of(Field::Words), &mut frames.words.terms());
    add(name_of(Field::Refs), &mut frames.refs.terms());
    add(name_of(Field::Defs), &mut frames.defs.terms().chain(frames.symbols.terms()));
    add("declared", &mut FxHashSet::from_iter(frames.declared.terms().map(without_scope)).into_iter());
    let trigrams = FxHashSet::from_iter(frames.trigrams.all().chain(frames.joined_trigrams.all()));
    add("trigrams", &mut trigrams.iter().filter_map(|trigram| str::from_utf8(trigram).ok()));
    entry
}

/// `None` if any document may meet it.
pub(super) fn query_of(condition: &Condition) -> Option<Value> {
    translate(condition, &mut { MOST_CLAUSES })
}

/// Leaving a clause out only loosens the query, so that is done once `room` is used up.
fn translate(condition: &Condition, room: &mut usize) -> Option<Value> {
    *room = room.checked_sub(1)?;
    let leaf = |kind: &str, field: &str, term: &str| {
        let mut plain = String::new();
        push_plain(&mut plain, term);
        json!({ kind: { field: plain } })
    };
    match condition {
        Condition::Term(field @ (Field::Refs | Field::Defs), name) => {
            let mut spellings = [String::new(), String::new()];
            push_plain(&mut spellings[0], name);
            push_plain(&mut spellings[1], &in_any_case(name));
            Some(json!({ "terms": { name_of(*field): spellings } }))
        }
        Condition::Term(field, term) => Some(leaf("term", name_of(*field), term)),
        Condition::Declares(term) => Some(leaf("term", "declared", term)),
        Condition::Prefix(field, start) => {
            (start.len() >= SHORTEST_PREFIX_BYTES).then(|| leaf("prefix", name_of(*field), start))
        }
        Condition::Text(text) => {
            let folded = String::from_iter(text.iter().map(|&byte| char::from(trigram_byte(byte))));
            let count = folded.len().checked_sub(2).filter(|&count| count > 0)?;
            let starts = (0..count).step_by(count.div_ceil(TRIGRAMS_ASKED)).take(*room);
            let all = Vec::from_iter(starts.map(|start| leaf("term", "trigrams", &folded[start..start + 3])));
            *room -= all.len();
            (!all.is_empty()).then(|| json!({ "bool": { "filter": all } }))
        }
        Condition::All(parts) => {
            let all = Vec::from_iter(parts.iter().filter_map(|part| translate(part, room)));
            (!all.is_empty()).then(|| json!({ "bool": { "filter": all } }))
        }
        Condition::Any(parts) if parts.is_empty() => Some(json!({ "match_none": {} })),
        Condition::Any(parts) => {
            let any: Vec<Value> = parts.iter().map(|part| translate(part, room)).collect::<Option<_>>()?;
            Some(json!({ "bool": { "should": any, "minimum_should_match": 1 } }))
        }
        Condition::Anything => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_past_the_limit_of_clauses_is_loosened() {
        let words = || (0..2000).map(|number| Condition::Term(Field::Words, format!("w{number}")));
        assert_eq!(query_of(&Condition::Any(words().collect())), None);
        let all = query_of(&Condition::All(words().collect())).unwrap();
        assert_eq!(all["bool"]["filter"].as_array().unwrap().len(), MOST_CLAUSES - 1);
    }
}
