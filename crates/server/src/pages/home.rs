//! The home page: the search form and the projects.

use askama::Template;
use axum::response::Response;

use super::Page;
use super::search::{self, SearchForm};
use crate::urls::Url;
use crate::{Reader, Result, format, respond};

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
}

#[derive(Clone)]
struct Project<'a> {
    name: &'a str,
    url: Url,
    facts: String,
}

pub(super) fn page(reader: &Reader) -> Result<Response> {
    let (mut projects, mut all_files, mut all_lines) = (Vec::new(), 0, 0);
    for snapshot in reader.projects() {
        let lines: u64 = snapshot.slots.clone().map(|slot| u64::from(reader.view.file(slot).lines)).sum();
        let (files, indexed) = (snapshot.slots.len(), format::date(snapshot.published));
        let facts = format!("{} · {} · indexed {indexed}", format::count(files, "file"), format::count(lines, "line"));
        projects.push(Project {
            name: &snapshot.project,
            url: reader.urls.xref(&format!("/{}/", snapshot.project)),
            facts,
        });
        (all_files, all_lines) = (all_files + files, all_lines + lines);
    }
    let [lines, files] = [format::count(all_lines, "line"), format::count(all_files, "file")];
    let summary = format!("{lines} in {files} of {}", format::count(projects.len(), "project"));
    let request = search::request(&reader.params);
    respond::html(&HomePage {
        page: Page::new(reader, "home"),
        summary,
        form: SearchForm::new(reader, &request),
        sections: sections(reader, projects),
    })
}

fn sections<'a>(reader: &'a Reader, mut projects: Vec<Project<'a>>) -> Vec<Section<'a>> {
    let groups: Vec<_> = reader.groups().collect();
    let mut sections = Vec::new();
    for (title, names) in &groups {
        let members = projects.iter().filter(|project| names.binary_search(&project.name).is_ok()).cloned().collect();
        let search = Some(reader.urls.route("/").param("group", title).fragment("sbox"));
        sections.push(Section { title, search, projects: members });
    }
    projects.retain(|project| groups.iter().all(|(_, names)| names.binary_search(&project.name).is_err()));
    let title = if groups.is_empty() { "Projects" } else { "Other projects" };
    sections.extend((!projects.is_empty()).then_some(Section { title, search: None, projects }));
    sections
}
