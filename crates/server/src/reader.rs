//! One request, with the view of the index that it reads and the part of that view that it may see.
//!
//! Handlers reach the index only through a [`Reader`], so `at=` and access rules hold on every route.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use percent_encoding::percent_decode_str;
use refscope_search::Budget;
use refscope_store::{Snapshot, View};
use roaring::RoaringBitmap;

use crate::access::{Policy, Visitor};
use crate::pages::Link;
use crate::params::Params;
use crate::routes::Handler;
use crate::site::App;
use crate::urls::Urls;
use crate::{Error, Result};

pub(crate) struct Reader {
    pub(crate) app: Arc<App>,
    pub(crate) visitor: Visitor,
    pub(crate) policy: Arc<Policy>,
    pub(crate) view: Arc<View>,
    /// Whether `view` is what is published at this moment.
    pub(crate) is_live: bool,
    /// The files that this request may see, in any revision.
    pub(crate) visible: RoaringBitmap,
    /// The address without the base path and the query, decoded.
    address: String,
    /// What follows the route in the address: `/project/directory/file`.
    pub(crate) path: String,
    pub(crate) params: Params,
    pub(crate) headers: HeaderMap,
    pub(crate) urls: Urls,
    /// Runs out with the time that a search may take, or when the client goes.
    pub(crate) budget: Budget,
    request: Parts,
}

impl FromRequestParts<Arc<App>> for Reader {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let (app, parts, budget) = (app.clone(), parts.clone(), search_budget(app));
        app.clone().in_turn(move || Self::open(app, parts, budget)).await
    }
}

fn search_budget(app: &App) -> Budget {
    Budget::new(app.access.policy().limits.search_time)
}

impl Reader {
    /// Opens a reader and runs `handler` on one thread, as [`Reader::run`] would on a second. `route` starts its address.
    pub(crate) async fn answer(
        app: Arc<App>,
        request: Parts,
        route: &'static str,
        handler: Handler,
    ) -> Result<Response> {
        let budget = search_budget(&app);
        let _cancel = budget.cancel_on_drop();
        let answer = {
            let app = app.clone();
            move || {
                let mut reader = Self::open(app, request, budget)?;
                reader.path.drain(..route.len());
                handler(&reader)
            }
        };
        app.in_turn(answer).await
    }

    fn open(app: Arc<App>, request: Parts, budget: Budget) -> Result<Self> {
        let visitor =
            request.extensions.get().cloned().ok_or_else(|| Error::internal("an open route asked for the index"))?;
        let policy = app.access.policy();
        let params = Params::parse(request.uri.query().unwrap_or_default());
        let urls = Urls::new(app.base_path.clone(), &params);
        let address = percent_decode_str(request.uri.path()).decode_utf8_lossy().into_owned();
        let live = match app.store.live() {
            Ok(live) if app.is_ready() || !live.snapshots().is_empty() => live,
            Ok(_) | Err(refscope_store::Error::NeedsRebuild) if !app.is_ready() => return Err(Error::awaiting_index()),
            other => other?,
        };
        let view = match params.get("at").filter(|&id| id != live.id()) {
            None => live.clone(),
            Some(id) => app.store.view_at(id)?.ok_or_else(|| {
                let current = urls.to("", &address).params(params.iter()).without("at").without("go");
                let message = "This link names a state of the index that is not kept.";
                let choices = vec![Link::new("Open it in the current index", current)];
                Error { choices, ..Error::new(StatusCode::NOT_FOUND, message) }
            })?,
        };
        let mut reader = Self {
            app,
            visitor,
            is_live: view.id() == live.id(),
            view,
            visible: RoaringBitmap::new(),
            path: address.clone(),
            address,
            params,
            headers: request.headers.clone(),
            urls,
            budget,
            policy,
            request,
        };
        reader.visible = Snapshot::slots_of(reader.snapshots());
        reader.expand_groups()?;
        Ok(reader)
    }

    /// The same client, within the same budget, at another address. That is encoded, and has no base path.
    pub(crate) fn turned_to(&self, address: &str) -> Result<Self> {
        let mut request = self.request.clone();
        request.uri = address.parse().map_err(|cause| Error::bad_request(format!("That is no address: {cause}.")))?;
        Self::open(self.app.clone(), request, self.budget.clone())
    }

    /// The same request and view, as if `rev=` had named `revision`.
    pub(crate) fn in_revision(&self, revision: &str) -> Self {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.params.iter().filter(|(name, _)| *name != "rev")).append_pair("rev", revision);
        let params = Params::parse(&query.finish());
        Self {
            app: self.app.clone(),
            visitor: self.visitor.clone(),
            policy: self.policy.clone(),
            view: self.view.clone(),
            is_live: self.is_live,
            visible: self.visible.clone(),
            address: self.address.clone(),
            path: self.path.clone(),
            headers: self.headers.clone(),
            urls: Urls::new(self.app.base_path.clone(), &params),
            params,
            budget: self.budget.clone(),
            request: self.request.clone(),
        }
    }

    /// Runs `work` on a thread where it may block, and cancels its searches if the client goes.
    pub(crate) async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let _cancel = self.budget.cancel_on_drop();
        self.app.clone().in_turn(move || work(&self)).await
    }

    /// Whether this request may know that `project` exists.
    pub(crate) fn may_see(&self, project: &str) -> bool {
        let snapshots = self.view.snapshots();
        match snapshots.binary_search_by_key(&project, |snapshot| &snapshot.project) {
            Ok(found) => self.visitor.is_allowed_by(snapshots[found].allow.as_deref()),
            // It may be waiting for its first index.
            Err(_) => (self.app.store.restricted_projects())
                .is_ok_and(|lists| self.visitor.is_allowed_by(lists.get(project).map(Vec::as_slice))),
        }
    }

    /// Every revision of every project that this request may see.
    pub(crate) fn snapshots(&self) -> impl Iterator<Item = &Snapshot> {
        self.view.snapshots().iter().filter(|snapshot| self.visitor.is_allowed_by(snapshot.allow.as_deref()))
    }

    /// The branch or tag that `rev=` names; empty for the default revision.
    pub(crate) fn revision(&self) -> &str {
        self.params.get("rev").unwrap_or_default()
    }

    /// Each project that this request may see, in the revision that it reads.
    pub(crate) fn projects(&self) -> impl Iterator<Item = &Snapshot> {
        let revision = self.revision();
        self.snapshots().filter(move |snapshot| snapshot.revision == revision)
    }

    /// The project that `path` lies in, in the revision that this request reads.
    pub(crate) fn project_of(&self, path: &str) -> Option<&Snapshot> {
        let project = crate::tree::project(path);
        self.view.snapshot(project, self.revision()).filter(|_| self.may_see(project))
    }

    /// The scheme and host by which the client reached the site.
    pub(crate) fn origin(&self) -> String {
        if let Some(url) = &self.policy.public_url {
            return url.origin();
        }
        let header = |name: &str| self.headers.get(name).and_then(|value| value.to_str().ok());
        let scheme = if header("x-forwarded-proto") == Some("https") { "https" } else { "http" };
        format!("{scheme}://{}", header("host").unwrap_or("localhost"))
    }

    /// The address that was asked for, with all its parameters.
    pub(crate) fn url(&self) -> crate::urls::Url {
        self.urls.to("", &self.address).params(self.params.iter())
    }
}
