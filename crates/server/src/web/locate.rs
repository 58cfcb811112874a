//! `/locate`: where pasted text leads, and the page of a stack trace.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use refscope_browse::{Destination, Located, PasteKind, Question, StackFrame, Topic, format};

use super::layout::Page;
use super::render;
use crate::http::{HttpRequest, Link, Result, Url, respond};

/// A longer address may be refused by a proxy, so its page is drawn in answer to the POST.
const LONGEST_ADDRESS_BYTES: usize = 6000;
/// Later places have no excerpt.
const MOST_EXCERPTS: usize = 100;
/// Above a search's results.
const MOST_OFFERED: usize = 5;

#[derive(Template)]
#[template(path = "locate/page.html")]
struct LocatePage<'a> {
    page: Page,
    text: &'a str,
    heading: String,
    summary: String,
    steps: Vec<Step<'a>>,
    search: Option<Url>,
}

enum Step<'a> {
    Found(Found<'a>),
    /// A run of frames outside the indexed source.
    Folded(&'a [StackFrame]),
}

struct Found<'a> {
    /// The frame as it was printed.
    printed: Option<&'a str>,
    link: Link,
    place: &'a Destination,
    /// HTML, or nothing.
    excerpt: String,
}

/// The places that a query may stand for, above its results.
#[derive(Template)]
#[template(path = "locate/offer.html")]
pub(super) struct Offer {
    heading: String,
    places: Vec<(Link, Destination)>,
    all: Option<Link>,
}

impl Offer {
    pub(super) fn new(request: &HttpRequest, text: &str, located: Located) -> Option<Self> {
        let (heading, count) = (format!("As a {}", located.kind?.name()), located.places.len());
        let all = (count > MOST_OFFERED).then(|| {
            let label = if located.has_more { "More places".to_owned() } else { format!("All {count} places") };
            Link::new(label, address(request, text).param("xrd", 1))
        });
        let places = located.places.into_iter().take(MOST_OFFERED).map(|place| (link(request, &place), place));
        Some(Self { heading, places: places.collect(), all })
    }
}

fn address(request: &HttpRequest, text: &str) -> Url {
    request.urls.route("/locate").param("text", text)
}

fn link(request: &HttpRequest, place: &Destination) -> Link {
    Link::new(place.address(), request.urls.destination(place))
}

/// The one place that needs no explaining, if there is one.
fn sure_place(located: &Located) -> Option<&Destination> {
    located.places.first().filter(|first| located.is_sure && located.frames.is_empty() && first.remark.is_none())
}

/// Where a reader who has pasted `text` is sent.
pub(super) fn target(request: &HttpRequest, text: &str, located: &Located) -> Url {
    sure_place(located).map_or_else(|| address(request, text), |place| request.urls.destination(place))
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    match request.field("text") {
        Some(text) => answer(request, &text.replace("\r\n", "\n")),
        None => draw(request, Page::new(request, "locate"), "", &Located::default()),
    }
}

pub(super) fn answer(request: &HttpRequest, text: &str) -> Result<Response> {
    let located = request.visit.locate_text(text)?;
    let (target, has_own_address) = (target(request, text, &located), request.params.get("text").is_some());
    let opens = sure_place(&located).is_some() && request.params.get("xrd").is_none();
    if opens || (!has_own_address && target.to_string().len() <= LONGEST_ADDRESS_BYTES) {
        return Ok((StatusCode::SEE_OTHER, respond::redirect(target)).into_response());
    }
    let question = Question::new(Topic::Paste(text.to_owned()), request.visit.revision());
    let pinnable = Some(address(request, text).param("at", request.visit.state_id()).to_string());
    draw(request, Page { pinnable, ..Page::asking(request, "locate", Some(&question), None) }, text, &located)
}

pub(super) fn draw(request: &HttpRequest, page: Page, text: &str, located: &Located) -> Result<Response> {
    let found = |index: usize, printed| {
        let place = &located.places[index];
        let hit = if index < MOST_EXCERPTS { request.visit.excerpt(place)? } else { None };
        let excerpt = hit.map(|hit| render::lines_of_file(request, &hit)).transpose()?.unwrap_or_default();
        Ok(Step::Found(Found { printed, link: link(request, place), place, excerpt }))
    };
    let steps = if located.frames.is_empty() {
        (0..located.places.len()).map(|index| found(index, None)).collect::<Result<_>>()?
    } else {
        let runs = located.frames.chunk_by(|left, right| left.place.is_none() && right.place.is_none());
        runs.map(|run| run[0].place.map_or(Ok(Step::Folded(run)), |index| found(index, Some(&*run[0].text))))
            .collect::<Result<_>>()?
    };
    let places = format::count(located.places.len(), "place");
    let (heading, mut summary) = match located.kind {
        None if text.is_empty() => (
            "Paste anything".to_owned(),
            "A stack trace, a diagnostic, an error message, a mangled name, a flag, a link or a commit.".to_owned(),
        ),
        None => {
            ("Nothing found".to_owned(), "No file, name, message or commit in the index fits this text.".to_owned())
        }
        Some(PasteKind::Trace) => (
            "Trace".to_owned(),
            format!(
                "{} of {} found in the source.",
                located.places.len(),
                format::count(located.frames.len(), "frame")
            ),
        ),
        Some(kind) => (
            format!("Read as a {}", kind.name()),
            format!("{places}{}.", if located.places.len() > 1 { ", best first" } else { "" }),
        ),
    };
    summary.extend(located.has_more.then_some(" A limit has left out the rest."));
    let search = request.urls.route("/search").param("query", text).param("xrd", 1);
    let search = Some(search).filter(|url| !text.is_empty() && url.to_string().len() <= LONGEST_ADDRESS_BYTES);
    respond::html(&LocatePage { page, text, heading, summary, steps, search })
}
