//! `/status`: each project's commit, age, size, skipped files and last error.

use std::time::Duration;

use askama::Template;
use axum::response::Response;
use refscope_browse::{ProjectHealth, format};

use super::layout::Page;
use super::paging;
use crate::http::Link;
use crate::http::{HttpRequest, Result, respond};

const PAGE_PROJECTS: usize = 200;

#[derive(Template)]
#[template(path = "status.html")]
struct StatusPage {
    page: Page,
    projects: Vec<ProjectHealth>,
    slider: Vec<Link>,
    is_admin: bool,
    now: i64,
}

impl StatusPage {
    fn ago(&self, time: &Option<i64>) -> String {
        time.map_or_else(|| "–".to_owned(), |time| format!("{} ago", span((self.now - time).max(0) as u64)))
    }

    fn plan(&self, project: &ProjectHealth) -> String {
        match (project.stage, project.seconds_to_next_update) {
            (None, _) => "not by this server".to_owned(),
            (Some("idle"), Some(seconds)) => format!("in {}", span(seconds)),
            (Some("idle"), None) => if project.watched { "when a file changes" } else { "on request" }.to_owned(),
            (Some(stage), _) => format!("{stage}…"),
        }
    }

    fn size(&self, project: &ProjectHealth) -> String {
        format!("{}, {}", format::count(project.files, "file"), format::size(project.bytes))
    }
}

fn span(seconds: u64) -> String {
    format::duration(Duration::from_secs(seconds))
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let (page, now) = (Page::new(request, "status"), jiff::Timestamp::now().as_second());
    let (mut projects, start) = (request.visit.status(), request.params.number("start")?.unwrap_or(0));
    // On a long list, what needs attention must not lie pages in.
    if projects.len() > PAGE_PROJECTS {
        projects.sort_by_key(|project| project.error.is_none());
    }
    let slider = paging::slider(&request.urls.route("/status"), start, PAGE_PROJECTS, projects.len());
    let projects = projects.into_iter().skip(start).take(PAGE_PROJECTS).collect();
    respond::html(&StatusPage { page, projects, slider, is_admin: request.visit.visitor().is_admin(), now })
}
