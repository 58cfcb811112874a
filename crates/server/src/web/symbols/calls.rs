//! Callers and callees, as a tree whose levels are fetched as they are opened.

use askama::Template;
use axum::response::Response;
use refscope_browse::{Calls, Place};
use refscope_syntax::{Kind, words};

use super::header::{SymbolHeader, page_about, source_link};
use super::narrowing::{self, NarrowingForm};
use super::paths::PathForm;
use crate::http::{HttpRequest, Link, Result, Url, respond};
use crate::web::facets::FacetPanel;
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
    /// The page of the next level and its fragment, if the function has a name to ask by.
    next: Option<(Url, Url)>,
}

#[derive(Template)]
#[template(path = "symbols/call_level.html")]
struct LevelList {
    direction: Direction,
    nodes: Vec<CallNode>,
    rest: Option<Link>,
    is_complete: bool,
    left_out: usize,
    blind_spots: Vec<String>,
}

#[derive(Template)]
#[template(path = "symbols/calls.html")]
struct CallsPage<'a> {
    page: Page,
    header: SymbolHeader,
    form: NarrowingForm<'a>,
    path_form: Option<PathForm<'a>>,
    facets: FacetPanel,
    level: LevelList,
}

pub(crate) fn page(request: &HttpRequest, direction: Direction) -> Result<Response> {
    // A fragment names the state only so that its position holds. A reader of the live one goes on without it.
    let is_fragment = request.params.flag("fragment");
    let released = (is_fragment && request.visit.is_live()).then(|| request.without_state());
    let request = released.as_ref().unwrap_or(request);
    let (at, narrowing) = (request.params.symbol()?, request.params.file_narrowing()?);
    let symbol = request.visit.symbol(&at)?;
    let list = match direction {
        Direction::Callers => request.visit.callers(&symbol, &narrowing),
        Direction::Callees => request.visit.callees(&symbol, &narrowing),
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
            sites: calls.sites.iter().map(site).collect::<Result<_>>()?,
            next: can_ask.then(|| {
                let url = page_about(request, &request.address, &named.spot);
                let url = url.params(narrowing.hides_tests.then_some(("tests", "hide")));
                (url.clone(), url.without("at").param("at", request.visit.state_id()).param("fragment", true))
            }),
            name: named.display_name,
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
    let level = LevelList {
        direction,
        nodes,
        rest,
        is_complete,
        left_out: list.left_out,
        blind_spots: list.blind_spots.clone(),
    };
    if is_fragment {
        return respond::html(&level);
    }
    let header = SymbolHeader::new(request, &at, &symbol)?;
    let (form, facets) = (
        NarrowingForm::new(request, &narrowing, list.left_out, "function"),
        narrowing::facets(request, &request.visit.call_places(&list)),
    );
    let path_form = (symbol.entity().kind == Kind::Function)
        .then(|| PathForm::new(request, matches!(direction, Direction::Callers)));
    respond::html(&CallsPage { page: Page::new(request, "calls"), header, form, path_form, facets, level })
}
