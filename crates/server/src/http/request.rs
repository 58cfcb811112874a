//! One request as a handler sees it: its parameters, and the visit through which it reads the index.

use std::sync::Arc;

use axum::body::Bytes;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use percent_encoding::percent_decode_str;
use refscope_browse::{ErrorKind, Question, State, Visit, Visitor};
use refscope_search::Budget;

use super::{App, Error, Link, Params, Result, Url, Urls, address};

/// Who a request is from. `auth` attaches it to every request that it admits.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) visitor: Visitor,
    /// Whether they are known by a cookie, which signing out ends.
    pub(crate) has_session: bool,
    /// Whether the site has a sign-in page.
    pub(crate) can_sign_in: bool,
    /// The scheme and host by which they reached the site.
    pub(crate) origin: String,
}

#[derive(Clone)]
pub(crate) struct HttpRequest {
    pub(crate) app: Arc<App>,
    pub(crate) caller: Caller,
    pub(crate) visit: Visit,
    /// The address without the base path and the query, decoded.
    pub(crate) address: String,
    /// The part of the address that the route leaves open, such as `/project/file` or the `{project}`. It may be empty.
    pub(crate) path: String,
    pub(crate) params: Params,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Bytes,
    /// Links that stay in the visit's state and revision.
    pub(crate) urls: Urls,
}

impl HttpRequest {
    /// Starts the visit that `at=` and `rev=` ask for. It may block.
    pub(super) fn open(app: Arc<App>, route: &str, head: &Parts, body: Bytes, budget: Budget) -> Result<Self> {
        let caller: Caller =
            head.extensions.get().cloned().ok_or_else(|| Error::internal("an open route asked for the index"))?;
        let params = Params::parse(head.uri.query().unwrap_or_default());
        let address = percent_decode_str(head.uri.path()).decode_utf8_lossy().into_owned();
        let (state, revision) =
            (params.get("at").map_or(State::Live, State::At), params.get("rev").unwrap_or_default());
        let visit = app.site.visit(&caller.visitor, state, revision).map_err(|error| {
            let current = app.urls().to("", &address).params(params.iter()).without("at").without("go");
            let choice =
                (error.kind == ErrorKind::NotFound).then(|| Link::new("Open it in the current index", current));
            Error { choices: Vec::from_iter(choice), ..error.into() }
        })?;
        let (before, rest) = route.split_once('{').unwrap_or((route, ""));
        let path =
            address.strip_prefix(before).and_then(|path| path.strip_suffix(rest.split_once('}').unwrap_or_default().1));
        Ok(Self {
            path: path.unwrap_or_default().to_owned(),
            urls: app.urls().within(visit.held_state(), revision),
            visit: visit.with_budget(budget),
            headers: head.headers.clone(),
            app,
            caller,
            address,
            params,
            body,
        })
    }

    /// The same request, for drawing what another visit has found. Its links stay in that state and revision.
    pub(crate) fn showing(&self, visit: &Visit) -> Self {
        Self {
            visit: visit.clone(),
            urls: self.app.urls().within(visit.held_state(), visit.revision()),
            ..self.clone()
        }
    }

    /// The address that was asked for, with all its parameters.
    pub(crate) fn url(&self) -> Url {
        self.urls.to("", &self.address).params(self.params.iter())
    }

    /// What that address asks, if it is of a page that can be pinned.
    pub(crate) fn question(&self) -> Option<Question> {
        address::parse(self.url().to_string().strip_prefix(&*self.app.base_path)?).ok()
    }

    pub(crate) fn absolute(&self, url: Url) -> String {
        format!("{}{url}", self.caller.origin)
    }

    /// Pins the page at `url`, in the state that it names, and gives the pin's id.
    pub(crate) fn pin(&self, url: &str) -> Result<String> {
        let url = address::within_site(url, &self.app.base_path);
        let (path, params, _) = address::split(url);
        if let Some(rest) = path.strip_prefix("/p/") {
            return Ok(self.visit.open_pin(rest.split('/').next().unwrap_or_default(), address::parse)?.pin.id);
        }
        let (question, state) = (address::parse(url)?, params.get("at").map_or(State::Live, State::At));
        Ok(self.visit.moved_to(state, "")?.create_pin(question, address::print)?)
    }
}

/// Whether a request comes from a browser that will show the answer as a page.
pub(crate) fn wants_page(headers: &HeaderMap) -> bool {
    headers.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"))
}
