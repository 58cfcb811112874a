//! The references to one symbol, without those to its namesakes.

use std::collections::HashMap;
use std::sync::Arc;

use refscope_resolve::{Group, Reference, References};
use refscope_search::{FileHit, Format, LineOptions, Occurrence, SearchError};
use refscope_syntax::clip;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Spot, Symbol};
use crate::search::Places;
use crate::{Result, Visit};

/// Longer lines are cut, so that a generated line of many uses does not cost its square.
const LONGEST_TEXT_BYTES: usize = 1000;

/// A symbol's references, by group, path and line.
pub struct ReferenceList {
    all: Arc<References>,
    only: Option<Group>,
    is_of_class: bool,
}

/// One reference, with its line.
#[derive(Serialize, ToSchema)]
#[non_exhaustive]
pub struct ReferenceRow {
    /// Such as `calls`.
    pub group: &'static str,
    /// Where the name stands.
    #[serde(flatten)]
    pub spot: Spot,
    /// The line. A very long one is cut around the name, with `…`.
    pub text: String,
    /// The enclosing function.
    pub scope: Option<String>,
}

impl ReferenceList {
    /// The rows that were asked for: those of one group, or all.
    pub fn rows(&self) -> &[Reference] {
        self.only.map_or(&self.all.rows, |group| self.group(group))
    }

    /// The rows of any one group.
    pub fn group(&self, group: Group) -> &[Reference] {
        let rest = &self.all.rows[self.all.rows.partition_point(|row| row.group < group)..];
        &rest[..rest.partition_point(|row| row.group == group)]
    }

    /// Each group that has rows, with how many.
    pub fn counts(&self) -> impl Iterator<Item = (Group, usize)> {
        Group::ALL.into_iter().map(|group| (group, self.group(group).len())).filter(|count| count.1 > 0)
    }

    /// How many files that hold the name there was no time to read. The list is whole only if this is 0.
    pub fn unread_files(&self) -> usize {
        self.all.unread_files
    }

    /// The kinds of use that the list cannot see, each as a sentence.
    pub fn blind_spots(&self) -> Vec<String> {
        self.all.blind_spots.iter().map(ToString::to_string).collect()
    }

    /// The rows, for a use that cannot say that some are missing.
    pub(crate) fn whole(&self) -> Result<&[Reference]> {
        if self.unread_files() > 0 { Err(SearchError::OutOfTime.into()) } else { Ok(self.rows()) }
    }

    /// The heading of a group.
    pub fn title(&self, group: Group) -> &'static str {
        if group == Group::Calls && self.is_of_class { "Constructions" } else { Self::plain_title(group) }
    }

    /// The heading of a group, whatever the list is of.
    pub(crate) fn plain_title(group: Group) -> &'static str {
        match group {
            Group::Definitions => "Definitions",
            Group::Declarations => "Declarations",
            Group::Overrides => "Overrides",
            Group::Calls => "Calls",
            Group::Writes => "Writes",
            Group::Undecided => "Undecided: this symbol or a namesake",
            _ => "Other uses",
        }
    }
}

/// Rows by file, as a search takes them.
pub(crate) fn by_file(rows: &[Reference]) -> Places {
    let occurrence = |row: &Reference| {
        let position = row.place.position;
        Occurrence { line: position.line, columns: position.column..position.column + row.length }
    };
    let files = rows.chunk_by(|left, right| left.place.slot == right.place.slot);
    files.map(|rows| (rows[0].place.slot, rows.iter().map(occurrence).collect())).collect()
}

impl Visit {
    /// The references to a symbol: those of one group, or all.
    pub fn references(&self, symbol: &Symbol, only: Option<Group>) -> Result<ReferenceList> {
        let all = self.site.resolver.references(&self.view, &symbol.entities, &self.budget)?;
        Ok(ReferenceList { all, only, is_of_class: symbol.entity().kind.is_class() })
    }

    /// The lines of some rows, by file, as a search gives them.
    pub fn reference_lines(&self, rows: &[Reference], options: &LineOptions) -> Result<Vec<FileHit>> {
        self.lines_at(by_file(rows), options)
    }

    /// A whole list as a file.
    pub fn export_references(&self, list: &ReferenceList, format: Format) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let total = self.listing(by_file(list.whole()?)).export(format, &mut bytes)?;
        if total.out_of_time { Err(SearchError::OutOfTime.into()) } else { Ok(bytes) }
    }

    /// Some rows one by one, each with its line.
    pub fn reference_rows(&self, rows: &[Reference]) -> Result<Vec<ReferenceRow>> {
        let hits = self.reference_lines(rows, &LineOptions::default())?;
        let lines = hits.iter().flat_map(|hit| hit.lines.iter().map(move |line| ((hit.slot, line.number), line)));
        let lines: HashMap<_, _> = lines.collect();
        // For each line, the last offset and its column, so that a line of many uses is counted through only once.
        let mut counted = HashMap::new();
        let row = |row: &Reference| {
            let (slot, position) = (row.place.slot, row.place.position);
            let line = lines.get(&(slot, position.line))?;
            let (from, column) = counted.entry((row.group, slot, position.line)).or_insert((0, 1));
            let offset = line.text.floor_char_boundary(position.column as usize);
            (*from, *column) = (offset, *column + line.text[*from..offset].chars().count() as u32);
            Some(ReferenceRow {
                group: row.group.name(),
                spot: Spot { path: self.view.file(slot).path.to_string(), line: position.line, column: *column },
                text: clip(&line.text, offset..offset + row.length as usize, LONGEST_TEXT_BYTES).to_string(),
                scope: line.scope.as_ref().map(|scope| scope.name.clone()),
            })
        };
        Ok(rows.iter().filter_map(row).collect())
    }
}
