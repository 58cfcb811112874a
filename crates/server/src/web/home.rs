//! The home page: the search box and the projects.

use askama::Template;
use axum::response::Response;
use refscope_browse::{Snapshot, format};

use super::layout::Page;
use super::search::SearchForm;
use crate::http::{HttpRequest, Link, Result, Url, respond};

/// In each section. The list of all projects has the rest.
const MOST_CARDS: usize = 48;

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage<'a> {
    page: Page,
    summary: String,
    form: SearchForm<'a>,
    is_form_filled: bool,
    sections: Vec<Section<'a>>,
}

/// A group of projects, or those that are in none.
struct Section<'a> {
    title: String,
    /// The form, with the group's projects chosen.
    search: Option<Url>,
    projects: Vec<Card<'a>>,
    /// Those past [`MOST_CARDS`].
    unlisted: Option<Link>,
}

struct Card<'a> {
    name: &'a str,
    url: Url,
    facts: String,
}

impl<'a> Section<'a> {
    fn new(request: &HttpRequest, title: &str, members: &[&'a Snapshot]) -> Self {
        let card = |snapshot: &&'a Snapshot| {
            let files = format::count(snapshot.slots.len(), "file");
            let (lines, indexed) = (
                format::count(request.visit.top_of(snapshot).totals().lines, "line"),
                format::date(snapshot.published),
            );
            let url = request.urls.xref(&format!("/{}/", snapshot.project));
            Card { name: &snapshot.project, url, facts: format!("{files} · {lines} · indexed {indexed}") }
        };
        let rest = members.len().saturating_sub(MOST_CARDS);
        let unlisted =
            (rest > 0).then(|| Link::new(format!("and {} more", format::number(rest)), request.urls.xref("/")));
        Self {
            title: title.to_owned(),
            search: None,
            projects: members.iter().take(MOST_CARDS).map(card).collect(),
            unlisted,
        }
    }
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let projects: Vec<&Snapshot> = request.visit.projects().collect();
    let lines = format::count(
        projects.iter().map(|snapshot| request.visit.top_of(snapshot).totals().lines).sum::<u64>(),
        "line",
    );
    let files = format::count(projects.iter().map(|snapshot| snapshot.slots.len()).sum::<usize>(), "file");
    let fields = request.visit.expand_groups(request.params.search())?.request;
    respond::html(&HomePage {
        page: Page::new(request, "home"),
        summary: format!("{lines} in {files} of {}", format::count(projects.len(), "project")),
        form: SearchForm::new(request, &fields),
        is_form_filled: !fields.is_empty() || !fields.projects.is_empty(),
        sections: sections(request, projects),
    })
}

fn sections<'a>(request: &'a HttpRequest, mut projects: Vec<&'a Snapshot>) -> Vec<Section<'a>> {
    let (groups, mut sections) = (request.visit.groups(), Vec::new());
    for (title, members) in &groups {
        let search = Some(request.urls.route("/").param("group", title).fragment("sbox"));
        sections.push(Section { search, ..Section::new(request, title, members) });
        projects.retain(|project| members.binary_search_by_key(&&project.project, |member| &member.project).is_err());
    }
    let title = if groups.is_empty() { "Projects" } else { "Other projects" };
    sections.extend((!projects.is_empty()).then(|| Section::new(request, title, &projects)));
    sections
}
