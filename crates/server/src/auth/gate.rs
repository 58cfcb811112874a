//! Lets a request through to its handler, with a [`Caller`], or says how to sign in.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{AppendHeaders, IntoResponse, Response};
use refscope_browse::Identity;

use super::{Auth, Policy, Proxy, guards, limits, oidc};
use crate::http::{App, Caller, Error, Posts, Proof, Result, tokens, wants_page};

pub(crate) async fn admit(State((auth, posts)): State<(Arc<Auth>, Posts)>, request: Request, next: Next) -> Response {
    let ((mut head, body), policy) = (request.into_parts(), auth.policy());
    let caller = match check(&auth, &policy, &head).await {
        Ok(caller) => caller,
        Err(error) if error.status == StatusCode::UNAUTHORIZED => return challenge(&auth.app, &policy, &head, error),
        Err(error) => return error.into_response(),
    };
    let visitor = caller.visitor.clone();
    let client =
        visitor.name().map_or_else(|| client_address(&policy, &head).to_string(), |name| format!("user:{name}"));
    let mut response = match limits::refusal(&auth, &policy, posts, &head, client) {
        Some(refusal) => refusal,
        None => {
            head.extensions.insert(caller);
            next.run(Request::from_parts(head, body)).await
        }
    };
    // Back and Forward show a stored page without asking, even after its reader has signed out.
    if visitor.name().is_some() {
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
    // For the log, and for an error's page.
    response.extensions_mut().insert(visitor);
    response
}

fn peer(request: &Parts) -> IpAddr {
    request.extensions.get::<ConnectInfo<SocketAddr>>().map_or([0; 4].into(), |peer| peer.0.ip())
}

/// Behind a proxy that is trusted or on this machine, the address that the proxy has added to `X-Forwarded-For`.
fn client_address(policy: &Policy, request: &Parts) -> IpAddr {
    let peer = peer(request);
    let is_proxy = peer.to_canonical().is_loopback() || policy.proxy().is_some_and(|proxy| proxy.trusts(peer));
    let forwarded = request.headers.get_all("x-forwarded-for").iter().next_back().filter(|_| is_proxy);
    forwarded.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()).unwrap_or(peer)
}

async fn check(auth: &Auth, policy: &Policy, request: &Parts) -> Result<Caller> {
    if policy.has_strict_hosts || auth.listens_on_loopback() {
        guards::check_host(policy, &request.headers)?;
    }
    if !request.method.is_safe() {
        guards::check_origin(policy, &request.headers)?;
    }
    let (identity, proof) = identify(&auth.app, policy, request).await?.unzip();
    let (is_known, can_sign_in) = (identity.is_some(), policy.provider().is_some());
    match auth.app.site.admit(identity, is_at_this_machine(auth, policy, &request.headers)) {
        Ok(visitor) => Ok(Caller { visitor, proof, can_sign_in, origin: origin(policy, &request.headers) }),
        Err(refusal) if is_known => Err(Error {
            choices: Vec::from_iter(can_sign_in.then(|| oidc::other_account_link(&auth.app))),
            ..refusal.into()
        }),
        Err(_) => Err(Error::new(StatusCode::UNAUTHORIZED, how_to_sign_in(policy, request))),
    }
}

/// The user, if the request proves one.
async fn identify(app: &App, policy: &Policy, request: &Parts) -> Result<Option<(Identity, Proof)>> {
    let site = app.site.clone();
    if let Some(secret) = tokens::presented(&request.headers) {
        return app.run_blocking(move || Ok(Some((site.token_holder(&secret)?, Proof::Token)))).await;
    }
    if let Some(proxy) = policy.proxy().filter(|proxy| proxy.trusts(peer(request)))
        && let Some(identity) = named_by(proxy, &request.headers)?
    {
        return app.run_blocking(move || Ok(site.confirm(&identity).map(|()| Some((identity, Proof::Proxy)))?)).await;
    }
    let Some(session) = policy.provider().and_then(|provider| provider.cookies.session(&request.headers)) else {
        return Ok(None);
    };
    let is_current = !app.run_blocking(move || Ok(site.has_session_ended(&session.id)?)).await?;
    Ok(is_current.then_some((session.identity, Proof::Session)))
}

