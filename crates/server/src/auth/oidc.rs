//! The routes of a sign-in through OpenID Connect.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};

use super::provider::{self, Attempt, Failure};
use super::{Auth, Policy, Provider, guards, session};
use crate::http::{App, Error, Link, Params, Result, respond};

const ATTEMPT_LIFETIME: Duration = Duration::from_secs(15 * 60);
/// Says that this browser has signed out. The provider's own session goes on, and would otherwise sign the same user in
/// again, unasked, as soon as anyone pressed Back.
const SIGNED_OUT: &str = "refscope_signed_out";
/// The longest that browsers keep a cookie.
const SIGNED_OUT_LIFETIME: Duration = Duration::from_secs(400 * 24 * 3600);

type Step<T> = fn(&App, &Policy, &Provider, &Parts) -> Result<T>;
type SetCookies = AppendHeaders<[(header::HeaderName, String); 2]>;

pub(crate) async fn sign_in(Extension(auth): Extension<Arc<Auth>>, request: Parts) -> Result<Response> {
    run(auth, request, begin).await
}

pub(crate) async fn callback(Extension(auth): Extension<Arc<Auth>>, request: Parts) -> Result<Response> {
    run(auth, request, finish).await
}

/// Ends the session, and gives the headers that tell the browser so.
pub(crate) async fn sign_out(Extension(auth): Extension<Arc<Auth>>, request: Parts) -> Result<SetCookies> {
    run(auth, request, |app, policy, provider, request| {
        guards::check_origin(policy, &request.headers)?;
        end_session(app, provider, request);
        let cookies = [provider.cookies.end_session(), provider.cookies.seal(SIGNED_OUT, &(), SIGNED_OUT_LIFETIME)?];
        Ok(AppendHeaders(cookies.map(|cookie| (header::SET_COOKIE, cookie))))
    })
    .await
}

async fn run<T: Send + 'static>(auth: Arc<Auth>, request: Parts, step: Step<T>) -> Result<T> {
    let (app, policy) = (auth.app.clone(), auth.policy());
    let no_page = || Error::not_found("This site has no sign-in page.");
    auth.app.run_blocking(move || step(&app, &policy, policy.provider().ok_or_else(no_page)?, &request)).await
}

pub(super) fn other_account_link(app: &App) -> Link {
    Link::new("Sign in as someone else", app.urls().sign_in(None).param("again", true))
}

pub(super) fn send_to_sign_in(app: &App, policy: &Policy, request: &Parts) -> Response {
    let next = (request.method == Method::GET).then(|| format!("{}{}", app.base_path, request.uri));
    let url = app.urls().sign_in(next.as_deref());
    let referrer = request.headers.get(header::REFERER).map_or(&[][..], |referrer| referrer.as_bytes());
    let is_from_here = policy.public_url.as_ref().is_some_and(|site| referrer.starts_with(site.origin().as_bytes()));
    // A redirect keeps the link's `#line`. But `form-action 'self'` stops one that leads from our form to the provider.
    if next.is_some() && !(is_from_here && request.uri.query().is_some()) {
        return respond::redirect(url);
    }
    let choices = vec![Link::new("Sign in", &url)];
    let error = Error { choices, ..Error::new(StatusCode::UNAUTHORIZED, "This site needs a sign-in.") };
    ([(header::REFRESH, format!("0; url={url}"))], error).into_response()
}

fn begin(app: &App, policy: &Policy, provider: &Provider, request: &Parts) -> Result<Response> {
    let params = Params::parse(request.uri.query().unwrap_or_default());
    let next = params.get("next").filter(|next| is_on_site(next, &app.base_path) && session::fits(&next.repeat(2)));
    // The provider returns to the public address, and a cookie set under another name would not arrive there.
    if let Some(site) = &policy.public_url
        && params.get("moved").is_none()
        && !guards::is_sent_to(site, &request.headers)
    {
        let url = app.urls().sign_in(next).params(params.get("again").map(|again| ("again", again)));
        return Ok(respond::redirect(format!("{}{}", site.origin(), url.param("moved", true))));
    }
    let asks_again = params.flag("again") || provider.cookies.open::<()>(SIGNED_OUT, &request.headers).is_some();
    let (url, attempt) = provider.begin(asks_again).map_err(|failure| failed(app, failure))?;
    let cookie = provider.cookies.seal(&attempt_cookie(&attempt.state), &(&attempt, next), ATTEMPT_LIFETIME)?;
    Ok(([(header::SET_COOKIE, cookie)], respond::redirect(url)).into_response())
}

