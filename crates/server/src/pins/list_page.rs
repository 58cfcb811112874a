//! The page of a pinned list, and that of its changes since.

use std::collections::BTreeSet;
use std::time::Duration;

use askama::Template;
use axum::response::Response;
use refscope_search::{Budget, LineOptions};
use refscope_store::{PinnedFile, PinnedList};

use super::address::Kind;
use super::changes::{Changes, Entry, select};
use super::{Opened, banner, list};
use crate::pages::search::OptionGroup;
use crate::pages::{Link, Page, PathHeader, Tab, search};
use crate::urls::Url;
use crate::{Error, Reader, Result, format, render, respond};

const PAGE_ROWS: usize = 2000;
/// How many rows of each kind of change follow the list itself.
const PREVIEW_ROWS: usize = 25;
/// The list waits at most this long for its changes.
const PREVIEW_TIME: Duration = Duration::from_secs(1);
const LONGEST_LINE_BYTES: usize = 1000;
/// Stands in `with=` for the default revision. No branch or tag can have this name.
const DEFAULT_REVISION: &str = "~";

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
    summary: String,
    options: Vec<OptionGroup>,
    notices: Vec<String>,
    sections: Vec<Section>,
    /// What the list is compared with, and the counts.
    comparison: Option<String>,
    changes: Vec<ChangeSection>,
    slider: Vec<Link>,
}

impl<'a> ListPage<'a> {
    fn new(opened: &Opened, list: &'a PinnedList, is_of_changes: bool) -> Self {
        let (reader, path) = (&opened.reader, opened.address.subject());
        let views = vec![
            Link::new("As pinned", opened.url("")).current(!is_of_changes),
            Link::new("Changes since", opened.url("/changes")).current(is_of_changes),
        ];
        let json = super::live_urls(reader).route("/api/v2/permalink").param("id", &opened.pin.id);
        let copies = vec![Link::new("Markdown", opened.url("/share")), Link::new("JSON", json)];
        let purged =
            format!("An administrator has purged {} from this list.", format::count(list.purged_files, "file"));
        let is_of_file = opened.address.kind == Kind::More;
        let page = Page::new(reader, if is_of_file && !is_of_changes { "more" } else { "results" });
        Self {
            page: Page {
                pinnable: Some(opened.url("").to_string()),
                ..if is_of_file { page.about(path) } else { page }
            },
            header: is_of_file.then(|| PathHeader::new(reader, path, Tab::Other)),
            title: &list.title,
            summary: list::summary(&list.files),
            options: vec![OptionGroup { label: "Show", links: views }, OptionGroup { label: "Copy", links: copies }],
            notices: (list.purged_files > 0).then_some(purged).into_iter().collect(),
            sections: Vec::new(),
            comparison: None,
            changes: Vec::new(),
            slider: Vec::new(),
        }
    }
}

pub(super) fn rows(asker: &Reader, opened: &Opened, list: &PinnedList) -> Result<Response> {
    let (reader, mut page) = (&opened.reader, ListPage::new(opened, list, false));
    let params = if asker.params.get("context").is_some() { &asker.params } else { &reader.params };
    let (context, start) = (search::context(params)?, asker.params.number("start")?.unwrap_or(0));
    page.options.insert(1, OptionGroup::context(context, |lines| opened.url("").param("context", lines)));
    let shown = list::window(&list.files, start, PAGE_ROWS);
    page.sections = if page.header.is_some() {
        let mut table = String::new();
        for hit in list::hits(reader, &shown, &LineOptions { limit: None, context, syntax: true })? {
            render::matching_lines(&mut table, reader, &hit.path, &hit.lines, LONGEST_LINE_BYTES);
        }
        vec![Section { heading: String::new(), table }]
    } else {
        sections(reader, &shown, context)?
    };
    page.slider = slider(&opened.url("").param("context", context), start, list.files.iter().map(list::weight).sum());
    if !reader.is_live && start == 0 {
        let mut hurried = asker.turned_to("/")?;
        hurried.budget = Budget::new(PREVIEW_TIME);
        // The list must not depend on the present. The page of changes has more time, and says why it fails.
        match Changes::of(&hurried, opened, list, None) {
            Ok(mut changes) => {
                changes.reader.budget = asker.budget.clone();
                add_changes(&mut page, opened, list, &changes, &opened.url("/changes"), None)?;
            }
            Err(_) => page.notices.push("What has changed since is on a page of its own.".to_owned()),
        }
    }
    respond::html(&page)
}

/// The revision that `with=` names.
pub(super) fn compared_revision(asker: &Reader) -> Result<Option<&str>> {
    let Some(name) = asker.params.get("with") else { return Ok(None) };
    let revision = if name == DEFAULT_REVISION { "" } else { name };
    let is_indexed = asker.snapshots().any(|snapshot| snapshot.revision == revision);
    if is_indexed { Ok(Some(revision)) } else { Err(Error::not_found(format!("No revision `{name}` is indexed."))) }
}

