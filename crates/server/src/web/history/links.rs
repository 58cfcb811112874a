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
    pub(super) fn full(self, path: &str) -> String {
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
        Some(self.diff_between([commit.parents.first()?, &commit.id], change))
    }

    pub(super) fn diff_between(self, [old, new]: [&ObjectId; 2], change: &Change) -> Url {
        let url = self.request.urls.to("/diff", &self.full(&change.path));
        url.param("r1", self.version(old, change.old_path())).param("r2", self.version(new, &change.path))
    }

    /// The blame of `path` in `commit`, at the line that stands for one of another version.
    pub(super) fn blame_from(self, commit: &ObjectId, path: &str, from: (&ObjectId, &str), line: &u32) -> Url {
        self.file(commit, path).param("a", true).param("from", self.version(from.0, from.1)).param("line", line)
    }

    /// Where the names on each side of a change lead.
    pub(super) fn names(self, [old, new]: [Option<&ObjectId>; 2], change: &Change) -> [Option<Url>; 2] {
        [(old, change.old_path()), (new, &change.path)]
            .map(|(commit, path)| Some(self.request.urls.to("/name", &self.full(path)).param("r", commit?)))
    }

    /// Says so if the names in the diffs between these commits cannot all be resolved in them.
    pub(super) fn remark_on_names<'c>(self, commits: impl IntoIterator<Item = &'c ObjectId>) -> Option<&'static str> {
        let is_indexed = |commit| self.request.visit.indexed_revision(self.mount, commit).is_some();
        (!commits.into_iter().all(is_indexed))
            .then_some("Names in a commit that is not indexed are looked up in the default revision.")
    }

    /// A commit message's first line and the rest, as HTML, with web addresses and bug numbers linked.
    pub(super) fn summary_and_body(self, message: &str) -> Result<(String, String)> {
        let ((summary, body), links) =
            (message.split_once('\n').unwrap_or((message, "")), self.request.visit.project_links(self.mount));
        let html = |text: &str| Message { pieces: links.link(text), painter: Painter::default() }.render();
        Ok((html(summary.trim_end())?, html(body.replace("\r\n", "\n").trim_matches('\n'))?))
    }
}

/// The path in the address, or else in `path=` as the API takes it.
pub(super) fn subject(request: &HttpRequest) -> &str {
    request.params.get("path").filter(|_| request.path.is_empty()).unwrap_or(&request.path)
}
