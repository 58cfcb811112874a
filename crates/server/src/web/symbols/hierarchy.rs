//! A class's bases and derived classes, or what a method overrides and what overrides it.

use askama::Template;
use axum::response::Response;
use refscope_browse::{Hierarchy, Relative, Spot};

use super::header::{SymbolHeader, page_about};
use crate::http::{HttpRequest, Result, Url, respond};
use crate::web::layout::Page;

struct Row {
    relative: Relative,
    /// Its source, and its own hierarchy.
    links: Option<(Url, Url)>,
    /// How many lists end after it. With none, the next row is its child.
    closes: usize,
}

#[derive(Template)]
#[template(path = "symbols/hierarchy.html")]
struct HierarchyPage {
    page: Page,
    header: SymbolHeader,
    sections: [(&'static str, Vec<Row>); 2],
    is_complete: bool,
}

fn rows(request: &HttpRequest, relatives: Vec<Relative>) -> Vec<Row> {
    let next_depths: Vec<usize> = relatives.iter().skip(1).map(|next| next.depth).chain([0]).collect();
    let row = |(relative, next_depth): (Relative, usize)| {
        let links =
            |spot: &Spot| (request.urls.xref(&spot.path).line(spot.line), page_about(request, "/hierarchy", spot));
        Row { links: relative.spot.as_ref().map(links), closes: relative.depth + 1 - next_depth, relative }
    };
    relatives.into_iter().zip(next_depths).map(row).collect()
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let at = request.params.symbol()?;
    let symbol = request.visit.symbol(&at)?;
    let Hierarchy { above, below, is_complete, .. } = request.visit.hierarchy(&symbol)?;
    let titles =
        if symbol.entity().kind.is_class() { ["Bases", "Derived classes"] } else { ["Overrides", "Overridden by"] };
    respond::html(&HierarchyPage {
        page: Page::new(request, "hierarchy"),
        header: SymbolHeader::new(request, &at, &symbol)?,
        sections: [(titles[0], rows(request, above)), (titles[1], rows(request, below))],
        is_complete,
    })
}
