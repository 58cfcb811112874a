//! Finds the code behind a flag, a message or a failed assertion.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use refscope_search::{FoundLiteral, find_flag, find_message};
use regex::Regex;

use super::files::Namesakes;
use super::printed_name::PrintedName;
use super::printed_place::PrintedPlace;
use super::printed_trace::PrintedFrame;
use super::{Destination, Located, PasteKind, pattern};
use crate::{Result, Visit};

/// As glibc, macOS and Windows print it.
static ASSERTION: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"(?<path>\S+):(?<line>\d+): (?<function>.*): Assertion [`'‘](?<condition>.*)['’] failed",
        r"Assertion failed: (?<condition>.*?),(?: function (?<function>.*),)? file (?<path>.+), line (?<line>\d+)",
    ]
    .map(pattern)
});

impl Visit {
    pub(super) fn at_flag(&self, flag: &str) -> Result<Located> {
        let files = self.all_files()?;
        self.at_literals(PasteKind::Flag, find_flag(&self.view.focused_on(&files), &files, flag, &self.budget)?)
    }

    pub(super) fn at_message(&self, message: &str) -> Result<Located> {
        let files = self.all_files()?;
        let found = find_message(&self.view.focused_on(&files), &files, message, &self.budget)?;
        self.at_literals(PasteKind::Message, found)
    }

    fn at_literals(&self, kind: PasteKind, found: Vec<FoundLiteral>) -> Result<Located> {
        let places = found.iter().map(|own| self.file_at(own.slot).destination(Some(own.line..=own.line)));
        Located::new(kind, places, found.first().is_some_and(|first| first.is_sure))
    }

    /// The condition overrules the function, which overrules the line.
    pub(super) fn at_assertion(&self, text: &str) -> Result<Located> {
        let Some(found) = ASSERTION.iter().find_map(|form| form.captures(text)) else { return Ok(Located::default()) };
        let printed = PrintedPlace::new(&found["path"], Some(&found["line"]), None);
        let (files, line) =
            (Namesakes::new(self, [&printed]), printed.lines.as_ref().map_or(0, |lines| *lines.start()));
        let function = found.name("function").and_then(|function| PrintedName::parse(function.as_str()));
        let frame = PrintedFrame { function, place: Some(printed), ..PrintedFrame::default() };
        let Some(mut place) = self.place_of(&frame, &files)? else { return self.at_message(&found["condition"]) };
        let file = self.file(&place.path)?;
        let nearest = lines_with(file.text()?.as_str(), &found["condition"])
            .into_iter()
            .min_by_key(|own| own.start().abs_diff(place.line().unwrap_or(0)));
        if let Some(lines) = nearest {
            let remark = (!lines.contains(&line)).then(|| format!("The assertion has moved here from line {line}."));
            place = Destination { remark, ..file.destination(Some(*lines.start()..=*lines.start()))? };
        }
        Located::new(PasteKind::Place, [Ok(place)], true)
    }
}

/// The lines of each copy of some code, however it is spaced.
fn lines_with(text: &str, code: &str) -> Vec<RangeInclusive<u32>> {
    let (mut dense, mut ends) = (String::new(), Vec::new());
    for line in text.lines() {
        dense.extend(line.split_whitespace());
        ends.push(dense.len());
    }
    let code: String = code.split_whitespace().collect();
    let line_of = |offset| ends.partition_point(|&end| end <= offset) as u32 + 1;
    let copies = dense.match_indices(&code).filter(|_| !code.is_empty());
    copies.map(|(start, _)| line_of(start)..=line_of(start + code.len() - 1)).collect()
}
