//! What a search can ask of those who know more than the text index does.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use refscope_resolve::{Place, Resolver};
use refscope_store::{Slot, View};
use refscope_syntax::Role;
use roaring::RoaringBitmap;

use crate::{Budget, HistoryQuery, QueryError, SearchError};

/// A stretch of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// Counted from 1.
    pub line: u32,
    /// Bytes from the start of the line. An empty range lists the line with nothing marked.
    pub columns: Range<u32>,
}

/// Places by file.
pub type Occurrences = BTreeMap<Slot, Vec<Occurrence>>;

/// Answers for the terms that are not about one file's own text.
pub trait Sources: Send + Sync {
    /// The files of `within` that have a commit whose text [`HistoryQuery::matches`].
    fn history(
        &self,
        _view: &View,
        _within: &RoaringBitmap,
        _query: &HistoryQuery,
        _budget: &Budget,
    ) -> Result<RoaringBitmap, SearchError> {
        Err(QueryError::new("history cannot be searched here", "Leave this field out.").within("hist", "").into())
    }

    /// The places in `within` that mean a name such as `llvm::Value::use_empty`, or `None` if no such thing is known.
    fn qualified(
        &self,
        _view: &View,
        _within: &RoaringBitmap,
        _name: &str,
        _definitions_only: bool,
        _budget: &Budget,
    ) -> Result<Option<Occurrences>, SearchError> {
        Ok(None)
    }

    /// The `visible` files of a named set of projects. With none, there is no such group.
    fn group(&self, _visible: &RoaringBitmap, _name: &str) -> Option<RoaringBitmap> {
        None
    }

    /// Whether a name such as `main` stands for the default revisions of the `visible` files.
    fn means_default(&self, _visible: &RoaringBitmap, _revision: &str) -> Result<bool, SearchError> {
        Ok(false)
    }

    /// The definitions of `name` in `within` that the text does not spell as one word, such as those that macros make.
    fn unmarked_definitions(&self, _within: &RoaringBitmap, _name: &str) -> Result<Occurrences, SearchError> {
        Ok(Occurrences::new())
    }
}

/// Stands in when a search is given no sources.
pub(crate) struct TextOnly;

impl Sources for TextOnly {}

/// Answers [`Sources::qualified`] with a resolver.
pub fn occurrences_of_name(
    resolver: &Resolver,
    view: &Arc<View>,
    within: &RoaringBitmap,
    name: &str,
    definitions_only: bool,
    budget: &Budget,
) -> Result<Option<Occurrences>, SearchError> {
    let mut found: Option<Occurrences> = None;
    for snapshot in view.snapshots_holding(within) {
        let entities = resolver.entities_named(view, snapshot.slots.start, name, budget)?;
        let Some(length) = entities.first().map(|entity| entity.name.len() as u32) else { continue };
        let places: Vec<Place> = if definitions_only {
            let locations = entities.iter().flat_map(|entity| &entity.locations);
            let is_defined = locations.clone().any(|own| own.role == Role::Definition);
            locations.filter(|own| !is_defined || own.role == Role::Definition).map(|own| own.place).collect()
        } else {
            let references = resolver.references(view, &entities, budget)?;
            if references.unread_files > 0 {
                budget.check()?;
            }
            references.rows.iter().map(|row| row.place).collect()
        };
        let found = found.get_or_insert_default();
        for Place { slot, position, .. } in places.into_iter().filter(|place| within.contains(place.slot)) {
            let columns = position.column..position.column + length;
            found.entry(slot).or_default().push(Occurrence { line: position.line, columns });
        }
        found.values_mut().for_each(|list| list.sort_by_key(|own| (own.line, own.columns.start)));
    }
    Ok(found)
}
