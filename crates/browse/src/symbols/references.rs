//! The references to one symbol, without those to its namesakes.

use std::collections::HashMap;
use std::sync::Arc;

use refscope_resolve::{Group, Reference, References};
use refscope_search::{Exporter, FileHit, Format, Line, LineOptions, Occurrence, SearchError};
use refscope_syntax::clip;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Narrowing, PlaceCounts, Spot, Symbol};
use crate::search::Places;
use crate::{Error, Result, Visit};

/// Longer lines are cut, so that a generated line of many uses does not cost its square.
const LONGEST_TEXT_BYTES: usize = 1000;
const ROWS_PER_READ: usize = 4096;

/// A symbol's references, by group, path and line.
pub struct ReferenceList {
    all: Arc<References>,
    only: Option<Group>,
    is_of_class: bool,
    left_out: usize,
}

/// One reference, with its line.
#[derive(Serialize, ToSchema)]
#[non_exhaustive]
pub struct ReferenceRow {
    /// Such as `calls`.
    pub group: &'static str,
    /// `sure`, or `undecided` if it may be a use of a namesake.
    pub certainty: &'static str,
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

    /// How many rows lie in the files that were narrowed away.
    pub fn left_out(&self) -> usize {
        self.left_out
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
    /// The references to a symbol.
    pub fn references(&self, symbol: &Symbol, narrowing: &Narrowing) -> Result<ReferenceList> {
        let (is_wanted, mut all) =
            (self.path_test(narrowing)?, self.resolver.references(&self.view, &symbol.entities, &self.budget)?);
        let unnarrowed = all.rows.len();
        if narrowing.limits_files() {
            all = Arc::new(all.in_files(|slot| is_wanted(&self.view.file(slot).path)));
        }
        Ok(ReferenceList {
            left_out: unnarrowed - all.rows.len(),
            all,
            only: narrowing.group,
            is_of_class: symbol.entity().kind.is_class(),
        })
    }

    /// At least `rows` of a long list, if those are much quicker to find than all. They are the symbol's declarations, and its
    /// uses in the files that come first. The list says how many files [are unread](ReferenceList::unread_files).
    pub fn first_references(&self, symbol: &Symbol, rows: usize) -> Result<Option<ReferenceList>> {
        let first = self.resolver.first_references(&self.view, &symbol.entities, rows, &self.budget)?;
        let is_of_class = symbol.entity().kind.is_class();
        Ok(first.map(|all| ReferenceList { all: Arc::new(all), only: None, is_of_class, left_out: 0 }))
    }

    /// How many of a list's rows lie in each project and directory.
    pub fn reference_places(&self, list: &ReferenceList) -> PlaceCounts {
        PlaceCounts::of(list.rows().iter().map(|row| &*self.view.file(row.place.slot).path))
    }

    /// The lines of some rows, by file, as a search gives them.
    pub fn reference_lines(&self, rows: &[Reference], options: &LineOptions) -> Result<Vec<FileHit>> {
        self.lines_at(by_file(rows), options)
    }

    /// A whole list as a file, with a record for each use.
    pub fn export_references(&self, list: &ReferenceList, format: Format) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut exporter = Exporter::new(format, &mut bytes, &["group", "certainty"]).map_err(Error::internal)?;
        for rows in list.whole()?.chunks(ROWS_PER_READ) {
            for (row, line, column) in self.lines_of_uses(rows)? {
                let (path, further) = (&self.view.file(row.place.slot).path, [row.group.name(), certainty(row)]);
                exporter.write(path, Some((&line, column as usize)), &further).map_err(Error::internal)?;
            }
        }
        exporter.finish().map_err(Error::internal)?;
        Ok(bytes)
    }

    /// Some rows one by one, each with its line.
    pub fn reference_rows(&self, rows: &[Reference]) -> Result<Vec<ReferenceRow>> {
        let row = |(row, line, column): (&Reference, Line, u32)| ReferenceRow {
            group: row.group.name(),
            certainty: certainty(row),
            spot: Spot { path: self.view.file(row.place.slot).path.to_string(), line: line.number, column },
            text: line.text,
            scope: line.scope.map(|scope| scope.name),
        };
        Ok(self.lines_of_uses(rows)?.into_iter().map(row).collect())
    }

    /// Each row with its line, in which only that use is marked, and its column in characters from 1.
    fn lines_of_uses<'r>(&self, rows: &'r [Reference]) -> Result<Vec<(&'r Reference, Line, u32)>> {
        let hits = self.reference_lines(rows, &LineOptions::default())?;
        let lines = hits.iter().flat_map(|hit| hit.lines.iter().map(move |line| ((hit.slot, line.number), line)));
        let lines: HashMap<_, _> = lines.collect();
        // For each line, the last offset and its column, so that a line of many uses is counted through only once.
        let mut counted = HashMap::new();
        let of_use = |row: &'r Reference| {
            let (slot, position) = (row.place.slot, row.place.position);
            let line = lines.get(&(slot, position.line))?;
            let (from, column) = counted.entry((row.group, slot, position.line)).or_insert((0, 1));
            let [start, end] =
                [0, row.length].map(|extra| line.text.floor_char_boundary((position.column + extra) as usize));
            (*from, *column) = (start, *column + line.text[*from..start].chars().count() as u32);
            let shown = clip(&line.text, start..end, LONGEST_TEXT_BYTES);
            let in_shown = |offset: usize| {
                offset.clamp(shown.range.start, shown.range.end) - shown.range.start + shown.ellipses()[0].len()
            };
            let matches = Vec::from_iter((start < end).then(|| in_shown(start)..in_shown(end)));
            let (scope, tag) = (line.scope.clone(), line.tag.clone());
            Some((row, Line { text: shown.to_string(), matches, marks: Vec::new(), scope, tag, ..**line }, *column))
        };
        Ok(rows.iter().filter_map(of_use).collect())
    }
}

fn certainty(row: &Reference) -> &'static str {
    if row.group == Group::Undecided { "undecided" } else { "sure" }
}
