//! Shows users who the site takes them for, which is the first thing to ask when a project is missing, and their tokens.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use refscope_browse::{ErrorKind, OwnToken, Visitor, format};
use serde_json::json;

use super::layout::Page;
use crate::http::{App, Error, HttpRequest, Link, Proof, Result, respond, tokens};

/// The choices of how long a token lasts, in days.
const LIFETIMES: [u32; 4] = [7, 30, 90, 365];
const USUAL_LIFETIME: u32 = 90;

#[derive(Template)]
#[template(path = "account.html")]
struct AccountPage<'a> {
    page: Page,
    visitor: &'a Visitor,
    has_session: bool,
    sign_in: Option<Link>,
    tokens: Option<Tokens>,
}

struct Tokens {
    all: Vec<OwnToken>,
    outcome: Outcome,
    /// For an agent, with the new secret or a stand-in for one.
    settings: String,
    recheck: String,
}

/// What has just become of a form.
#[derive(Default)]
struct Outcome {
    secret: Option<String>,
    refusal: Option<String>,
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    draw(request, Outcome::default())
}

fn draw(request: &HttpRequest, outcome: Outcome) -> Result<Response> {
    let (page, visitor) = (Page::new(request, "account"), request.visit.visitor());
    let sign_in = page.account.clone().filter(|_| visitor.name().is_none());
    let tokens = || {
        let authorization = format!("Bearer {}", outcome.secret.as_deref().unwrap_or("YOUR_TOKEN"));
        let url = request.absolute(request.app.urls().route("/mcp"));
        let server = json!({ "type": "http", "url": url, "headers": { "Authorization": authorization } });
        let settings = format!("{:#}", json!({ "mcpServers": { "refscope": server } }));
        let (days, recheck) = (request.visit.token_recheck().as_secs() / 86_400, request.visit.token_recheck());
        let recheck = if days > 1 { format::count(days, "day") } else { format::duration(recheck) };
        Ok::<_, Error>(Tokens { all: request.visit.own_tokens()?, outcome, settings, recheck })
    };
    let has_session = request.caller.proof == Some(Proof::Session);
    respond::html(&AccountPage {
        page,
        visitor,
        has_session,
        sign_in,
        tokens: is_in_person(request).then(tokens).transpose()?,
    })
}

/// A token must not make another, which would outlive it.
fn is_in_person(request: &HttpRequest) -> bool {
    request.caller.proof.is_some_and(|proof| proof != Proof::Token)
}

/// Makes the token that the form describes, or revokes the one that it names.
pub(crate) fn change_tokens(request: &HttpRequest) -> Result<Response> {
    if !is_in_person(request) {
        return Err(Error::new(StatusCode::FORBIDDEN, "Tokens are made and revoked by a user who has signed in."));
    }
    if let Some(name) = request.field("revoke") {
        request.visit.revoke_token(&name)?;
        return Ok(respond::redirect(request.app.urls().route("/account")));
    }
    let days = request.field("days").map_or(USUAL_LIFETIME, |days| days.trim().parse().unwrap_or(0));
    let secret = tokens::new_token_secret().map_err(Error::internal)?;
    match request.visit.create_token(&request.field("name").unwrap_or_default(), days, &secret) {
        Ok(()) => draw(request, Outcome { secret: Some(secret), refusal: None }),
        Err(error) if error.kind == ErrorKind::Invalid => {
            Ok((StatusCode::BAD_REQUEST, draw(request, Outcome { secret: None, refusal: Some(error.message) })?)
                .into_response())
        }
        Err(error) => Err(error.into()),
    }
}

pub(crate) fn signed_out(app: &App) -> Result<Response> {
    let sign_in = Some(Link::new("Sign in", app.urls().sign_in(None).param("again", true)));
    respond::html(&AccountPage {
        page: Page::without_index(app, "signed-out"),
        visitor: &Visitor::default(),
        has_session: false,
        sign_in,
        tokens: None,
    })
}
