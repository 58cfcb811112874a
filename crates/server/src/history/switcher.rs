//! Leads from a page to the same place in another indexed revision, or on the upstream host.

use askama::Template;
use axum::response::Response;
use refscope_store::{Slot, Snapshot};
use refscope_syntax::Text;
use refscope_vcs::{ObjectId, Repository};

use super::revision::indexed_bytes;
use super::{Place, lines};
use crate::pages::{Link, Tab};
use crate::{Error, Reader, Result, respond, tree};

const DEFAULT_LABEL: &str = "default";

/// The menu of a project's revisions.
#[derive(Template)]
#[template(path = "history/switcher.html")]
pub(crate) struct Switcher {
    current: String,
    choices: Vec<Link>,
}

impl Switcher {
    /// `None` if the project has one revision only.
    pub(crate) fn new(reader: &Reader, path: &str, tab: Tab) -> Option<Self> {
        let view = match tab {
            Tab::Annotate => Some("annotate"),
            Tab::History => Some("history"),
            _ => None,
        };
        let label = |revision: &str| if revision.is_empty() { DEFAULT_LABEL } else { revision }.to_owned();
        let choice = |snapshot: &Snapshot| {
            let url =
                reader.urls.to("/switch", path).param("to", &snapshot.revision).params(view.map(|view| ("view", view)));
            Link::new(label(&snapshot.revision), url).current(snapshot.revision == reader.revision())
        };
        let choices: Vec<Link> =
            reader.snapshots().filter(|snapshot| snapshot.project == tree::project(path)).map(choice).collect();
        let asked = reader
            .params
            .commit()
            .map(|name| ObjectId::parse(name).map_or(name.to_owned(), |id| id.short().to_owned()));
        (choices.len() > 1).then(|| Self { current: asked.unwrap_or_else(|| label(reader.revision())), choices })
    }
}

/// `/switch/PATH?to=REVISION&line=N` follows the file through a rename and the line through edits. If the other revision
/// lacks the file, it leads to the nearest directory.
pub(super) fn redirect(reader: &Reader) -> Result<Response> {
    let (to, project) = (reader.params.get("to").unwrap_or_default(), tree::project(&reader.path));
    let Some(from) = reader.project_of(&reader.path) else {
        return Err(Error::not_found(format!("There is no /{project}.")));
    };
    let target = reader.view.snapshot(project, to);
    let target = target.ok_or_else(|| Error::not_found(format!("The revision `{to}` of {project} is not indexed.")))?;
    let old = reader.view.find(from, &reader.path);
    let new = match reader.view.find(target, &reader.path) {
        None if old.is_some() => renamed(reader, target),
        found => found,
    };
    let is_there = |directory: &&str| !reader.view.slots_under(target, directory).is_empty();
    let mut directories = reader.path.rmatch_indices('/').map(|(slash, _)| &reader.path[..=slash]);
    let path = new.map_or_else(|| directories.find(is_there).unwrap_or("/"), |slot| &reader.view.file(slot).path);

    let view = reader.params.get("view");
    let url = reader.urls.to(if view == Some("history") { "/history" } else { "/xref" }, path).without("rev");
    let url = url
        .params((!to.is_empty()).then_some(("rev", to)))
        .params(new.and(view).filter(|&view| view == "annotate").map(|_| ("a", true)));
    let (Some(old), Some(new), Some(line)) = (old, new, reader.params.number::<u32>("line")?) else {
        return Ok(respond::redirect(url));
    };
    let text = |slot| Ok::<_, Error>(Text::decode(&indexed_bytes(reader, slot)?.unwrap_or_default()));
    Ok(respond::redirect(url.line(lines::counterpart(text(old)?.as_str(), text(new)?.as_str(), line))))
}

/// Switching must work without git, so a failure only means that no rename is known.
fn renamed(reader: &Reader, target: &Snapshot) -> Option<Slot> {
    let place = Place::of(reader, &reader.path).ok()?;
    let path = place.renamed_between(&place.tip, &ObjectId::parse(target.commit.as_ref()?)?).ok()??;
    reader.view.find(target, &path)
}

/// The address of `path` on the host of its repository, if the project names one. It runs no git.
pub(crate) fn upstream(reader: &Reader, path: &str) -> Option<String> {
    let snapshot = reader.project_of(path)?;
    let links = Some(reader.app.history.links(&snapshot.project)).filter(|links| links.has_upstream_file())?;
    let repository = snapshot.source.as_ref().and_then(|source| Repository::discover(source).ok()?);
    let inside =
        format!("{}{}", repository.as_ref().map_or("", Repository::prefix), path.get(snapshot.project.len() + 2..)?);
    let is_nested = super::place::nested(reader, snapshot, path).is_some();
    links
        .upstream_file(reader.params.commit().or(snapshot.commit.as_deref()).unwrap_or("HEAD"), &inside)
        .filter(|_| !is_nested)
}
