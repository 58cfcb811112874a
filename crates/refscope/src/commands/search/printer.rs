//! Prints records as grep and ripgrep print theirs.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use clap::ColorChoice;

use super::records::Record;
use crate::commands::asking::Directories;

const PATH_COLOUR: &str = "35";
const NUMBER_COLOUR: &str = "32";
const MATCH_COLOUR: &str = "1;31";

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Style {
    /// Print a JSON object for each matching line
    #[arg(long, group = "format")]
    json: bool,
    /// Print FILE:LINE:COLUMN:TEXT for each match, with a path that an editor can open
    #[arg(long, group = "format")]
    vimgrep: bool,
    /// Print only the paths
    #[arg(short = 'l', long, group = "format")]
    files_with_matches: bool,
    /// Print how many lines match in each file
    #[arg(short, long, group = "format")]
    count: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

pub(super) struct Printer {
    style: Style,
    out: BufWriter<Stdout>,
    is_coloured: bool,
    is_terminal: bool,
    pub(super) directories: Directories,
    /// The file at hand, and its matching lines so far.
    file: Option<(String, usize)>,
}

impl Printer {
    pub(super) fn new(style: Style) -> Self {
        let out = io::stdout();
        let is_coloured = match style.color {
            ColorChoice::Auto => !style.vimgrep && anstream::AutoStream::choice(&out) != anstream::ColorChoice::Never,
            choice => choice == ColorChoice::Always,
        };
        let is_terminal = out.is_terminal();
        Self {
            style,
            out: BufWriter::new(out),
            is_coloured,
            is_terminal,
            directories: Directories::default(),
            file: None,
        }
    }

    pub(super) fn print(&mut self, record: Record) -> io::Result<()> {
        if self.file.as_ref().is_none_or(|(path, _)| *path != record.path) {
            self.end_file()?;
        }
        self.file.get_or_insert_with(|| (record.path.clone(), 0)).1 += usize::from(record.line.is_some());
        if self.style.json {
            serde_json::to_writer(&mut self.out, &record)?;
            writeln!(self.out)?;
        } else if self.style.vimgrep {
            let path = self.directories.openable(&record.path);
            for start in record.matches.iter().map(|range| range.start).chain(record.matches.is_empty().then_some(0)) {
                self.line(&path, &[record.line.unwrap_or(1) as usize, start + 1], Some(&record))?;
            }
        } else if !(self.style.files_with_matches || self.style.count) {
            self.line(&record.path, record.line.map(|line| line as usize).as_slice(), record.line.and(Some(&record)))?;
        }
        if self.is_terminal { self.out.flush() } else { Ok(()) }
    }

    /// Says whether anything matched.
    pub(super) fn finish(&mut self) -> io::Result<bool> {
        let has_matched = self.file.is_some();
        self.end_file()?;
        self.out.flush().map(|()| has_matched)
    }

    fn end_file(&mut self) -> io::Result<()> {
        match self.file.take() {
            Some((path, lines)) if self.style.count => self.line(&path, &[lines], None),
            Some((path, _)) if self.style.files_with_matches => self.line(&path, &[], None),
            _ => Ok(()),
        }
    }

    fn line(&mut self, path: &str, numbers: &[usize], record: Option<&Record>) -> io::Result<()> {
        self.write(path, Some(PATH_COLOUR))?;
        for number in numbers {
            self.write(":", None)?;
            self.write(&number.to_string(), Some(NUMBER_COLOUR))?;
        }
        if let Some(Record { text, matches, .. }) = record {
            let (text, mut end) = (text.as_deref().unwrap_or_default(), 0);
            self.write(":", None)?;
            for range in matches {
                let Some((before, found)) = text.get(end..range.start).zip(text.get(range.clone())) else { break };
                self.write(before, None)?;
                self.write(found, Some(MATCH_COLOUR))?;
                end = range.end;
            }
            self.write(&text[end..], None)?;
        }
        writeln!(self.out)
    }

    fn write(&mut self, text: &str, colour: Option<&str>) -> io::Result<()> {
        // Other people's source must not drive the terminal.
        let harmless = self.is_terminal.then(|| text.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}"));
        let text = harmless.as_deref().unwrap_or(text);
        match colour.filter(|_| self.is_coloured) {
            Some(colour) => write!(self.out, "\x1b[{colour}m{text}\x1b[0m"),
            None => self.out.write_all(text.as_bytes()),
        }
    }
}
