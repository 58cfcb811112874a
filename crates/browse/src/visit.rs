//! Who asks, which state of the index they read, in which revision, and how much time they have left.

use std::sync::Arc;

use refscope_resolve::{Neighbourhood, Resolver};
use refscope_search::Budget;
use refscope_store::{Snapshot, View};
use roaring::RoaringBitmap;

use crate::revisions::means_default;
use crate::{Error, ErrorKind, Question, Result, Site, Suggestion, Topic, Visitor, paths};

/// A state of the index: one snapshot of each project and revision.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum State<'a> {
    /// What is published at this moment.
    Live,
    /// The state that has this id, if it is still kept.
    At(&'a str),
}

/// One visitor's reading of one state of the index. To it, a project that they may not see does not exist.
#[derive(Clone)]
pub struct Visit {
    pub(crate) site: Arc<Site>,
    pub(crate) visitor: Visitor,
    pub(crate) view: Arc<View>,
    /// The files that the visitor may see, in any revision.
    pub(crate) visible: RoaringBitmap,
    /// It follows imports into the projects that the visitor may see, and no others.
    pub(crate) resolver: Arc<Resolver>,
    pub(crate) revision: String,
    pub(crate) budget: Budget,
    /// The one project that it is [narrowed](Self::near) to.
    only: Option<String>,
    is_live: bool,
    /// Whether the state was asked for by its id.
    is_held: bool,
}

impl Site {
    /// Starts a visit. `revision` is an indexed branch or tag, or empty for each project's default.
    pub fn visit(self: &Arc<Self>, visitor: &Visitor, state: State, revision: &str) -> Result<Visit> {
        self.begin_visit(visitor, state, revision, true)
    }

    /// Starts a visit to the live state that does not wait for the first index, for [`Visit::status`].
    pub fn visit_for_status(self: &Arc<Self>, visitor: &Visitor) -> Result<Visit> {
        self.begin_visit(visitor, State::Live, "", false)
    }

    fn begin_visit(
        self: &Arc<Self>,
        visitor: &Visitor,
        state: State,
        revision: &str,
        needs_index: bool,
    ) -> Result<Visit> {
        let live = match self.store.live() {
            Ok(live) if !needs_index || !live.snapshots().is_empty() || self.is_ready() => live,
            Ok(_) | Err(refscope_store::Error::NeedsRebuild) if !self.is_ready() => {
                return Err(Error::new(ErrorKind::AwaitingIndex, "The first index is being built. Try again shortly."));
            }
            other => other?,
        };
        let not_kept = || Error::not_found("This link names a state of the index that is not kept.");
        let view = match state {
            State::At(id) if id != live.id() => self.store.view_at(id)?.ok_or_else(not_kept)?,
            _ => live.clone(),
        };
        let visitor = self.with_present_rights(visitor)?;
        let allowed = view.snapshots().iter().filter(|snapshot| visitor.is_allowed_by(snapshot.allow.as_deref()));
        let visible = Snapshot::slots_of(allowed);
        let revision = if means_default(&view, &visible, revision)? { "" } else { revision };
        let neighbourhood = Neighbourhood::new(visible.clone(), self.settings.read().depends.clone());
        Ok(Visit {
            resolver: Arc::new(self.resolver.among(neighbourhood)),
            site: self.clone(),
            visitor,
            visible,
            revision: revision.to_owned(),
            budget: self.budget(),
            only: None,
            is_live: view.id() == live.id(),
            is_held: matches!(state, State::At(_)),
            view,
        })
    }
}

impl Visit {
    /// The same visitor, with the time that they have left, in another state or revision.
    pub fn moved_to(&self, state: State, revision: &str) -> Result<Self> {
        Ok(self.site.visit(&self.visitor, state, revision)?.with_budget(self.budget.clone()))
    }

    /// The same state in another revision.
    pub fn in_revision(&self, revision: &str) -> Self {
        Self { revision: revision.to_owned(), ..self.clone() }
    }

