//! Makes facts of the definitions that another program found, in a language that has no analyser.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::Text;
use crate::facts::{Facts, FactsBuilder, Kind, NameId};
use crate::words::is_word_character;

/// A definition, as Universal Ctags reports one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    /// The name that is defined.
    pub name: String,
    /// Its line, counted from 1.
    pub line: u32,
    /// The last line of the definition, if that is known.
    pub last_line: Option<u32>,
    /// What it is.
    pub kind: Kind,
    /// The name of the definition that it lies in.
    pub container: Option<String>,
}

/// The facts of a text in which only `tags` are known. Its references are still all its words.
pub fn facts_from_tags(text: &Text, tags: &[Tag]) -> Facts {
    let mut facts = FactsBuilder::new(text.as_str());
    let mut searched = (0, 0);
    let mut placed: Vec<(Range<usize>, &Tag)> = Vec::new();
    for tag in tags {
        let Some(line) = facts.line(tag.line) else { continue };
        // Tags come in order, so a line with many is searched once.
        let from = if searched.0 == tag.line { searched.1 } else { line.start };
        let near = line.start..line.end.min(facts.text.floor_char_boundary(line.start + LONGEST_SEARCH_BYTES));
        let ahead = from..line.end.min(facts.text.floor_char_boundary(from + LONGEST_SEARCH_BYTES));
        if let Some(place) = find(facts.text, ahead, &tag.name).or_else(|| find(facts.text, near, &tag.name)) {
            searched = (tag.line, place.end);
            placed.push((place, tag));
        }
    }
    placed.sort_by_key(|(place, _)| place.start);
    placed.dedup_by(|later, earlier| later.0.start < earlier.0.end);
    let mut containers = FxHashMap::default();
    for (place, tag) in placed {
        let name: NameId = facts.mark_name(place.clone());
        let parent = tag.container.as_deref().and_then(|container| containers.get(container).copied());
        containers.insert(tag.name.as_str(), facts.add_outlined(facts.named(name, tag.kind, parent)));
        if let Some(last) = tag.last_line.filter(|_| tag.kind == Kind::Function).and_then(|last| facts.line(last)) {
            facts.add_scope(&tag.name, place.start as u32, last.start.max(place.start) as u32);
        }
    }
    facts.finish(text.frames())
}

const LONGEST_SEARCH_BYTES: usize = 4096;

/// Where `name` stands as a whole word. Failing that, its last word: a tag may be qualified, or lose a sigil.
fn find(text: &str, within: Range<usize>, name: &str) -> Option<Range<usize>> {
    let last_word = name.rsplit(|character| !is_word_character(character)).find(|word| !word.is_empty())?;
    [name, last_word].into_iter().find_map(|wanted| {
        let mut places = text[within.clone()].match_indices(wanted).map(|(at, _)| within.start + at);
        let is_whole = |&at: &usize| {
            !text[..at].ends_with(is_word_character) && !text[at + wanted.len()..].starts_with(is_word_character)
        };
        places.find(is_whole).map(|at| at..at + wanted.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_marks_its_name_on_its_line() {
        let tag = |name: &str, line, last_line, kind, container: Option<&str>| Tag {
            name: name.to_owned(),
            line,
            last_line,
            kind,
            container: container.map(str::to_owned),
        };
        let text = Text::decode(b"module Cart\n  sub added_up; sub add\n  end\n");
        let tags = [
            tag("Cart", 1, None, Kind::Class, None),
            tag("Cart::add", 2, Some(3), Kind::Function, Some("Cart")),
            tag("absent", 2, None, Kind::Function, None),
            tag("end", 9, None, Kind::Function, None),
        ];
        let facts = facts_from_tags(&text, &tags);
        let frame = &facts.frames[0];
        assert_eq!(frame.marks.iter().map(|mark| mark.range()).collect::<Vec<_>>(), [7..11, 32..35]);
        assert_eq!(frame.tag(&frame.marks[1]).unwrap(), "function in Cart");
        assert_eq!(frame.scope_at(3).unwrap().name, "Cart::add");
    }
}
