//! The Model Context Protocol, for coding agents: at `/mcp`, and over standard input and output.

mod files;
mod history;
mod locate;
mod relatives;
mod search;
mod symbols;
mod text;
mod tools;

use std::io;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Extension, Request, State};
use axum::response::Response;
use rmcp::ServiceExt;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tools::{Agent, Tools};

use crate::http::{App, Caller, MOST_BODY_BYTES};

/// No session outlives its request, so each call is checked afresh and any copy of a site can answer it.
pub(crate) async fn over_http(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Response {
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    // `auth` has already checked `Host` and `Origin`.
    let config = config.disable_allowed_hosts().with_max_request_body_bytes(MOST_BODY_BYTES);
    let tools = move || Ok(Tools { app: app.clone(), agent: Agent::Admitted(caller.visitor.clone()) });
    let service = StreamableHttpService::new(tools, Arc::new(NeverSessionManager::default()), config);
    service.handle(request).await.map(Body::new)
}

pub(crate) async fn on_stdio(app: Arc<App>, token: Option<String>) -> io::Result<()> {
    let (agent, site) = (token.map_or(Agent::Admitted(Default::default()), Agent::Token), app.site.clone());
    let tools = Tools { app, agent: agent.clone() };
    // A bad token is refused at the start, rather than at each call.
    tools.app.run_blocking(move || Ok(agent.visitor(&site)?)).await.map_err(|error| io::Error::other(error.message))?;
    tools.serve(rmcp::transport::stdio()).await.map_err(io::Error::other)?.waiting().await?;
    Ok(())
}
