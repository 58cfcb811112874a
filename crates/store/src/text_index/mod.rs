//! The tantivy index. It maps terms to frames and keeps no positions: matching reads the frame.

mod merging;
mod new_segment;
mod segments;
mod term_postings;
mod terms;
#[cfg(test)]
mod tests;
mod trigrams;
mod upkeep;
mod writer;

use std::path::Path;

use tantivy::directory::{DirectoryLock, META_LOCK};
use tantivy::schema::{self, FAST, IndexRecordOption, NumericOptions, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Directory, Index, TantivyError, Term};

pub(crate) use segments::{OpenSegments, Segment};
pub(crate) use terms::{ANY_CASE, Entries, in_any_case};
pub(crate) use trigrams::trigram_byte;
pub(crate) use upkeep::{copy, expunge, verify_since};
pub(crate) use writer::Writer;

use crate::disk::is_unwritable;
use crate::{DocumentId, Result};

/// The kinds of term that a query can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Field {
    /// Full-text tokens, case-folded. A punctuation mark counts once in a frame.
    Words,
    /// Occurrences of names; in a language without a lexer, every identifier.
    Refs,
    /// Definitions, locals and arguments among them.
    Defs,
    /// Definitions other than locals and arguments.
    Symbols,
}

impl Field {
    pub(crate) fn in_schema(self) -> schema::Field {
        schema::Field::from_field_id(self as u32)
    }

    /// The fields that hold its terms between them. Storing each symbol under `Defs` too would add 7% to the text index.
    pub(crate) fn stored_in(self) -> impl Iterator<Item = schema::Field> + Clone {
        std::iter::once(self).chain((self == Self::Defs).then_some(Self::Symbols)).map(Self::in_schema)
    }
}

pub(crate) const TRIGRAMS: schema::Field = schema::Field::from_field_id(4);
pub(crate) const JOINED_TRIGRAMS: schema::Field = schema::Field::from_field_id(5);
pub(crate) const DECLARED: schema::Field = schema::Field::from_field_id(6);
const DOCUMENT: schema::Field = schema::Field::from_field_id(7);
const FRAME: schema::Field = schema::Field::from_field_id(8);

/// Fields are added in the order of the ids above.
fn schema() -> Schema {
    let mut schema = Schema::builder();
    for (name, record) in [
        ("words", IndexRecordOption::WithFreqs),
        ("refs", IndexRecordOption::WithFreqs),
        ("defs", IndexRecordOption::WithFreqs),
        ("symbols", IndexRecordOption::WithFreqs),
        ("trigrams", IndexRecordOption::Basic),
        ("joined_trigrams", IndexRecordOption::Basic),
        ("declared", IndexRecordOption::Basic),
    ] {
        let indexing = TextFieldIndexing::default().set_index_option(record).set_fieldnorms(false);
        schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
    }
    schema.add_u64_field("document", NumericOptions::default().set_indexed());
    schema.add_u64_field("frame", FAST);
    schema.build()
}

pub(crate) fn create(directory: &Path) -> Result<()> {
    Index::create_in_dir(directory, schema())?;
    Ok(())
}

fn document_term(document: DocumentId) -> Term {
    Term::from_field_u64(DOCUMENT, document.0.into())
}

/// Keeps a writer from deleting merged segments. Where this lock cannot be made, nor can a writer's.
fn hold_segments(index: &Index, directory: &Path) -> Result<Option<DirectoryLock>> {
    match index.directory().acquire_lock(&META_LOCK) {
        Err(_) if is_unwritable(directory) => Ok(None),
        lock => Ok(Some(lock.map_err(TantivyError::from)?)),
    }
}
