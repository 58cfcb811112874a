//! Splits a long list over pages that need no script.

use std::ops::Range;

use refscope_browse::format;

use crate::http::{Link, Url};

/// The rows of the page that begins at `start`.
pub(super) fn rows(start: usize, page_rows: usize, total: usize) -> Range<usize> {
    start.min(total)..start.saturating_add(page_rows).min(total)
}

/// The links to the pages before and after, for `slider.html`. A list that fits one page has none.
pub(super) fn slider(here: &Url, start: usize, page_rows: usize, total: usize) -> Vec<Link> {
    let link = |label: &str, start: usize| Link::new(label, here.clone().param("start", start));
    let end = rows(start, page_rows, total).end;
    let shown = format!(
        "{} – {} of {}",
        format::number(start.saturating_add(1).min(end)),
        format::number(end),
        format::number(total)
    );
    let links = [
        (start > 0).then(|| link("Previous", start.min(total).saturating_sub(page_rows))),
        (start > 0 || end < total).then(|| link(&shown, start).current(true)),
        (end < total).then(|| link("Next", end)),
    ];
    links.into_iter().flatten().collect()
}
