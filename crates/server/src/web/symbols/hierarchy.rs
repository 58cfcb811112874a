//! A class's bases and derived classes, or what a method overrides and what overrides it.

use askama::Template;
use axum::response::Response;
use refscope_browse::{Hierarchy, Relative, Spot};

use super::class_picture;
use super::header::{SymbolHeader, page_about, source_at};
use super::picture::Picture;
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
    blind_spots: Vec<&'static str>,
    picture: Option<Picture>,
}

fn rows(request: &HttpRequest, relatives: Vec<Relative>) -> Vec<Row> {
    let next_depths: Vec<usize> = relatives.iter().skip(1).map(|next| next.depth).chain([0]).collect();
    let row = |(relative, next_depth): (Relative, usize)| {
        let links = |spot: &Spot| (source_at(request, spot), page_about(request, "/hierarchy", spot));
        Row { links: relative.spot.as_ref().map(links), closes: relative.depth + 1 - next_depth, relative }
    };
    relatives.into_iter().zip(next_depths).map(row).collect()
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let at = request.params.symbol()?;
    let symbol = request.visit.symbol(&at)?;
    let (hierarchy, is_class) = (request.visit.hierarchy(&symbol)?, symbol.entity().kind.is_class());
    let has_relatives = !hierarchy.above.is_empty() || !hierarchy.below.is_empty();
    let subject = request.visit.name_of(symbol.entity())?;
    let picture = (is_class && has_relatives).then(|| class_picture::draw(request, &subject, &hierarchy));
    let Hierarchy { above, below, is_complete, blind_spots, .. } = hierarchy;
    let titles = if is_class { ["Bases", "Derived classes"] } else { ["Overrides", "Overridden by"] };
    respond::html(&HierarchyPage {
        page: Page::new(request, "hierarchy"),
        header: SymbolHeader::new(request, &at, &symbol)?,
        sections: [(titles[0], rows(request, above)), (titles[1], rows(request, below))],
        is_complete,
        blind_spots,
        picture,
    })
}
