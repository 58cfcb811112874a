//! Asks a server, for the commands that can do without a data directory.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{anyhow, bail};
use ureq::http::Response;
use ureq::tls::TlsConfig;

const TOKEN_VARIABLE: &str = "REFSCOPE_TOKEN";
const CONNECT_TIME: Duration = Duration::from_secs(10);

/// A server's address as it was typed, with a scheme and without a closing slash.
pub(super) fn home(server: &str) -> String {
    format!("{}{}", if server.contains("://") { "" } else { "http://" }, server.trim_end_matches('/'))
}

/// `server` is the address of the home page. A `body` is posted.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc is a large C build")]
pub(super) fn ask(
    server: &str,
    route: &str,
    parameters: &[(&str, String)],
    body: Option<&str>,
) -> anyhow::Result<Response<impl Read + use<>>> {
    let tls =
        TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = ureq::Agent::config_builder().tls_config(tls.build()).timeout_connect(Some(CONNECT_TIME));
    let agent = config.http_status_as_error(false).build().new_agent();
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish();
    let mut call = ureq::http::Request::builder().uri(format!("{}{route}?{query}", home(server)));
    if let Ok(token) = std::env::var(TOKEN_VARIABLE) {
        call = call.header("Authorization", format!("Bearer {}", token.trim()));
    }
    let answer = match body {
        Some(body) => call.method("POST").body(body).map_err(Into::into).and_then(|call| agent.run(call)),
        None => call.body(()).map_err(Into::into).and_then(|call| agent.run(call)),
    };
    let (head, mut body) = answer.map_err(|cause| anyhow!("cannot reach {server}: {cause}"))?.into_parts();
    if body.mime_type() != Some("application/json") {
        bail!("{server} answered {}, and not as Refscope does; give the address of its home page", head.status);
    }
    if !head.status.is_success() {
        let problem: serde_json::Value = serde_json::from_slice(&body.read_to_vec()?)?;
        let hint = if head.status == 401 { format!(" Put a token in {TOKEN_VARIABLE}.") } else { String::new() };
        let choices = problem["suggestions"].as_array().into_iter().flatten().filter_map(|choice| choice.as_str());
        let choices = String::from_iter(choices.map(|choice| format!("\n{choice}")));
        bail!("{server} answered {}: {}{hint}{choices}", head.status, problem["message"].as_str().unwrap_or_default());
    }
    Ok(Response::from_parts(head, body.into_reader()))
}