fn finish(app: &App, _: &Policy, provider: &Provider, request: &Parts) -> Result<Response> {
    let params = Params::parse(request.uri.query().unwrap_or_default());
    let refusal = |status, message| Error { choices: vec![other_account_link(app)], ..Error::new(status, message) };
    let name = attempt_cookie(params.get("state").unwrap_or_default());
    let Some((attempt, next)) = provider.cookies.open::<(Attempt, Option<String>)>(&name, &request.headers) else {
        let message = "This sign-in took too long, is already over, or did not start in this browser.";
        return Err(Error { choices: vec![retry_link(app)], ..Error::bad_request(message) });
    };
    if let Some(error) = params.get("error") {
        let reason = params.get("error_description").unwrap_or(error);
        return Err(refusal(StatusCode::FORBIDDEN, format!("The provider refused the sign-in: {reason}")));
    }
    let claims = provider.finish(attempt, params.required("code")?).map_err(|failure| failed(app, failure))?;
    let settings = &provider.settings;
    let identity = provider::identity(&claims.all, &settings.user_claim, &settings.groups_claim)
        .map_err(|message| refusal(StatusCode::FORBIDDEN, message))?;
    tracing::info!(user = identity.user, "signed in");
    // A sign-in replaces the browser's cookie, and a copy of the old one could then never be signed out.
    end_session(app, provider, request);

    app.site.confirm(&identity)?;
    let named = app.site.groups_in_rules()?;
    let is_needed = |group: &str| named.contains(group);
    let session = provider.cookies.start_session(identity, settings.session_lifetime, is_needed)?;
    let cookies = [session, provider.cookies.remove(&name), provider.cookies.remove(SIGNED_OUT)]
        .map(|cookie| (header::SET_COOKIE, cookie));
    let next = next.unwrap_or_else(|| format!("{}/", app.base_path));
    let Some(cause) = claims.missing_groups.filter(|_| !named.is_empty()) else {
        return Ok((AppendHeaders(cookies), respond::redirect(next)).into_response());
    };
    tracing::warn!("a user is signed in without their groups. {cause}");
    let message = format!("You are signed in, but without your groups, so some projects may be missing. {cause}");
    let notice =
        Error { choices: vec![Link::new("Continue", next), retry_link(app)], ..Error::new(StatusCode::OK, message) };
    Ok((AppendHeaders(cookies), notice).into_response())
}

fn end_session(app: &App, provider: &Provider, request: &Parts) {
    if let Some(session) = provider.cookies.session(&request.headers) {
        app.site.end_session(&session.id, session.until.try_into().unwrap_or(i64::MAX));
    }
}

/// One cookie for each attempt, so that several tabs can sign in at once. Its name ties it to the `state`.
fn attempt_cookie(state: &str) -> String {
    format!("refscope_attempt_{}", &blake3::hash(state.as_bytes()).to_hex()[..32])
}

fn retry_link(app: &App) -> Link {
    Link::new("Try again", app.urls().sign_in(None))
}

fn failed(app: &App, Failure(cause): Failure) -> Error {
    tracing::error!("a sign-in failed: {cause}");
    let message = "The sign-in could not be completed with the provider. The server's log has the cause.";
    Error { choices: vec![retry_link(app)], ..Error::new(StatusCode::BAD_GATEWAY, message) }
}

/// Browsers read `//host` and `/\host` as other sites, and drop tabs and line breaks first.
fn is_on_site(next: &str, base_path: &str) -> bool {
    let route = next.strip_prefix(base_path).and_then(|route| route.strip_prefix('/'));
    route.is_some_and(|route| !route.starts_with(['/', '\\'])) && next.bytes().all(|byte| byte.is_ascii_graphic())
}

#[cfg(test)]
mod tests {
    use super::is_on_site;

    #[test]
    fn a_sign_in_ends_on_this_site() {
        assert!(is_on_site("/xref/p/a.c?at=1", "") && is_on_site("/source/", "/source"));
        for next in ["//other.example", "/\\other.example", "/\t/other.example", "https://other.example", ""] {
            assert!(!is_on_site(next, ""), "{next}");
        }
        assert!(!is_on_site("/sources/", "/source"));
    }
}
