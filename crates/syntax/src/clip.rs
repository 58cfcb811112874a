//! Cuts a long line down to the part that is worth showing.

use std::fmt;
use std::ops::Range;

/// A part of a line. It prints with `…` where something other than indentation was cut off.
#[derive(Clone, Debug)]
pub struct Clipped<'a> {
    line: &'a str,
    /// The bytes of the line that are kept.
    pub range: Range<usize>,
}

/// About `most` bytes of `line` that hold the start of `focus`. Indentation goes first, then the tail, then the head.
pub fn clip(line: &str, focus: Range<usize>, most: usize) -> Clipped<'_> {
    let mut start = if line.len() <= most { 0 } else { line.len() - line.trim_start().len() };
    if line.len() > most && (focus.start < start || focus.end > start + most) {
        start = line.floor_char_boundary(focus.start.saturating_sub(most / 4).min(line.len() - most));
    }
    Clipped { line, range: start..line.ceil_char_boundary(start + most) }
}

impl<'a> Clipped<'a> {
    /// The part that is kept.
    pub fn as_str(&self) -> &'a str {
        &self.line[self.range.clone()]
    }

    /// What to put before and after it: `…` or nothing.
    pub fn ellipses(&self) -> [&'static str; 2] {
        let is_cut = [!self.line[..self.range.start].trim_start().is_empty(), self.range.end < self.line.len()];
        is_cut.map(|is_cut| if is_cut { "…" } else { "" })
    }
}

impl fmt::Display for Clipped<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [before, after] = self.ellipses();
        write!(formatter, "{before}{}{after}", self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_its_focus_and_is_cut_between_characters() {
        for (line, shown) in [
            ("  aX", "  aX"),
            ("      abcXdefghi", "abcXdefg…"),
            ("abcdefghijXklmnopqrs", "…ijXklmno…"),
            ("abcdefghijklmnX", "…hijklmnX"),
            ("ööööööööaXöööööö", "…öaXöö…"),
        ] {
            let start = line.find('X').unwrap();
            assert_eq!(clip(line, start..start + 1, 8).to_string(), shown);
        }
        assert_eq!(clip("  abcdefghi", 0..0, 8).to_string(), "  abcdef…");
    }
}
