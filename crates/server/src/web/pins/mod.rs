//! The pages of permalinks. A list is drawn from the rows that its pin keeps. Any other pin leads to the ordinary page
//! with `at=`, so that its links stay in the pinned state.

mod list;
mod markdown;
pub(crate) mod own;
mod progress;

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use refscope_browse::{Kept, OpenPin, Question, State, Today, Topic};

use super::banner::DRIFTS;
use super::layout::Page;
use crate::http::{Error, HttpRequest, Result, address, respond};

#[derive(Template)]
#[template(path = "pins/share.html")]
struct SharePage {
    page: Page,
    link: String,
    title: String,
    markdown: String,
}

/// `POST /pin`, from a browser that runs no script.
pub(crate) fn create(request: &HttpRequest) -> Result<Response> {
    let url = request.field("url").ok_or_else(|| Error::bad_request("The parameter `url` is missing."))?;
    let id = request.pin(&url, &request.field("title").unwrap_or_default())?;
    Ok((StatusCode::SEE_OTHER, respond::redirect(request.urls.pin(&id, "/share"))).into_response())
}

/// `/p/ID`, and the pages below it.
pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let rest = request.path.trim_matches('/');
    let (id, part) = rest.split_once('/').unwrap_or((rest, ""));
    let mut opened = request.visit.open_pin(id, address::parse)?;
    let request = &request.showing(&opened.visit);
    match (part, &opened.list) {
        // A paste can be too long for an address.
        ("", None) if let (Topic::Paste(text), Some(Kept::Paste(located))) = (&opened.question.topic, &opened.kept) => {
            super::locate::draw(request, page_of(request, "locate", &opened), text, located)
        }
        ("", None) => Ok(respond::redirect(request.urls.asking(&opened.question).param("pin", &opened.pin.id))),
        ("", Some(list)) => list::rows(request, &opened, list),
        ("changes", Some(list)) => list::changes(request, &opened, list),
        ("today", _) => {
            select_lines(request, &mut opened.question);
            let today = opened.today()?;
            match &today.question.topic {
                Topic::Paste(text) => super::locate::answer(
                    &request.showing(&request.visit.moved_to(State::Live, &today.question.revision)?),
                    text,
                ),
                _ => Ok(go_to(request, &today)),
            }
        }
        ("share", _) => {
            let (link, markdown) =
                (request.absolute(request.urls.pin(&opened.pin.id, "")), markdown::of(request, &opened)?);
            respond::html(&SharePage {
                page: page_of(request, "share", &opened),
                link,
                title: opened.pin.title.clone(),
                markdown,
            })
        }
        ("markdown", _) => Ok(respond::bytes(respond::TEXT, markdown::of(request, &opened)?)),
        _ => Err(Error::not_found("A permalink has no such page.")),
    }
}

fn page_of(request: &HttpRequest, kind: &'static str, opened: &OpenPin) -> Page {
    let pinnable = Some(request.urls.pin(&opened.pin.id, "").to_string());
    Page { pinnable, ..Page::asking(request, kind, Some(&opened.question), Some(opened)) }
}

/// `/today?at=…&url=…`, for a page that was reached from a pinned one.
pub(crate) fn today(request: &HttpRequest) -> Result<Response> {
    let mut question = address::parse(address::within_site(request.params.required("url")?, &request.app.base_path))?;
    select_lines(request, &mut question);
    Ok(go_to(request, &request.visit.today(&question)?))
}

/// A browser does not send the fragment, so a script passes it as `lines`.
fn select_lines(request: &HttpRequest, question: &mut Question) {
    if let Some(fragment) = request.params.get("lines") {
        address::select(question, fragment);
    }
}

fn go_to(request: &HttpRequest, today: &Today) -> Response {
    let drift = DRIFTS.iter().find(|drift| Some(drift.0) == today.drift);
    respond::redirect(request.app.urls().asking(&today.question).params(drift.map(|drift| ("followed", drift.1))))
}
