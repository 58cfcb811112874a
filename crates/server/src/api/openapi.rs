//! The OpenAPI document, made from the table of routes and the types that its handlers answer with.

use axum::response::Response;
use utoipa::openapi::path::{Operation, Parameter, ParameterBuilder, ParameterIn};
use utoipa::openapi::{Content, Ref, RefOr, Required, ResponseBuilder, Server};
use utoipa::{IntoParams, OpenApi, PartialSchema};

use crate::http::{HttpRequest, Problem, Result, Route, respond};

#[derive(OpenApi)]
#[openapi(
    info(title = "Refscope", description = "`/api/v1` is OpenGrok's read-only API; `/api/v2` is Refscope's own."),
    components(schemas(Problem))
)]
struct Frame;

/// Every route that reads the index takes these.
const COMMON_PARAMETERS: [(&str, &str); 2] =
    [("at", "The id of an earlier state of the index"), ("rev", "An indexed branch or tag")];

/// Describes the `path` parameter.
pub(super) struct FilePath;

impl IntoParams for FilePath {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        vec![
            text_parameter("path", "`/project/directory/name`; the first slash is optional")
                .required(Required::True)
                .build(),
        ]
    }
}

fn text_parameter(name: &str, description: &str) -> ParameterBuilder {
    let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Query);
    parameter.description(Some(description)).schema(Some(String::schema()))
}

pub(crate) fn document(request: &HttpRequest, routes: Vec<Route>) -> Result<Response> {
    let mut api = Frame::openapi();
    api.servers = Some(vec![Server::new(if request.app.base_path.is_empty() { "/" } else { &request.app.base_path })]);
    for route in routes {
        let Some(mut described) = route.description.map(|description| description()) else { continue };
        for mut item in std::mem::take(&mut described.paths.paths).into_values() {
            // One description serves both methods, but each operation needs an id of its own.
            if let (Some(_), Some(post)) = (&item.get, &mut item.post) {
                post.operation_id = post.operation_id.take().map(|id| format!("{id}_posted"));
                item.get.iter_mut().for_each(|get| get.request_body = None);
            }
            [&mut item.get, &mut item.post].into_iter().flatten().for_each(|operation| complete(operation, &route));
            described.paths.paths.insert(route.path.to_owned(), item);
        }
        api.merge(described);
    }
    respond::json(&api)
}

/// Adds what all routes have in common.
fn complete(operation: &mut Operation, route: &Route) {
    let responses = &mut operation.responses.responses;
    if let Some(RefOr::T(answer)) = responses.get_mut("200")
        && answer.description.is_empty()
    {
        answer.description = "The answer".to_owned();
    }
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    responses.insert(
        "default".into(),
        ResponseBuilder::new().description("A refusal").content("application/json", problem).build().into(),
    );
    let common = COMMON_PARAMETERS.into_iter().filter(|_| !route.is_open);
    operation
        .parameters
        .get_or_insert_default()
        .extend(common.map(|(name, description)| text_parameter(name, description).build().into()));
}
