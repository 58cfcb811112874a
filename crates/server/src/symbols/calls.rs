//! Callers and callees, as a tree whose levels are fetched as they are opened.

use askama::Template;
use axum::response::Response;
use refscope_search::{Calls, Place};
use refscope_syntax::{Kind, words};
use serde::Serialize;
use utoipa::ToSchema;

use super::subject::{Named, Subject, SymbolHeader, SymbolParams, line_text, source_link};
use crate::pages::{Link, Page};
use crate::urls::Url;
use crate::{Reader, Result, respond};

const FUNCTIONS_PER_PAGE: usize = 200;
const SITES_SHOWN: usize = 5;

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Callers,
    Callees,
}

impl Direction {
    fn route(self) -> &'static str {
        match self {
            Self::Callers => "/callers",
            Self::Callees => "/callees",
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Callers => "Callers",
            Self::Callees => "Callees",
        }
    }
}

/// One page of one level of the tree.
struct Level {
    subject: Subject,
    calls: Vec<Calls>,
    start: usize,
    total: usize,
    is_complete: bool,
}

impl Level {
    fn of(reader: &Reader, direction: Direction) -> Result<Self> {
        let (subject, resolver, view) = (Subject::of(reader)?, &reader.app.resolver, &reader.view);
        let (calls, is_complete) = match direction {
            Direction::Callers => {
                // A call through a base's virtual method may arrive here too.
                let mut called = subject.entities.clone();
                for entity in &subject.entities {
                    called.extend(resolver.overridden(view, entity)?);
                }
                let references = resolver.references(view, &called, &reader.budget)?;
                (resolver.callers(view, &references)?, references.unread_files == 0)
            }
            Direction::Callees => {
                let bodies = subject.entities.iter().map(|entity| resolver.callees(view, entity));
                (bodies.collect::<Result<Vec<_>, _>>()?.concat(), true)
            }
        };
        let (start, total) = (reader.params.number("start")?.unwrap_or(0), calls.len());
        Ok(Self {
            subject,
            calls: calls.into_iter().skip(start).take(FUNCTIONS_PER_PAGE).collect(),
            start,
            total,
            is_complete,
        })
    }
}

struct Node {
    name: String,
    definition: Link,
    is_undecided: bool,
    /// Each call's line, as the label of its link.
    sites: Vec<(u32, Link)>,
    more_sites: usize,
    /// The page of the next level, if the function has a name to ask by.
    next: Option<Url>,
}

#[derive(Template)]
#[template(path = "symbols/call_level.html")]
struct LevelList {
    direction: Direction,
    nodes: Vec<Node>,
    rest: Option<Link>,
    is_complete: bool,
}

#[derive(Template)]
#[template(path = "symbols/calls.html")]
struct CallsPage {
    page: Page,
    header: SymbolHeader,
    level: LevelList,
}

fn site_text(reader: &Reader, site: Place) -> Result<String> {
    const LONGEST_LINE_BYTES: usize = 200;
    let text = line_text(reader, site.slot, site.position.line)?.unwrap_or_default();
    Ok(text.trim()[..text.trim().floor_char_boundary(LONGEST_LINE_BYTES)].to_owned())
}

pub(super) fn page(reader: &Reader, direction: Direction) -> Result<Response> {
    let level = Level::of(reader, direction)?;
    let node = |calls: &Calls| {
        let site = |&site: &Place| {
            Ok((site.position.line, Link { label: site_text(reader, site)?, ..source_link(reader, site) }))
        };
        let (function, named) = (&calls.function, Named::new(reader, &calls.function)?);
        let can_ask = words::is_identifier(&function.name) && matches!(function.kind, Kind::Function | Kind::Macro);
        Ok(Node {
            definition: source_link(reader, function.place()),
            is_undecided: calls.is_undecided,
            sites: calls.sites.iter().take(SITES_SHOWN).map(site).collect::<Result<_>>()?,
            more_sites: calls.sites.len().saturating_sub(SITES_SHOWN),
            next: can_ask.then(|| named.spot.url(reader, direction.route()).param("at", reader.view.id())),
            name: named.qualified_name,
        })
    };
    let end = level.start.saturating_add(level.calls.len());
    let rest = || {
        Link::new(
            format!("{} more", level.total - end),
            reader.url().without("fragment").without("start").param("start", end),
        )
    };
    let nodes = level.calls.iter().map(node).collect::<Result<_>>()?;
    let list = LevelList { direction, nodes, rest: (end < level.total).then(rest), is_complete: level.is_complete };
    if reader.params.flag("fragment") {
        return respond::html(&list);
    }
    let header = level.subject.header(reader, direction.route())?;
    respond::html(&CallsPage { page: Page::new(reader, "calls"), header, level: list })
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CallList {
    symbol: Named,
    /// How many functions there are. An answer holds 200, from `start` on.
    total: usize,
    /// False if time ran out before every file was read.
    is_complete: bool,
    calls: Vec<CallsOfFunction>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CallsOfFunction {
    #[serde(flatten)]
    function: Named,
    /// Whether the calls may all be of a namesake.
    is_undecided: bool,
    sites: Vec<CallSite>,
}

#[derive(Serialize, ToSchema)]
struct CallSite {
    path: String,
    line: u32,
    text: String,
}

fn api(reader: &Reader, direction: Direction) -> Result<Response> {
    let Level { subject, calls, total, is_complete, .. } = Level::of(reader, direction)?;
    let site = |&site: &Place| {
        let path = reader.view.file(site.slot).path.to_string();
        Ok(CallSite { path, line: site.position.line, text: site_text(reader, site)? })
    };
    let of_function = |calls: &Calls| {
        let sites = calls.sites.iter().map(site).collect::<Result<_>>()?;
        Ok(CallsOfFunction { function: Named::new(reader, &calls.function)?, is_undecided: calls.is_undecided, sites })
    };
    let calls = calls.iter().map(of_function).collect::<Result<_>>()?;
    respond::json(&CallList { symbol: Named::new(reader, subject.entity())?, total, is_complete, calls })
}

/// The functions that call a function, call a virtual method that it overrides, or take its address.
#[utoipa::path(
    get, path = "/api/v2/callers", operation_id = "callers",
    params(SymbolParams, ("start" = Option<usize>, Query, description = "Functions to skip")),
    responses((status = 200, body = CallList))
)]
pub(super) fn callers_api(reader: &Reader) -> Result<Response> {
    api(reader, Direction::Callers)
}

/// The functions of the indexed source that a function calls.
#[utoipa::path(
    get, path = "/api/v2/callees", operation_id = "callees",
    params(SymbolParams, ("start" = Option<usize>, Query, description = "Functions to skip")),
    responses((status = 200, body = CallList))
)]
pub(super) fn callees_api(reader: &Reader) -> Result<Response> {
    api(reader, Direction::Callees)
}
