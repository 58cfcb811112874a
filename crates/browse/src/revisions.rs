//! What the revisions of a site are called, and which of them a typed name means.

use std::collections::BTreeSet;

use refscope_store::{Snapshot, View};
use roaring::RoaringBitmap;

use crate::{Error, Question, Result, Suggestion, Topic, Visit};

/// It always means each project's default revision, unless a branch or tag has this name.
const DEFAULT: &str = "default";
/// No more projects than this are asked what their default branch is called.
const MOST_PROJECTS_ASKED: usize = 100;

/// What the default revisions among `snapshots` are called in their repositories, as far as that is known.
fn default_branches<'a>(
    view: &View,
    snapshots: impl Iterator<Item = &'a Snapshot>,
) -> refscope_store::Result<Vec<Option<String>>> {
    let defaults = Vec::from_iter(snapshots.filter(|own| own.revision.is_empty()).take(MOST_PROJECTS_ASKED));
    view.default_branches(&defaults)
}

/// Whether a name that is not that of an indexed branch or tag of the `visible` files stands for their default revisions.
pub(crate) fn means_default(view: &View, visible: &RoaringBitmap, name: &str) -> refscope_store::Result<bool> {
    let branches = || default_branches(view, view.snapshots_holding(visible));
    Ok(!name.is_empty()
        && view.snapshots_holding(visible).all(|own| own.revision != name)
        && (name == DEFAULT || branches()?.iter().flatten().any(|branch| branch == name)))
}

impl Visit {
    /// The indexed revisions of a project or, with an empty one, of the site. Each comes before what it is called, and
    /// the default one, which is empty, comes first.
    pub fn revisions(&self, project: &str) -> Vec<(&str, String)> {
        let snapshots = || self.snapshots().filter(|own| project.is_empty() || own.project == project);
        let names = BTreeSet::from_iter(snapshots().map(|own| own.revision.as_str()));
        let default = || {
            // `DEFAULT` is a true label too, so a page need not fail for want of the branch's name.
            let mut branches = BTreeSet::from_iter(default_branches(&self.view, snapshots()).unwrap_or_default());
            let only =
                branches.pop_first().flatten().filter(|branch| branches.is_empty() && !names.contains(&**branch));
            only.unwrap_or_else(|| DEFAULT.to_owned())
        };
        let label = |name: &str| if name.is_empty() && names.len() > 1 { default() } else { name.to_owned() };
        names.iter().map(|&name| (name, label(name))).collect()
    }

    /// Refuses a revision that no project has in the index.
    pub fn require_revision(&self) -> Result<()> {
        if self.revision.is_empty() || self.projects().next().is_some() {
            return Ok(());
        }
        let (question, at) = (Question::new(Topic::path("/"), ""), self.held_state().map(str::to_owned));
        let others = Suggestion { label: "Browse the projects".to_owned(), question, at };
        Err(Error::not_found(format!("The branch or tag `{}` is not indexed.", self.revision)).suggesting([others]))
    }
}
