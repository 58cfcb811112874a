//! `/api/v1/search`: a page of matching files with an exact total.

use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, TryStreamExt, stream};
use indexmap::IndexMap;
use refscope_browse::MatchingCommit;
use refscope_browse::Visit;
use refscope_search::{FileHit, Line, LineOptions};
use refscope_search::{Search, SearchError};
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::{Error, HttpRequest, Result, markup, respond};

const JSON: &str = "application/json";
const DEFAULT_FILES: usize = 125;
/// How many files are read at a time, and about how much text they may have between them.
const FILES_PER_STEP: usize = 128;
const TEXT_PER_STEP: u64 = 4 << 20;
/// What a line takes as a hit and as JSON, if it is short and most of it matches.
const BYTES_PER_BYTE_OF_TEXT: u64 = 10;
/// An answer that is longer than this is made as the client reads it.
const CHUNK_BYTES: usize = 1 << 20;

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
    // They are written apart from the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(required, nullable = false)]
    results: Option<IndexMap<String, Vec<SearchHit>>>,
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
    let (visit, is_split) = (request.visit.clone(), params.flag("split"));
    let search = visit.search_of_any_type(&search_for)?;
    let is_everywhere = search_for.request.projects.is_empty() && search_for.request.dir.is_empty();
    let mut page = ResultPage {
        visit,
        search,
        lines,
        start,
        wanted,
        is_split,
        is_everywhere,
        listed: 0,
        spent: began.elapsed(),
        is_done: false,
    };
    let first = page.chunk(b"{\"results\":{".to_vec())?;
    if page.is_done {
        return Ok(respond::bytes(JSON, first));
    }
    let site = request.app.site.clone();
    let rest = request.app.clone().chunks(move || {
        // The time that the client takes to read is not the search's.
        let budget = site.budget_after(page.spent);
        page.search.set_budget(budget.clone());
        page.visit = page.visit.clone().with_budget(budget);
        (!page.is_done).then(|| page.chunk(Vec::new())).transpose()
    });
    let body = Body::from_stream(stream::iter([Ok(first)]).chain(rest).map_err(|error| error.message));
    Ok(([(header::CONTENT_TYPE, JSON)], body).into_response())
}

/// A [`SearchResult`] that is being written.
struct ResultPage {
    visit: Visit,
    search: Search,
    lines: LineOptions,
    start: usize,
    wanted: usize,
    is_split: bool,
    /// Whether it names no project.
    is_everywhere: bool,
    listed: usize,
    spent: Duration,
    is_done: bool,
}

impl ResultPage {
    /// Adds the next files to `json`, and after the last of them the rest of the answer.
    fn chunk(&mut self, mut json: Vec<u8>) -> Result<Vec<u8>> {
        let began = Instant::now();
        while json.len() < CHUNK_BYTES && !self.is_done {
            self.is_done = self.listed == self.wanted || !self.write_files(&mut json)?;
        }
        if self.is_done {
            let summary = serde_json::to_vec(&self.summary(began)?).map_err(Error::internal)?;
            json.extend([b"},", &summary[1..]].concat());
        }
        self.spent += began.elapsed();
        Ok(json)
    }

    /// Says whether there were any, and time for them.
    fn write_files(&mut self, json: &mut Vec<u8>) -> Result<bool> {
        let (next, most) = (self.start.saturating_add(self.listed), FILES_PER_STEP.min(self.wanted - self.listed));
        let (count, bytes) = self.search.files_within(next, most, TEXT_PER_STEP)?;
        let _memory = self.visit.reserve(bytes.saturating_sub(TEXT_PER_STEP) * BYTES_PER_BYTE_OF_TEXT)?;
        let files = match self.search.page(next, count, &self.lines) {
            Err(SearchError::OutOfTime) if self.listed > 0 => Vec::new(),
            files => files?,
        };
        let (has_files, commits) = (!files.is_empty(), self.visit.matching_commits(&self.search, &files)?);
        for (path, hits) in files.into_iter().zip(commits).map(|(file, commits)| listed(file, &commits)) {
            json.extend((self.listed > 0).then_some(b','));
            serde_json::to_writer(&mut *json, &path).map_err(Error::internal)?;
            json.push(b':');
            serde_json::to_writer(&mut *json, &hits).map_err(Error::internal)?;
            self.listed += 1;
        }
        Ok(has_files)
    }

    fn summary(&mut self, chunk_began: Instant) -> Result<SearchResult> {
        let split = self.is_split.then(|| self.search.split_hits(self.wanted, &self.lines)).transpose()?;
        self.search.count_all()?;
        let (total, next) = (self.search.total(), self.start.saturating_add(self.listed));
        let incomplete = if total.out_of_time {
            Some(format!("The search ran out of time with {} files unread.", total.unread))
        } else {
            let is_short = self.listed < self.wanted && (next as u64) < total.files;
            is_short.then(|| format!("The page ran out of time. Go on with start={next}, or use /export."))
        };
        let incomplete = incomplete.or_else(|| self.is_everywhere.then(|| self.visit.awaited_projects())?);
        Ok(SearchResult {
            time: (self.spent + chunk_began.elapsed()).as_millis() as u64,
            result_count: total.files,
            start_document: self.start,
            end_document: next.saturating_sub(1).max(self.start),
            results: None,
            split_results: split.map(|files| files.into_iter().map(|file| listed(file, &[])).collect()),
            incomplete,
        })
    }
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
