//! Shows users who the site takes them for, which is the first thing to ask when a project is missing.

use askama::Template;
use axum::response::Response;
use serde::Serialize;
use utoipa::ToSchema;

use super::oidc;
use crate::pages::{Link, Page};
use crate::site::App;
use crate::{Reader, Result, respond};

/// Who the site takes a request to be from.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Account {
    /// Null without a sign-in.
    user: Option<String>,
    groups: Vec<String>,
    is_admin: bool,
}

#[derive(Template)]
#[template(path = "account.html")]
struct AccountPage {
    page: Page,
    account: Account,
    has_session: bool,
    sign_in: Option<Link>,
}

impl Reader {
    fn account(&self) -> Account {
        let groups = self.visitor.identity.iter().flat_map(|identity| identity.groups.clone()).collect();
        Account { user: self.visitor.name().map(str::to_owned), groups, is_admin: self.visitor.is_admin }
    }

    /// For the top of a page: the user's name, or the way to sign in.
    pub(crate) fn account_link(&self) -> Option<Link> {
        if let Some(name) = self.visitor.name() {
            return Some(Link::new(name, format!("{}/account", self.urls.base_path())));
        }
        self.policy.sign_in.as_ref()?.provider.as_ref()?;
        Some(Link::new("Sign in", oidc::sign_in_url(&self.app, Some(&self.url().to_string()))))
    }
}

pub(super) fn page(reader: &Reader) -> Result<Response> {
    let (account, has_session) = (reader.account(), reader.visitor.has_session);
    let sign_in = reader.account_link().filter(|_| account.user.is_none());
    respond::html(&AccountPage { page: Page::new(reader, "account"), account, has_session, sign_in })
}

pub(super) fn signed_out(app: &App) -> Result<Response> {
    respond::html(&AccountPage {
        page: Page::without_index(app, "signed-out"),
        account: Account { user: None, groups: Vec::new(), is_admin: false },
        has_session: false,
        sign_in: Some(Link::new("Sign in", oidc::sign_in_url(app, None).param("again", true))),
    })
}

/// Who the site takes this request to be from.
#[utoipa::path(get, path = "/api/v2/account", tag = "system", operation_id = "account", responses((status = 200, body = Account)))]
pub(crate) fn json(reader: &Reader) -> Result<Response> {
    respond::json(&reader.account())
}
