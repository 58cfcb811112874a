//! The references to one symbol, without its namesakes: the page, its exports and the API.

use std::collections::HashMap;
use std::sync::Arc;

use askama::Template;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use refscope_search::{FileHit, Group, LineOptions, Occurrence, Options, Reference, References, Search, SearchError};
use refscope_store::Slot;
use serde::Serialize;
use utoipa::ToSchema;

use super::subject::{Named, Spot, Subject, SymbolHeader, SymbolParams, character_column};
use crate::format::clipped;
use crate::pages::search::OptionGroup;
use crate::pages::search::export::format_named;
use crate::pages::{Link, Page};
use crate::{Error, Reader, Result, render, respond};

const ROWS_PER_PAGE: usize = 200;
const MOST_ROWS_PER_PAGE: usize = 10_000;
/// Longer lines are cut, so that a generated line of many uses does not cost its square.
const LONGEST_TEXT_BYTES: usize = 1000;

pub(crate) fn title(group: Group) -> &'static str {
    match group {
        Group::Definitions => "Definitions",
        Group::Declarations => "Declarations",
        Group::Overrides => "Overrides",
        Group::Calls => "Calls",
        Group::Writes => "Writes",
        Group::Undecided => "Undecided: this symbol or a namesake",
        _ => "Other uses",
    }
}

/// The list that a request asks for.
pub(crate) struct List {
    pub(crate) subject: Subject,
    pub(crate) all: Arc<References>,
    /// The one group that is asked for, if any.
    only: Option<Group>,
}

impl List {
    pub(crate) fn of(reader: &Reader) -> Result<Self> {
        let group = |name: &str| {
            let known = || Group::ALL.map(Group::name).join(", ");
            let group = Group::ALL.into_iter().find(|group| group.name() == name);
            group.ok_or_else(|| Error::bad_request(format!("There is no group `{name}`; try one of {}.", known())))
        };
        let (only, subject) = (reader.params.get("group").map(group).transpose()?, Subject::of(reader)?);
        Ok(Self {
            all: reader.app.resolver.references(&reader.view, &subject.entities, &reader.budget)?,
            subject,
            only,
        })
    }

    fn group(&self, group: Group) -> &[Reference] {
        let rest = &self.all.rows[self.all.rows.partition_point(|row| row.group < group)..];
        &rest[..rest.partition_point(|row| row.group == group)]
    }

    pub(crate) fn rows(&self) -> &[Reference] {
        self.only.map_or(&self.all.rows, |group| self.group(group))
    }

    fn counts(&self) -> impl Iterator<Item = (Group, usize)> {
        Group::ALL.into_iter().map(|group| (group, self.group(group).len())).filter(|count| count.1 > 0)
    }

    /// The rows that `start` and `n` ask for.
    fn window(&self, reader: &Reader) -> Result<(usize, usize, &[Reference])> {
        let (start, count) =
            (reader.params.number("start")?.unwrap_or(0), reader.params.number("n")?.unwrap_or(ROWS_PER_PAGE));
        if !(1..=MOST_ROWS_PER_PAGE).contains(&count) {
            return Err(Error::bad_request(format!(
                "`n` must be from 1 to {MOST_ROWS_PER_PAGE}; an export has every row."
            )));
        }
        let rest = self.rows().get(start..).unwrap_or_default();
        Ok((start, count, &rest[..rest.len().min(count)]))
    }
}

/// Rows by file, as a search takes them.
pub(crate) fn by_file(rows: &[Reference]) -> Vec<(Slot, Vec<Occurrence>)> {
    let occurrence = |row: &Reference| {
        let position = row.place.position;
        Occurrence { line: position.line, columns: position.column..position.column + row.length }
    };
    let files = rows.chunk_by(|left, right| left.place.slot == right.place.slot);
    files.map(|rows| (rows[0].place.slot, rows.iter().map(occurrence).collect())).collect()
}

fn search(reader: &Reader, places: Vec<(Slot, Vec<Occurrence>)>) -> Search {
    let options = Options { budget: reader.budget.clone(), ..Options::default() };
    Search::of_list(reader.view.clone(), &reader.visible, places, options)
}

/// The lines of all these places, or a refusal if there is no time to read them.
pub(crate) fn hits(
    reader: &Reader,
    places: Vec<(Slot, Vec<Occurrence>)>,
    options: &LineOptions,
) -> Result<Vec<FileHit>> {
    let (count, mut search) = (places.len(), search(reader, places));
    let hits = search.page(0, count, options)?;
    if (hits.len() as u64) < search.total().files { Err(SearchError::OutOfTime.into()) } else { Ok(hits) }
}

struct Section {
    group: Group,
    count: usize,
    rows: String,
}

#[derive(Template)]
#[template(path = "symbols/references.html")]
struct ReferencesPage {
    page: Page,
    header: SymbolHeader,
    total: usize,
    shown: std::ops::RangeInclusive<usize>,
    unread_files: usize,
    options: [OptionGroup; 3],
    sections: Vec<Section>,
    pages: Vec<Link>,
}

