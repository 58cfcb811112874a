//! The pages that run a query.

pub(super) mod form;
pub(crate) mod help;
pub(crate) mod more;
mod narrowing;
pub(crate) mod results;

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
pub(super) use form::SearchForm;
use refscope_search::{FileHit, Query, QueryError, Request};

use super::layout::Page;
use crate::http::{Error, HttpRequest, Link, Result, Url, respond};

/// The address of a search at `url`.
fn with_fields(url: Url, fields: &Request) -> Url {
    url.params(fields.pairs())
}

/// Leads from the matches of a spelling to the references of the symbol that the first of them means.
fn symbol_link(request: &HttpRequest, query: &Query, hit: &FileHit) -> Option<Link> {
    let (name, at) = (query.spelt_name()?, request.visit.symbol_spelt(query, hit)?);
    let url = request.urls.about("/references", &at).param("at", request.visit.state_id());
    let label = if name.contains("::") {
        format!("References to {name}, by overload")
    } else {
        format!("References to the first {name} alone, without its namesakes")
    };
    Some(Link::new(label, url))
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
fn explaining(request: &HttpRequest, fields: &Request, outcome: Result<Response>) -> Result<Response> {
    let Some(error) = outcome.as_ref().err().and_then(Error::query) else { return outcome };
    let place = error.position.map(|position| {
        let offset = |position| error.input.char_indices().nth(position).map_or(error.input.len(), |found| found.0);
        let (start, end) = (offset(position), offset(position + 1));
        (&error.input[..start], if start < end { &error.input[start..end] } else { " " }, &error.input[end..])
    });
    let is_text = matches!(error.field, "query" | "full" | "refs" | "defs") || (error.field == "code" && fields.regex);
    let as_text = (is_text && place.is_some()).then(|| request.urls.route("/search").param("code", &error.input));
    let page = Page::new(request, "error");
    let page = SearchErrorPage { page, form: SearchForm::new(request, fields), error, place, as_text };
    Ok((StatusCode::BAD_REQUEST, respond::html(&page)?).into_response())
}
