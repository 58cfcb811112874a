//! Leads from a page to the same place in another indexed revision.

use askama::Template;
use axum::response::Response;
use refscope_browse::{ObjectId, paths};

use crate::http::{HttpRequest, Link, Result, Url, respond};

/// In the menu of a whole site.
const MOST_REVISIONS: usize = 100;

/// The menu of a project's revisions.
#[derive(Template)]
#[template(path = "history/switcher.html")]
pub(crate) struct Switcher {
    current: String,
    choices: Vec<Link>,
    compare: Option<Url>,
}

impl Switcher {
    /// `None` if the project has one revision only. `view` is `annotate` or `history`, for a page that is one of those.
    pub(crate) fn new(request: &HttpRequest, path: &str, view: Option<&str>) -> Option<Self> {
        let choice = |(revision, label)| {
            let url = request.urls.to("/switch", path).param("to", revision).params(view.map(|view| ("view", view)));
            Link::new(label, url).current(revision == request.visit.revision())
        };
        let project = Some(paths::project(path)).filter(|project| !project.is_empty())?;
        let choices: Vec<Link> = request.visit.revisions(project).into_iter().map(choice).collect();
        let asked = request
            .params
            .commit()
            .map(|name| ObjectId::parse(name).map_or(name.to_owned(), |id| id.short().to_owned()));
        let compare = request.urls.to("/compare", &request.visit.mount_of(path));
        let compare = compare.param("r2", request.params.commit().unwrap_or(request.visit.revision()));
        Self::of(request, choices, Some(compare)).map(|own| Self { current: asked.unwrap_or(own.current), ..own })
    }

    /// For a page about the whole site, such as the results of a search.
    pub(crate) fn of_site(request: &HttpRequest) -> Option<Self> {
        let here = request.url().without("rev").without("start");
        let choice = |(revision, label): (&str, String)| {
            let url = here.clone().params((!revision.is_empty()).then_some(("rev", revision)));
            Link::new(label, url).current(revision == request.visit.revision())
        };
        Self::of(request, request.visit.revisions("").into_iter().take(MOST_REVISIONS).map(choice).collect(), None)
    }

    fn of(request: &HttpRequest, choices: Vec<Link>, compare: Option<Url>) -> Option<Self> {
        let chosen = choices.iter().find(|choice| choice.is_current);
        let current = chosen.map_or(request.visit.revision(), |choice| &choice.label).to_owned();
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
