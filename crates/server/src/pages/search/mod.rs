//! The pages that run a query.

pub(crate) mod export;
mod form;
mod help;
mod more;
mod narrowing;
mod results;

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
pub(super) use form::SearchForm;
use refscope_search::{Options, QueryError, Request, SearchError, Sort};

use super::{Link, Page};
use crate::params::Params;
use crate::urls::Url;
use crate::{Error, Reader, Result, Route, respond};

/// The most lines of context on each side of a match.
const MOST_CONTEXT: u32 = 20;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/search", |reader| results::page(reader, "/search")),
        Route::get("/s", |reader| results::page(reader, "/s")),
        Route::under("/more", more::page),
        Route::get("/export", export::download),
        Route::get("/api/v2/export", export::download),
        Route::get("/help", help::page),
        Route::get("/help.jsp", help::page),
        Route::get("/opensearch", help::opensearch),
    ]
}

/// The search that a query string asks for.
pub(crate) fn request(params: &Params) -> Request {
    let mut request = Request::default();
    for (name, value) in params.iter() {
        request.set(name, value);
    }
    if params.flag("searchall") {
        request.projects.clear();
    }
    request
}

/// How to run it for this reader.
pub(crate) fn options(reader: &Reader) -> Options {
    let sort = reader.params.get("sort").and_then(Sort::from_name).unwrap_or_default();
    let sources = std::sync::Arc::new(crate::sources::Sources { app: reader.app.clone(), view: reader.view.clone() });
    Options { sort, budget: reader.budget.clone(), sources: Some(sources) }
}

pub(crate) fn context(params: &Params) -> Result<u32> {
    match params.number("context")?.unwrap_or(0) {
        lines @ ..=MOST_CONTEXT => Ok(lines),
        _ => Err(Error::bad_request(format!("A result shows at most {MOST_CONTEXT} lines of context."))),
    }
}

/// The address of `request` at `url`.
fn with_request(url: Url, request: &Request) -> Url {
    url.params(request.pairs())
}

/// Links of which one may be in force, such as the sort orders.
pub(crate) struct OptionGroup {
    pub(crate) label: &'static str,
    pub(crate) links: Vec<Link>,
}

impl OptionGroup {
    pub(crate) fn context(current: u32, url_with: impl Fn(u32) -> Url) -> Self {
        let link = |lines: u32| {
            Link::new(if lines == 0 { "none".to_owned() } else { lines.to_string() }, url_with(lines))
                .current(lines == current)
        };
        Self { label: "Context", links: [0, 1, 3, 10].map(link).into() }
    }

    /// `url` lacks only the format.
    pub(crate) fn export(url: &Url) -> Self {
        let link = |(label, format)| Link::new(label, url.clone().param("format", format));
        Self { label: "Export", links: [("JSON", "json"), ("CSV", "csv"), ("text", "text")].map(link).into() }
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Self {
        Self { query: Some(Box::new(error.clone())), ..Self::bad_request(error.to_string()) }
    }
}

impl From<SearchError> for Error {
    fn from(error: SearchError) -> Self {
        match error {
            SearchError::Query(error) => error.into(),
            SearchError::Store(error) => error.into(),
            SearchError::Cancelled | SearchError::OutOfTime => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, error.to_string())
            }
            error => Self::internal(error),
        }
    }
}

#[derive(Template)]
#[template(path = "search_error.html")]
struct SearchErrorPage<'a> {
    page: Page,
    form: SearchForm<'a>,
    error: &'a QueryError,
    /// The input before, at and after the fault.
    place: Option<(&'a str, &'a str, &'a str)>,
    as_text: Option<Url>,
}

/// Shows a bad query beside the form that holds it, so that it can be mended.
fn explaining(reader: &Reader, request: &Request, outcome: Result<Response>) -> Result<Response> {
    let Err(Error { query: Some(error), .. }) = &outcome else { return outcome };
    let place = error.position.map(|position| {
        let offset = |position| error.input.char_indices().nth(position).map_or(error.input.len(), |found| found.0);
        let (start, end) = (offset(position), offset(position + 1));
        (&error.input[..start], if start < end { &error.input[start..end] } else { " " }, &error.input[end..])
    });
    let is_text = matches!(error.field, "query" | "full" | "refs" | "defs") || (error.field == "code" && request.regex);
    let as_text = (is_text && place.is_some()).then(|| reader.urls.route("/search").param("code", &error.input));
    let page = Page::new(reader, "error");
    let page = SearchErrorPage { page, form: SearchForm::new(reader, request), error, place, as_text };
    Ok((StatusCode::BAD_REQUEST, respond::html(&page)?).into_response())
}
