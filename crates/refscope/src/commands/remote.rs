//! Asks a server, for the commands that can do without a data directory.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use ureq::http::Response;

const TOKEN_VARIABLE: &str = "REFSCOPE_TOKEN";
const CONNECT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(super) struct Remote {
    /// Ask this server instead of a data directory; REFSCOPE_TOKEN holds the token, if it needs one
    #[arg(long, alias = "url", value_name = "URL", env = "REFSCOPE_SERVER")]
    server: Option<String>,
    /// PEM certificates to trust for that server, in place of the public authorities
    #[arg(long, value_name = "FILE", env = "REFSCOPE_CA_FILE")]
    ca_file: Option<PathBuf>,
}

pub(super) struct Server {
    /// The address of its home page, with a scheme and without a closing slash.
    pub(super) home: String,
    agent: ureq::Agent,
}

impl Remote {
    /// `None` if no server is named.
    pub(super) fn server(&self) -> anyhow::Result<Option<Server>> {
        let Some(server) = &self.server else { return Ok(None) };
        let read = |path: &PathBuf| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        let tls = refscope_tls::trusting(self.ca_file.as_ref().map(read).transpose()?.as_deref())?;
        let config = ureq::Agent::config_builder().tls_config(tls).timeout_connect(Some(CONNECT_TIME));
        Ok(Some(Server {
            home: format!("{}{}", if server.contains("://") { "" } else { "http://" }, server.trim_end_matches('/')),
            agent: config.http_status_as_error(false).build().new_agent(),
        }))
    }
}

impl Server {
    /// A `body` is posted.
    pub(super) fn ask(
        &self,
        route: &str,
        parameters: &[(&str, String)],
        body: Option<&str>,
    ) -> anyhow::Result<Response<impl Read + use<>>> {
        let (server, agent) = (&self.home, &self.agent);
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish();
        let mut call = ureq::http::Request::builder().uri(format!("{server}{route}?{query}"));
        if let Ok(token) = std::env::var(TOKEN_VARIABLE) {
            call = call.header("Authorization", format!("Bearer {}", token.trim()));
        }
        let answer = match body {
            Some(body) => call.method("POST").body(body).map_err(Into::into).and_then(|call| agent.run(call)),
            None => call.body(()).map_err(Into::into).and_then(|call| agent.run(call)),
        };
        let unreachable = |cause: ureq::Error| {
            let hint = if cause.to_string().contains("UnknownIssuer") {
                "; if it has a private authority, give that with --ca-file"
            } else {
                ""
            };
            anyhow!("cannot reach {server}: {cause}{hint}")
        };
        let (head, mut body) = answer.map_err(unreachable)?.into_parts();
        if body.mime_type() != Some("application/json") {
            bail!("{server} answered {}, and not as Refscope does; give the address of its home page", head.status);
        }
        if !head.status.is_success() {
            let problem: serde_json::Value = serde_json::from_slice(&body.read_to_vec()?)?;
            let hint = if head.status == 401 { format!(" Put a token in {TOKEN_VARIABLE}.") } else { String::new() };
            let choices = problem["suggestions"].as_array().into_iter().flatten().filter_map(|choice| choice.as_str());
            let choices = String::from_iter(choices.map(|choice| format!("\n{choice}")));
            bail!(
                "{server} answered {}: {}{hint}{choices}",
                head.status,
                problem["message"].as_str().unwrap_or_default()
            );
        }
        Ok(Response::from_parts(head, body.into_reader()))
    }
}
