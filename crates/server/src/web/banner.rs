//! The lines across the top of a page: which moment of the code it shows, and whether that may be out of date.

use refscope_browse::{Drift, OpenPin, Question, Topic, UpdateFailure, format};

use crate::http::{HttpRequest, Link, address};

/// Each change that "the same place today" can meet, with its value of `followed` and what the reader is told.
pub(super) const DRIFTS: [(Drift, &str, &str); 3] = [
    (Drift::Lines, "changed", "The lines that you followed have been changed or removed. This is where they stood."),
    (Drift::Signature, "signature", "The function that you followed has other parameters now."),
    (Drift::Name, "renamed", "The symbol that you followed has another name now."),
];

pub(super) struct Banner {
    pub(super) class: &'static str,
    pub(super) text: String,
    pub(super) link: Option<Link>,
}

/// For a pinned page, any page of an old state, and the page that "the same place today" has led to.
pub(super) fn moment(request: &HttpRequest, question: Option<&Question>, pin: Option<&OpenPin>) -> Option<Banner> {
    if let Some((.., text)) = DRIFTS.iter().find(|drift| request.params.get("followed") == Some(drift.1)) {
        return Some(Banner { class: "warning", text: (*text).to_owned(), link: None });
    }
    let visit = &request.visit;
    let pin = pin.filter(|opened| opened.pin.at.as_deref() == Some(visit.state_id()));
    if pin.is_none() && visit.is_live() {
        return None;
    }
    let by_path = Question::new(Topic::path(&request.path), visit.revision());
    let about = question.filter(|question| pin.is_some() || question.commit().is_none()).unwrap_or(&by_path);
    let moment = pin.map_or_else(|| visit.describe_moment(about, visit.published(about)), OpenPin::describe_moment);
    let title = pin.map(|opened| &opened.pin.title).filter(|title| !title.is_empty());
    let title = title.map(|title| format!(", “{title}”,")).unwrap_or_default();
    let (shower, today) = match (pin, question) {
        (Some(opened), _) => ("permalink", request.urls.pin(&opened.pin.id, "/today")),
        (None, Some(question)) => (
            "page",
            request.app.urls().route("/today").param("at", visit.state_id()).param("url", address::print(question)),
        ),
        (None, None) => ("page", request.url().without("at").without("pin")),
    };
    let is_latest = visit.is_live() && about.commit().is_none();
    let (remark, label) =
        if is_latest { (" That is still the latest.", "Leave the permalink") } else { ("", "The same place today") };
    Some(Banner {
        class: "pinned",
        text: format!("This {shower}{title} shows {moment}.{remark}"),
        link: Some(Link::new(label, today)),
    })
}

/// Whether some code is out of date, and whether more is coming.
pub(super) fn warnings(request: &HttpRequest, question: Option<&Question>) -> impl Iterator<Item = Banner> {
    let status = || Some(Link::new("See the status", request.urls.route("/status")));
    let out_of_date = |cause: &str| format!("{cause}, so some code may be out of date.");
    let failure = request.visit.update_failure(&request.path).map(|failure| match failure {
        UpdateFailure::Run(text) => (text, None),
        UpdateFailure::Host => (out_of_date("A code host cannot be asked what has changed"), status()),
        UpdateFailure::Projects(names) => {
            let projects = if names.len() == 1 { names.concat() } else { format::count(names.len(), "project") };
            (out_of_date(&format!("The last update of {projects} failed")), status())
        }
    });
    let covers_all = matches!(request.address.as_str(), "/" | "/xref/")
        || question.is_some_and(|question| matches!(question.topic, Topic::Search(_) | Topic::References(..)));
    let awaited = covers_all.then(|| request.visit.awaited_projects()).flatten().map(|text| (text, status()));
    let is_status = request.address == "/status";
    let warnings = failure.into_iter().chain(awaited).filter(move |(_, link)| !(is_status && link.is_some()));
    warnings.map(|(text, link)| Banner { class: "warning", text, link })
}
