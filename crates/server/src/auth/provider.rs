//! Talks to an OpenID Connect provider: the authorisation code flow, with PKCE. Every call blocks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use openidconnect::core::{
    CoreAuthDisplay, CoreAuthPrompt, CoreAuthenticationFlow, CoreClientAuthMethod, CoreErrorResponseType,
    CoreGenderClaim, CoreJsonWebKey, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm, CoreProviderMetadata,
    CoreRevocableToken, CoreRevocationErrorResponse, CoreTokenIntrospectionResponse, CoreTokenType,
};
use openidconnect::url::Host;
use openidconnect::{
    AdditionalClaims, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EmptyExtraTokenFields,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdTokenFields, IssuerUrl, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope,
    StandardErrorResponse, StandardTokenResponse, SyncHttpClient, TokenResponse, UserInfoClaims,
};
use refscope_browse::{Cache, Identity, InvalidSetting};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::PublicUrl;
use super::session::Cookies;

const CALLBACK: &str = "/auth/callback";
const TIME_LIMIT: Duration = Duration::from_secs(10);
const METADATA_LIFETIME: Duration = Duration::from_secs(300);

const NO_USER_INFO: &str = "The provider did not answer when it was asked for them. Signing in again may help.";
const TOO_MANY_GROUPS: &str = "You are in more groups than the provider puts in a token. An administrator can have it send only \
    the groups that are assigned to this application.";

/// What an administrator says about a provider.
pub struct ProviderSettings {
    /// The address that its discovery document names as `issuer`.
    pub issuer: String,
    /// What the provider calls this site.
    pub client_id: String,
    /// `None` for a public client.
    pub client_secret: Option<String>,
    /// Asked for beside `openid`.
    pub scopes: Vec<String>,
    /// The claim that names the user.
    pub user_claim: String,
    /// The claim that lists their groups. Dots lead into objects.
    pub groups_claim: String,
    /// How long a sign-in lasts.
    pub session_lifetime: Duration,
    /// PEM certificates to trust in place of the public authorities.
    pub authorities: Option<Vec<u8>>,
}

/// An OpenID Connect provider. It is first contacted when someone signs in.
pub struct Provider {
    pub(super) settings: ProviderSettings,
    pub(super) cookies: Cookies,
    issuer: IssuerUrl,
    callback: RedirectUrl,
    http: Http,
    metadata: Cache<(), CoreProviderMetadata>,
    /// Whether the secret was last accepted in the request's body, rather than in its header.
    posts_secret: AtomicBool,
}

/// What the provider says of a user.
pub(super) struct Claims {
    pub(super) all: Value,
    /// Why their groups are not among them, if they may have some, as a sentence for them.
    pub(super) missing_groups: Option<&'static str>,
}

/// What the start of a sign-in must pass to its end.
#[derive(Serialize, Deserialize)]
pub(super) struct Attempt {
    pub(super) state: String,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims {
    #[serde(flatten)]
    claims: Map<String, Value>,
}

impl AdditionalClaims for OtherClaims {}

type TokenFields = IdTokenFields<
    OtherClaims,
    EmptyExtraTokenFields,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm,
>;

type Tokens = StandardTokenResponse<TokenFields, CoreTokenType>;

type Client = openidconnect::Client<
    OtherClaims,
    CoreAuthDisplay,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJsonWebKey,
    CoreAuthPrompt,
    StandardErrorResponse<CoreErrorResponseType>,
    Tokens,
    CoreTokenIntrospectionResponse,
    CoreRevocableToken,
    CoreRevocationErrorResponse,
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

/// Why a sign-in failed, for the log. It holds no secret.
pub(super) struct Failure(pub(super) String);

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        let causes = std::iter::successors(error.source(), |&cause| cause.source());
        Self(causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}")))
    }
}

impl Provider {
    /// A provider for the site at `site`. Sessions are sealed with `site_secret` and the client's secret together.
    pub fn new(settings: ProviderSettings, site: &PublicUrl, site_secret: &[u8]) -> Result<Self, InvalidSetting> {
        let is_safe = |issuer: &IssuerUrl| match (issuer.url().scheme(), issuer.url().host()) {
            ("https", _) | ("http", Some(Host::Domain("localhost"))) => true,
            ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
            ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
            _ => false,
        };
        let issuer = settings.issuer.trim_end_matches("/.well-known/openid-configuration");
        let issuer = IssuerUrl::new(issuer.to_owned()).ok().filter(is_safe).ok_or_else(|| {
            InvalidSetting::new("the issuer must be an https:// address, or an http:// one on this machine".to_owned())
        })?;
        let secret = settings.client_secret.as_deref().unwrap_or_default();
        let sealed_with = [issuer.as_str(), &settings.client_id, secret, &settings.user_claim, &settings.groups_claim];
        Ok(Self {
            cookies: Cookies::new(site, &[&[site_secret][..], &sealed_with.map(str::as_bytes)].concat()),
            callback: RedirectUrl::new(format!("{site}{CALLBACK}"))
                .map_err(|cause| InvalidSetting::new(cause.to_string()))?,
            http: Http::trusting(settings.authorities.as_deref())?,
            metadata: Cache::new(1, |_| 0).expiring(METADATA_LIFETIME),
            posts_secret: AtomicBool::new(false),
            issuer,
            settings,
        })
    }

