//! OpenGrok's administration routes, which are refused with what to do instead.

use axum::http::StatusCode;
use axum::routing::{any, post, put};

use crate::http::{Error, Lane, Route};

const CONFIGURE: &str = "Edit refscope.toml and send the server SIGHUP.";
const ADD: &str = "Add a [[project]] to refscope.toml and send the server SIGHUP, or run `refscope index DIR`.";
const REMOVE: &str = "Remove a project with `refscope project remove`.";
const INDEX: &str = "Run `refscope index` or send a webhook; a running server shows the result by itself.";
const AUTOMATIC: &str = "Suggestions and history follow the index, so there is nothing to rebuild or clear.";

const ADVICE: &[(&str, &str)] = &[
    ("/api/v1/configuration", CONFIGURE),
    ("/api/v1/configuration/{*field}", CONFIGURE),
    ("/api/v1/groups/{group}/match", "GET /api/v1/groups/GROUP/allprojects lists a group's projects."),
    ("/api/v1/messages", "It has no banners of that kind; /status shows the state of each project."),
    ("/api/v1/projects/{project}", REMOVE),
    ("/api/v1/projects/{project}/annotationcache", AUTOMATIC),
    ("/api/v1/projects/{project}/data", REMOVE),
    ("/api/v1/projects/{project}/historycache", AUTOMATIC),
    ("/api/v1/projects/{project}/indexed", INDEX),
    ("/api/v1/projects/{project}/property/{field}", CONFIGURE),
    ("/api/v1/repositories/property/{field}", CONFIGURE),
    ("/api/v1/status/{task}", "/status shows the state of each project."),
    ("/api/v1/suggest/init/{kind}", AUTOMATIC),
    ("/api/v1/suggest/popularity/{project}", "It keeps no record of searches; /metrics counts requests."),
    ("/api/v1/suggest/rebuild", AUTOMATIC),
    ("/api/v1/suggest/rebuild/{project}", AUTOMATIC),
    ("/api/v1/system/includes/reload", CONFIGURE),
    ("/api/v1/system/pathdesc", "To describe a directory, give it a README."),
];

pub(crate) fn refusals() -> impl Iterator<Item = Route> {
    let any_method = ADVICE.iter().map(|&(path, advice)| Route::with(Lane::Page, path, any(move || refuse(advice))));
    any_method.chain([
        Route::with(Lane::Page, "/api/v1/projects", post(|| refuse(ADD))),
        Route::with(Lane::Page, "/api/v1/configuration/sourceRoot", put(|| refuse(CONFIGURE))),
    ])
}

async fn refuse(advice: &str) -> Error {
    Error::new(
        StatusCode::NOT_IMPLEMENTED,
        format!("Refscope does not have OpenGrok's administration routes. {advice}"),
    )
}
