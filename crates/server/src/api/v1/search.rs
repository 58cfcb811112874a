//! `/api/v1/search`: a page of matching files with an exact total.

use std::time::Instant;

use axum::response::Response;
use indexmap::IndexMap;
use refscope_browse::MatchingCommit;
use refscope_search::{FileHit, Line, LineOptions};
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::{Error, HttpRequest, Result, markup, respond};

const DEFAULT_FILES: usize = 125;
/// A page ends early once its lines take this much memory. `/export` has no such limit.
const PAGE_BYTES: usize = 128 << 20;
/// How many files are read between two looks at that limit.
const FILES_PER_STEP: usize = 128;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SearchResult {
    /// Milliseconds.
    time: u64,
    /// How many files match, on all pages.
    result_count: u64,
    start_document: usize,
    /// The index of the last file of this page, or `startDocument` if it is empty.
    end_document: usize,
    /// The lines of each file, in the order asked for.
    results: IndexMap<String, Vec<SearchHit>>,
    /// With `split=true`: files in which the text is split over adjacent string literals. They are not counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    split_results: Option<IndexMap<String, Vec<SearchHit>>>,
    /// Present only if the answer is not whole, and says why.
    #[serde(skip_serializing_if = "Option::is_none")]
    incomplete: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SearchHit {
    /// The whole line, with `&`, `<` and `>` escaped and each match in `<b>`. `...` if the file has no line to show.
    line: String,
    /// Empty if the file has no line to show.
    line_number: String,
    /// What the line defines, if a match is the name of it.
    #[schema(required)]
    tag: Option<String>,
}

/// Finds files, and the lines in them. All the fields that are given must match.
#[utoipa::path(
    get, path = "", tag = "search",
    params(
        ("full" = Option<String>, Query, description = "Words anywhere, in OpenGrok's query language"),
        ("def" = Option<String>, Query, description = "Names where they are defined; also `defs`"),
        ("symbol" = Option<String>, Query, description = "Names in code; also `refs`"),
        ("path" = Option<String>, Query, description = "Words of the path"),
        ("hist" = Option<String>, Query, description = "Words of the file's commits"),
        ("type" = Option<String>, Query, description = "OpenGrok's name for a kind of file, such as `cxx`"),
        ("code" = Option<String>, Query, description = "Exact text, matched line by line"),
        ("regex" = Option<bool>, Query, description = "Whether `code` is a regular expression"),
        ("case" = Option<bool>, Query, description = "Whether case matters in `code` and `query`"),
        ("query" = Option<String>, Query, description = "What one would type in the search box"),
        ("projects" = Option<Vec<String>>, Query, description = "Repeated, or joined by commas; all by default"),
        ("sort" = Option<String>, Query, description = "`relevancy`, `lastmodtime` or `fullpath`"),
        ("start" = Option<u32>, Query, description = "How many files to pass over"),
        ("maxresults" = Option<u32>, Query, description = "How many files to list; 125 by default"),
        ("maxhitsperfile" = Option<u32>, Query, description = "How many lines to list for each; all by default"),
        ("split" = Option<bool>, Query, description = "Whether to add `splitResults`"),
    ),
    responses((status = 200, body = SearchResult))
)]
pub(crate) fn search(request: &HttpRequest) -> Result<Response> {
    let (began, params) = (Instant::now(), &request.params);
    let search_for = params.search();
    if search_for.request.is_empty() {
        return Err(Error::bad_request(
            "Give one of `full`, `def`, `symbol`, `path`, `hist`, `type`, `code` or `query`.",
        ));
    }
    let start = params.number("start")?.unwrap_or(0);
    let wanted = params.number("maxresults")?.unwrap_or(DEFAULT_FILES);
    let lines =
        LineOptions { limit: params.number("maxhitsperfile")?.filter(|&limit| limit > 0), ..LineOptions::default() };
    let mut search = request.visit.search(&search_for)?;

    let (mut results, mut bytes) = (Vec::new(), 0);
    while results.len() < wanted && bytes < PAGE_BYTES {
        let files = search.page(start + results.len(), FILES_PER_STEP.min(wanted - results.len()), &lines)?;
        if files.is_empty() {
            break;
        }
        bytes +=
            files.iter().flat_map(|file| &file.lines).map(|line| line.text.len() + size_of::<Line>()).sum::<usize>();
        results.extend(files);
    }
    let commits = request.visit.matching_commits(&search, &results)?;
    let split = params.flag("split").then(|| search.split_hits(wanted, &lines)).transpose()?;
    search.count_all()?;
    let (total, next) = (search.total(), start + results.len());
    let incomplete = if total.out_of_time {
        Some(format!("The search ran out of time with {} files unread.", total.unread))
    } else {
        let is_short = results.len() < wanted && (next as u64) < total.files;
        is_short.then(|| format!("The page reached its size limit. Go on with start={next}, or use /export."))
    };
    respond::json(&SearchResult {
        time: began.elapsed().as_millis() as u64,
        result_count: total.files,
        start_document: start,
        end_document: next.saturating_sub(1).max(start),
        results: results.into_iter().zip(commits).map(|(file, commits)| listed(file, &commits)).collect(),
        split_results: split.map(|files| files.into_iter().map(|file| listed(file, &[])).collect()),
        incomplete,
    })
}

fn listed(file: FileHit, commits: &[MatchingCommit]) -> (String, Vec<SearchHit>) {
    let hit = |line: Line| SearchHit {
        line: marked_up(&line.text, &line.matches),
        line_number: line.number.to_string(),
        tag: line.tag,
    };
    let mut hits: Vec<_> = file.lines.into_iter().map(hit).collect();
    let logged = |commit: &MatchingCommit| SearchHit {
        line: marked_up(&commit.excerpt, &commit.matches),
        line_number: String::new(),
        tag: None,
    };
    hits.extend(commits.iter().map(logged));
    if hits.is_empty() {
        hits.push(SearchHit { line: "...".into(), line_number: String::new(), tag: None });
    }
    (file.path, hits)
}

/// Clients undo exactly these three escapes to find a match's column, so quotes must stay as they are.
fn marked_up(text: &str, matches: &[std::ops::Range<usize>]) -> String {
    let mut out = String::with_capacity(text.len() + 8 * matches.len());
    for (is_match, piece) in markup::split_at_matches(0..text.len(), matches) {
        out.extend(is_match.then_some("<b>"));
        let _ = pulldown_cmark_escape::escape_html_body_text(&mut out, &text[piece]);
        out.extend(is_match.then_some("</b>"));
    }
    out
}
