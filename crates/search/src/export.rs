//! Writes a whole result as it is found.

use std::borrow::Cow;
use std::collections::BTreeMap;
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
    path: &'a str,
    line: Option<u32>,
    /// Of the first match, in characters from 1.
    column: Option<usize>,
    text: Option<&'a str>,
    function: Option<&'a str>,
    tag: Option<&'a str>,
    /// Bytes of `text`. A table has no such column.
    matches: &'a [Range<usize>],
    #[serde(flatten)]
    further: BTreeMap<&'a str, &'a str>,
}

/// A spreadsheet runs a cell that starts with one of these, even after spaces, unless an apostrophe comes first.
fn inert(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// Writes lines in one of the formats.
pub struct Exporter<'a, W: Write> {
    sink: Sink<W>,
    further_columns: &'a [&'a str],
}

enum Sink<W: Write> {
    /// With what comes before the next record.
    Json(W, &'static str),
    Csv(Box<csv::Writer<W>>),
    Text(W),
}

impl<'a, W: Write> Exporter<'a, W> {
    /// Starts an export whose records have these columns after the usual ones.
    pub fn new(format: Format, mut output: W, further_columns: &'a [&'a str]) -> io::Result<Self> {
        let sink = match format {
            Format::Json => output.write_all(b"[").map(|()| Sink::Json(output, "\n"))?,
            Format::Csv => {
                // Every text is quoted, so that a spreadsheet that splits at `;` finds no new cell in it.
                let mut table = csv::WriterBuilder::new();
                let mut table = table.has_headers(false).quote_style(csv::QuoteStyle::NonNumeric).from_writer(output);
                table.write_record(
                    ["path", "line", "column", "text", "function", "tag"].iter().chain(further_columns),
                )?;
                Sink::Csv(Box::new(table))
            }
            Format::Text => Sink::Text(output),
        };
        Ok(Self { sink, further_columns })
    }

    /// Writes one record. `place` is a line and a column in it, and `further` has a value for each further column.
    pub fn write(&mut self, path: &str, place: Option<(&Line, usize)>, further: &[&str]) -> io::Result<()> {
        let (line, column) = place.unzip();
        let (number, text) = line.map(|line| (line.number, line.text.as_str())).unzip();
        let function = line.and_then(|line| Some(line.scope.as_ref()?.name.as_str()));
        let tag = line.and_then(|line| line.tag.as_deref());
        match &mut self.sink {
            Sink::Json(output, separator) => {
                output.write_all(std::mem::replace(separator, ",\n").as_bytes())?;
                let matches = line.map_or(&[][..], |line| &line.matches);
                let further = self.further_columns.iter().copied().zip(further.iter().copied()).collect();
                let record = Record { path, line: number, column, text, function, tag, matches, further };
                Ok(serde_json::to_writer(output, &record)?)
            }
            Sink::Csv(table) => {
                let cells = [text, function, tag].map(|cell| cell.map(inert));
                Ok(table.serialize((inert(path), number, column, cells, further))?)
            }
            Sink::Text(output) => match line {
                Some(line) => writeln!(output, "{path}:{}:{}", line.number, line.text),
                None => writeln!(output, "{path}"),
            },
        }
    }

    fn write_hit(&mut self, hit: &FileHit, kind: &str) -> io::Result<()> {
        if hit.lines.is_empty() {
            self.write(&hit.path, None, &[kind])?;
        }
        hit.lines.iter().try_for_each(|line| {
            let before = line.matches.first().map_or(0, |first| line.text[..first.start].chars().count());
            self.write(&hit.path, Some((line, before + 1)), &[kind])
        })
    }

    /// Ends the export.
    pub fn finish(self) -> io::Result<()> {
        match self.sink {
            Sink::Json(mut output, _) => output.write_all(b"\n]\n"),
            Sink::Csv(mut table) => table.flush(),
            Sink::Text(_) => Ok(()),
        }
    }
}

impl Search {
    /// Writes every matching line of every file, and then the split strings. If it fails, what was written is
    /// incomplete.
    pub fn export(&mut self, format: Format, output: &mut impl Write) -> Result<Total, SearchError> {
        let (mut exporter, lines) = (Exporter::new(format, output, &["kind"])?, LineOptions::default());
        for hit in self.hits(lines) {
            exporter.write_hit(&hit?, "match")?;
        }
        for hit in self.split_hits(usize::MAX, &lines)? {
            exporter.write_hit(&hit, "split")?;
        }
        exporter.finish()?;
        Ok(self.total())
    }
}
