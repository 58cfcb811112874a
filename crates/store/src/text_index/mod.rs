//! The tantivy index. It maps terms to frames and keeps no positions: matching reads the frame.

mod merging;
mod segments;
mod terms;
mod upkeep;

use std::path::Path;
use std::time::{Duration, Instant};

use tantivy::directory::error::LockError;
use tantivy::directory::{DirectoryLock, META_LOCK};
use tantivy::indexer::IndexWriterOptions;
use tantivy::schema::{self, FAST, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Directory, Index, IndexWriter, TantivyDocument, TantivyError, Term};

pub(crate) use segments::{OpenSegments, Segment};
pub(crate) use terms::{ANY_CASE, entries, in_any_case, trigram_byte};
pub(crate) use upkeep::{copy, expunge, verify_since};

use crate::disk::is_unwritable;
use crate::{DocumentId, Result};

/// More memory would mean fewer segments to merge.
const WRITER_MEMORY_BYTES: usize = 128 << 20;
const LONGEST_LOCK_WAIT: Duration = Duration::from_secs(5);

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
}

pub(crate) const TRIGRAMS: schema::Field = schema::Field::from_field_id(4);
pub(crate) const JOINED_TRIGRAMS: schema::Field = schema::Field::from_field_id(5);
pub(crate) const DECLARED: schema::Field = schema::Field::from_field_id(6);
const DOCUMENT: schema::Field = schema::Field::from_field_id(7);
const FRAME: schema::Field = schema::Field::from_field_id(8);

/// Fields are added in the order of the ids above.
fn schema() -> Schema {
    let mut schema = Schema::builder();
    for (name, tokenizer, record) in [
        ("words", "lines", IndexRecordOption::WithFreqs),
        ("refs", "lines", IndexRecordOption::WithFreqs),
        ("defs", "lines", IndexRecordOption::WithFreqs),
        ("symbols", "lines", IndexRecordOption::WithFreqs),
        ("trigrams", "triples", IndexRecordOption::Basic),
        ("joined_trigrams", "triples", IndexRecordOption::Basic),
        ("declared", "lines", IndexRecordOption::Basic),
    ] {
        let indexing =
            TextFieldIndexing::default().set_tokenizer(tokenizer).set_index_option(record).set_fieldnorms(false);
        schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
    }
    schema.add_u64_field("document", INDEXED);
    schema.add_u64_field("frame", FAST);
    schema.build()
}

pub(crate) fn create(directory: &Path) -> Result<()> {
    Index::create_in_dir(directory, schema())?;
    Ok(())
}

pub(crate) fn open_writer(directory: &Path) -> Result<IndexWriter> {
    writer_of(&Index::open_in_dir(directory)?)
}

/// Makes a new index among `files`.
#[cfg(feature = "cluster")]
pub(crate) fn writer_in_memory(files: &tantivy::directory::RamDirectory) -> Result<IndexWriter> {
    writer_of(&Index::create(files.clone(), schema(), Default::default())?)
}

fn writer_of(index: &Index) -> Result<IndexWriter> {
    index.tokenizers().register("lines", terms::Splitter::lines());
    index.tokenizers().register("triples", terms::Splitter::triples());
    let options = IndexWriterOptions::builder().memory_budget_per_thread(WRITER_MEMORY_BYTES).num_merge_threads(1);
    let (options, began) = (options.build(), Instant::now());
    let writer = loop {
        match index.writer_with_options(options.clone()) {
            // The caller has the turn. So tantivy's lock is held by a child process, which has a copy of the last
            // writer's file until it execs.
            Err(TantivyError::LockFailure(LockError::LockBusy, _)) if began.elapsed() < LONGEST_LOCK_WAIT => {
                std::thread::sleep(Duration::from_millis(1));
            }
            outcome => break outcome?,
        }
    };
    writer.set_merge_policy(Box::new(merging::Merging));
    Ok(writer)
}

pub(crate) fn add(writer: &mut IndexWriter, entries: Vec<TantivyDocument>) -> Result<()> {
    let added = entries.into_iter().try_for_each(|entry| writer.add_document(entry).map(drop));
    // Only a commit reports what stopped tantivy's thread.
    added.map_err(|error| writer.prepare_commit().err().unwrap_or(error).into())
}

pub(crate) fn document_term(document: DocumentId) -> Term {
    Term::from_field_u64(DOCUMENT, document.0.into())
}

/// Keeps a writer from deleting merged segments. Where this lock cannot be made, nor can a writer's.
fn hold_segments(index: &Index, directory: &Path) -> Result<Option<DirectoryLock>> {
    match index.directory().acquire_lock(&META_LOCK) {
        Err(_) if is_unwritable(directory) => Ok(None),
        lock => Ok(Some(lock.map_err(TantivyError::from)?)),
    }
}