pub(super) fn changes(asker: &Reader, opened: &Opened, list: &PinnedList) -> Result<Response> {
    let (changes, mut page) =
        (Changes::of(asker, opened, list, compared_revision(asker)?)?, ListPage::new(opened, list, true));
    let projects: BTreeSet<&str> = list.files.iter().chain(&changes.list.files).map(PinnedFile::project).collect();
    let revisions = changes.reader.snapshots().filter(|snapshot| projects.contains(snapshot.project.as_str()));
    let revisions: BTreeSet<&str> = revisions.map(|snapshot| snapshot.revision.as_str()).collect();
    if revisions.len() > 1 {
        let link = |revision: &str| {
            let (label, name) = if revision.is_empty() { ("default", DEFAULT_REVISION) } else { (revision, revision) };
            Link::new(label, opened.url("/changes").param("with", name)).current(revision == changes.reader.revision())
        };
        page.options.insert(1, OptionGroup { label: "Compare with", links: revisions.into_iter().map(link).collect() });
    }
    let here = opened.url("/changes").params(asker.params.get("with").map(|name| ("with", name)));
    let start = asker.params.number("start")?.unwrap_or(0);
    let only = match asker.params.get("show") {
        None => None,
        Some(name @ ("removed" | "added" | "moved")) => Some((name, start)),
        Some(name) => {
            return Err(Error::bad_request(format!("`show` is `removed`, `added` or `moved`, not `{name}`.")));
        }
    };
    add_changes(&mut page, opened, list, &changes, &here, only)?;
    respond::html(&page)
}

/// Adds the first rows of each kind of change, or with `only` a page of one kind from some row on.
fn add_changes(
    page: &mut ListPage,
    opened: &Opened,
    list: &PinnedList,
    changes: &Changes,
    here: &Url,
    only: Option<(&str, usize)>,
) -> Result<()> {
    let rows = &changes.rows;
    let origin = |then: &Entry, now: &Entry| {
        if then.path == now.path {
            format!("from line {}", then.line)
        } else {
            format!("from {}:{}", then.path, then.line)
        }
    };
    let moved = rows.moved.iter().map(|(then, now)| (now, Some(origin(then, now))));
    let kinds = [
        ("removed", rows.removed.len(), &opened.reader, select(list, rows.removed.iter().map(|row| (row, None)))),
        ("added", rows.added.len(), &changes.reader, select(&changes.list, rows.added.iter().map(|row| (row, None)))),
        ("moved", rows.moved.len(), &changes.reader, select(&changes.list, moved)),
    ];
    let counts = kinds.iter().map(|(name, count, ..)| (*name, *count)).chain([("unchanged", rows.unchanged)]);
    let counts: Vec<_> = counts.map(|(name, count)| format!("{} {name}", format::number(count))).collect();
    let published = banner::published(&changes.reader, &opened.address);
    let present = match published {
        0 => "today's index".to_owned(),
        _ => banner::state(&changes.reader, &opened.address, published),
    };
    page.comparison = Some(format!("Against {present}: {}.", counts.join(", ")));
    let most = if page.sections.is_empty() { PAGE_ROWS / 4 } else { PREVIEW_ROWS };
    for (name, count, reader, files) in kinds {
        let (start, most) = match only {
            Some((only, start)) if only == name => (start, PAGE_ROWS),
            None if count > 0 => (0, most),
            _ => continue,
        };
        let all = here.clone().param("show", name);
        if only.is_some() {
            page.slider = slider(&all, start, count);
        }
        page.changes.push(ChangeSection {
            name,
            heading: format!("{} {name}", format::number(count)),
            sections: sections(reader, &list::window(&files, start, most), 0)?,
            all: (only.is_none() && count > most)
                .then(|| Link::new(format!("All {} {name}", format::number(count)), all)),
        });
    }
    Ok(())
}

fn sections(reader: &Reader, files: &[PinnedFile], context: u32) -> Result<Vec<Section>> {
    let section = |group: &[PinnedFile]| {
        let hits = list::hits(reader, group, &LineOptions { limit: None, context, syntax: true })?;
        let table = render::result_table(reader, &hits, &Default::default(), |path| reader.urls.xref(path));
        Ok(Section { heading: group[0].group.clone(), table })
    };
    files.chunk_by(|left, right| left.group == right.group).map(section).collect()
}

fn slider(here: &Url, start: usize, total: usize) -> Vec<Link> {
    let link = |label: &str, start: usize| Link::new(label, here.clone().param("start", start));
    let end = start.saturating_add(PAGE_ROWS).min(total);
    let shown = format!(
        "{} – {} of {}",
        format::number(start.saturating_add(1).min(end)),
        format::number(end),
        format::number(total)
    );
    let links = [
        (start > 0).then(|| link("Previous", start.min(total).saturating_sub(PAGE_ROWS))),
        (start > 0 || end < total).then(|| link(&shown, start).current(true)),
        (end < total).then(|| link("Next", end)),
    ];
    links.into_iter().flatten().collect()
}
