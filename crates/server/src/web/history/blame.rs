//! The blame that stands between a line's number and its text.

use askama::Template;
use refscope_browse::{Annotation, format};

use super::links::HistoryLinks;

#[derive(Template)]
#[template(path = "history/blame.html")]
struct BlameCell<'a> {
    annotation: &'a Annotation,
    links: HistoryLinks<'a>,
    /// The index of the line's origin, and the number that the line had there. `None` if it is not committed.
    source: Option<(usize, u32)>,
    /// Whether the line above has the same origin.
    continues: bool,
}

pub(super) fn gutter<'a>(annotation: &'a Annotation, links: HistoryLinks<'a>) -> impl Fn(&mut String, u32) {
    move |out, number| {
        let (index, origin_of) =
            (number as usize - 1, |index: usize| annotation.lines.get(index).map(|line| line.map(|line| line.origin)));
        let source = annotation.lines.get(index).copied().flatten().map(|line| (line.origin, line.line));
        let continues = index > 0 && origin_of(index - 1) == origin_of(index);
        let _ = BlameCell { annotation, links, source, continues }.render_into(out);
    }
}
