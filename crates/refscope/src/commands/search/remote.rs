//! Asks a server for an export.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{anyhow, bail};
use refscope_search::Request;
use ureq::tls::TlsConfig;

const TOKEN_VARIABLE: &str = "REFSCOPE_TOKEN";
const CONNECT_TIME: Duration = Duration::from_secs(10);

/// `server` is the address of the home page.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc is a large C build")]
pub(super) fn export(server: &str, request: &Request, sort: &str) -> anyhow::Result<impl Read + use<>> {
    let scheme = if server.contains("://") { "" } else { "http://" };
    let tls =
        TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = ureq::Agent::config_builder().tls_config(tls.build()).timeout_connect(Some(CONNECT_TIME));
    let agent = config.http_status_as_error(false).build().new_agent();
    let mut call = agent.get(format!("{scheme}{}/api/v2/export", server.trim_end_matches('/')));
    call = call.query_pairs(request.pairs()).query("sort", sort).query("format", "json");
    if let Ok(token) = std::env::var(TOKEN_VARIABLE) {
        call = call.header("Authorization", format!("Bearer {}", token.trim()));
    }
    let (head, mut body) = call.call().map_err(|cause| anyhow!("cannot reach {server}: {cause}"))?.into_parts();
    if body.mime_type() != Some("application/json") {
        bail!("{server} answered {}, and not as Refscope does; give the address of its home page", head.status);
    }
    if !head.status.is_success() {
        let problem: serde_json::Value = serde_json::from_slice(&body.read_to_vec()?)?;
        let hint = if head.status == 401 { format!(" Put a token in {TOKEN_VARIABLE}.") } else { String::new() };
        bail!("{server} answered {}: {}{hint}", head.status, problem["message"].as_str().unwrap_or_default());
    }
    Ok(body.into_reader())
}
