//! What pasted text stands for.

use axum::response::Response;
use refscope_browse::{Destination, PasteKind, StackFrame};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Error, HttpRequest, Result, respond};

#[derive(Deserialize, ToSchema)]
struct Paste {
    text: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Places {
    /// `place`, `commit`, `name`, `message`, `flag` or `trace`; null if the text leads nowhere.
    kind: Option<&'static str>,
    /// Best first. For a trace, one for each frame that was found, in order.
    places: Vec<FoundPlace>,
    /// Whether the first place is what was meant.
    is_sure: bool,
    /// Whether a limit left places or frames out.
    has_more: bool,
    /// Every frame of a trace.
    frames: Vec<Frame>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct FoundPlace {
    /// A file, or for a commit the top directory of its repository.
    path: String,
    line: Option<u32>,
    last_line: Option<u32>,
    /// The commit that is meant, or that the lines are counted in.
    commit: Option<String>,
    /// A signature, a line or a commit's summary.
    label: String,
    /// Why this is not quite the place that was printed.
    remark: Option<String>,
    url: String,
}

#[derive(Serialize, ToSchema)]
struct Frame {
    /// As it was printed, but demangled.
    text: String,
    /// An index into `places`; null for a frame outside the indexed source.
    place: Option<usize>,
}

/// Finds a place, a commit, a name, a flag, a message or a stack trace, as some program printed it. Long text is posted:
/// as JSON, as a form, or as it is.
#[utoipa::path(
    method(get, post), path = "", tag = "search",
    params(("text" = Option<String>, Query, description = "What was printed")),
    request_body = Paste, responses((status = 200, body = Places))
)]
pub(crate) fn locate(request: &HttpRequest) -> Result<Response> {
    let located = request.visit.locate_text(&text(request)?)?;
    let place = |place: Destination| FoundPlace {
        url: request.absolute(request.urls.destination(&place)),
        line: place.line(),
        last_line: place.lines.map(|lines| *lines.end()),
        path: place.path,
        commit: place.commit,
        label: place.label,
        remark: place.remark,
    };
    respond::json(&Places {
        kind: located.kind.map(PasteKind::name),
        places: located.places.into_iter().map(place).collect(),
        is_sure: located.is_sure,
        has_more: located.has_more,
        frames: located.frames.into_iter().map(|StackFrame { text, place, .. }| Frame { text, place }).collect(),
    })
}

/// curl labels any body as a form, so the body's own shape decides.
fn text(request: &HttpRequest) -> Result<String> {
    let as_json = serde_json::from_slice(&request.body).ok().map(|paste: Paste| paste.text);
    let is_form = request.body.is_empty() || request.body.starts_with(b"text=");
    let text = if is_form { request.field("text") } else { Some(String::from_utf8_lossy(&request.body).into_owned()) };
    as_json.or(text).ok_or_else(|| Error::bad_request("The parameter `text` is missing."))
}
