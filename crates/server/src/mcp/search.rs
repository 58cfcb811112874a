//! The `search` tool.

use std::time::Duration;

use refscope_browse::{Result, Visit, format};
use refscope_search::{FileHit, LineKind, LineOptions, Request};
use refscope_syntax::clip;
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::text::Paged;

const DEFAULT_FILES: usize = 10;
const MOST_FILES: usize = 100;
const DEFAULT_LINES: usize = 5;
const MOST_LINES: usize = 200;
const MOST_CONTEXT: u32 = 10;
const LINE_BYTES: usize = 200;
const COUNTING_TIME: Duration = Duration::from_millis(200);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub(super) struct Arguments {
    /// Text as it stands in the code, "exact text" or /regex/. Join with and, or, -.
    /// Filters: refs:NAME def:NAME path:GLOB lang:NAME
    query: String,
    /// Keep to this project
    project: Option<String>,
    /// An indexed branch or tag, instead of the default
    pub(super) rev: Option<String>,
    /// The most matching lines of each file; 5 by default
    lines: Option<usize>,
    /// Lines to show on each side of a match
    context: Option<u32>,
    /// How many results to skip
    start: Option<u32>,
    /// How many results to give
    limit: Option<usize>,
}

pub(super) fn search(visit: &Visit, arguments: &Arguments) -> Result<String> {
    let paged = Paged::list(arguments.start, arguments.limit.unwrap_or(DEFAULT_FILES).min(MOST_FILES));
    let context = arguments.context.unwrap_or(0).min(MOST_CONTEXT);
    let most_lines = arguments.lines.unwrap_or(DEFAULT_LINES).clamp(1, MOST_LINES / (context as usize + 1));
    let lines = LineOptions { limit: Some(most_lines), context, syntax: false };

    let mut request =
        Request { query: arguments.query.clone(), rev: visit.revision().to_owned(), ..Request::default() };
    request.set("project", arguments.project.as_deref().unwrap_or_default());
    let mut search = visit.search(&request.into())?;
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
    heading.extend(visit.awaited_projects().filter(|_| arguments.project.is_none()).map(|notice| format!(" {notice}")));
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
        let text = clip(&line.text, line.matches.first().cloned().unwrap_or_default(), LINE_BYTES).to_string();
        let scope = line.scope.as_ref().filter(|scope| sign == ':' && scope.first_line != line.number);
        let scope = scope.map(|scope| format!("  [in {}]", scope.name)).unwrap_or_default();
        format!("\n  {}{sign} {}{scope}", line.number, text.trim())
    });
    format!("{}{}{}", hit.path, lines.collect::<String>(), if hit.has_more { "\n  [more lines match]" } else { "" })
}
