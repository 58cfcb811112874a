//! `/api/v1/suggest`: completes the word at the caret.

use std::time::Instant;

use axum::response::Response;
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::{HttpRequest, Result, respond};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Completions {
    /// Milliseconds.
    time: u64,
    suggestions: Vec<Completion>,
    /// What a chosen phrase replaces in `queryText`.
    identifier: String,
    query_text: String,
    /// Whether there was no time to look at every word.
    partial_result: bool,
}

#[derive(Serialize, ToSchema)]
struct Completion {
    phrase: String,
    projects: Vec<String>,
    score: u64,
}

/// Completes a word in one field. It takes the fields of `/api/v1/search`, and the others narrow the answer.
#[utoipa::path(
    get, path = "", tag = "search",
    params(
        ("field" = String, Query, description = "`full`, `defs`, `refs`, `path` or `query`"),
        ("caret" = Option<u32>, Query, description = "Characters before the caret; the end of the field by default"),
        ("projects[]" = Option<Vec<String>>, Query, description = "All by default"),
        ("full" = Option<String>, Query),
        ("defs" = Option<String>, Query),
        ("refs" = Option<String>, Query),
        ("path" = Option<String>, Query),
        ("query" = Option<String>, Query),
    ),
    responses((status = 200, body = Completions))
)]
pub(crate) fn suggest(request: &HttpRequest) -> Result<Response> {
    let (began, params) = (Instant::now(), &request.params);
    let field = params.required("field")?;
    let caret = params.number("caret")?.unwrap_or_else(|| params.get(field).map_or(0, |text| text.chars().count()));
    let mut fields = params.search().request;
    for project in params.all("projects[]") {
        fields.set("projects", project);
    }
    let found = request.visit.complete(&fields, field, caret)?;
    let suggestions = found.suggestions.into_iter();
    respond::json(&Completions {
        time: began.elapsed().as_millis() as u64,
        suggestions: suggestions
            .map(|one| Completion { phrase: one.phrase, projects: one.projects, score: one.score })
            .collect(),
        identifier: found.identifier,
        query_text: found.query_text,
        partial_result: found.is_partial,
    })
}

/// The settings that OpenGrok's clients read before they ask for suggestions. They are fixed.
#[utoipa::path(
    get, path = "", tag = "search", operation_id = "suggest_config",
    responses((status = 200, body = Object))
)]
pub(crate) fn config(_: &HttpRequest) -> Result<Response> {
    respond::json(&serde_json::json!({
        "enabled": true,
        "maxResults": 10,
        "minChars": 0,
        "allowedProjects": null,
        "maxProjects": 32767,
        "allowedFields": ["full", "defs", "refs", "path", "hist", "type"],
        "allowComplexQueries": true,
        "allowMostPopular": true,
        "showScores": false,
        "showProjects": true,
        "showTime": false,
        "rebuildCronConfig": "0 0 * * *",
        "buildTerminationTime": 1800,
        "timeThreshold": 2000,
        "rebuildThreadPoolSizeInNcpuPercent": 80,
        "searchThreadPoolSizeInNcpuPercent": 90,
    }))
}
