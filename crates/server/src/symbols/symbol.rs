//! `/api/v2/symbol`: what the name at a place means.

use axum::response::Response;
use refscope_search::{Entity, Location};
use refscope_syntax::Role;
use serde::Serialize;
use utoipa::ToSchema;

use super::subject::{Spot, SymbolParams};
use crate::{Reader, Result, respond};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SymbolAnswer<'a> {
    name: &'a str,
    /// `exact`, `likely`, or `name` if only the spelling speaks for the candidates.
    certainty: &'static str,
    /// Best first. A name from outside the indexed source has none.
    candidates: Vec<Candidate<'a>>,
    /// Whether there are more candidates than these.
    has_more: bool,
}

/// One entity: for a function, one overload.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    qualified_name: &'a str,
    kind: &'static str,
    signature: String,
    documentation: String,
    /// Definitions first.
    locations: Vec<CandidateLocation>,
}

#[derive(Serialize, ToSchema)]
struct CandidateLocation {
    #[serde(flatten)]
    spot: Spot,
    /// `definition` or `declaration`.
    role: &'static str,
}

pub(super) fn role_name(role: Role) -> &'static str {
    match role {
        Role::Definition => "definition",
        Role::Declaration => "declaration",
    }
}

/// Which declaration the name at a place means.
#[utoipa::path(
    get, path = "/api/v2/symbol", operation_id = "symbol",
    params(
        ("path" = String, Query, description = "The file, as `/project/directory/name`"),
        ("line" = u32, Query, description = "Counted from 1"),
        ("column" = u32, Query, description = "Counted from 1, in characters"),
    ),
    responses((status = 200, body = SymbolAnswer))
)]
pub(super) fn api(reader: &Reader) -> Result<Response> {
    let answer = SymbolParams::of(reader)?.answer(reader)?;
    let candidates = answer.candidates.iter().map(|entity| candidate(reader, entity)).collect::<Result<_>>()?;
    respond::json(&SymbolAnswer {
        name: &answer.name,
        certainty: answer.certainty.name(),
        candidates,
        has_more: answer.has_more,
    })
}

fn candidate<'a>(reader: &Reader, entity: &'a Entity) -> Result<Candidate<'a>> {
    let description = reader.app.resolver.describe(&reader.view, entity)?;
    let location =
        |own: &Location| Ok(CandidateLocation { spot: Spot::new(reader, own.place)?, role: role_name(own.role) });
    Ok(Candidate {
        qualified_name: &entity.qualified_name,
        kind: entity.kind.name(),
        signature: description.signature,
        documentation: description.documentation,
        locations: entity.locations.iter().map(location).collect::<Result<_>>()?,
    })
}