    /// Where to send the browser. With `asks_again`, the provider does not reuse its own session.
    pub(super) fn begin(&self, asks_again: bool) -> Result<(String, Attempt), Failure> {
        let metadata = self.metadata.try_get_with(&(), || CoreProviderMetadata::discover(&self.issuer, &self.http))?;
        let client = self.client(metadata);
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let scopes = self.settings.scopes.iter().filter(|scope| *scope != "openid").cloned().map(Scope::new);
        let request =
            client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random);
        let request = request.add_scopes(scopes).set_pkce_challenge(challenge);
        let (url, state, nonce) = if asks_again { request.add_prompt(CoreAuthPrompt::Login) } else { request }.url();
        Ok((url.into(), Attempt { state: state.into_secret(), nonce, verifier }))
    }

    /// Trades the code that the browser brought back for the user's verified claims.
    pub(super) fn finish(&self, attempt: Attempt, code: &str) -> Result<Claims, Failure> {
        // Not from the cache: the provider may have changed its signing keys a moment ago.
        let metadata = CoreProviderMetadata::discover(&self.issuer, &self.http)?;
        let (client, tokens) = (self.client(metadata.clone()), self.exchange(metadata, code, &attempt.verifier)?);
        let id_token = tokens.id_token().ok_or_else(|| Failure("the provider sent no ID token".to_owned()))?;
        // The token is for this client and this attempt, whoever else may read it. Zitadel adds its project.
        let verifier = client.id_token_verifier().set_other_audience_verifier_fn(|_| true);
        let verified = id_token.claims(&verifier, &attempt.nonce)?;
        // The library leaves this step of Core 3.1.3.7 to its caller.
        if verified.authorized_party().is_some_and(|party| **party != self.settings.client_id) {
            return Err(Failure("the ID token was issued to another client".to_owned()));
        }
        let mut claims = serde_json::to_value(verified)?;
        let ProviderSettings { user_claim, groups_claim, .. } = &self.settings;
        let is_whole = [user_claim, groups_claim].iter().all(|name| claim(&claims, name).is_some());
        let mut missing_groups = None;
        // Userinfo may be the only one to say that the address is not verified.
        if client.user_info_url().is_some() && (!is_whole || user_claim == "email") {
            let request = client.user_info(tokens.access_token().clone(), Some(verified.subject().clone()))?;
            let answer: Result<UserInfoClaims<OtherClaims, CoreGenderClaim>, _> = request.request(&self.http);
            let is_named =
                claim(&claims, user_claim).is_some() && (user_claim != "email" || !claims["email_verified"].is_null());
            match answer.map_err(Failure::from) {
                Ok(more) => add_user_info(&mut claims, &serde_json::to_value(more)?),
                Err(Failure(cause)) if is_named => {
                    tracing::warn!("a sign-in goes on without userinfo: {cause}");
                    missing_groups = Some(NO_USER_INFO);
                }
                Err(failure) => return Err(failure),
            }
        }
        if claims["_claim_names"].get(groups_claim).is_some() || claims["hasgroups"] == true {
            missing_groups = Some(TOO_MANY_GROUPS);
        }
        Ok(Claims { missing_groups: missing_groups.filter(|_| claim(&claims, groups_claim).is_none()), all: claims })
    }

    /// A provider lists the ways in which it takes a secret, but not the one that this client is registered for. It
    /// checks the client before it uses up the code, so the other way can be tried.
    fn exchange(
        &self,
        metadata: CoreProviderMetadata,
        code: &str,
        verifier: &PkceCodeVerifier,
    ) -> Result<Tokens, Failure> {
        let methods = metadata.token_endpoint_auth_methods_supported();
        let takes_basic = methods.is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let takes_post = methods.is_some_and(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretPost));
        let send = |posts_secret: bool| {
            let client = self.client(metadata.clone()).set_auth_type(if posts_secret {
                AuthType::RequestBody
            } else {
                AuthType::BasicAuth
            });
            let exchange = client.exchange_code(AuthorizationCode::new(code.to_owned()))?;
            let tokens =
                exchange.set_pkce_verifier(PkceCodeVerifier::new(verifier.secret().clone())).request(&self.http);
            Ok::<_, Failure>(tokens.inspect(|_| self.posts_secret.store(posts_secret, Ordering::Relaxed)))
        };
        let first = !takes_basic || (takes_post && self.posts_secret.load(Ordering::Relaxed));
        Ok(match send(first)? {
            Err(RequestTokenError::ServerResponse(refusal))
                if takes_basic && takes_post && *refusal.error() != CoreErrorResponseType::InvalidGrant =>
            {
                send(!first)?
            }
            outcome => outcome,
        }?)
    }

    fn client(&self, metadata: CoreProviderMetadata) -> Client {
        let (id, secret) = (self.settings.client_id.clone(), self.settings.client_secret.clone());
        Client::from_provider_metadata(metadata, ClientId::new(id), secret.map(ClientSecret::new))
            .set_redirect_uri(self.callback.clone())
    }
}

