//! Where the names lead on pages that show a commit rather than the index.

use askama::Template;
use axum::response::Response;
use refscope_browse::{History, NameBasis, NameInDiff, ObjectId, OldDefinition, OldDefinitions, Spot, paths};
use serde::Serialize;

use super::links::HistoryLinks;
use crate::http::{Error, HttpRequest, Link, Result, Url, respond};
use crate::web::layout::Page;

/// For the card of a name in a diff.
#[derive(Serialize)]
struct Answer<'a> {
    basis: &'static str,
    rev: &'a str,
    places: &'a [Spot],
}

/// `/name/PATH?r=&line=&column=&name=`: follows a click in a diff, or with `format=json` says where it would lead.
pub(crate) fn in_diff(request: &HttpRequest) -> Result<Response> {
    let (params, name) = (&request.params, request.params.required("name")?);
    let NameInDiff { basis, revision, places, .. } =
        request.visit.name_in_diff(&request.path, params.required("r")?, params.line_and_column()?.into(), name)?;
    if params.get("format") == Some("json") {
        let basis = match basis {
            NameBasis::Indexed => "indexed",
            NameBasis::SameLine => "line",
            NameBasis::Spelling => "spelling",
        };
        return respond::json(&Answer { basis, rev: &revision, places: &places });
    }
    let urls = request.app.urls().within(request.visit.held_state(), &revision);
    Ok(respond::redirect(match (basis, &places[..]) {
        (NameBasis::Spelling, [only]) => urls.xref(&only.path).line(only.line),
        (_, [only]) => urls.xref(&only.path).param("go", format!("{}:{}", only.line, only.column)),
        _ => urls.route("/search").param("project", paths::project(&request.path)).param("defs", format!("\"{name}\"")),
    }))
}

#[derive(Template)]
#[template(path = "history/definitions.html")]
struct DefinitionsPage<'a> {
    page: Page,
    name: &'a str,
    commit: Link,
    places: Vec<(Link, &'a OldDefinition)>,
    is_complete: bool,
    today: Url,
}

/// `/definition/PATH?r=` with `name=` or `file=`: follows a click in an old revision of a file.
pub(crate) fn in_old_revision(request: &HttpRequest) -> Result<Response> {
    let history = request.visit.history(&request.path)?;
    let commit = history.commit(Some(request.params.required("r")?))?;
    // Links quote what a search would take for more than a name.
    let unquoted = |name| request.params.get(name).map(|text| text.trim_matches('"'));
    match (unquoted("name"), unquoted("file")) {
        (Some(name), _) => show(request, &history, &commit, name, &history.definitions_in(&commit, name)?),
        (_, Some(file)) => show(request, &history, &commit, file, &history.included_in(&commit, file)?),
        _ => Err(Error::bad_request("Give `name` or `file`.")),
    }
}

/// The same for `?go=LINE:COLUMN`, on the page of an old revision that reads as the indexed file does.
pub(super) fn go(request: &HttpRequest, history: &History, commit: &ObjectId, place: &str) -> Result<Response> {
    let parsed = place.split_once(':').and_then(|(line, column)| line.parse().ok().zip(column.parse().ok()));
    let (line, column) =
        parsed.ok_or_else(|| Error::bad_request(format!("`go` must look like 12:5, not `{place}`.")))?;
    let (name, found) = history.click_in(commit, request.visit.file(&request.path)?, line, column)?;
    show(request, history, commit, &name, &found)
}

fn show(
    request: &HttpRequest,
    history: &History,
    commit: &ObjectId,
    name: &str,
    found: &OldDefinitions,
) -> Result<Response> {
    // The link named the state only so that its position would hold.
    let request = &if request.visit.is_live() { request.without_state() } else { request.clone() };
    let links = HistoryLinks { request, mount: &history.mount };
    let url = |place: &OldDefinition| place.line.into_iter().fold(links.file(commit, &place.path), Url::line);
    if let ([only], true) = (&found.places[..], found.is_complete) {
        return Ok(respond::redirect(url(only)));
    }
    let label =
        |place: &OldDefinition| place.line.iter().fold(place.path.clone(), |path, line| format!("{path}:{line}"));
    respond::html(&DefinitionsPage {
        page: Page::new(request, "candidates").about(&request.path),
        name,
        commit: Link::new(commit.short(), links.commit(commit)),
        places: found.places.iter().map(|place| (Link::new(label(place), url(place)), place)).collect(),
        is_complete: found.is_complete,
        today: request
            .urls
            .route("/search")
            .param("project", paths::project(&request.path))
            .param("defs", format!("\"{name}\"")),
    })
}
