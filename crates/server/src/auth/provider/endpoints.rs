//! The requests that a sign-in makes of its provider.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use jsonwebtoken::jwk::Jwk;
use refscope_browse::InvalidSetting;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Body;
use ureq::http::header::AUTHORIZATION;
use ureq::http::{Response, StatusCode};

use super::Failure;

pub(super) const DISCOVERY: &str = "/.well-known/openid-configuration";
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// What is read of the discovery document.
#[derive(Clone, Deserialize)]
pub(super) struct Metadata {
    pub(super) issuer: String,
    pub(super) authorization_endpoint: String,
    pub(super) userinfo_endpoint: Option<String>,
    pub(super) id_token_signing_alg_values_supported: Vec<String>,
    token_endpoint: String,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
    jwks_uri: String,
}

#[derive(Deserialize)]
pub(super) struct Tokens {
    pub(super) access_token: String,
    pub(super) id_token: Option<String>,
}

#[derive(Default, Deserialize)]
struct Refusal {
    error: String,
    error_description: Option<String>,
}

pub(super) enum UserInfo {
    Plain(Value),
    /// A JWT, not yet verified.
    Signed(String),
}

pub(super) struct Endpoints {
    issuer: String,
    agent: ureq::Agent,
    /// Whether the secret was last accepted in the request's body, rather than in its header.
    posts_secret: AtomicBool,
}

impl Endpoints {
    pub(super) fn new(issuer: &str, authorities: Option<&[u8]>) -> Result<Self, InvalidSetting> {
        let tls = refscope_tls::trusting(authorities).map_err(|cause| InvalidSetting::new(cause.to_string()))?;
        let agent = ureq::Agent::config_builder().tls_config(tls).timeout_global(Some(TIME_LIMIT));
        // A redirect could carry the client's secret to another host.
        let agent = agent.max_redirects(0).http_status_as_error(false).accept("application/json").build().new_agent();
        Ok(Self { issuer: issuer.to_owned(), agent, posts_secret: AtomicBool::new(false) })
    }

    pub(super) fn discover(&self) -> Result<Metadata, Failure> {
        let metadata: Metadata = self.get(&format!("{}{DISCOVERY}", self.issuer.trim_end_matches('/')))?;
        if metadata.issuer != self.issuer {
            return Err(Failure(format!("the provider calls itself `{}`, not `{}`", metadata.issuer, self.issuer)));
        }
        Ok(metadata)
    }

    /// Keys of unknown kinds are left out, as RFC 7517 asks.
    pub(super) fn keys(&self, metadata: &Metadata) -> Result<Vec<Jwk>, Failure> {
        let set: Value = self.get(&metadata.jwks_uri)?;
        Ok(set["keys"].as_array().into_iter().flatten().filter_map(|key| Jwk::deserialize(key).ok()).collect())
    }

    /// A provider lists the ways in which it takes a secret, but not the one that this client is registered for. It
    /// checks the client before it uses up the code, so the other way can be tried.
    pub(super) fn exchange(
        &self,
        metadata: &Metadata,
        (id, secret): (&str, Option<&str>),
        grant: &[(&str, &str)],
    ) -> Result<Tokens, Failure> {
        let (address, methods) = (&metadata.token_endpoint, metadata.token_endpoint_auth_methods_supported.as_ref());
        let lists = |method: &str| methods.map(|methods| methods.iter().any(|listed| listed == method));
        let takes_basic = lists("client_secret_basic").unwrap_or(true);
        let takes_post = lists("client_secret_post").unwrap_or(false);
        let send = |posts_secret: bool| -> Result<Result<Tokens, (StatusCode, Refusal)>, Failure> {
            let (mut request, mut form) = (self.agent.post(address), grant.to_vec());
            match secret {
                Some(secret) if !posts_secret => request = request.header(AUTHORIZATION, basic_login(id, secret)),
                _ => form.extend([("client_id", id)].into_iter().chain(secret.map(|secret| ("client_secret", secret)))),
            }
            let mut response = request.send_form(form).map_err(|cause| unanswered(address, cause))?;
            let status = response.status();
            if status != StatusCode::OK {
                let refusal = serde_json::from_slice(&response.body_mut().read_to_vec()?).unwrap_or_default();
                return Ok(Err((status, refusal)));
            }
            let tokens = parse(address, &text_of(address, response)?)?;
            self.posts_secret.store(posts_secret, Ordering::Relaxed);
            Ok(Ok(tokens))
        };
        let first = !takes_basic || (takes_post && self.posts_secret.load(Ordering::Relaxed));
        let outcome = match send(first)? {
            Err((_, refusal)) if takes_basic && takes_post && refusal.error != "invalid_grant" => send(!first)?,
            outcome => outcome,
        };
        outcome.map_err(|(status, Refusal { error, error_description })| {
            Failure(format!(
                "{address} refused the code with {status}: {error} {}",
                error_description.unwrap_or_default()
            ))
        })
    }

    pub(super) fn user_info(&self, address: &str, access_token: &str) -> Result<UserInfo, Failure> {
        let request = self.agent.get(address).header(AUTHORIZATION, format!("Bearer {access_token}"));
        let response = request.call().map_err(|cause| unanswered(address, cause))?;
        let is_signed = response.body().mime_type().is_some_and(|kind| kind.eq_ignore_ascii_case("application/jwt"));
        let text = text_of(address, response)?;
        if is_signed { Ok(UserInfo::Signed(text)) } else { parse(address, &text).map(UserInfo::Plain) }
    }

    fn get<T: DeserializeOwned>(&self, address: &str) -> Result<T, Failure> {
        let response = self.agent.get(address).call().map_err(|cause| unanswered(address, cause))?;
        parse(address, &text_of(address, response)?)
    }
}

/// RFC 6749 has both parts encoded as in a form first.
fn basic_login(id: &str, secret: &str) -> String {
    let [id, secret] = [id, secret].map(|part| String::from_iter(form_urlencoded::byte_serialize(part.as_bytes())));
    format!("Basic {}", BASE64_STANDARD.encode(format!("{id}:{secret}")))
}

fn unanswered(address: &str, cause: ureq::Error) -> Failure {
    Failure(format!("{address} did not answer: {}", Failure::from(cause).0))
}

fn text_of(address: &str, response: Response<Body>) -> Result<String, Failure> {
    match response.status() {
        StatusCode::OK => response.into_body().read_to_string().map_err(|cause| unanswered(address, cause)),
        status => Err(Failure(format!("{address} answered {status}"))),
    }
}

fn parse<T: DeserializeOwned>(address: &str, json: &str) -> Result<T, Failure> {
    serde_json::from_str(json).map_err(|cause| Failure(format!("the answer of {address} cannot be read: {cause}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_is_encoded_as_in_a_form() {
        assert_eq!(basic_login("a:b", "c+d% e"), format!("Basic {}", BASE64_STANDARD.encode("a%3Ab:c%2Bd%25+e")));
    }
}
