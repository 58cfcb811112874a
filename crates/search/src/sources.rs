//! What a search can ask of those who know more than the text index does.

use std::collections::BTreeMap;
use std::ops::Range;

use refscope_store::{Slot, View};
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
}

/// Stands in when a search is given no sources.
pub(crate) struct TextOnly;

impl Sources for TextOnly {}
