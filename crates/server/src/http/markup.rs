//! The one way in which text is made safe for HTML and XML.

use std::fmt;
use std::ops::Range;

use pulldown_cmark_escape::{FmtWriter, escape_html};

/// What the templates escape with.
#[derive(Clone, Copy)]
pub(crate) struct Escaper;

impl askama::filters::Escaper for Escaper {
    fn write_escaped_str<W: fmt::Write>(&self, out: W, text: &str) -> fmt::Result {
        escape_html(FmtWriter(out), text)
    }
}

/// Appends `text` so that it is safe in an element or a quoted attribute.
pub(crate) fn escape(out: &mut String, text: &str) {
    let _ = escape_html(out, text);
}

/// Cuts `range` into pieces, and says of each whether it lies in one of `matches`, which are in order.
pub(crate) fn split_at_matches(range: Range<usize>, matches: &[Range<usize>]) -> Vec<(bool, Range<usize>)> {
    let (mut pieces, mut at) = (Vec::new(), range.start);
    let rest = &matches[matches.partition_point(|found| found.end <= range.start)..];
    for found in rest.iter().take_while(|found| found.start < range.end) {
        let found = found.start.max(at)..found.end.min(range.end);
        if !found.is_empty() {
            pieces.extend([(false, at..found.start), (true, found.clone())]);
            at = found.end;
        }
    }
    pieces.push((false, at..range.end));
    pieces
}
