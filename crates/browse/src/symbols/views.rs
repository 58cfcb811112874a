//! Which questions make sense for a symbol, beside its references.

use refscope_resolve::Entity;
use refscope_syntax::Kind;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Result, Visit};

/// A question that only some symbols have an answer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SymbolView {
    /// Who calls it.
    Callers,
    /// Whom it calls.
    Callees,
    /// How it comes to call another function.
    Paths,
    /// What it overrides, and what overrides it.
    Overrides,
    /// Its own and its inherited members.
    Members,
    /// Its bases and derived classes.
    Hierarchy,
}

impl Visit {
    /// The views that an entity has, in the order in which to offer them.
    pub fn views_of(&self, entity: &Entity) -> Result<&'static [SymbolView]> {
        use SymbolView::*;
        Ok(match entity.kind {
            Kind::Function if self.resolver.can_be_overridden(&self.view, entity)? => {
                &[Callers, Callees, Paths, Overrides]
            }
            Kind::Function => &[Callers, Callees, Paths],
            Kind::Macro => &[Callers],
            kind if kind.is_class() => &[Members, Hierarchy],
            _ => &[],
        })
    }
}
