//! One request as a handler sees it: its parameters, and the visit through which it reads the index.

use std::sync::Arc;

use axum::body::Bytes;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use percent_encoding::percent_decode_str;
use refscope_browse::{ErrorKind, Kept, Question, State, Topic, Visit, Visitor};
use refscope_search::Budget;

use super::{App, Error, Link, Params, Result, Url, Urls, address};

/// How a user is known.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Proof {
    Token,
    Proxy,
    /// A cookie, which signing out ends.
    Session,
}

/// Who a request is from. `auth` attaches it to every request that it admits.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) visitor: Visitor,
    pub(crate) proof: Option<Proof>,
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
        // These say what holds up the first index, so they cannot wait for it.
        let visit = match route {
            "/status" | "/api/v2/status" | "/api/v2/reindex" if matches!(state, State::Live) => {
                app.site.visit_for_status(&caller.visitor)
            }
            _ => app.site.visit(&caller.visitor, state, revision),
        };
        let visit = visit.map_err(|error| {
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
            urls: app.urls().within(visit.held_state(), visit.revision()),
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

    /// The same request, with links that leave its state.
    pub(crate) fn without_state(&self) -> Self {
        let urls = self.app.urls().within(None, self.visit.revision());
        Self { urls, params: self.params.without("at"), ..self.clone() }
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

    /// Pins the page at `url`, in the state that it names, and gives the pin's id. `title` may be empty.
    pub(crate) fn pin(&self, url: &str, title: &str) -> Result<String> {
        let url = address::within_site(url, &self.app.base_path);
        let (path, params, _) = address::split(url);
        let id = match path.strip_prefix("/p/") {
            Some(rest) => self.visit.open_pin(rest.split('/').next().unwrap_or_default(), address::parse)?.pin.id,
            None => {
                let (question, state) = (address::parse(url)?, params.get("at").map_or(State::Live, State::At));
                match self.keeping_pin(&params, &question.topic) {
                    Some((id, _)) => id,
                    None => self.visit.moved_to(state, "")?.create_pin(question, address::print)?,
                }
            }
        };
        Ok(self.visit.title_pin(&id, title, address::parse)?)
    }

    /// This page's answer as the pin that `pin=` names has kept it, which lasts even if the repository does not.
    pub(crate) fn kept(&self) -> Option<Kept> {
        self.params.get("pin")?;
        Some(self.keeping_pin(&self.params, &self.question()?.topic)?.1)
    }

    fn keeping_pin(&self, params: &Params, topic: &Topic) -> Option<(String, Kept)> {
        let opened = self.visit.open_pin(params.get("pin")?, address::parse).ok()?;
        let [pinned, asked] =
            [&opened.question.topic, topic].map(|own| address::print(&Question::new(own.clone(), "")));
        Some((opened.pin.id, opened.kept.filter(|_| pinned == asked)?))
    }

    /// A field of a posted form, or else the parameter of that name.
    pub(crate) fn field(&self, name: &str) -> Option<String> {
        Params::parse(&String::from_utf8_lossy(&self.body)).get(name).or(self.params.get(name)).map(str::to_owned)
    }
}

/// Whether a request comes from a browser that will show the answer as a page.
pub(crate) fn wants_page(headers: &HeaderMap) -> bool {
    headers.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"))
}
