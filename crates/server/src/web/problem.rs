//! The pages that stand in for an answer: an error, or the progress of the first indexing.

use askama::Template;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use refscope_browse::{ErrorKind, Suggestion, Visitor, format};

use super::layout::Page;
use crate::http::{App, Error, Link, respond};

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    page: Page,
    heading: &'a str,
    message: &'a str,
    choices: Vec<Link>,
}

/// It names no project, since anyone may see it.
#[derive(Template)]
#[template(path = "progress.html")]
struct ProgressPage {
    page: Page,
    activity: String,
    percent: Option<u32>,
    figures: Vec<String>,
}

pub(crate) fn error_page(app: &App, error: &Error, visitor: Option<&Visitor>) -> Response {
    let kind = error.cause.as_ref().map(|cause| cause.kind);
    let html = if kind == Some(ErrorKind::AwaitingIndex) {
        progress(app).render()
    } else {
        let heading = match error.status {
            _ if kind == Some(ErrorKind::EmptyProject) => "An empty project",
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::BAD_REQUEST => "This address cannot be followed",
            StatusCode::INTERNAL_SERVER_ERROR => "Something went wrong",
            status => status.canonical_reason().unwrap_or("Error"),
        };
        let link = |to: &Suggestion| Link::new(&to.label, app.urls().within(to.at.as_deref(), "").asking(&to.question));
        let choices =
            error.cause.iter().flat_map(|cause| &cause.suggestions).map(link).chain(error.choices.clone()).collect();
        let visitor = visitor.map(Visitor::fingerprint).unwrap_or_default();
        ErrorPage {
            page: Page { visitor, ..Page::without_index(app, "error") },
            heading,
            message: &error.message,
            choices,
        }
        .render()
    };
    (error.status, [(header::CONTENT_TYPE, respond::HTML)], html.unwrap_or_default()).into_response()
}

fn progress(app: &App) -> ProgressPage {
    let status = app.site.progress.status();
    let is_measured = status.files_total > 0;
    let figures = [
        is_measured
            .then(|| format!("{} of {}", format::number(status.files_done), format::count(status.files_total, "file"))),
        (status.bytes_done > 0).then(|| format!("{}/s", format::size(status.bytes_per_second()))),
        status.time_left().map(|left| format!("about {} left", format::duration(left))),
    ];
    ProgressPage {
        page: Page::without_index(app, "progress"),
        activity: match status.phase {
            refscope_indexer::Phase::Idle => "Starting".to_owned(),
            phase => phase.to_string(),
        },
        percent: is_measured.then(|| (status.fraction() * 100.0) as u32),
        figures: figures.into_iter().flatten().collect(),
    }
}
