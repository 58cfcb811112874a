//! The `search` tool.

use std::time::Duration;

use refscope_search::{FileHit, LineKind, LineOptions, Query, Search};

use super::text::Paged;
use crate::format::clipped;
use crate::{Reader, Result, format, pages};

const DEFAULT_FILES: usize = 10;
const MOST_FILES: usize = 100;
const DEFAULT_LINES: usize = 5;
const MOST_LINES: usize = 200;
const MOST_CONTEXT: u32 = 10;
const LINE_BYTES: usize = 200;
const COUNTING_TIME: Duration = Duration::from_millis(200);

pub(super) fn search(reader: &Reader) -> Result<String> {
    reader.params.required("query")?;
    let mut paged = Paged::list(reader, DEFAULT_FILES)?;
    paged.limit = paged.limit.min(MOST_FILES);
    let context = reader.params.number("context")?.unwrap_or(0).min(MOST_CONTEXT);
    let most_lines =
        reader.params.number("lines")?.unwrap_or(DEFAULT_LINES).clamp(1, MOST_LINES / (context as usize + 1));
    let lines = LineOptions { limit: Some(most_lines), context, syntax: false };

    let query = Query::parse(&pages::search::request(&reader.params))?;
    let mut search = Search::new(reader.view.clone(), &reader.visible, &query, pages::search::options(reader))?;
    let hits = search.page(paged.start, paged.limit + 1, &lines)?;
    search.count_for(COUNTING_TIME)?;
    let total = search.total();
    let reading: Vec<_> =
        search.reading().into_iter().map(|term| format!("`{}` as {}", term.text, term.meaning)).collect();
    let mut heading = format!(
        "{}{}, reading {}.{}",
        if total.is_exact { "" } else { "At least " },
        format::count(total.files, "file"),
        reading.join("; "),
        if total.out_of_time { " Time ran out, so files are missing; narrow the query." } else { "" },
    );
    if paged.start == 0 {
        let split = search.split_hits(DEFAULT_FILES, &lines)?;
        heading.extend(split.iter().map(|hit| format!("\nSplit over adjacent string literals in {}", file(hit))));
    }
    paged.draw(heading, hits, |hit| Ok(file(&hit)))
}

/// As grep prints it: `:` after the number of a matching line, `-` after one of context.
fn file(hit: &FileHit) -> String {
    let lines = hit.lines.iter().map(|line| {
        let sign = if line.kind == LineKind::Context { '-' } else { ':' };
        let text = clipped(&line.text, line.matches.first().map_or(0, |found| found.start), LINE_BYTES);
        let scope = line.scope.as_ref().filter(|scope| sign == ':' && scope.first_line != line.number);
        let scope = scope.map(|scope| format!("  [in {}]", scope.name)).unwrap_or_default();
        format!("\n  {}{sign} {}{scope}", line.number, text.trim())
    });
    format!("{}{}{}", hit.path, lines.collect::<String>(), if hit.has_more { "\n  [more lines match]" } else { "" })
}
