//! Makes facts of the definitions that another program found, in a language that has no analyser.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::facts::{Facts, FactsBuilder, Kind, NameId, NewSymbol};
use crate::words::is_identifier;
use crate::{Language, Text};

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

/// [`facts_from_tags_in`] a language whose names are plain words.
pub fn facts_from_tags(text: &Text, tags: &[Tag]) -> Facts {
    facts_from_tags_in(Language::C, text, tags)
}

/// The facts of a text in which only `tags` are known. Its references are still all its names.
pub fn facts_from_tags_in(language: Language, text: &Text, tags: &[Tag]) -> Facts {
    let mut facts = FactsBuilder::new(text.as_str());
    let mut searched = (0, 0);
    let mut placed: Vec<(Range<usize>, &Tag)> = Vec::new();
    for tag in tags {
        let Some(line) = facts.line(tag.line) else { continue };
        // Tags come in order, so a line with many is searched once.
        let from = if searched.0 == tag.line { searched.1 } else { line.start };
        let near = line.start..line.end.min(facts.text.floor_char_boundary(line.start + LONGEST_SEARCH_BYTES));
        let ahead = from..line.end.min(facts.text.floor_char_boundary(from + LONGEST_SEARCH_BYTES));
        if let Some(place) = [ahead, near].into_iter().find_map(|within| find(language, facts.text, within, &tag.name))
        {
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
        let qualifier = qualifier(facts.text, &place, &tag.name).filter(|_| parent.is_none());
        let qualifier = qualifier.map(|written| facts.outline_name(written));
        let symbol = facts.add_outlined(NewSymbol { qualifier, ..facts.named(name, tag.kind, parent) });
        containers.insert(tag.name.as_str(), symbol);
        if let Some(last) = tag.last_line.filter(|_| tag.kind == Kind::Function).and_then(|last| facts.line(last)) {
            facts.add_scope(&tag.name, place.start as u32, last.start.max(place.start) as u32);
        }
    }
    facts.finish(text.frames())
}

const LONGEST_SEARCH_BYTES: usize = 4096;

/// Where the last name in `tag` stands: a tag may be qualified, or have a sigil. The whole tag is the likelier place.
fn find(language: Language, text: &str, within: Range<usize>, tag: &str) -> Option<Range<usize>> {
    let last = language.names_in(tag).last()?;
    let (before, wanted) = (&tag[..last.start], &tag[last.clone()]);
    let is_same =
        |written: &str| written == wanted || (language.ignores_case() && written.eq_ignore_ascii_case(wanted));
    let places = || {
        let names = language.names_in(&text[within.clone()]).map(|at| within.start + at.start..within.start + at.end);
        names.filter(|place| is_same(&text[place.clone()]))
    };
    places().find(|place| text[..place.start].ends_with(before)).or_else(|| places().next())
}

/// The `M` of Lua's `function M.mix()` or `function M:mix()`.
fn qualifier(text: &str, place: &Range<usize>, tag: &str) -> Option<Range<usize>> {
    let scope = tag.strip_suffix(&text[place.clone()])?.strip_suffix(['.', ':'])?.rsplit('.').next()?;
    let start = place.start.checked_sub(scope.len() + 1)?;
    // Vim's `s:` and `g:` are no scopes that have a name.
    let is_sigil = tag.as_bytes()[1] == b':' && tag.starts_with(char::is_lowercase);
    (is_identifier(scope) && !is_sigil && text.get(start..place.start - 1)? == scope).then_some(start..place.start - 1)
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
