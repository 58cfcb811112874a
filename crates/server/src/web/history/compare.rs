//! `/compare`: the commits and the changed files between two revisions.
//!
//! Drawing a diff means parsing both of its files, so the page lists the files and a script fetches those in sight.

use askama::Template;
use axum::response::Response;
use refscope_browse::{Change, Comparison, format, paths};

use super::links::{HistoryLinks, subject};
use super::rows::{Row, row};
use crate::http::{HttpRequest, Link, Result, Url, respond};
use crate::web::header::{PathHeader, Tab};
use crate::web::layout::Page;
use crate::web::paging;

const COMMITS_PER_PAGE: usize = 250;
const FILES_PER_PAGE: usize = 500;

#[derive(Template)]
#[template(path = "history/compare.html")]
struct ComparePage<'a> {
    page: Page,
    header: PathHeader,
    action: Url,
    /// As they were typed.
    revisions: [&'a str; 2],
    /// What the fields offer.
    names: Vec<String>,
    answer: Option<Answer>,
}

struct Answer {
    commit_count: String,
    file_count: String,
    base: Link,
    options: Vec<Vec<Link>>,
    remark_on_names: Option<&'static str>,
    rows: Vec<Row>,
    pages: Vec<Link>,
    files: Vec<ComparedFile>,
    slider: Vec<Link>,
}

struct ComparedFile {
    path: String,
    url: Option<Url>,
    diff: Url,
    event: Option<String>,
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let (visit, asked) = (&request.visit, subject(request));
    let revisions = ["r1", "r2"].map(|name| request.params.get(name).unwrap_or_default().trim());
    let (path, names, answer) = if revisions.contains(&"") {
        (visit.locate(asked)?.path().to_owned(), visit.history(asked)?.revision_names()?, None)
    } else {
        let comparison = visit.compare(asked, revisions)?;
        if matches!(request.params.get("format"), Some("t" | "text")) {
            let name = format!("{}-{}.diff", comparison.base.short(), comparison.tips[1].short());
            return Ok(super::diff::patch(request, visit.comparison_patch(&comparison)?, &name));
        }
        let own = visit.snapshots().filter(|own| own.project == paths::project(asked) && !own.revision.is_empty());
        let answer = answer(request, &comparison, revisions)?;
        (comparison.path, own.map(|snapshot| snapshot.revision.clone()).collect(), Some(answer))
    };
    respond::html(&ComparePage {
        page: Page::new(request, "compare").about(&path),
        header: PathHeader::new(request, &path, Tab::Compare),
        action: request.app.urls().to("/compare", &path),
        revisions,
        names,
        answer,
    })
}

fn answer(request: &HttpRequest, comparison: &Comparison, [first, second]: [&str; 2]) -> Result<Answer> {
    let Comparison { mount, path, base, tips: [_, tip], commits, has_more_commits, changes, .. } = comparison;
    let links = HistoryLinks { request, mount };
    let here = request.urls.to("/compare", path).param("r1", first).param("r2", second);
    let [skipped, start] = ["skip", "start"].map(|name| request.params.number(name).map(Option::unwrap_or_default));
    let (shown, start) = (paging::rows(skipped?, COMMITS_PER_PAGE, commits.len()), start?);
    let turn = |label, skip| Link::new(label, here.clone().param("skip", skip).fragment("commits"));
    let newer = (shown.start > 0).then(|| turn("Newer", shown.start.saturating_sub(COMMITS_PER_PAGE)));
    let older = (shown.end < commits.len()).then(|| turn("Older", shown.end));
    let file = |change: &Change| ComparedFile {
        path: change.path.clone(),
        url: (change.new.is_some() && !change.is_submodule).then(|| links.file(tip, &change.path)),
        diff: links.diff_between([base, tip], change).param("format", "u"),
        event: super::commit::event(&change.kind),
    };
    let swapped = request.urls.to("/compare", path).param("r1", second).param("r2", first);
    Ok(Answer {
        commit_count: format!(
            "{}{}",
            if *has_more_commits { "More than " } else { "" },
            format::count(commits.len(), "commit")
        ),
        file_count: format::count(changes.len(), "file"),
        base: Link::new(base.short(), links.commit(base)),
        options: vec![vec![Link::new("Swap", swapped), Link::new("Patch", here.clone().param("format", "text"))]],
        remark_on_names: links.remark_on_names([base, tip]),
        rows: commits[shown].iter().map(|commit| row(links, commit, path)).collect::<Result<_>>()?,
        pages: newer.into_iter().chain(older).collect(),
        files: changes[paging::rows(start, FILES_PER_PAGE, changes.len())].iter().map(file).collect(),
        slider: paging::slider(&here.fragment("files"), start, FILES_PER_PAGE, changes.len()),
    })
}
