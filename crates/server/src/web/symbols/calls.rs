//! Callers and callees, as a tree whose levels are fetched as they are opened.

use askama::Template;
use axum::response::Response;
use refscope_browse::{Calls, Place};
use refscope_syntax::{Kind, words};

use super::header::{SymbolHeader, page_about, source_link};
use crate::http::{HttpRequest, Link, Result, Url, respond};
use crate::web::layout::Page;

const FUNCTIONS_PER_PAGE: usize = 200;
const SITES_SHOWN: usize = 5;

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Callers,
    Callees,
}

impl Direction {
    fn title(self) -> &'static str {
        match self {
            Self::Callers => "Callers",
            Self::Callees => "Callees",
        }
    }
}

struct CallNode {
    name: String,
    definition: Link,
    is_undecided: bool,
    /// Each call's line number, a link whose label is that line, and whether it alone is undecided.
    sites: Vec<(u32, Link, bool)>,
    more_sites: usize,
    /// The page of the next level, if the function has a name to ask by.
    next: Option<Url>,
}

#[derive(Template)]
#[template(path = "symbols/call_level.html")]
struct LevelList {
    direction: Direction,
    nodes: Vec<CallNode>,
    rest: Option<Link>,
    is_complete: bool,
    blind_spots: Vec<String>,
}

#[derive(Template)]
#[template(path = "symbols/calls.html")]
struct CallsPage {
    page: Page,
    header: SymbolHeader,
    level: LevelList,
}

pub(crate) fn page(request: &HttpRequest, direction: Direction) -> Result<Response> {
    let at = request.params.symbol()?;
    let symbol = request.visit.symbol(&at)?;
    let list = match direction {
        Direction::Callers => request.visit.callers(&symbol),
        Direction::Callees => request.visit.callees(&symbol),
    }?;
    let node = |calls: &Calls| {
        let site = |&site: &Place| {
            let link = Link { label: request.visit.call_text(site)?, ..source_link(request, site) };
            Ok((site.position.line, link, !calls.is_undecided && calls.undecided_sites.contains(&site)))
        };
        let (function, named) = (&calls.function, request.visit.name_of(&calls.function)?);
        let can_ask = words::is_identifier(&function.name) && matches!(function.kind, Kind::Function | Kind::Macro);
        Ok(CallNode {
            definition: source_link(request, function.place()),
            is_undecided: calls.is_undecided,
            sites: calls.sites.iter().take(SITES_SHOWN).map(site).collect::<Result<_>>()?,
            more_sites: calls.sites.len().saturating_sub(SITES_SHOWN),
            next: can_ask
                .then(|| page_about(request, &request.address, &named.spot).param("at", request.visit.state_id())),
            name: named.qualified_name,
        })
    };
    let start: usize = request.params.number("start")?.unwrap_or(0);
    let (end, total) = (start.saturating_add(FUNCTIONS_PER_PAGE), list.calls.len());
    let rest = || {
        Link::new(
            format!("{} more", total - end),
            request.url().without("fragment").without("start").param("start", end),
        )
    };
    let nodes = list.calls.iter().take(end).skip(start).map(node).collect::<Result<_>>()?;
    let (rest, is_complete) = ((end < total).then(rest), list.unread_files == 0);
    let list = LevelList { direction, nodes, rest, is_complete, blind_spots: list.blind_spots };
    if request.params.flag("fragment") {
        return respond::html(&list);
    }
    let header = SymbolHeader::new(request, &at, &symbol)?;
    respond::html(&CallsPage { page: Page::new(request, "calls"), header, level: list })
}