pub(super) fn page(reader: &Reader) -> Result<Response> {
    let list = List::of(reader)?;
    if let Some(format) = reader.params.get("format") {
        return export(reader, &list, format);
    }
    let (start, count, rows) = list.window(reader)?;
    let context = crate::pages::search::context(&reader.params)?;
    let section = |rows: &[Reference]| {
        let hits = hits(reader, by_file(rows), &LineOptions { syntax: true, context, ..LineOptions::default() })?;
        let table = render::result_table(reader, &hits, &Default::default(), |path| reader.urls.xref(path));
        Ok(Section { group: rows[0].group, count: list.group(rows[0].group).len(), rows: table })
    };
    let with = |name| reader.url().without("start").without(name);
    let mut groups =
        vec![Link::new(format!("all {}", list.all.rows.len()), with("group")).current(list.only.is_none())];
    groups.extend(list.counts().map(|(group, count)| {
        Link::new(format!("{} {count}", group.name()), with("group").param("group", group.name()))
            .current(list.only == Some(group))
    }));
    // Later pages read the same view, so that none repeats or drops a row.
    let from =
        |label, start: usize| Link::new(label, with("start").param("start", start).param("at", reader.view.id()));
    let previous = (start > 0).then(|| from("Previous", start.saturating_sub(count)));
    let next = (start.saturating_add(count) < list.rows().len()).then(|| from("Next", start + count));
    respond::html(&ReferencesPage {
        page: Page::new(reader, "references"),
        header: list.subject.header(reader, "/references")?,
        total: list.rows().len(),
        shown: start.saturating_add(1)..=start.saturating_add(rows.len()),
        unread_files: list.all.unread_files,
        options: [
            OptionGroup { label: "Show", links: groups },
            OptionGroup::context(context, |lines| reader.url().without("context").param("context", lines)),
            OptionGroup::export(&with("format")),
        ],
        sections: rows.chunk_by(|left, right| left.group == right.group).map(section).collect::<Result<_>>()?,
        pages: previous.into_iter().chain(next).collect(),
    })
}

fn export(reader: &Reader, list: &List, name: &str) -> Result<Response> {
    let format = format_named(name)?;
    if list.all.unread_files > 0 {
        return Err(SearchError::OutOfTime.into());
    }
    let mut body = Vec::new();
    search(reader, by_file(list.rows())).export(format, &mut body)?;
    let file_name = respond::attachment(&format!("{}.{}", list.subject.entity().name, format.extension()));
    Ok(([(header::CONTENT_DISPOSITION, file_name)], respond::bytes(format.media_type(), body)).into_response())
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReferenceList {
    symbol: Named,
    total: usize,
    /// False if time ran out before every file was read.
    is_complete: bool,
    groups: Vec<GroupCount>,
    references: Vec<ReferenceRow>,
}

#[derive(Serialize, ToSchema)]
struct GroupCount {
    group: &'static str,
    title: &'static str,
    count: usize,
}

#[derive(Serialize, ToSchema)]
struct ReferenceRow {
    group: &'static str,
    #[serde(flatten)]
    spot: Spot,
    /// The line. A very long one is cut around the name, with `…`.
    text: String,
    /// The enclosing function.
    scope: Option<String>,
}

/// The occurrences that mean one symbol, by group, path and line.
#[utoipa::path(
    get, path = "/api/v2/references", operation_id = "references",
    params(
        SymbolParams,
        ("group" = Option<String>, Query, description = "`definitions`, `declarations`, `overrides`, `calls`, `writes`, `other` or `undecided`"),
        ("start" = Option<usize>, Query, description = "Rows to skip"),
        ("n" = Option<usize>, Query, description = "Rows to give; 200 by default"),
    ),
    responses((status = 200, body = ReferenceList))
)]
pub(super) fn api(reader: &Reader) -> Result<Response> {
    let list = List::of(reader)?;
    let rows = list.window(reader)?.2;
    let hits = hits(reader, by_file(rows), &LineOptions::default())?;
    let lines = hits.iter().flat_map(|hit| hit.lines.iter().map(move |line| ((hit.slot, line.number), line)));
    let lines: HashMap<_, _> = lines.collect();
    // The last offset in each line with its column, from which the next is counted.
    let mut counted = HashMap::new();
    let row = |row: &Reference| {
        let (slot, position) = (row.place.slot, row.place.position);
        let line = lines.get(&(slot, position.line))?;
        let (from, before) = counted.entry((row.group, slot, position.line)).or_insert((0, 1));
        let offset = line.text.floor_char_boundary(position.column as usize);
        let column = *before + character_column(&line.text[*from..], offset - *from) - 1;
        (*from, *before) = (offset, column);
        Some(ReferenceRow {
            group: row.group.name(),
            spot: Spot { path: reader.view.file(slot).path.to_string(), line: position.line, column },
            text: clipped(&line.text, offset, LONGEST_TEXT_BYTES).into(),
            scope: line.scope.as_ref().map(|scope| scope.name.clone()),
        })
    };
    respond::json(&ReferenceList {
        symbol: Named::new(reader, list.subject.entity())?,
        total: list.rows().len(),
        is_complete: list.all.unread_files == 0,
        groups: list
            .counts()
            .map(|(group, count)| GroupCount { group: group.name(), title: title(group), count })
            .collect(),
        references: rows.iter().filter_map(row).collect(),
    })
}
