//! Gathers rows and writes them in short transactions, between which a pin can be made.

use sqlx::{QueryBuilder, Sqlite};

use super::prepare::{NewBlob, Work};
use crate::database::{Database, ROWS_PER_INSERT};
use crate::derived::Derived;
use crate::{DocumentId, Result};

const BATCH_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Batch {
    blobs: Vec<(u32, NewBlob)>,
    documents: Vec<(u32, u32, &'static str)>,
    facts: Vec<(i64, Vec<u8>)>,
    bytes: usize,
}

impl Batch {
    pub(super) fn push(&mut self, document: DocumentId, work: Work) {
        self.bytes += work.facts.iter().map(|row| row.1.len()).sum::<usize>();
        self.bytes += work.new_blob.iter().flat_map(|blob| &blob.frames).map(|row| row.2.len()).sum::<usize>();
        self.blobs.extend(work.new_blob.map(|blob| (work.blob, blob)));
        self.documents.push((document.0, work.blob, work.language.name()));
        self.facts.extend(work.facts);
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes >= BATCH_BYTES
    }

    pub(super) fn write(mut self, record: &Database, derived: &Derived) -> Result<()> {
        // Rows that arrive in order fill their pages.
        self.blobs.sort_unstable_by_key(|blob| blob.0);
        self.facts.sort_unstable_by_key(|row| row.0);
        let frames: Vec<_> = self.blobs.iter().flat_map(|blob| &blob.1.frames).collect();
        record.write(async |connection| {
            for rows in self.blobs.chunks(ROWS_PER_INSERT) {
                let mut insert =
                    QueryBuilder::<Sqlite>::new("INSERT OR IGNORE INTO blob (id, hash, lines, text_frames) ");
                insert.push_values(rows, |mut row, (id, blob)| {
                    row.push_bind(id).push_bind(&blob.hash[..]).push_bind(blob.lines).push_bind(blob.text_frames);
                });
                insert.build().persistent(false).execute(&mut *connection).await?;
            }
            for rows in frames.chunks(ROWS_PER_INSERT) {
                let mut insert = QueryBuilder::<Sqlite>::new("INSERT OR IGNORE INTO frame (id, first_line, zstd) ");
                insert.push_values(rows, |mut row, (id, first_line, zstd)| {
                    row.push_bind(id).push_bind(first_line).push_bind(zstd);
                });
                insert.build().persistent(false).execute(&mut *connection).await?;
            }
            for rows in self.documents.chunks(ROWS_PER_INSERT) {
                let mut insert = QueryBuilder::<Sqlite>::new("INSERT OR IGNORE INTO document (id, blob, language) ");
                insert.push_values(rows, |mut row, (id, blob, language)| {
                    row.push_bind(id).push_bind(blob).push_bind(language);
                });
                insert.build().persistent(false).execute(&mut *connection).await?;
            }
            Ok(())
        })?;
        derived.write(async |connection| {
            for rows in self.facts.chunks(ROWS_PER_INSERT) {
                let mut insert = QueryBuilder::<Sqlite>::new("INSERT OR REPLACE INTO fact (id, zstd) ");
                insert.push_values(rows, |mut row, (id, zstd)| {
                    row.push_bind(id).push_bind(zstd);
                });
                insert.build().persistent(false).execute(&mut *connection).await?;
            }
            Ok(())
        })
    }
}
