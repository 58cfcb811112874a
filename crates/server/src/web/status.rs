//! `/status`: each project's commit, age, size, skipped files and last error.

use std::time::{Duration, SystemTime};

use askama::Template;
use axum::response::Response;
use refscope_browse::{ProjectHealth, format};
use refscope_indexer::ForgeStatus;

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
    hosts: Vec<ForgeStatus>,
    slider: Vec<Link>,
    /// Whether something is about to change, so that the page should soon be drawn again.
    is_busy: bool,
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
            (Some("idle"), Some(0)) => "queued…".to_owned(),
            (Some("idle"), _) if project.hosted && project.error.is_none() => "after a push".to_owned(),
            (Some("idle"), Some(seconds)) => format!("in {}", span(seconds)),
            (Some("idle"), None) => if project.watched { "when a file changes" } else { "on request" }.to_owned(),
            (Some(stage), _) => format!("{stage}…"),
        }
    }

    fn listed(&self, host: &ForgeStatus) -> String {
        let ago = host.listed.map(|time| time.elapsed().unwrap_or_default().as_secs());
        self.ago(&ago.map(|seconds| self.now - seconds as i64))
    }

    fn host_plan(&self, host: &ForgeStatus) -> String {
        match host.next.filter(|_| !host.is_listing) {
            Some(next) => format!("in {}", span(next.duration_since(SystemTime::now()).unwrap_or_default().as_secs())),
            None => "listing…".to_owned(),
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
    let start: usize = request.params.number("start")?.unwrap_or(0);
    let (projects, total) = request.visit.status_page(start..start.saturating_add(PAGE_PROJECTS))?;
    let slider = paging::slider(&request.urls.route("/status"), start, PAGE_PROJECTS, total);
    let (hosts, is_admin) = (request.visit.hosts(), request.visit.visitor().is_admin());
    let is_under_way = |project: &ProjectHealth| {
        project.stage.is_some_and(|stage| stage != "idle") || project.seconds_to_next_update == Some(0)
    };
    let is_busy = projects.iter().any(is_under_way) || hosts.iter().any(|host| host.is_listing || host.unasked > 0);
    respond::html(&StatusPage { page, projects, hosts, slider, is_busy, is_admin, now })
}