/// Fills in what the ID token lacks. If either says that the address is not verified, it is not.
fn add_user_info(claims: &mut Value, user_info: &Value) {
    for (name, value) in user_info.as_object().into_iter().flatten() {
        if claims[name].is_null() || (name == "email_verified" && value == false) {
            claims[name] = value.clone();
        }
    }
}

/// The user that verified claims describe, or a sentence for them.
pub(super) fn identity(claims: &Value, user_claim: &str, groups_claim: &str) -> Result<Identity, String> {
    let user = claim(claims, user_claim).and_then(Value::as_str).filter(|user| !user.is_empty());
    let user = user.ok_or_else(|| format!("The provider sent no `{user_claim}` claim to name you by."))?;
    if user_claim == "email" && claims["email_verified"] == false {
        return Err(format!("The provider has not verified the address {user}."));
    }
    let groups = match claim(claims, groups_claim) {
        Some(Value::Array(groups)) => groups.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        Some(Value::String(group)) => vec![group.clone()],
        _ => Vec::new(),
    };
    Ok(Identity::new(user.to_owned(), groups))
}

/// The whole name comes first, since some providers name claims by URLs.
fn claim<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    let nested = || name.split('.').try_fold(claims, |value, part| value.get(part));
    claims.get(name).or_else(nested).filter(|value| !value.is_null())
}

struct Http(ureq::Agent);

impl Http {
    fn trusting(authorities: Option<&[u8]>) -> Result<Self, InvalidSetting> {
        let tls = refscope_tls::trusting(authorities).map_err(|cause| InvalidSetting::new(cause.to_string()))?;
        let agent = ureq::Agent::config_builder().tls_config(tls).timeout_global(Some(TIME_LIMIT));
        // A redirect could carry the client's secret to another host.
        Ok(Self(agent.max_redirects(0).http_status_as_error(false).build().new_agent()))
    }
}

impl SyncHttpClient for Http {
    type Error = ureq::Error;

    fn call(&self, request: HttpRequest) -> Result<HttpResponse, ureq::Error> {
        let response = if request.body().is_empty() { self.0.run(request.map(drop)) } else { self.0.run(request) };
        let (head, mut body) = response?.into_parts();
        Ok(HttpResponse::from_parts(head, body.read_to_vec()?))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn groups_are_read_as_providers_write_them() {
        let claims = json!({
            "email": "ann@example.org",
            "groups": ["a", "b"],
            "team": "c",
            "realm_access": { "roles": ["d"] },
            "https://example.org/groups": ["e"],
        });
        for (name, groups) in [
            ("groups", "a b"),
            ("team", "c"),
            ("realm_access.roles", "d"),
            ("https://example.org/groups", "e"),
            ("x", ""),
        ] {
            assert_eq!(identity(&claims, "email", name).unwrap().groups.join(" "), groups);
        }
    }

    #[test]
    fn either_source_can_say_that_an_address_is_not_verified() {
        for (token, user_info) in [(json!(null), false), (json!(true), false), (json!(false), true)] {
            let mut claims = json!({ "email": "ann@example.org", "email_verified": token });
            add_user_info(&mut claims, &json!({ "email_verified": user_info }));
            assert!(identity(&claims, "email", "groups").is_err(), "{token} {user_info}");
        }
    }

    #[test]
    fn a_missing_name_or_an_unverified_address_names_nobody() {
        let claims = json!({ "sub": "7", "email": "ann@example.org", "email_verified": false });
        assert!(identity(&claims, "email", "groups").unwrap_err().contains("not verified"));
        assert!(identity(&claims, "nickname", "groups").unwrap_err().contains("`nickname`"));
        assert_eq!(identity(&claims, "sub", "groups").unwrap().user, "7");
    }
}
