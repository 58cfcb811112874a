//! The tools. rmcp makes each one's description from its doc comment, and its schema from the type of its arguments.

use std::sync::Arc;

use refscope_browse::{Site, State, Visit, Visitor};
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolRequestParams, CallToolResponse, Implementation, ServerCapabilities, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, tool, tool_handler, tool_router};
use serde_json::Value;

use super::{files, history, locate, relatives, search, symbols};
use crate::http::App;

const INSTRUCTIONS: &str = "Searches and reads indexed source code. Paths look like /project/directory/file; \
    read_file on / lists the projects. Use search for text; definition, references and the other tools that take a name know which symbol it means. \
    A long answer ends with the arguments for its next page.";

/// Who calls the tools.
#[derive(Clone)]
pub(super) enum Agent {
    Admitted(Visitor),
    /// Looked up for each call, since it may be revoked meanwhile.
    Token(String),
}

impl Agent {
    pub(super) fn visitor(&self, site: &Site) -> refscope_browse::Result<Visitor> {
        match self {
            Self::Admitted(visitor) => Ok(visitor.clone()),
            Self::Token(secret) => site.admit(Some(site.token_holder(secret)?), false),
        }
    }
}

pub(super) struct Tools {
    pub(super) app: Arc<App>,
    pub(super) agent: Agent,
}

#[tool_router]
impl Tools {
    /// Finds the files that match a query, best first, with their matching lines.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn search(&self, Parameters(arguments): Parameters<search::Arguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| search::search(visit, &arguments)).await
    }

    /// Says where a symbol is defined and declared, with its signature and doc comment.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn definition(&self, Parameters(arguments): Parameters<symbols::Arguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| symbols::definition(visit, &arguments)).await
    }

    /// Lists the uses of a symbol, without its namesakes, grouped as calls, writes and so on.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn references(&self, Parameters(arguments): Parameters<symbols::Arguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| symbols::references(visit, &arguments)).await
    }

    /// Lists the functions that call a function, with the lines of the calls.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn callers(&self, Parameters(arguments): Parameters<symbols::Arguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| symbols::callers(visit, &arguments)).await
    }

    /// Lists the functions that a function calls.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn callees(&self, Parameters(arguments): Parameters<symbols::Arguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| symbols::callees(visit, &arguments)).await
    }

    /// Finds the shortest chains of calls from one function to another.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn paths(&self, Parameters(arguments): Parameters<relatives::PathArguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| relatives::paths(visit, &arguments)).await
    }

    /// Lists a class's members, inherited ones included.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn members(&self, Parameters(arguments): Parameters<relatives::MemberArguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| relatives::members(visit, &arguments)).await
    }

    /// Lists a class's bases and derived classes, or a method's overrides.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn hierarchy(
        &self,
        Parameters(arguments): Parameters<relatives::HierarchyArguments>,
    ) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| relatives::hierarchy(visit, &arguments)).await
    }

    /// Finds the source of a stack trace, a diagnostic, an error message, a mangled name, a flag, a URL or a commit hash.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn locate(&self, Parameters(arguments): Parameters<locate::Arguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| locate::locate(visit, &arguments)).await
    }

    /// Gives numbered lines of a file, or the entries of a directory. / lists the projects.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn read_file(&self, Parameters(arguments): Parameters<files::ReadArguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| files::read(visit, &arguments)).await
    }

    /// Lists a file's declarations with their lines.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn outline(&self, Parameters(arguments): Parameters<files::OutlineArguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| files::outline(visit, &arguments)).await
    }

    /// Lists the commits that changed a file or directory, newest first.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn history(&self, Parameters(arguments): Parameters<history::Arguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| history::log(visit, &arguments)).await
    }

    /// Gives the message, files and patch of the commit `rev`. `path` is any path in its repository.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn commit(&self, Parameters(arguments): Parameters<history::Arguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| history::commit(visit, &arguments)).await
    }

    /// Gives lines of a file with the commit that last changed each.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn blame(&self, Parameters(arguments): Parameters<files::ReadArguments>) -> Result<String, String> {
        self.ask(arguments.rev.clone(), move |visit| history::blame(visit, &arguments)).await
    }

    /// A refusal becomes the tool's own error, since a model can act on that but never sees the protocol's.
    async fn ask(
        &self,
        revision: Option<String>,
        question: impl FnOnce(&Visit) -> refscope_browse::Result<String> + Send + 'static,
    ) -> Result<String, String> {
        let (site, agent, budget) = (self.app.site.clone(), self.agent.clone(), self.app.site.budget());
        let _cancel = budget.cancel_on_drop();
        let answer = move || {
            Ok(question(
                &site.visit(&agent.visitor(&site)?, State::Live, &revision.unwrap_or_default())?.with_budget(budget),
            )?)
        };
        self.app.run_blocking(answer).await.map_err(|error| [vec![&*error.message], error.places()].concat().join("\n"))
    }
}

#[tool_handler]
impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("refscope", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (router, cancelled) = (Self::tool_router(), context.ct.clone());
        if let Some((tool, arguments)) = router.get(&request.name).zip(request.arguments.as_mut()) {
            arguments.retain(|_, value| !value.is_null() && value != "");
            arguments.iter_mut().for_each(|(name, value)| coerce(value, &tool.input_schema["properties"][name]));
        }
        let outcome = cancelled.run_until_cancelled(router.call(ToolCallContext::new(self, request, context))).await;
        outcome.ok_or_else(|| ErrorData::internal_error("The call was cancelled.", None))?
    }
}

/// Models at times send a number or a boolean as a string, or a string of digits as a number.
fn coerce(value: &mut Value, schema: &Value) {
    match (&*value, !schema["type"].to_string().contains("string")) {
        (Value::String(text), true) => *value = serde_json::from_str(text).unwrap_or_else(|_| value.clone()),
        (Value::Number(number), false) => *value = number.to_string().into(),
        _ => {}
    }
}
