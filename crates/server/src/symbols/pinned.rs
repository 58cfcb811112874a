//! A symbol's references, whole, for a permalink to keep.

use refscope_search::{Entity, Occurrence, SearchError};
use refscope_store::Slot;
use refscope_syntax::Role;

use super::references::{List, by_file, title};
use crate::params::Params;
use crate::urls::Urls;
use crate::{Reader, Result};

pub(crate) type Places = Vec<(Slot, Vec<Occurrence>)>;

pub(crate) struct WholeList {
    pub(crate) title: String,
    /// The address that names the symbol whatever its line, if the request's does not. A local has none.
    pub(crate) lookup: Option<String>,
    /// With their headings.
    pub(crate) groups: Vec<(&'static str, Places)>,
}

/// The list of `/references`.
pub(crate) fn whole_list(reader: &Reader) -> Result<WholeList> {
    let list = List::of(reader)?;
    if list.all.unread_files > 0 {
        return Err(SearchError::OutOfTime.into());
    }
    let groups = list.rows().chunk_by(|left, right| left.group == right.group);
    Ok(WholeList {
        title: format!("references to {}", list.subject.entity().qualified_name),
        lookup: lookup(reader, list.subject.entity())?,
        groups: groups.map(|rows| (title(rows[0].group), by_file(rows))).collect(),
    })
}

fn lookup(reader: &Reader, entity: &Entity) -> Result<Option<String>> {
    let (resolver, view, params) = (&reader.app.resolver, &reader.view, &reader.params);
    let namesakes = resolver.entities_named(view, entity.place().slot, &entity.qualified_name, &reader.budget)?;
    if params.get("name").is_some() || !namesakes.iter().any(|other| other.place() == entity.place()) {
        return Ok(None);
    }
    // The file tells namesakes apart. If the signature changes, the header has all the overloads that replace it.
    let declaration = entity.locations.iter().find(|location| location.role == Role::Declaration);
    let file = view.file(declaration.map_or(entity.place(), |location| location.place).slot);
    let description = params.get("overloads").is_none().then(|| resolver.describe(view, entity)).transpose()?;
    let url = Urls::new("".into(), &Params::default()).route("/references");
    let url = url.param("path", &file.path).param("name", &entity.qualified_name);
    let url = url.params(description.map(|description| ("signature", description.signature)));
    Ok(Some(url.params(params.get("group").map(|group| ("group", group))).to_string()))
}
