//! A file's text with what is known about it: colours, locals, an outline and definitions.

mod archive;
mod code_lines;
mod definitions;
mod document;
mod outline;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

pub use archive::ArchiveMembers;
pub use definitions::Definition;
pub use document::{Document, Piece};
pub use outline::OutlineItem;
use refscope_store::TextLine;
use refscope_syntax::{FrameFacts, Mark, Scope};

use crate::{IndexedFile, Result};

/// A line with its colours.
pub struct ColouredLine {
    /// Counted from 1.
    pub number: u32,
    line: TextLine,
    facts: Arc<FrameFacts>,
}

impl ColouredLine {
    /// A text that holds the line, where the line lies in it, and the marks of that text.
    pub fn in_text(&self) -> (&str, Range<usize>, &[Mark]) {
        (&self.line.frame.text, self.line.bytes.clone(), &self.facts.marks)
    }
}

impl IndexedFile<'_> {
    /// Those of these lines that the file has. Lines count from 1.
    pub fn read_lines(self, wanted: RangeInclusive<u32>) -> Result<Vec<TextLine>> {
        Ok(self.view.lines(self.slot, wanted)?)
    }

    /// One line, which is empty if the file is shorter.
    pub fn line(self, number: u32) -> Result<String> {
        Ok(self.read_lines(number..=number)?.iter().map(TextLine::text).collect())
    }

    /// The function that holds a line.
    pub(crate) fn scope_at(self, line: u32) -> Result<Option<Scope>> {
        let Some(frame) = self.view.frame_at_line(self.slot, line)? else { return Ok(None) };
        Ok(self.view.frame_facts(frame)?.scope_at(line).cloned())
    }

    /// As [`Self::read_lines`], with the colours that the index has for them.
    pub fn coloured_lines(self, wanted: RangeInclusive<u32>) -> Result<Vec<ColouredLine>> {
        let coloured = |line: TextLine| {
            Ok(ColouredLine { number: line.number, facts: self.view.frame_facts(line.frame_id)?, line })
        };
        self.read_lines(wanted)?.into_iter().map(coloured).collect()
    }
}
