//! Lets a request through to its handler, with a [`Visitor`], or says how to sign in.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::visitor::Identity;
use super::{Policy, Proxy, Visitor, guards, oidc, tokens};
use crate::site::App;
use crate::{Error, Result, operations};

pub(crate) async fn admit(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let policy = app.access.policy();
    let visitor = match check(&app, &policy, &head).await {
        Ok(visitor) => visitor,
        Err(error) if error.status == StatusCode::UNAUTHORIZED => return challenge(&app, &policy, &head, error),
        Err(error) => return error.into_response(),
    };
    let client = visitor.name().map_or_else(|| peer(&head).to_string(), |name| format!("user:{name}"));
    let mut response = match operations::refusal(&app, &policy, &head, client) {
        Some(refusal) => refusal,
        None => {
            head.extensions.insert(visitor.clone());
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

async fn check(app: &Arc<App>, policy: &Policy, request: &Parts) -> Result<Visitor> {
    if policy.has_strict_hosts || app.access.listens_on_loopback() {
        guards::check_host(policy, &request.headers)?;
    }
    if !request.method.is_safe() {
        guards::check_origin(policy, &request.headers)?;
    }
    let visitor = identify(app, policy, request).await?;
    let Some(sign_in) = &policy.sign_in else {
        return Ok(Visitor { is_admin: is_at_this_machine(app, policy, &request.headers), ..visitor });
    };
    let is_admin = visitor.is_allowed_by(Some(&sign_in.admins));
    match visitor.name() {
        None if !sign_in.allows_anonymous => Err(Error::new(StatusCode::UNAUTHORIZED, how_to_sign_in(policy, request))),
        Some(name) if !sign_in.admits(&visitor) => {
            let message = format!("You are signed in as {name}, who may not use this site.");
            let choices = sign_in.provider.iter().map(|_| oidc::other_account_link(app)).collect();
            Err(Error { choices, ..Error::new(StatusCode::FORBIDDEN, message) })
        }
        _ => Ok(Visitor { is_admin, ..visitor }),
    }
}

async fn identify(app: &Arc<App>, policy: &Policy, request: &Parts) -> Result<Visitor> {
    if let Some(secret) = tokens::presented(&request.headers) {
        let store = app.store.clone();
        return app.in_turn(move || Visitor::with_token(&store, &secret)).await;
    }
    let Some(sign_in) = &policy.sign_in else { return Ok(Visitor::default()) };
    if let Some(proxy) = sign_in.proxy.as_ref().filter(|proxy| proxy.trusts(peer(request)))
        && let Some(identity) = named_by(proxy, &request.headers)?
    {
        return Ok(Visitor::known_as(identity));
    }
    let session = sign_in.provider.as_ref().and_then(|provider| provider.cookies.session(&request.headers));
    let Some(session) = session else { return Ok(Visitor::default()) };
    let shared = app.clone();
    let look_up = move || {
        let has_ended = shared.access.ended_sessions.contains(&shared.store, &session)?;
        Ok(if has_ended {
            Visitor::default()
        } else {
            Visitor { has_session: true, ..Visitor::known_as(session.identity) }
        })
    };
    app.in_turn(look_up).await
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
    Ok((!user.is_empty()).then(|| Identity { user: user.to_owned(), groups }))
}

/// With no sign-in, the administrator is whoever reaches a loopback address with no proxy between.
fn is_at_this_machine(app: &App, policy: &Policy, headers: &HeaderMap) -> bool {
    let is_forwarded = ["forwarded", "x-forwarded-for", "x-real-ip"].iter().any(|name| headers.contains_key(*name));
    app.access.listens_on_loopback() && policy.public_url.is_none() && policy.hosts.is_empty() && !is_forwarded
}

fn how_to_sign_in(policy: &Policy, request: &Parts) -> String {
    let sign_in = policy.sign_in.as_ref();
    let way = match sign_in.and_then(|sign_in| sign_in.proxy.as_ref()) {
        Some(proxy) if request.headers.contains_key(&proxy.user_header) && !proxy.trusts(peer(request)) => {
            &format!("This request names a user, but {} is not a trusted proxy. Use the proxy, or send", peer(request))
        }
        _ if sign_in.is_some_and(|sign_in| sign_in.provider.is_some()) => "Sign in with a browser, or send",
        Some(_) => "Reach it through its proxy, or send",
        None => "Send",
    };
    format!("This site needs a sign-in. {way} an API token as `Authorization: Bearer TOKEN`.")
}

fn challenge(app: &App, policy: &Policy, request: &Parts, error: Error) -> Response {
    let has_provider = policy.sign_in.as_ref().is_some_and(|sign_in| sign_in.provider.is_some());
    let wants_page =
        request.headers.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"));
    let mut response = if has_provider && wants_page && tokens::presented(&request.headers).is_none() {
        oidc::send_to_sign_in(app, policy, request)
    } else {
        error.into_response()
    };
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer realm=\"Refscope\""));
    }
    response
}
