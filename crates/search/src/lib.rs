//! Queries, matching, ranking and suggestions. Nothing here knows of HTTP, and every call blocks.
//!
//! A [`Request`] in any syntax parses to one [`Query`]. A [`Search`] plans it against the index of one view,
//! and reads files only as far as a page or a count needs.

mod batches;
mod budget;
mod compat;
mod demoted;
mod dictionary;
mod error;
mod examples;
mod export;
mod facets;
mod jump;
mod limits;
mod lines;
mod literals;
mod parallel;
mod paths;
mod plan;
mod query;
mod rank;
mod request;
mod sample;
mod scope;
mod search;
mod sources;
mod spans;
mod split;
mod suggest;
#[cfg(test)]
mod tests;

pub use budget::{Budget, CancelOnDrop};
pub use compat::*;
pub use demoted::is_test;
pub use error::{QueryError, SearchError};
pub use examples::{EXAMPLES, Example};
pub use export::{Exporter, Format};
pub use facets::{Facet, Facets};
pub use jump::Jump;
pub use lines::{FileHit, Line, LineKind, LineOptions};
pub use literals::{FoundLiteral, find_flag, find_message};
pub use query::{HistoryQuery, PathFilter, Query, Reading};
pub use rank::Sort;
pub use request::Request;
pub use sample::Sample;
pub use search::{Options, Search, Total, lines_of};
pub use sources::{Occurrence, Occurrences, Sources, occurrences_of_name};
pub use suggest::{
    Alternative, Completion, Completions, FoundFile, FoundSymbol, Spelling, best_files, best_symbols, complete,
};
