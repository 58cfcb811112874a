//! Shows users who the site takes them for, which is the first thing to ask when a project is missing.

use askama::Template;
use axum::response::Response;
use refscope_browse::Visitor;

use super::layout::Page;
use crate::http::{App, HttpRequest, Link, Result, respond};

#[derive(Template)]
#[template(path = "account.html")]
struct AccountPage<'a> {
    page: Page,
    visitor: &'a Visitor,
    has_session: bool,
    sign_in: Option<Link>,
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let (page, visitor) = (Page::new(request, "account"), request.visit.visitor());
    let sign_in = page.account.clone().filter(|_| visitor.name().is_none());
    respond::html(&AccountPage { page, visitor, has_session: request.caller.has_session, sign_in })
}

pub(crate) fn signed_out(app: &App) -> Result<Response> {
    let sign_in = Some(Link::new("Sign in", app.urls().sign_in(None).param("again", true)));
    respond::html(&AccountPage {
        page: Page::without_index(app, "signed-out"),
        visitor: &Visitor::default(),
        has_session: false,
        sign_in,
    })
}
