//! The top of each page about a symbol, and the links that those pages share.

use askama::Template;
use refscope_browse::{Entity, Place, Spot, Symbol, SymbolAt, SymbolView, paths};
use refscope_syntax::Kind;

use crate::http::{HttpRequest, Link, Result, Url};

#[derive(Template)]
#[template(path = "symbols/header.html")]
pub(super) struct SymbolHeader {
    pub(super) name: String,
    kind: &'static str,
    /// Each overload's signature and place.
    declarations: Vec<(String, Link)>,
    tabs: Vec<Link>,
    links: Vec<Link>,
    doubt: Option<Link>,
}

impl SymbolHeader {
    /// `at` is how the request names `symbol`.
    pub(super) fn new(request: &HttpRequest, at: &SymbolAt, symbol: &Symbol) -> Result<Self> {
        let (visit, entity, current) = (&request.visit, symbol.entity(), &*request.address);
        let narrowing = request.params.file_narrowing()?;
        let to = |route| request.urls.about(route, at).narrowed(&narrowing);
        let is_function = entity.kind == Kind::Function;
        let tab = |view: &SymbolView| match view {
            SymbolView::Callers => Some(("Callers", "/callers")),
            SymbolView::Callees => Some(("Callees", "/callees")),
            SymbolView::Paths => Some(("Path to…", "/paths")),
            SymbolView::Overrides => Some(("Overrides", "/hierarchy")),
            SymbolView::Members => Some(("Members", "/members")),
            SymbolView::Hierarchy => Some(("Hierarchy", "/hierarchy")),
            _ => None,
        };
        let tabs = [("References", "/references")].into_iter().chain(visit.views_of(entity)?.iter().filter_map(tab));
        let tabs = tabs.map(|(label, route)| Link::new(label, to(route)).current(route == current));
        let mut links = vec![by_spelling(request, &visit.file_of(entity.place()).path, &entity.name)];
        let overloads = if is_function && symbol.entities.len() == 1 { visit.overloads(entity)?.len() } else { 0 };
        if overloads > 1 {
            links.insert(
                0,
                Link::new(
                    format!("All {overloads} overloads"),
                    request.url().without("start").without("signature").without("overloads").param("overloads", "all"),
                ),
            );
        }
        let doubt = match at {
            SymbolAt::Position { path, line, column, .. } if symbol.is_in_doubt => {
                Some(Link::new("See the candidates", request.urls.xref(path).param("go", format!("{line}:{column}"))))
            }
            _ => None,
        };
        let declaration =
            |entity: &Entity| Ok((visit.describe(entity)?.signature, source_link(request, entity.place())));
        let declarations = symbol.entities.iter().map(declaration).collect::<Result<_>>()?;
        Ok(Self {
            name: visit.display_name(entity),
            kind: entity.kind.name(),
            declarations,
            tabs: tabs.collect(),
            links,
            doubt,
        })
    }
}

/// A page about the symbol at a place.
pub(super) fn page_about(request: &HttpRequest, route: &str, spot: &Spot) -> Url {
    request.urls.about(route, &SymbolAt::position(&spot.path, spot.line, spot.column))
}

/// The fields with which a form stays on this symbol, state and revision.
pub(super) fn symbol_fields(request: &HttpRequest) -> Vec<(&str, &str)> {
    let is_kept = |name| matches!(name, "path" | "line" | "column" | "overloads" | "name" | "signature" | "at" | "rev");
    request.params.iter().filter(|pair| is_kept(pair.0)).collect()
}

pub(super) fn source_at(request: &HttpRequest, spot: &Spot) -> Url {
    request.urls.xref(&spot.path).line(spot.line)
}

/// A link to a place in the source.
pub(super) fn source_link(request: &HttpRequest, place: Place) -> Link {
    let (path, line) = (&request.visit.file_of(place).path, place.position.line);
    Link::new(format!("{path}:{line}"), request.urls.xref(path).line(line))
}

pub(super) fn by_spelling(request: &HttpRequest, path: &str, name: &str) -> Link {
    let url = request.urls.route("/search").param("refs", format!("\"{name}\"")).param("project", paths::project(path));
    Link::new(format!("Everything spelt {name}"), url)
}
