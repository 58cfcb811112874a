//! The OpenAPI description, generated from the handlers and the types that they answer with.

use axum::response::Response;
use utoipa::openapi::{RefOr, ResponseBuilder, Server};
use utoipa::{OpenApi, ToSchema};

use super::{definitions, files, projects, search, suggest, system};
use crate::{Reader, Result, respond};

/// The body of every refusal.
#[derive(serde::Serialize, ToSchema)]
pub(crate) struct Problem<'a> {
    /// What is wrong, and what would work.
    pub(crate) message: &'a str,
    /// For a bad query, the field at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) field: Option<&'a str>,
    /// The place in that field, in characters from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) position: Option<usize>,
}

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Refscope",
        description = "`/api/v1` is OpenGrok's read-only API; `/api/v2` is Refscope's own. \
                       Every route that reads the index takes `at`, the id of an earlier set of snapshots."
    ),
    components(schemas(Problem)),
    paths(
        search::search,
        crate::pages::search::export::download,
        suggest::suggest,
        suggest::config,
        files::content,
        files::genre,
        files::list,
        definitions::definitions,
        crate::history::api::history,
        crate::history::api::annotation,
        crate::updates::status::json,
        crate::updates::status::reindex,
        projects::projects,
        projects::indexed,
        projects::files,
        projects::repositories,
        projects::repository_types,
        crate::groups::groups,
        crate::groups::group_projects,
        crate::groups::group_pattern,
        crate::access::account::json,
        system::ping,
        system::version,
        system::index_time,
    )
)]
struct Api;

pub(super) fn description(reader: &Reader) -> Result<Response> {
    let mut api = Api::openapi().merge_from(crate::symbols::Api::openapi()).merge_from(crate::pins::Api::openapi());
    api.servers = Some(vec![Server::new(if reader.app.base_path.is_empty() { "/" } else { &reader.app.base_path })]);
    let problem = utoipa::openapi::Content::new(Some(utoipa::openapi::Ref::from_schema_name("Problem")));
    let refusal = ResponseBuilder::new().description("A refusal").content("application/json", problem).build();
    for item in api.paths.paths.values_mut() {
        for operation in [&mut item.get, &mut item.post, &mut item.delete].into_iter().flatten() {
            operation.responses.responses.insert("default".into(), RefOr::T(refusal.clone()));
        }
    }
    respond::json(&api)
}
