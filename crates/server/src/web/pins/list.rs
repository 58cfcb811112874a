//! The page of a pinned list, and that of its changes since.

use std::time::Duration;

use askama::Template;
use axum::response::Response;
use refscope_browse::{ChangedRows, Changes, OpenPin, PinnedFile, PinnedList, Topic, format, rows};
use refscope_search::{Budget, LineOptions};

use super::progress::Progress;
use crate::http::{Error, HttpRequest, Link, Result, Url, address, respond};
use crate::web::header::{PathHeader, Tab};
use crate::web::layout::{OptionGroup, Page};
use crate::web::paging::slider;
use crate::web::render;

const PAGE_ROWS: usize = 2000;
/// How many rows of each kind of change follow the list itself.
const PREVIEW_ROWS: usize = 25;
/// The list waits at most this long for its changes.
const PREVIEW_TIME: Duration = Duration::from_secs(1);

struct Section {
    heading: String,
    table: String,
}

/// The rows that were removed, added or moved.
struct ChangeSection {
    name: &'static str,
    heading: String,
    sections: Vec<Section>,
    all: Option<Link>,
}

#[derive(Template)]
#[template(path = "pins/list.html")]
struct ListPage<'a> {
    page: Page,
    /// For "Lines Matching".
    header: Option<PathHeader>,
    title: &'a str,
    /// What its maker called the pin, or nothing.
    name: &'a str,
    summary: String,
    options: Vec<OptionGroup>,
    notices: Vec<String>,
    sections: Vec<Section>,
    /// What the list is compared with, and the counts.
    comparison: Option<String>,
    progress: Option<Progress>,
    changes: Vec<ChangeSection>,
    slider: Vec<Link>,
}

impl<'a> ListPage<'a> {
    fn new(request: &HttpRequest, opened: &'a OpenPin, list: &'a PinnedList, is_of_changes: bool) -> Self {
        let (url, path) = (|part| request.urls.pin(&opened.pin.id, part), opened.question.subject());
        let views = vec![
            Link::new("As pinned", url("")).current(!is_of_changes),
            Link::new("Changes since", url("/changes")).current(is_of_changes),
        ];
        let json = request.app.urls().route("/api/v2/permalink").param("id", &opened.pin.id);
        let copies = vec![Link::new("Markdown", url("/share")), Link::new("JSON", json)];
        let purged =
            format!("An administrator has purged {} from this list.", format::count(list.purged_files, "file"));
        let is_of_file = matches!(opened.question.topic, Topic::MatchingLines(..));
        let page = super::page_of(request, if is_of_file && !is_of_changes { "more" } else { "results" }, opened);
        Self {
            page: if is_of_file { page.about(path) } else { page },
            header: is_of_file.then(|| PathHeader::new(request, path, Tab::Other)),
            title: &list.title,
            name: &opened.pin.title,
            summary: rows::summary(&list.files),
            options: vec![OptionGroup { label: "Show", links: views }, OptionGroup { label: "Copy", links: copies }],
            notices: (list.purged_files > 0).then_some(purged).into_iter().collect(),
            sections: Vec::new(),
            comparison: None,
            progress: None,
            changes: Vec::new(),
            slider: Vec::new(),
        }
    }
}

pub(super) fn rows(request: &HttpRequest, opened: &OpenPin, list: &PinnedList) -> Result<Response> {
    let (mut page, url) = (ListPage::new(request, opened, list, false), |part| request.urls.pin(&opened.pin.id, part));
    let pinned_options = address::split(&opened.pin.address).1;
    let params = if request.params.get("context").is_some() { &request.params } else { &pinned_options };
    let (context, start) = (params.context()?, request.params.number("start")?.unwrap_or(0));
    page.options.insert(1, OptionGroup::context(context, |lines| url("").param("context", lines)));
    let shown = rows::window(&list.files, start, PAGE_ROWS);
    page.sections = if page.header.is_some() {
        let hits = opened.visit.pinned_hits(&shown, &LineOptions { limit: None, context, syntax: true })?;
        let table = hits.iter().map(|hit| render::lines_of_file(request, hit)).collect::<Result<_>>()?;
        vec![Section { heading: String::new(), table }]
    } else {
        sections(request, &shown, context)?
    };
    page.slider =
        slider(&url("").param("context", context), start, PAGE_ROWS, list.files.iter().map(rows::count_of).sum());
    if !opened.visit.is_live() && start == 0 {
        // A pinned list must open whatever the present is like. The page of changes has more time, and says why it fails.
        match opened.changes(None, Some(Budget::new(PREVIEW_TIME))) {
            Ok(changes) => add_changes(request, &mut page, opened, &changes, &url("/changes"), None)?,
            Err(_) => page.notices.push("What has changed since is on a page of its own.".to_owned()),
        }
    }
    respond::html(&page)
}