fn origin(policy: &Policy, headers: &HeaderMap) -> String {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let scheme = if header("x-forwarded-proto") == Some("https") { "https" } else { "http" };
    policy
        .public_url
        .as_ref()
        .map_or_else(|| format!("{scheme}://{}", header("host").unwrap_or("localhost")), |url| url.origin())
}

fn named_by(proxy: &Proxy, headers: &HeaderMap) -> Result<Option<Identity>> {
    let one = |name| {
        let mut values = headers.get_all(name).iter();
        match (values.next().map(|value| str::from_utf8(value.as_bytes())), values.next()) {
            (None, _) => Ok(""),
            (Some(Ok(value)), None) => Ok(value.trim()),
            (Some(Err(_)), None) => Err(Error::bad_request(format!("The header {name} is not UTF-8."))),
            // The proxy has added to what the client sent, and there is no telling which is whose.
            (Some(_), Some(_)) => Err(Error::bad_request(format!("The header {name} was sent more than once."))),
        }
    };
    let user = one(&proxy.user_header)?;
    let groups = proxy.groups_header.as_ref().map(one).transpose()?.unwrap_or_default();
    let groups = groups.split(',').map(str::trim).filter(|group| !group.is_empty()).map(str::to_owned).collect();
    Ok((!user.is_empty()).then(|| Identity::new(user.to_owned(), groups)))
}

/// With no sign-in, the administrator is whoever reaches a loopback address with no proxy between.
fn is_at_this_machine(auth: &Auth, policy: &Policy, headers: &HeaderMap) -> bool {
    let is_forwarded = ["forwarded", "x-forwarded-for", "x-real-ip"].iter().any(|name| headers.contains_key(*name));
    auth.listens_on_loopback() && policy.public_url.is_none() && policy.hosts.is_empty() && !is_forwarded
}

/// `Accept` does not tell, since some HTTP libraries ask for HTML and a page's scripts do not.
fn is_from_browser(headers: &HeaderMap) -> bool {
    ["sec-fetch-site", "upgrade-insecure-requests", "referer"].iter().any(|name| headers.contains_key(*name))
}

fn how_to_sign_in(policy: &Policy, request: &Parts) -> String {
    let is_person = is_from_browser(&request.headers);
    let way = match policy.proxy() {
        Some(proxy) if request.headers.contains_key(&proxy.user_header) && !proxy.trusts(peer(request)) => {
            &format!("This request names a user, but {} is not a trusted proxy. Use the proxy", peer(request))
        }
        _ if policy.provider().is_some() && is_person => {
            return "You are not signed in, or your session has ended. Reload the page to sign in.".to_owned();
        }
        _ if policy.provider().is_some() => "Sign in with a browser",
        Some(_) => "Reach it through its proxy",
        None => return "This site needs a sign-in. Send an API token as `Authorization: Bearer TOKEN`.".to_owned(),
    };
    let for_programs = if is_person { "" } else { ", or send an API token as `Authorization: Bearer TOKEN`" };
    format!("This site needs a sign-in. {way}{for_programs}.")
}

fn challenge(app: &App, policy: &Policy, request: &Parts, error: Error) -> Response {
    let is_person = is_from_browser(&request.headers);
    let is_reader = wants_page(&request.headers) && (is_person || !request.uri.path().starts_with("/api/"));
    if is_reader && policy.provider().is_some() && tokens::presented(&request.headers).is_none() {
        return with_challenges(oidc::send_to_sign_in(app, policy, request), &["Bearer"]);
    }
    // Some clients send a password only when asked for one. A browser would ask its user, who has none.
    with_challenges(error.into_response(), if is_person { &["Bearer"] } else { &["Bearer", "Basic"] })
}

fn with_challenges(response: Response, schemes: &[&str]) -> Response {
    let schemes = schemes.iter().filter(|_| response.status() == StatusCode::UNAUTHORIZED);
    let challenges =
        Vec::from_iter(schemes.map(|scheme| (header::WWW_AUTHENTICATE, format!("{scheme} realm=\"Refscope\""))));
    (AppendHeaders(challenges), response).into_response()
}
