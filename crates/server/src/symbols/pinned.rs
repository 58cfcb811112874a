//! A symbol's references, whole, for a permalink to keep.

use refscope_search::{Occurrence, SearchError};
use refscope_store::Slot;

use super::references::{List, by_file, title};
use crate::params::Params;
use crate::urls::Urls;
use crate::{Reader, Result};

pub(crate) type Places = Vec<(Slot, Vec<Occurrence>)>;

pub(crate) struct WholeList {
    pub(crate) title: String,
    /// The address that names the symbol whatever its line. A local has none.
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
    let (entity, resolver) = (list.subject.entity(), &reader.app.resolver);
    let slot = entity.place().slot;
    let namesakes = resolver.entities_named(&reader.view, slot, &entity.qualified_name)?;
    let mut lookup = None;
    if namesakes.iter().any(|other| other.place() == entity.place()) {
        let is_one = list.subject.entities.len() == 1 && reader.params.get("overloads").is_none();
        let signature = is_one.then(|| resolver.describe(&reader.view, entity)).transpose()?;
        let url = Urls::new("".into(), &Params::default()).route("/references");
        let url = url.param("path", &reader.view.file(slot).path).param("name", &entity.qualified_name);
        let url = url.params(signature.map(|description| ("signature", description.signature)));
        lookup = Some(url.params(reader.params.get("group").map(|group| ("group", group))).to_string());
    }
    let groups = list.rows().chunk_by(|left, right| left.group == right.group);
    Ok(WholeList {
        title: format!("references to {}", entity.qualified_name),
        lookup,
        groups: groups.map(|rows| (title(rows[0].group), by_file(rows))).collect(),
    })
}
