//! What a tree needs of a file's text, loosened to what a search engine can test.

use refscope_resolve::condition_for_declaring;
use refscope_store::{Condition, Field as Dictionary};

use super::Need;
use crate::query::{Field, Node, Occur, TokenPattern};

/// Every file that matches `node` meets this.
pub(crate) fn condition_of(node: &Node) -> Condition {
    match node {
        Node::Group(clauses) => {
            let those = |wanted: &[Occur]| {
                Vec::from_iter(clauses.iter().filter(|own| wanted.contains(&own.0)).map(|own| condition_of(&own.1)))
            };
            let required = those(&[Occur::Required, Occur::Filtering]);
            if required.is_empty() { Condition::Any(those(&[Occur::Optional])) } else { Condition::All(required) }
        }
        Node::Boost(node, _) | Node::Pieces { tokens: node, .. } => condition_of(node),
        Node::Token(Field::Defs, TokenPattern::Exact(name)) => {
            Condition::Any(vec![Condition::Term(Dictionary::Defs, name.clone()), condition_for_declaring(name)])
        }
        Node::Token(field @ (Field::Full | Field::Defs | Field::Refs), pattern) => match pattern.as_exact() {
            Some(word) => Condition::Term(field.in_index(), word.to_owned()),
            None if matches!(pattern, TokenPattern::Fuzzy { .. }) => Condition::Anything,
            None => Condition::Prefix(field.in_index(), pattern.prefix().to_owned()),
        },
        Node::Phrase(field @ (Field::Full | Field::Defs | Field::Refs), phrase) => {
            Condition::All(phrase.words().iter().map(|word| Condition::Term(field.in_index(), word.clone())).collect())
        }
        Node::Code(pattern) => condition_of_need(Need::of(&pattern.hir)),
        Node::Qualified { name, otherwise, .. } => {
            let used = Condition::Term(Dictionary::Refs, name.rsplit("::").next().unwrap_or(name).to_owned());
            Condition::Any(vec![used, condition_for_declaring(name), condition_of(otherwise)])
        }
        Node::Token(..) | Node::Phrase(..) | Node::Filter(_) | Node::Refused(_) => Condition::Anything,
    }
}

fn condition_of_need(need: Need) -> Condition {
    match need {
        Need::Text(text) => Condition::Text(text),
        Need::All(parts) => Condition::All(parts.into_iter().map(condition_of_need).collect()),
        Need::Any(choices) => Condition::Any(choices.into_iter().map(condition_of_need).collect()),
    }
}