pub(super) fn changes(request: &HttpRequest, opened: &OpenPin, list: &PinnedList) -> Result<Response> {
    let (changes, mut page) =
        (opened.changes(request.params.compared_revision(), None)?, ListPage::new(request, opened, list, true));
    let (url, revisions) = (request.urls.pin(&opened.pin.id, "/changes"), changes.revisions());
    if revisions.len() > 1 {
        let link = |revision: &str| {
            let (label, name) = if revision.is_empty() { ("default", "~") } else { (revision, revision) };
            Link::new(label, url.clone().param("with", name)).current(revision == changes.visit.revision())
        };
        page.options.insert(1, OptionGroup { label: "Compare with", links: revisions.into_iter().map(link).collect() });
    }
    let here = url.params(request.params.get("with").map(|name| ("with", name)));
    let start = request.params.number("start")?.unwrap_or(0);
    let only = match request.params.get("show") {
        None => None,
        Some(name @ ("removed" | "added" | "moved")) => Some((name, start)),
        Some(name) => {
            return Err(Error::bad_request(format!("`show` is `removed`, `added` or `moved`, not `{name}`.")));
        }
    };
    page.progress = only.is_none().then(|| Progress::new(opened, &changes)).transpose()?;
    add_changes(request, &mut page, opened, &changes, &here, only)?;
    respond::html(&page)
}

/// Adds the first rows of each kind of change, or with `only` a page of one kind from some row on.
fn add_changes(
    request: &HttpRequest,
    page: &mut ListPage,
    opened: &OpenPin,
    changes: &Changes,
    here: &Url,
    only: Option<(&str, usize)>,
) -> Result<()> {
    page.notices.extend(changes.remark.clone());
    let kinds = changes.by_kind();
    let counts = kinds.iter().map(|kind| (kind.name, kind.count)).chain([("unchanged", changes.rows.unchanged)]);
    let counts: Vec<_> = counts.map(|(name, count)| format!("{} {name}", format::number(count))).collect();
    let published = changes.visit.published(&opened.question);
    let present = match published {
        0 => "today's index".to_owned(),
        _ => changes.visit.describe_moment(&opened.question, published),
    };
    page.comparison = Some(format!("Against {present}: {}.", counts.join(", ")));
    let most = if page.sections.is_empty() { PAGE_ROWS / 4 } else { PREVIEW_ROWS };
    for ChangedRows { name, count, visit, files, .. } in kinds {
        let (start, most) = match only {
            Some((only, start)) if only == name => (start, PAGE_ROWS),
            None if count > 0 => (0, most),
            _ => continue,
        };
        let all = here.clone().param("show", name);
        if only.is_some() {
            page.slider = slider(&all, start, PAGE_ROWS, count);
        }
        page.changes.push(ChangeSection {
            name,
            heading: format!("{} {name}", format::number(count)),
            sections: sections(&request.showing(visit), &rows::window(&files, start, most), 0)?,
            all: (only.is_none() && count > most)
                .then(|| Link::new(format!("All {} {name}", format::number(count)), all)),
        });
    }
    Ok(())
}

fn sections(request: &HttpRequest, files: &[PinnedFile], context: u32) -> Result<Vec<Section>> {
    let section = |group: &[PinnedFile]| {
        let hits = request.visit.pinned_hits(group, &LineOptions { limit: None, context, syntax: true })?;
        Ok(Section { heading: group[0].group.clone(), table: render::table(request, &hits)? })
    };
    files.chunk_by(|left, right| left.group == right.group).map(section).collect()
}
