//! The home page: the search box and the projects.

use askama::Template;
use axum::response::Response;
use refscope_browse::{Snapshot, format};

use super::layout::Page;
use super::paging;
use super::search::SearchForm;
use super::search::form::FEW_PROJECTS;
use super::switcher::Switcher;
use crate::http::{HttpRequest, Link, Result, Url, respond};

/// In each section.
const PAGE_CARDS: usize = 48;

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage<'a> {
    page: Page,
    summary: String,
    switcher: Option<Switcher>,
    form: SearchForm<'a>,
    is_form_filled: bool,
    has_projects: bool,
    /// Whether some may yet come from another machine.
    has_remotes: bool,
    /// What is typed in the filter, on a site with enough projects to need one.
    filter: Option<&'a str>,
    /// The search that the filter keeps.
    kept: Vec<(&'a str, &'a str)>,
    sections: Vec<Section<'a>>,
}

/// A group of projects, or those that are in none.
struct Section<'a> {
    title: String,
    /// The form, with the group's projects chosen.
    search: Option<Url>,
    projects: Vec<Card<'a>>,
    slider: Vec<Link>,
}

struct Card<'a> {
    name: &'a str,
    url: Url,
    description: Option<String>,
    facts: String,
}

impl<'a> Section<'a> {
    fn new(request: &HttpRequest, title: &str, members: &[&'a Snapshot], start: usize) -> Self {
        let card = |snapshot: &&'a Snapshot| {
            let files = format::count(snapshot.slots.len(), "file");
            let (lines, indexed) = (
                format::count(request.visit.top_of(snapshot).totals().lines, "line"),
                format::date(snapshot.published),
            );
            let url = request.urls.xref(&format!("/{}/", snapshot.project));
            Card {
                name: &snapshot.project,
                url,
                description: request.visit.description(snapshot),
                facts: format!("{files} · {lines} · indexed {indexed}"),
            }
        };
        let here = request
            .urls
            .route("/")
            .params(SearchForm::parameters(request))
            .params(request.params.get("find").map(|text| ("find", text)));
        Self {
            title: title.to_owned(),
            search: None,
            projects: members[paging::rows(start, PAGE_CARDS, members.len())].iter().map(card).collect(),
            slider: paging::slider(&here.param("section", title), start, PAGE_CARDS, members.len()),
        }
    }
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    request.visit.require_revision()?;
    let projects: Vec<&Snapshot> = request.visit.projects().collect();
    let lines = format::count(
        projects.iter().map(|snapshot| request.visit.top_of(snapshot).totals().lines).sum::<u64>(),
        "line",
    );
    let files = format::count(projects.iter().map(|snapshot| snapshot.slots.len()).sum::<usize>(), "file");
    let fields = request.visit.expand_groups(request.params.search())?.request;
    let (count, typed) = (projects.len(), request.params.get("find").unwrap_or_default());
    let sections = sections(request, projects, typed)?;
    let listed = sections.iter().flat_map(|section| &section.projects).map(|card| card.name);
    respond::html(&HomePage {
        page: Page::new(request, "home"),
        summary: format!("{lines} in {files} of {}", format::count(count, "project")),
        switcher: Switcher::of_site(request),
        form: SearchForm::offering(request, &fields, listed),
        is_form_filled: !fields.is_empty() || !fields.projects.is_empty(),
        has_projects: count > 0,
        has_remotes: !request.visit.hosts().is_empty() || count == 0 && request.visit.status_page(0..0)?.1 > 0,
        filter: (count > FEW_PROJECTS || !typed.is_empty()).then_some(typed),
        kept: SearchForm::parameters(request).collect(),
        sections,
    })
}

/// With the projects whose names hold every word of `typed`, in any case.
fn sections<'a>(request: &'a HttpRequest, mut others: Vec<&'a Snapshot>, typed: &str) -> Result<Vec<Section<'a>>> {
    let (only, start) = (request.params.get("section"), request.params.number("start")?.unwrap_or(0));
    let (groups, mut sections, typed) = (request.visit.groups(), Vec::new(), typed.to_lowercase());
    let section = |title: &str, members: &[&'a Snapshot]| {
        let fits = |own: &&Snapshot| typed.split_whitespace().all(|word| own.project.to_lowercase().contains(word));
        let members: Vec<_> = members.iter().copied().filter(fits).collect();
        let is_shown = !members.is_empty() && only.is_none_or(|only| only == title);
        is_shown.then(|| Section::new(request, title, &members, start))
    };
    for (title, members) in &groups {
        let search = Some(request.urls.route("/").param("group", title).fragment("sbox"));
        sections.extend(section(title, members).map(|section| Section { search, ..section }));
        others.retain(|project| members.binary_search_by_key(&&project.project, |member| &member.project).is_err());
    }
    sections.extend(section(if groups.is_empty() { "Projects" } else { "Other projects" }, &others));
    Ok(sections)
}
