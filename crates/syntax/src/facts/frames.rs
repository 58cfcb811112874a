//! The facts that pages and searches read, stored beside each frame of text.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Kind, Role};

/// What a stretch of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    /// A use of a name.
    Name,
    /// A reserved word.
    Keyword,
    /// A comment.
    Comment,
    /// A string or character literal.
    String,
    /// A numeric literal.
    Number,
    /// The head of a preprocessor line.
    Directive,
    /// The path in an include, without its quotes.
    Include,
    /// A name where it is defined.
    Defines(Kind),
    /// A name where it is only declared.
    Declares(Kind),
}

impl Class {
    pub(crate) fn introducing(kind: Kind, role: Role) -> Self {
        match role {
            Role::Definition => Self::Defines(kind),
            Role::Declaration => Self::Declares(kind),
        }
    }

    /// Whether this is an occurrence of a name, which `refs` finds.
    pub fn is_name(self) -> bool {
        matches!(self, Self::Name | Self::Defines(_) | Self::Declares(_))
    }

    /// Whether this is a definition that `defs` finds.
    pub fn is_definition(self) -> bool {
        matches!(self, Self::Defines(_))
    }
}

/// A classified stretch of text. Marks are ordered and never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    /// The offset of its first byte.
    pub start: u32,
    /// The offset after its last byte.
    pub end: u32,
    /// What it is.
    pub class: Class,
}

impl Mark {
    /// Its bytes.
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The lines of one function. Scopes never nest: a lambda keeps the outer name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// The function's unqualified name.
    pub name: String,
    /// The line of that name.
    pub first_line: u32,
    /// The line of the closing brace.
    pub last_line: u32,
}

/// Adjacent string literals, joined as the compiler joins them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SplitString {
    /// The joined contents, escapes as written.
    pub text: String,
    /// For each literal, where it starts in `text` and where its contents start in the source.
    pub pieces: Vec<(u32, super::Position)>,
}

/// What is known about one frame. Offsets count from the frame's start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrameFacts {
    /// Tokens, comments and literals.
    #[serde(with = "columns")]
    pub marks: Vec<Mark>,
    /// How many occurrences of names the earlier frames hold.
    pub names_before: u32,
    /// The functions that reach into this frame, in order.
    pub scopes: Vec<Scope>,
    /// The class of each member defined here, by the offset of the member's name.
    pub classes: Vec<(u32, String)>,
    /// The split strings that start here.
    pub split_strings: Vec<SplitString>,
}

impl FrameFacts {
    /// The function that holds `line`.
    pub fn scope_at(&self, line: u32) -> Option<&Scope> {
        let index = self.scopes.partition_point(|scope| scope.last_line < line);
        self.scopes.get(index).filter(|scope| scope.first_line <= line)
    }

    /// The marks that overlap `range`.
    pub fn marks_in(&self, range: Range<usize>) -> &[Mark] {
        let rest = &self.marks[self.marks.partition_point(|mark| mark.range().end <= range.start)..];
        &rest[..rest.iter().take_while(|mark| mark.range().start < range.end).count()]
    }

    /// OpenGrok's tag for a definition, such as `local` or `function in Box`.
    pub fn tag(&self, mark: &Mark) -> Option<String> {
        let Class::Defines(kind) = mark.class else { return None };
        Some(match self.classes.binary_search_by_key(&mark.start, |entry| entry.0) {
            Ok(index) => format!("{} in {}", kind.name(), self.classes[index].1),
            Err(_) => kind.name().to_owned(),
        })
    }
}

/// Stores marks as a column each of gaps, lengths and classes, which compress far better than rows. A byte for each
/// entry unpacks several times as fast as a varint does, and a result page unpacks 100,000 marks.
mod columns {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use serde_bytes::ByteBuf;

    use super::{Class, Mark};

    /// Stands for the next of [`Columns::large`].
    const LARGE: u8 = u8::MAX;

    #[derive(Default, Serialize, Deserialize)]
    struct Columns {
        gaps: ByteBuf,
        lengths: ByteBuf,
        /// Indexes into `palette`.
        classes: ByteBuf,
        palette: Vec<Class>,
        large: Vec<u32>,
    }

    pub(super) fn serialize<S: Serializer>(marks: &[Mark], serializer: S) -> Result<S::Ok, S::Error> {
        let (mut columns, mut end) = (Columns::default(), 0);
        let mut byte = |number: u32| {
            columns.large.extend((number >= LARGE.into()).then_some(number));
            number.min(LARGE.into()) as u8
        };
        for mark in marks {
            columns.gaps.push(byte(mark.start - end));
            columns.lengths.push(byte(mark.end - mark.start));
            end = mark.end;
            let known = columns.palette.iter().position(|&class| class == mark.class);
            columns.classes.push(known.unwrap_or(columns.palette.len()) as u8);
            columns.palette.extend(known.is_none().then_some(mark.class));
        }
        columns.serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Mark>, D::Error> {
        let Columns { gaps, lengths, classes, palette, large } = Columns::deserialize(deserializer)?;
        if classes.iter().max().is_some_and(|&last| usize::from(last) >= palette.len()) {
            return Err(D::Error::custom("a mark has no class"));
        }
        let (mut large, mut end) = (large.into_iter(), 0u32);
        let mut number = |byte: u8| if byte == LARGE { large.next().unwrap_or_default() } else { byte.into() };
        let mark = |((&gap, &length), &class): ((&u8, &u8), &u8)| {
            let start = end.saturating_add(number(gap));
            end = start.saturating_add(number(length));
            Mark { start, end, class: palette[usize::from(class)] }
        };
        Ok(gaps.iter().zip(lengths.iter()).zip(classes.iter()).map(mark).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_of_any_gap_and_length_read_back() {
        let (sizes, mut end) = ([0, 1, 254, 255, 256, 70_000], 0);
        let classes = [Class::Name, Class::Defines(Kind::Local), Class::Comment, Class::Name, Class::Number];
        let pairs = sizes.into_iter().flat_map(|gap| sizes.map(|length| (gap, length)));
        let mark = |((gap, length), class)| {
            end += gap + length;
            Mark { start: end - length, end, class }
        };
        let facts =
            FrameFacts { marks: pairs.zip(classes.into_iter().cycle()).map(mark).collect(), ..Default::default() };
        assert_eq!(postcard::from_bytes::<FrameFacts>(&postcard::to_stdvec(&facts).unwrap()).unwrap(), facts);
    }
}
