//! The home page: the search form and the projects.

use askama::Template;
use axum::response::Response;
use refscope_store::Snapshot;

use super::search::{self, SearchForm};
use super::{Link, Page};
use crate::urls::Url;
use crate::{Reader, Result, format, respond};

/// In each section. The list of all projects has the rest.
const MOST_CARDS: usize = 48;

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage<'a> {
    page: Page,
    summary: String,
    form: SearchForm<'a>,
    sections: Vec<Section<'a>>,
}

/// A group of projects, or those that are in none.
struct Section<'a> {
    title: &'a str,
    /// The form, with the group's projects chosen.
    search: Option<Url>,
    projects: Vec<Project<'a>>,
    /// Those past [`MOST_CARDS`].
    unlisted: Option<Link>,
}

struct Project<'a> {
    name: &'a str,
    url: Url,
    facts: String,
}

fn lines_in(reader: &Reader, snapshot: &Snapshot) -> u64 {
    snapshot.slots.clone().map(|slot| u64::from(reader.view.file(slot).lines)).sum()
}

impl<'a> Section<'a> {
    fn new(reader: &Reader, title: &'a str, members: &[&'a Snapshot]) -> Self {
        let card = |snapshot: &&'a Snapshot| {
            let files = format::count(snapshot.slots.len(), "file");
            let (lines, indexed) =
                (format::count(lines_in(reader, snapshot), "line"), format::date(snapshot.published));
            let url = reader.urls.xref(&format!("/{}/", snapshot.project));
            Project { name: &snapshot.project, url, facts: format!("{files} · {lines} · indexed {indexed}") }
        };
        let rest = members.len().saturating_sub(MOST_CARDS);
        let unlisted =
            (rest > 0).then(|| Link::new(format!("and {} more", format::number(rest)), reader.urls.xref("/")));
        Self { title, search: None, projects: members.iter().take(MOST_CARDS).map(card).collect(), unlisted }
    }
}

pub(super) fn page(reader: &Reader) -> Result<Response> {
    let projects: Vec<&Snapshot> = reader.projects().collect();
    let lines = format::count(projects.iter().map(|snapshot| lines_in(reader, snapshot)).sum::<u64>(), "line");
    let files = format::count(projects.iter().map(|snapshot| snapshot.slots.len()).sum::<usize>(), "file");
    let request = search::request(&reader.params);
    respond::html(&HomePage {
        page: Page::new(reader, "home"),
        summary: format!("{lines} in {files} of {}", format::count(projects.len(), "project")),
        form: SearchForm::new(reader, &request),
        sections: sections(reader, projects),
    })
}

fn sections<'a>(reader: &'a Reader, mut projects: Vec<&'a Snapshot>) -> Vec<Section<'a>> {
    let is_among = |names: &[&str], snapshot: &Snapshot| names.binary_search(&&*snapshot.project).is_ok();
    let groups: Vec<_> = reader.groups().collect();
    let mut sections = Vec::new();
    for (title, names) in &groups {
        let members: Vec<_> = projects.iter().copied().filter(|project| is_among(names, project)).collect();
        let search = Some(reader.urls.route("/").param("group", title).fragment("sbox"));
        sections.push(Section { search, ..Section::new(reader, title, &members) });
    }
    projects.retain(|project| groups.iter().all(|(_, names)| !is_among(names, project)));
    let title = if groups.is_empty() { "Projects" } else { "Other projects" };
    sections.extend((!projects.is_empty()).then(|| Section::new(reader, title, &projects)));
    sections
}
