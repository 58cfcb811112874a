//! The Model Context Protocol, for coding agents: at `/mcp`, and over standard input and output.
//!
//! A tool's arguments become the parameters of a [`Reader`], so a tool sees what a page would.

mod files;
mod search;
mod symbols;
mod text;
mod tools;

use std::io;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Extension, FromRequestParts, Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tools::{TOOLS, Tool};

use crate::access::Visitor;
use crate::operations::MOST_BODY_BYTES;
use crate::site::App;
use crate::{Error, Reader, Result, Route, Site};

const INSTRUCTIONS: &str = "Searches and reads indexed source code. Paths look like /project/directory/file; \
    read_file on / lists the projects. Use definition, references and callers for symbols, and search for text. \
    A long answer ends with the arguments for its next page.";

pub(crate) fn routes() -> Vec<Route> {
    vec![Route::with("/mcp", axum::routing::any(over_http))]
}

/// No session outlives its request, so each call is checked afresh and any copy of a site can answer it.
async fn over_http(State(app): State<Arc<App>>, Extension(visitor): Extension<Visitor>, request: Request) -> Response {
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    // The gate has checked `Host` and `Origin`.
    let config = config.disable_allowed_hosts().with_max_request_body_bytes(MOST_BODY_BYTES);
    let server = move || Ok(Server { app: app.clone(), caller: Caller::Admitted(visitor.clone()) });
    let service = StreamableHttpService::new(server, Arc::new(NeverSessionManager::default()), config);
    service.handle(request).await.map(Body::new)
}

impl Site {
    /// Speaks MCP on standard input and output until the client goes. Restricted projects need a `token`.
    pub async fn serve_mcp_on_stdio(&self, token: Option<String>) -> io::Result<()> {
        let server =
            Server { app: self.0.clone(), caller: token.map_or(Caller::Admitted(Visitor::default()), Caller::Token) };
        server.visitor().await.map_err(|error| io::Error::other(error.message))?;
        server.serve(rmcp::transport::stdio()).await.map_err(io::Error::other)?.waiting().await?;
        Ok(())
    }
}

#[derive(Clone)]
enum Caller {
    Admitted(Visitor),
    /// Looked up for each call, since it may be revoked meanwhile.
    Token(String),
}

struct Server {
    app: Arc<App>,
    caller: Caller,
}

impl Server {
    async fn visitor(&self) -> Result<Visitor> {
        let store = self.app.store.clone();
        let visitor = match self.caller.clone() {
            Caller::Admitted(visitor) => return Ok(visitor),
            Caller::Token(secret) => self.app.in_turn(move || Visitor::with_token(&store, &secret)).await?,
        };
        match &self.app.access.policy().sign_in {
            Some(sign_in) if !sign_in.admits(&visitor) => {
                Err(Error::new(StatusCode::FORBIDDEN, "The user of this token may not use this site."))
            }
            _ => Ok(visitor),
        }
    }

    async fn call(&self, tool: &'static Tool, arguments: JsonObject) -> Result<String> {
        let request = axum::http::Request::builder()
            .uri(format!("/mcp?{}", tool.query(&arguments)?))
            .extension(self.visitor().await?);
        let request = request.body(()).map_err(|_| Error::bad_request("The arguments are too long."))?;
        Reader::from_request_parts(&mut request.into_parts().0, &self.app).await?.run(tool.answer).await
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("refscope", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(Tool::definition).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = TOOLS.iter().find(|tool| tool.name == request.name);
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params(format!("There is no tool `{}`.", request.name), None))?;
        let outcome = context.ct.run_until_cancelled(self.call(tool, request.arguments.unwrap_or_default())).await;
        // A model can act on a tool's error, but never sees the protocol's.
        Ok(match outcome.ok_or_else(|| ErrorData::internal_error("The call was cancelled.", None))? {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(text::explanation(&error))]),
        }
        .into())
    }
}
