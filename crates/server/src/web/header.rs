//! The bar above a page about a path: breadcrumbs, switcher, facts and the other views of it.

use askama::Template;
use refscope_browse::Node;
use refscope_syntax::{Language, Linkage};

use super::switcher::Switcher;
use crate::http::{HttpRequest, Link, Preview};

/// The view of a path that a page is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tab {
    /// The source of a file or the listing of a directory.
    Source,
    Preview,
    Annotate,
    History,
    Compare,
    Includers,
    Other,
}

#[derive(Template)]
#[template(path = "path_header.html")]
pub(crate) struct PathHeader {
    path: String,
    revision: Option<String>,
    crumbs: Vec<Link>,
    switcher: Option<Switcher>,
    /// Such as the language and size.
    pub(crate) facts: Vec<String>,
    tabs: Vec<Link>,
    pub(crate) can_wrap: bool,
}

impl PathHeader {
    /// A directory's `path` ends in a slash.
    pub(crate) fn new(request: &HttpRequest, path: &str, current: Tab) -> Self {
        Self::in_commit(request, path, current, request.params.commit())
    }

    /// As [`Self::new`], with links that lead into `revision`.
    pub(crate) fn in_commit(request: &HttpRequest, path: &str, current: Tab, revision: Option<&str>) -> Self {
        let to = |route| request.urls.to(route, path).params(revision.map(|revision| ("r", revision)));
        let tab = |label, url, tab| Link::new(label, url).current(tab == current && tab != Tab::Other);
        let (is_file, has_history) = (!path.ends_with('/'), request.visit.has_history(path));
        let mut tabs = Vec::new();
        if is_file && Preview::of(path).is_some() {
            tabs.push(tab("Preview", to("/xref"), Tab::Preview));
            if Preview::of(path).is_some_and(|kind| kind.has_source()) {
                tabs.push(tab("Source", to("/xref").param("source", true), Tab::Source));
            }
        } else {
            tabs.push(tab(if is_file { "Source" } else { "Files" }, to("/xref"), Tab::Source));
        }
        if has_history {
            tabs.extend(is_file.then(|| tab("Annotate", to("/xref").param("a", true), Tab::Annotate)));
            tabs.push(tab("History", request.urls.to("/history", path), Tab::History));
            tabs.extend((!is_file).then(|| tab("Compare", request.urls.to("/compare", path), Tab::Compare)));
        }
        if let Some(Node::File(file)) = request.visit.find(path).filter(|_| revision.is_none())
            && file.language.linkage() == Linkage::Includes
        {
            let about = |route| request.urls.route(route).param("path", path);
            tabs.push(tab("Includers", about("/includers"), Tab::Includers));
            if file.language != Language::TABLEGEN && request.visit.counterpart(file).is_ok() {
                tabs.push(tab("Header/source", about("/counterpart"), Tab::Other));
            }
        }
        if is_file {
            tabs.extend([tab("Raw", to("/raw"), Tab::Other), tab("Download", to("/download"), Tab::Other)]);
        }
        tabs.extend(request.visit.upstream_file(path, revision).map(|url| Link::new("Upstream", url)));

        // A pin outlives its commit, and what lies above a repository has no such commit.
        let mount = revision.filter(|_| request.params.get("pin").is_none()).map(|_| request.visit.mount_of(path));
        let (mut crumbs, mut end) = (Vec::new(), 0);
        for name in path.split_inclusive('/') {
            end += name.len();
            if end > 1 || path == "/" {
                let label = if end > 1 { name.trim_end_matches('/') } else { "Projects" };
                let commit = revision.filter(|_| mount.as_ref().is_some_and(|mount| end >= mount.len()));
                crumbs
                    .push(Link::new(label, request.urls.xref(&path[..end]).params(commit.map(|commit| ("r", commit)))));
            }
        }
        let view = match current {
            Tab::Annotate => Some("annotate"),
            Tab::History => Some("history"),
            _ => None,
        };
        let (facts, switcher) = (Vec::new(), Switcher::new(request, path, view));
        Self {
            path: path.to_owned(),
            revision: revision.map(str::to_owned),
            crumbs,
            switcher,
            facts,
            tabs,
            can_wrap: false,
        }
    }

    /// The page's title, in the shape that OpenGrok's scrapers know.
    pub(crate) fn title(&self) -> String {
        let name = self.crumbs.last().map_or("", |crumb| &crumb.label);
        let revision = self.revision.as_ref().map(|revision| format!(" (revision {revision})")).unwrap_or_default();
        format!("{name}{revision} - Refscope cross reference for {}", self.path)
    }
}
