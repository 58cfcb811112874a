//! A class's bases and derived classes, or what a method overrides and what overrides it.

use std::collections::HashSet;

use askama::Template;
use axum::response::Response;
use refscope_search::{Base, Entity};
use serde::Serialize;
use utoipa::ToSchema;

use super::subject::{Spot, Subject, SymbolHeader, SymbolParams};
use crate::pages::Page;
use crate::urls::Url;
use crate::{Reader, Result, respond};

const MOST_RELATIVES: usize = 3000;

/// One row of a tree that is listed depth first.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Relative {
    qualified_name: String,
    /// 0 for a direct relative.
    depth: usize,
    /// Absent for a base that the indexed source does not define.
    #[serde(flatten)]
    spot: Option<Spot>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Hierarchy {
    /// Bases, or overridden methods.
    above: Vec<Relative>,
    /// Derived classes, or overriding methods.
    below: Vec<Relative>,
    /// False if the tree was too large or too slow to list whole.
    is_complete: bool,
}

impl Hierarchy {
    fn of(reader: &Reader, subject: &Subject) -> Result<Self> {
        let (resolver, view) = (&reader.app.resolver, &reader.view);
        let known = |entities: Vec<Entity>| entities.into_iter().map(Base::Known).collect();
        let is_class = subject.entity().kind.is_class();
        let mut is_complete = true;
        let mut tree = |next: &dyn Fn(&Entity) -> Result<Vec<Base>>| {
            let (mut rows, mut seen) = (Vec::new(), HashSet::new());
            let direct = subject.entities.iter().map(next).collect::<Result<Vec<_>>>()?.concat();
            let mut pending: Vec<(Base, usize)> = direct.into_iter().rev().map(|relative| (relative, 0)).collect();
            while let Some((relative, depth)) = pending.pop() {
                if rows.len() == MOST_RELATIVES || reader.budget.check().is_err() {
                    is_complete = false;
                    break;
                }
                let entity = match relative {
                    Base::Known(entity) => entity,
                    Base::Named(qualified_name) => {
                        rows.push(Relative { qualified_name, depth, spot: None });
                        continue;
                    }
                };
                if is_class && seen.insert(entity.place()) {
                    pending.extend(next(&entity)?.into_iter().rev().map(|relative| (relative, depth + 1)));
                }
                rows.push(Relative {
                    spot: Some(Spot::new(reader, entity.place())?),
                    qualified_name: entity.qualified_name,
                    depth,
                });
            }
            Ok::<_, crate::Error>(rows)
        };
        let above = tree(&|entity| {
            Ok(if is_class { resolver.bases(view, entity)? } else { known(resolver.overridden(view, entity)?) })
        })?;
        let below = tree(&|entity| {
            Ok(known(if is_class { resolver.derived(view, entity) } else { resolver.overrides(view, entity) }?))
        })?;
        Ok(Self { above, below, is_complete })
    }
}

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

fn rows(reader: &Reader, relatives: Vec<Relative>) -> Vec<Row> {
    let next_depths: Vec<usize> = relatives.iter().skip(1).map(|next| next.depth).chain([0]).collect();
    let row = |(relative, next_depth): (Relative, usize)| {
        let links = |spot: &Spot| (reader.urls.xref(&spot.path).line(spot.line), spot.url(reader, "/hierarchy"));
        Row { links: relative.spot.as_ref().map(links), closes: relative.depth + 1 - next_depth, relative }
    };
    relatives.into_iter().zip(next_depths).map(row).collect()
}

pub(super) fn page(reader: &Reader) -> Result<Response> {
    let subject = Subject::of(reader)?;
    let Hierarchy { above, below, is_complete } = Hierarchy::of(reader, &subject)?;
    let titles =
        if subject.entity().kind.is_class() { ["Bases", "Derived classes"] } else { ["Overrides", "Overridden by"] };
    respond::html(&HierarchyPage {
        page: Page::new(reader, "hierarchy"),
        header: subject.header(reader, "/hierarchy")?,
        sections: [(titles[0], rows(reader, above)), (titles[1], rows(reader, below))],
        is_complete,
    })
}

/// The bases and derived classes of a class, or the overridden and overriding methods of a method.
#[utoipa::path(
    get, path = "/api/v2/hierarchy", operation_id = "hierarchy",
    params(SymbolParams), responses((status = 200, body = Hierarchy))
)]
pub(super) fn api(reader: &Reader) -> Result<Response> {
    respond::json(&Hierarchy::of(reader, &Subject::of(reader)?)?)
}
