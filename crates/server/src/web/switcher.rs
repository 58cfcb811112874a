//! Leads from a page to the same place in another indexed revision.

use askama::Template;
use axum::response::Response;
use refscope_browse::{ObjectId, Snapshot, paths};

use crate::http::{HttpRequest, Link, Result, Url, respond};

const DEFAULT_LABEL: &str = "default";

/// The menu of a project's revisions.
#[derive(Template)]
#[template(path = "history/switcher.html")]
pub(crate) struct Switcher {
    current: String,
    choices: Vec<Link>,
    compare: Url,
}

impl Switcher {
    /// `None` if the project has one revision only. `view` is `annotate` or `history`, for a page that is one of those.
    pub(crate) fn new(request: &HttpRequest, path: &str, view: Option<&str>) -> Option<Self> {
        let label = |revision: &str| if revision.is_empty() { DEFAULT_LABEL } else { revision }.to_owned();
        let choice = |snapshot: &Snapshot| {
            let url = request
                .urls
                .to("/switch", path)
                .param("to", &snapshot.revision)
                .params(view.map(|view| ("view", view)));
            Link::new(label(&snapshot.revision), url).current(snapshot.revision == request.visit.revision())
        };
        let choices: Vec<Link> =
            request.visit.snapshots().filter(|snapshot| snapshot.project == paths::project(path)).map(choice).collect();
        let asked = request
            .params
            .commit()
            .map(|name| ObjectId::parse(name).map_or(name.to_owned(), |id| id.short().to_owned()));
        let compare = request.urls.to("/compare", &request.visit.mount_of(path));
        let compare = compare.param("r2", request.params.commit().unwrap_or(request.visit.revision()));
        let current = asked.unwrap_or_else(|| label(request.visit.revision()));
        (choices.len() > 1).then_some(Self { current, choices, compare })
    }
}

/// `/switch/PATH?to=REVISION&line=N`.
pub(crate) fn redirect(request: &HttpRequest) -> Result<Response> {
    let (to, view) = (request.params.get("to").unwrap_or_default(), request.params.get("view"));
    let (path, line) = request.visit.same_place_in(to, &request.path, request.params.number("line")?)?;
    let urls = request.app.urls().within(request.visit.held_state(), to);
    let url = urls.to(if view == Some("history") { "/history" } else { "/xref" }, &path);
    let url = url.params((view == Some("annotate") && !path.ends_with('/')).then_some(("a", true)));
    Ok(respond::redirect(line.into_iter().fold(url, Url::line)))
}