    /// Where to read `path` when the revision may be any that its repository knows. If that revision is not indexed,
    /// this is the default one, with the revision to ask its history for.
    pub fn or_repository(&self, path: &str) -> (Self, Option<&str>) {
        let is_indexed = self.revision.is_empty() || paths::project(path).is_empty() || self.project_of(path).is_some();
        if is_indexed { (self.clone(), None) } else { (self.in_revision(""), Some(&self.revision)) }
    }

    /// The same visit with another deadline, by which its caller can also cancel it.
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Who asks.
    pub fn visitor(&self) -> &Visitor {
        &self.visitor
    }

    /// The id of the state that it reads.
    pub fn state_id(&self) -> &str {
        self.view.id()
    }

    /// That id, if the visitor asked for it and so means to stay in this state.
    pub fn held_state(&self) -> Option<&str> {
        self.is_held.then(|| self.state_id())
    }

    /// Whether its state was the published one when it began.
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// The branch or tag that it reads; empty for the default revision.
    pub fn revision(&self) -> &str {
        &self.revision
    }

    /// Whether the visitor may know that `project` exists.
    pub(crate) fn may_see(&self, project: &str) -> bool {
        let snapshots = self.view.snapshots();
        match snapshots.binary_search_by_key(&project, |snapshot| &snapshot.project) {
            Ok(found) => self.visitor.is_allowed_by(snapshots[found].allow.as_deref()),
            // It may be waiting for its first index.
            Err(_) => (self.site.store.allow_list(project))
                .is_ok_and(|allow| self.site.shows_unindexed(&self.visitor, project, allow.as_deref())),
        }
    }

    /// Every revision of every project.
    pub fn snapshots(&self) -> impl Iterator<Item = &Snapshot> {
        self.view.snapshots().iter().filter(|snapshot| self.visitor.is_allowed_by(snapshot.allow.as_deref()))
    }

    /// Each project, in the revision that is read.
    pub fn projects(&self) -> impl Iterator<Item = &Snapshot> {
        let is_near = |snapshot: &Snapshot| self.only.as_ref().is_none_or(|only| *only == snapshot.project);
        self.snapshots().filter(move |snapshot| snapshot.revision == self.revision && is_near(snapshot))
    }

    /// Whether it has more projects than one question can read. Only a cluster's may.
    pub fn is_too_wide(&self) -> bool {
        self.only.is_none() && self.view.is_too_wide(&self.visible)
    }

    /// The same visit or, if that [is too wide](Self::is_too_wide), one that looks for files and names in `project` alone.
    pub fn near(&self, project: &str) -> Self {
        let only = (self.is_too_wide() && !project.is_empty()).then(|| project.to_owned());
        Self { only: only.or_else(|| self.only.clone()), ..self.clone() }
    }

    /// What an answer that crosses projects may lack, if the visit is too wide.
    pub(crate) fn unnamed_projects(&self) -> Option<&'static str> {
        self.is_too_wide().then_some("On a site of this size, only projects whose `depends` names this one were read.")
    }

    /// The files of [`Self::projects`], unless they are too many to read.
    pub(crate) fn all_files(&self) -> Result<RoaringBitmap> {
        let files = Snapshot::slots_of(self.projects());
        Ok(self.view.require_narrow(&files).map(|()| files)?)
    }

    /// The project that `path` lies in, in the revision that is read.
    pub fn project_of(&self, path: &str) -> Option<&Snapshot> {
        let project = paths::project(path);
        self.view.snapshot(project, &self.revision).filter(|_| self.may_see(project))
    }

    /// Offers another question in the same state and revision.
    pub(crate) fn suggestion(&self, label: impl Into<String>, topic: Topic) -> Suggestion {
        let (question, at) = (Question::new(topic, &self.revision), self.held_state().map(str::to_owned));
        Suggestion { label: label.into(), question, at }
    }
}
