//! Links into one repository's history, and the links in its commit messages.

use askama::Template;
use refscope_browse::{Change, Commit, ObjectId};

use crate::http::{HttpRequest, Result, Url};
use crate::web::render::Painter;

#[derive(Clone, Copy)]
pub(super) struct HistoryLinks<'a> {
    pub(super) request: &'a HttpRequest,
    /// Where the repository's files stand in the index.
    pub(super) mount: &'a str,
}

#[derive(Template)]
#[template(path = "history/message.html")]
struct Message<'a> {
    pieces: Vec<(&'a str, Option<String>)>,
    painter: Painter,
}

impl HistoryLinks<'_> {
    fn full(self, path: &str) -> String {
        format!("{}{path}", self.mount)
    }

    pub(super) fn commit(self, commit: &ObjectId) -> Url {
        self.request.urls.to("/commit", self.mount).param("r", commit)
    }

    pub(super) fn file(self, commit: &ObjectId, path: &str) -> Url {
        self.request.urls.xref(&self.full(path)).param("r", commit)
    }

    /// The value of `r1` or `r2` on `/diff`.
    pub(super) fn version(self, commit: &ObjectId, path: &str) -> String {
        format!("{}@{commit}", self.full(path))
    }

    /// What `commit` did to one file, if it had a parent.
    pub(super) fn diff(self, commit: &Commit, change: &Change) -> Option<Url> {
        let old = self.version(commit.parents.first()?, change.old_path());
        let url = self.request.urls.to("/diff", &self.full(&change.path));
        Some(url.param("r1", old).param("r2", self.version(&commit.id, &change.path)))
    }

    /// A commit message's first line and the rest, as HTML, with web addresses and bug numbers linked.
    pub(super) fn summary_and_body(self, message: &str) -> Result<(String, String)> {
        let ((summary, body), links) =
            (message.split_once('\n').unwrap_or((message, "")), self.request.visit.project_links(self.mount));
        let html = |text: &str| Message { pieces: links.link(text), painter: Painter::default() }.render();
        Ok((html(summary.trim_end())?, html(body.replace("\r\n", "\n").trim_matches('\n'))?))
    }
}
