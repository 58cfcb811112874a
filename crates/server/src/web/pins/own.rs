//! `/pins`: the permalinks that the visitor has made.

use askama::Template;
use axum::response::Response;
use refscope_browse::{OwnPin, Question, SymbolAt, Topic, format};
use refscope_syntax::clip;

use crate::http::{HttpRequest, Link, Result, Url, address, respond};
use crate::web::layout::Page;

const PINS_PER_PAGE: u32 = 100;
const LONGEST_SUBJECT_BYTES: usize = 200;

#[derive(Template)]
#[template(path = "pins/own.html")]
struct OwnPinsPage {
    page: Page,
    is_shared: bool,
    rows: Vec<Row>,
    pages: Vec<Link>,
}

struct Row {
    title: String,
    kind: &'static str,
    subject: String,
    date: String,
    url: Url,
    changes: Option<Url>,
}

/// What kind of page a question is, and what it is of.
pub(super) fn describe(question: &Question) -> (&'static str, String) {
    let symbol = |at: &SymbolAt| match at {
        SymbolAt::Position { path, line, .. } => format!("{path}:{line}"),
        SymbolAt::Name { name, .. } => name.clone(),
        _ => at.path().to_owned(),
    };
    let (path, commit) = (question.subject(), question.commit().map(|id| format!("@{id:.10}")).unwrap_or_default());
    let (kind, subject) = match &question.topic {
        Topic::Search(search) => ("Search", search.request.title()),
        Topic::MatchingLines(_, search) => ("Lines matching", format!("{} in {path}", search.request.title())),
        Topic::References(at, narrowing) => ("References", symbol(at) + &narrowing.describe()),
        Topic::Relatives(at, narrowing) => ("Relatives", symbol(at) + &narrowing.describe()),
        Topic::Includers(_) => ("Includers", path.to_owned()),
        Topic::Log { .. } => ("History", path.to_owned()),
        Topic::Commit { .. } => ("Commit", format!("{path}{commit}")),
        Topic::Diff(..) => ("Diff", path.to_owned()),
        Topic::Paste(text) => ("Paste", text.trim().lines().next().unwrap_or_default().to_owned()),
        Topic::Path { .. } => match address::fragment(question).as_str() {
            "" => ("Source", path.to_owned()),
            fragment => ("Source", format!("{path}:{fragment}")),
        },
        _ => ("Projects", "/".to_owned()),
    };
    (kind, clip(&subject, 0..0, LONGEST_SUBJECT_BYTES).to_string())
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let start: u32 = request.params.number("start")?.unwrap_or(0);
    let (pins, has_older) = request.visit.own_pins(start, PINS_PER_PAGE, address::parse)?;
    let row = |OwnPin { pin, question, .. }| {
        let (kind, subject) = describe(&question);
        let is_list = matches!(question.topic, Topic::Search(_) | Topic::MatchingLines(..) | Topic::References(..));
        let (url, changes) = (request.urls.pin(&pin.id, ""), is_list.then(|| request.urls.pin(&pin.id, "/changes")));
        Row { title: pin.title, kind, subject, date: format::date(pin.created), url, changes }
    };
    let turn = |label, start: u32| Link::new(label, request.urls.route("/pins").param("start", start));
    let newer = (start > 0).then(|| turn("Newer", start.saturating_sub(PINS_PER_PAGE)));
    let older = has_older.then(|| turn("Older", start.saturating_add(PINS_PER_PAGE)));
    respond::html(&OwnPinsPage {
        page: Page::new(request, "pins"),
        is_shared: request.visit.visitor().name().is_none(),
        rows: pins.into_iter().map(row).collect(),
        pages: newer.into_iter().chain(older).collect(),
    })
}
