//! The pages that stand in for an answer: an error, or the progress of the first indexing.

use askama::Template;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use refscope_browse::{ErrorKind, Suggestion, Visitor, format};
use refscope_indexer::{Phase, ProjectStatus, Stage, Status};

use super::layout::Page;
use crate::http::{App, Error, Link, Params, respond};

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    page: Page,
    heading: &'a str,
    message: &'a str,
    choices: Vec<Link>,
}

/// It names only projects that its visitor may see.
#[derive(Template)]
#[template(path = "progress.html")]
struct ProgressPage<'a> {
    page: Page,
    /// What is happening to the project that was asked for, if others are in service.
    subject: Option<&'a str>,
    /// The indexer's own work, or else what it waits for. With only clones under way there is none.
    activity: Option<Activity>,
    clones: Vec<Activity>,
    /// How many more projects have no index yet.
    others: usize,
}

struct Activity {
    title: String,
    percent: Option<u32>,
    figures: String,
}

/// `asked` is the address without the base path.
pub(crate) fn error_page(app: &App, error: &Error, visitor: Option<&Visitor>, asked: Option<&Uri>) -> Response {
    let kind = error.cause.as_ref().map(|cause| cause.kind);
    let html = if kind == Some(ErrorKind::AwaitingIndex) {
        progress(app, error, visitor).render()
    } else {
        let heading = match error.status {
            _ if kind == Some(ErrorKind::EmptyProject) => "An empty project",
            StatusCode::OK => "Before you go on",
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::BAD_REQUEST => "This address cannot be followed",
            StatusCode::INTERNAL_SERVER_ERROR => "Something went wrong",
            status => status.canonical_reason().unwrap_or("Error"),
        };
        let link = |to: &Suggestion| Link::new(&to.label, app.urls().within(to.at.as_deref(), "").asking(&to.question));
        let params = Params::parse(asked.and_then(Uri::query).unwrap_or_default());
        let revision = params.get("rev").unwrap_or_default();
        let in_default = asked.filter(|_| error.status == StatusCode::NOT_FOUND && !revision.is_empty()).map(|asked| {
            let url = app.urls().to("", &percent_decode_str(asked.path()).decode_utf8_lossy()).params(params.iter());
            Link::new("Open it in the default revision", url.without("rev"))
        });
        let suggested = error.cause.iter().flat_map(|cause| &cause.suggestions).map(link);
        let choices = in_default.into_iter().chain(suggested).chain(error.choices.clone()).collect();
        let visitor = visitor.map(Visitor::fingerprint).unwrap_or_default();
        ErrorPage {
            page: Page { visitor, urls: app.urls().within(None, revision), ..Page::without_index(app, "error") },
            heading,
            message: &error.message,
            choices,
        }
        .render()
    };
    (error.status, [(header::CONTENT_TYPE, respond::HTML)], html.unwrap_or_default()).into_response()
}

fn progress<'a>(app: &App, error: &'a Error, visitor: Option<&Visitor>) -> ProgressPage<'a> {
    let arrivals = visitor.and_then(|visitor| app.site.arrivals(visitor).ok()).unwrap_or_default();
    let clones = Vec::from_iter(arrivals.iter().filter(|own| own.stage == Stage::Fetching).map(cloning));
    let status = arrivals.iter().find_map(|own| own.progress.clone()).unwrap_or_else(|| app.site.progress.status());
    let lacks_worker = app.site.updater.standing().is_some_and(|standing| !standing.has_worker);
    let waiting = |title: &str| Some(Activity { title: title.to_owned(), percent: None, figures: String::new() });
    let activity = match status.phase {
        Phase::Idle if lacks_worker => waiting("Waiting for a worker; start one with `refscope work`"),
        Phase::Idle if !clones.is_empty() => None,
        Phase::Idle if app.site.updater.forge_statuses().is_empty() => waiting("Starting"),
        Phase::Idle => waiting("Fetching from the code host"),
        _ => Some(indexing(&status)),
    };
    let is_about_one = error.cause.as_ref().is_some_and(|cause| !cause.suggestions.is_empty());
    ProgressPage {
        page: Page {
            visitor: visitor.map(Visitor::fingerprint).unwrap_or_default(),
            ..Page::without_index(app, "progress")
        },
        subject: is_about_one.then_some(&error.message),
        activity,
        others: arrivals.iter().filter(|own| matches!(own.stage, Stage::Idle | Stage::Queued)).count(),
        clones,
    }
}

fn cloning(project: &ProjectStatus) -> Activity {
    let figures = project.transfer.clone().unwrap_or_else(|| "Waiting for its host to answer".to_owned());
    let percent = figures.split_whitespace().find_map(|word| word.strip_suffix('%')?.parse().ok());
    Activity { title: format!("Cloning {}", project.name), percent, figures }
}

fn indexing(status: &Status) -> Activity {
    let is_measured = status.files_total > 0;
    let figures = [
        is_measured
            .then(|| format!("{} of {}", format::number(status.files_done), format::count(status.files_total, "file"))),
        (status.bytes_done > 0).then(|| format!("{}/s", format::size(status.bytes_per_second()))),
        status.time_left().map(|left| format!("about {} left", format::duration(left))),
    ];
    Activity {
        title: status.phase.to_string(),
        percent: is_measured.then(|| (status.fraction() * 100.0) as u32),
        figures: Vec::from_iter(figures.into_iter().flatten()).join(" · "),
    }
}
