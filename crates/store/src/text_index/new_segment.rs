//! Gathers documents into a segment, and writes its files with tantivy's serialisers.
//!
//! tantivy's own indexer takes each occurrence of a term through one large table, on one thread. Here the analysing
//! threads have done that within each document.

use std::io;

use tantivy::directory::TerminatingWrite;
use tantivy::fastfield::FastFieldsWriter;
use tantivy::fieldnorm::FieldNormsSerializer;
use tantivy::index::SegmentComponent;
use tantivy::postings::{FieldSerializer, InvertedIndexSerializer};
use tantivy::store::{Compressor, StoreWriter};
use tantivy::{Index, Segment, SegmentMeta, TantivyDocument, schema};

use super::term_postings::TermPostings;
use super::trigrams::TrigramPostings;
use super::{DECLARED, DOCUMENT, Entries, FRAME, Field, JOINED_TRIGRAMS, TRIGRAMS, document_term};
use crate::DocumentId;
use crate::codec::row_id;

#[derive(Default)]
pub(super) struct NewSegment {
    /// Each with the numbers of its entries.
    documents: Vec<(DocumentId, std::ops::Range<u32>)>,
    terms: [TermPostings; 5],
    trigrams: [TrigramPostings; 2],
}

impl NewSegment {
    pub(super) fn add(&mut self, document: DocumentId, entries: &Entries) {
        let Entries { count, words, refs, defs, symbols, declared, trigrams, joined_trigrams } = entries;
        self.documents.push((document, self.entries()..self.entries() + count));
        self.terms.iter_mut().zip([words, refs, defs, symbols, declared]).for_each(|(own, later)| own.append(later));
        self.trigrams.iter_mut().zip([trigrams, joined_trigrams]).for_each(|(own, later)| own.append(later));
    }

    pub(super) fn entries(&self) -> u32 {
        self.documents.last().map_or(0, |last| last.1.end)
    }

    pub(super) fn memory_bytes(&self) -> usize {
        let trigrams = self.trigrams.iter().map(TrigramPostings::memory_bytes);
        self.terms.iter().map(TermPostings::memory_bytes).chain(trigrams).sum()
    }

    /// tantivy keeps the files for as long as their description lives.
    pub(super) fn write(self, index: &Index) -> tantivy::Result<SegmentMeta> {
        let segment = index.new_segment().with_max_doc(self.entries());
        self.write_rows(&segment)?;
        self.write_postings(&segment)?;
        segment.meta().untrack_temp_docstore();
        Ok(segment.meta().clone())
    }

    /// Nothing is stored and nothing has a norm, but a segment must have those files.
    fn write_rows(&self, segment: &Segment) -> tantivy::Result<()> {
        let (schema, settings) = (segment.schema(), segment.index().settings());
        let mut rows = FastFieldsWriter::from_schema_and_tokenizer_manager(&schema, Default::default())?;
        let stored = segment.open_write(SegmentComponent::Store)?;
        let mut stored = StoreWriter::new(stored, Compressor::None, settings.docstore_blocksize, false)?;
        for (document, entries) in &self.documents {
            for number in 0..entries.len() as u32 {
                let mut entry = TantivyDocument::new();
                entry.add_u64(FRAME, row_id(document.0, number) as u64);
                rows.add_document(&entry)?;
                stored.store(&entry, &schema)?;
            }
        }
        stored.close()?;
        FieldNormsSerializer::from_write(segment.open_write(SegmentComponent::FieldNorms)?)?.close()?;
        let mut file = segment.open_write(SegmentComponent::FastFields)?;
        rows.serialize(&mut file, None)?;
        Ok(file.terminate()?)
    }

    fn write_postings(mut self, segment: &Segment) -> tantivy::Result<()> {
        let mut files = InvertedIndexSerializer::open(segment)?;
        let named = [Field::Words, Field::Refs, Field::Defs, Field::Symbols].map(Field::in_schema);
        for (field, postings) in named.into_iter().chain([DECLARED]).zip(self.terms) {
            write_field(&mut files, field, |out| postings.write(out))?;
        }
        for (field, postings) in [TRIGRAMS, JOINED_TRIGRAMS].into_iter().zip(self.trigrams) {
            write_field(&mut files, field, |out| postings.write(out))?;
        }
        self.documents.sort_unstable_by_key(|own| own.0.0);
        write_field(&mut files, DOCUMENT, |out| {
            self.documents.into_iter().try_for_each(|(document, entries)| {
                out.new_term_without_freq(document_term(document).serialized_value_bytes())?;
                entries.for_each(|entry| out.write_doc(entry, 1, &[]));
                out.close_term()
            })
        })?;
        Ok(files.close()?)
    }
}

fn write_field(
    files: &mut InvertedIndexSerializer,
    field: schema::Field,
    write: impl FnOnce(&mut FieldSerializer) -> io::Result<()>,
) -> io::Result<()> {
    // The count of tokens and the norms serve only tantivy's ranking.
    let mut out = files.new_field(field, 0, None)?;
    write(&mut out)?;
    out.close()
}
