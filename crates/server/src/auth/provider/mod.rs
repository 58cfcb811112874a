//! Talks to an OpenID Connect provider: the authorisation code flow, with PKCE. Every call blocks.

mod claims;
mod endpoints;
mod signatures;
mod tokens;

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use refscope_browse::{Cache, InvalidSetting};
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Host, Url};

pub(super) use claims::identity;
use claims::{add_user_info, claim};
use endpoints::{Endpoints, Metadata, UserInfo};
use tokens::Verifier;

use super::PublicUrl;
use super::session::{Cookies, random_text};

const CALLBACK: &str = "/auth/callback";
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
    callback: String,
    endpoints: Endpoints,
    metadata: Cache<(), Metadata>,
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
    nonce: String,
    verifier: String,
}

/// Why a sign-in failed, for the log. It holds no secret.
#[derive(Debug)]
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
        let is_safe = |issuer: Url| match (issuer.scheme(), issuer.host()) {
            ("https", _) | ("http", Some(Host::Domain("localhost"))) => true,
            ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
            ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
            _ => false,
        };
        let issuer = settings.issuer.trim_end_matches(endpoints::DISCOVERY);
        if !Url::parse(issuer).is_ok_and(is_safe) {
            let message = "the issuer must be an https:// address, or an http:// one on this machine";
            return Err(InvalidSetting::new(message.to_owned()));
        }
        let secret = settings.client_secret.as_deref().unwrap_or_default();
        let sealed_with = [issuer, &settings.client_id, secret, &settings.user_claim, &settings.groups_claim];
        Ok(Self {
            cookies: Cookies::new(site, &[&[site_secret][..], &sealed_with.map(str::as_bytes)].concat()),
            callback: format!("{site}{CALLBACK}"),
            endpoints: Endpoints::new(issuer, settings.authorities.as_deref())?,
            metadata: Cache::new(1, |_| 0).expiring(METADATA_LIFETIME),
            settings,
        })
    }

    /// Where to send the browser. With `asks_again`, the provider does not reuse its own session.
    pub(super) fn begin(&self, asks_again: bool) -> Result<(String, Attempt), Failure> {
        let metadata = self.metadata.try_get_with(&(), || self.endpoints.discover())?;
        let attempt = Attempt { state: random_text(), nonce: random_text(), verifier: random_text() };
        let scopes = self.settings.scopes.iter().filter(|scope| *scope != "openid");
        let parameters = [
            ("response_type", "code"),
            ("client_id", &self.settings.client_id),
            ("redirect_uri", &self.callback),
            ("scope", &scopes.fold("openid".to_owned(), |all, scope| format!("{all} {scope}"))),
            ("state", &attempt.state),
            ("nonce", &attempt.nonce),
            ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, attempt.verifier.as_bytes()))),
            ("code_challenge_method", "S256"),
        ];
        let parameters = parameters.into_iter().chain(asks_again.then_some(("prompt", "login")));
        Ok((Url::parse_with_params(&metadata.authorization_endpoint, parameters)?.into(), attempt))
    }

    /// Trades the code that the browser brought back for the user's verified claims.
    pub(super) fn finish(&self, attempt: Attempt, code: &str) -> Result<Claims, Failure> {
        let ProviderSettings { client_id, client_secret, user_claim, groups_claim, .. } = &self.settings;
        // Not from the cache: the provider may have changed its signing keys a moment ago.
        let metadata = self.endpoints.discover()?;
        let grant = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &self.callback),
            ("code_verifier", &attempt.verifier),
        ];
        let tokens = self.endpoints.exchange(&metadata, (client_id, client_secret.as_deref()), &grant)?;
        let verifier = Verifier {
            issuer: &metadata.issuer,
            client_id,
            client_secret: client_secret.as_deref(),
            algorithms: &metadata.id_token_signing_alg_values_supported,
            keys: self.endpoints.keys(&metadata)?,
        };
        let id_token = tokens.id_token.ok_or_else(|| Failure("the provider sent no ID token".to_owned()))?;
        let mut claims = verifier.id_token(&id_token, &attempt.nonce)?;
        let is_whole = [user_claim, groups_claim].iter().all(|name| claim(&claims, name).is_some());
        let mut missing_groups = None;
        // Userinfo may be the only one to say that the address is not verified.
        if let Some(address) = metadata.userinfo_endpoint.as_ref().filter(|_| !is_whole || user_claim == "email") {
            let answer = self.endpoints.user_info(address, &tokens.access_token).and_then(|answer| match answer {
                UserInfo::Plain(more) => Ok(more),
                UserInfo::Signed(token) => verifier.user_info(&token),
            });
            let is_named =
                claim(&claims, user_claim).is_some() && (user_claim != "email" || !claims["email_verified"].is_null());
            match answer.and_then(|more| add_user_info(&mut claims, &more)) {
                Ok(()) => {}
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
}
