//! Writes a whole result as it is found.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use serde::Serialize;

use crate::{FileHit, Line, LineOptions, Search, SearchError, Total};

/// A way of writing results, with one record for each line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An array of objects.
    Json,
    /// A table with a header, in which no cell is a formula.
    Csv,
    /// `path:line:text`.
    Text,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 3] = [Self::Json, Self::Csv, Self::Text];

    /// The format with this extension, or `text`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.extension() == name).or((name == "text").then_some(Self::Text))
    }

    /// For a file's name.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Text => "txt",
        }
    }

    /// For `Content-Type`.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Text => "text/plain; charset=utf-8",
        }
    }
}

/// A file that matches by its path alone has one record, without a line.
#[derive(Serialize)]
struct Record<'a> {
    path: Cow<'a, str>,
    line: Option<u32>,
    /// Of the first match, in characters from 1.
    column: Option<usize>,
    text: Option<Cow<'a, str>>,
    function: Option<Cow<'a, str>>,
    tag: Option<Cow<'a, str>>,
    /// Bytes of `text`. A table has no such column.
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<&'a [Range<usize>]>,
}

fn records<'a>(hit: &'a FileHit, cell: fn(&str) -> Cow<str>) -> impl Iterator<Item = Record<'a>> {
    let record = move |line: Option<&'a Line>| Record {
        path: cell(&hit.path),
        line: line.map(|line| line.number),
        column: line.map(|line| line.matches.first().map_or(0, |first| line.text[..first.start].chars().count()) + 1),
        text: line.map(|line| cell(&line.text)),
        function: line.and_then(|line| line.scope.as_ref()).map(|scope| cell(&scope.name)),
        tag: line.and_then(|line| line.tag.as_deref()).map(cell),
        matches: Some(line.map_or(&[], |line| &line.matches)),
    };
    hit.lines.iter().map(Some).chain(hit.lines.is_empty().then_some(None)).map(record)
}

/// A spreadsheet runs a cell that starts with one of these, even after spaces, unless an apostrophe comes first.
fn inert(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

impl Search {
    /// Writes every matching line of every file. If it fails, what was written is incomplete.
    pub fn export(&mut self, format: Format, output: &mut impl Write) -> Result<Total, SearchError> {
        let hits = self.hits(LineOptions::default());
        match format {
            Format::Json => write_json(hits, output),
            Format::Csv => write_csv(hits, output),
            Format::Text => write_text(hits, output),
        }?;
        Ok(self.total())
    }
}

trait Hits: Iterator<Item = Result<FileHit, SearchError>> {}
impl<T: Iterator<Item = Result<FileHit, SearchError>>> Hits for T {}

fn write_json(hits: impl Hits, output: &mut impl Write) -> Result<(), SearchError> {
    output.write_all(b"[")?;
    let mut separator = "\n";
    for hit in hits {
        for record in records(&hit?, |text| text.into()) {
            output.write_all(std::mem::replace(&mut separator, ",\n").as_bytes())?;
            serde_json::to_writer(&mut *output, &record).map_err(io::Error::from)?;
        }
    }
    Ok(output.write_all(b"\n]\n")?)
}

fn write_csv(hits: impl Hits, output: &mut impl Write) -> Result<(), SearchError> {
    // Every text is quoted, so that a spreadsheet that splits at `;` finds no new cell in it.
    let mut table =
        csv::WriterBuilder::new().has_headers(false).quote_style(csv::QuoteStyle::NonNumeric).from_writer(output);
    table.write_record(["path", "line", "column", "text", "function", "tag"]).map_err(io::Error::from)?;
    for hit in hits {
        records(&hit?, inert)
            .try_for_each(|record| table.serialize(Record { matches: None, ..record }))
            .map_err(io::Error::from)?;
    }
    Ok(table.flush()?)
}

fn write_text(hits: impl Hits, output: &mut impl Write) -> Result<(), SearchError> {
    for hit in hits {
        let hit = hit?;
        if hit.lines.is_empty() {
            writeln!(output, "{}", hit.path)?;
        }
        hit.lines.iter().try_for_each(|line| writeln!(output, "{}:{}:{}", hit.path, line.number, line.text))?;
    }
    Ok(())
}
