//! The files that a search may look at. What the reader may not see is treated as not existing.

use refscope_store::{Snapshot, View};
use roaring::RoaringBitmap;

use crate::error::closest;
use crate::query::{Filter, Node, Occur};
use crate::{Query, QueryError, Request, Sources};

/// The visible files of the chosen projects, revision, directory and language. If they are too many to look at, the
/// language is left for [`in_language`].
pub(crate) fn of_query(
    view: &View,
    visible: &RoaringBitmap,
    query: &Query,
    revision: &str,
) -> Result<RoaringBitmap, QueryError> {
    let slots = of_request(view, visible, &query.request, revision)?;
    Ok(if view.is_too_wide(&slots) { slots } else { in_language(view, slots, query) })
}

pub(crate) fn in_language(view: &View, slots: RoaringBitmap, query: &Query) -> RoaringBitmap {
    query.language.iter().fold(slots, |slots, language| crate::paths::filter(view, &slots, language))
}

/// The files of the projects that a tree requires, if it names any. A name that is refused is left for its plan.
pub(crate) fn required_by(
    view: &View,
    visible: &RoaringBitmap,
    node: &Node,
    sources: &dyn Sources,
) -> Option<RoaringBitmap> {
    match node {
        Node::Filter(filter) => of_projects(view, visible, filter, sources).ok()?,
        Node::Group(clauses) => {
            let required = clauses.iter().filter(|own| matches!(own.0, Occur::Required | Occur::Filtering));
            required.filter_map(|own| required_by(view, visible, &own.1, sources)).reduce(|left, right| left & right)
        }
        _ => None,
    }
}

pub(crate) fn of_request(
    view: &View,
    visible: &RoaringBitmap,
    request: &Request,
    revision: &str,
) -> Result<RoaringBitmap, QueryError> {
    let mut projects: Vec<&str> = request.projects.iter().map(String::as_str).collect();
    projects.sort_unstable();
    projects.dedup();
    for name in &projects {
        check_project(view, visible, name).map_err(|error| error.within("project", name))?;
    }
    let named = || projects.iter().flat_map(|name| view.revisions_of(name));
    let candidates = || named().chain(if projects.is_empty() { view.snapshots() } else { &[] });
    let chosen = || candidates().filter(|snapshot| is_visible(snapshot, visible));
    if !revision.is_empty() && !chosen().any(|snapshot| snapshot.revision == revision) {
        let revisions = chosen().map(|snapshot| snapshot.revision.as_str()).filter(|name| !name.is_empty());
        let message = format!("no branch or tag called `{revision}` is indexed");
        return Err(QueryError::new(message, offer(revision, revisions)).within("rev", revision));
    }
    let directory = match request.dir.trim_matches('/') {
        "" => "/".to_owned(),
        names => format!("/{names}/"),
    };
    let wanted = || candidates().filter(|snapshot| snapshot.revision == revision);
    let mut slots = Snapshot::slots_of(wanted()) & visible;
    if directory != "/" {
        slots &= RoaringBitmap::from_iter(wanted().flat_map(|snapshot| view.slots_under(snapshot, &directory)));
    }
    Ok(slots)
}

/// The visible files of each project's default revision.
pub(crate) fn default_revisions(view: &View, visible: &RoaringBitmap) -> RoaringBitmap {
    Snapshot::slots_of(view.snapshots().iter().filter(|snapshot| snapshot.revision.is_empty())) & visible
}

/// The files that a filter on projects lets through, or `None` for any other filter. One that finds no project is refused.
pub(crate) fn of_projects(
    view: &View,
    visible: &RoaringBitmap,
    filter: &Filter,
    sources: &dyn Sources,
) -> Result<Option<RoaringBitmap>, QueryError> {
    let (files, message, written) = match filter {
        Filter::Project(name) => {
            check_project(view, visible, name).map_err(|error| error.within("query", name))?;
            return Ok(Some(Snapshot::slots_of(view.revisions_of(name).iter())));
        }
        Filter::Projects { written, regex } => {
            let files =
                Snapshot::slots_of(view.snapshots().iter().filter(|own| regex.is_match(&own.project))) & visible;
            (Some(files).filter(|files| !files.is_empty()), "no project's name matches", written)
        }
        Filter::Group(name) => (sources.group(visible, name), "there is no group called", name),
        _ => return Ok(None),
    };
    let hint = "Leave it out to search every project, or put it in quotes to find it as text.";
    files.map(Some).ok_or_else(|| QueryError::new(format!("{message} `{written}`"), hint).within("query", written))
}

fn check_project(view: &View, visible: &RoaringBitmap, name: &str) -> Result<(), QueryError> {
    if view.revisions_of(name).iter().any(|snapshot| is_visible(snapshot, visible)) {
        return Ok(());
    }
    let projects = view.snapshots_holding(visible).map(|snapshot| snapshot.project.as_str());
    Err(QueryError::new(format!("there is no project called `{name}`"), offer(name, projects)))
}

fn is_visible(snapshot: &Snapshot, visible: &RoaringBitmap) -> bool {
    visible.range(snapshot.slots.clone()).next().is_some()
}

fn offer<'a>(wanted: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    match closest(wanted, known.iter().copied()) {
        Some(name) => format!("Did you mean `{name}`?"),
        None if (1..=8).contains(&known.len()) => format!("Choose from {}.", known.join(", ")),
        None => "Leave it out to search them all.".to_owned(),
    }
}
