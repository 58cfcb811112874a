//! The page of a symbol's references, and its exports.

use askama::Template;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use refscope_browse::{Group, Reference};
use refscope_search::LineOptions;

use super::header::SymbolHeader;
use super::narrowing::{self, NarrowingForm};
use crate::http::{HttpRequest, Link, Result, Url, respond};
use crate::web::facets::FacetPanel;
use crate::web::layout::{OptionGroup, Page};
use crate::web::render;

/// Two screens of them last until the whole of a long list has come.
const FIRST_ROWS: usize = 80;

struct Section {
    group: Group,
    title: &'static str,
    count: usize,
    rows: String,
}

#[derive(Template)]
#[template(path = "symbols/references.html")]
struct ReferencesPage<'a> {
    page: Page,
    header: SymbolHeader,
    form: NarrowingForm<'a>,
    facets: FacetPanel,
    total: usize,
    shown: std::ops::RangeInclusive<usize>,
    unread_files: usize,
    /// The whole list, if these are only its first rows.
    count_all: Option<Url>,
    blind_spots: Vec<String>,
    options: [OptionGroup; 3],
    sections: Vec<Section>,
    pages: Vec<Link>,
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let (narrowing, at) = (request.params.narrowing()?, request.params.symbol()?);
    let symbol = request.visit.symbol(&at)?;
    let wants_all = ["format", "count"].iter().any(|name| request.params.get(name).is_some());
    let (wanted, is_narrowed) =
        (request.params.reference_page()?, narrowing.limits_files() || narrowing.group.is_some());
    let may_start_early = !wants_all && !is_narrowed && wanted.start == 0;
    let first = may_start_early
        .then(|| request.visit.first_references(&symbol, wanted.end.min(FIRST_ROWS)))
        .transpose()?
        .flatten();
    let count_all = first.is_some().then(|| request.url().param("count", "all"));
    let list = first.map_or_else(|| request.visit.references(&symbol, &narrowing), Ok)?;
    if request.params.get("format").is_some() {
        let format = request.params.export_format()?;
        let name = respond::attachment(&format!("{}.{}", symbol.entity().name, format.extension()));
        let body = respond::bytes(format.media_type(), request.visit.export_references(&list, format)?);
        return Ok(([(header::CONTENT_DISPOSITION, name)], body).into_response());
    }
    let ((start, count, rows), context) = (request.params.page_of(list.rows())?, request.params.context()?);
    let section = |rows: &[Reference]| {
        let hits =
            request.visit.reference_lines(rows, &LineOptions { syntax: true, context, ..LineOptions::default() })?;
        Ok(Section {
            group: rows[0].group,
            title: list.title(rows[0].group),
            count: list.group(rows[0].group).len(),
            rows: render::table(request, &hits)?,
        })
    };
    let with = |name| request.url().without("start").without("count").without(name);
    let more = if list.unread_files() > 0 { "+" } else { "" };
    let mut groups = vec![
        Link::new(format!("all {}{more}", list.counts().map(|count| count.1).sum::<usize>()), with("group"))
            .current(narrowing.group.is_none()),
    ];
    groups.extend(list.counts().map(|(group, count)| {
        Link::new(format!("{} {count}{more}", group.name()), with("group").param("group", group.name()))
            .current(narrowing.group == Some(group))
    }));
    // Later pages read the same state, so that none repeats or drops a row.
    let from = |label, start: usize| {
        Link::new(label, with("start").param("start", start).param("at", request.visit.state_id()))
    };
    let previous = (start > 0).then(|| from("Previous", start.saturating_sub(count)));
    let next =
        (start.saturating_add(count) < list.rows().len() && count_all.is_none()).then(|| from("Next", start + count));
    respond::html(&ReferencesPage {
        page: Page::new(request, "references"),
        header: SymbolHeader::new(request, &at, &symbol)?,
        form: NarrowingForm::new(request, &narrowing, list.left_out(), "reference"),
        facets: if count_all.is_some() {
            FacetPanel::default()
        } else {
            narrowing::facets(request, &request.visit.reference_places(&list))
        },
        total: list.rows().len(),
        shown: start.saturating_add(1)..=start.saturating_add(rows.len()),
        unread_files: list.unread_files(),
        count_all,
        blind_spots: list.blind_spots(),
        options: [
            OptionGroup { label: "Show", links: groups },
            OptionGroup::context(context, |lines| request.url().without("context").param("context", lines)),
            OptionGroup::export(&with("format")),
        ],
        sections: rows.chunk_by(|left, right| left.group == right.group).map(section).collect::<Result<_>>()?,
        pages: previous.into_iter().chain(next).collect(),
    })
}
