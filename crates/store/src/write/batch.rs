//! Gathers rows and writes them in short transactions, between which a pin can be made.

use super::prepare::{NewBlob, Work};
use crate::database::Database;
use crate::derived::Derived;
use crate::sql::{Connection, row};
use crate::{DocumentId, Result};

const BATCH_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct Batch {
    blobs: Vec<(u32, NewBlob)>,
    documents: Vec<(u32, u32, String)>,
    facts: Vec<(i64, Vec<u8>)>,
    bytes: usize,
}

impl Batch {
    pub(crate) fn push(&mut self, document: DocumentId, work: Work) {
        self.bytes += work.facts.iter().map(|row| row.1.len()).sum::<usize>();
        self.bytes += work.new_blob.iter().flat_map(|blob| &blob.frames).map(|row| row.2.len()).sum::<usize>();
        self.blobs.extend(work.new_blob.map(|blob| (work.blob, blob)));
        self.documents.push((document.0, work.blob, work.read_as.to_string()));
        self.facts.extend(work.facts);
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes >= BATCH_BYTES
    }

    /// The rows that say what each blob and document is.
    pub(crate) async fn write_identities(&mut self, connection: &mut Connection) -> Result<()> {
        // Rows that arrive in order fill their pages.
        self.blobs.sort_unstable_by_key(|blob| blob.0);
        let blobs = self.blobs.iter().map(|(id, blob)| row![id, &blob.hash[..], blob.lines, blob.text_frames]);
        connection.insert(["INSERT INTO blob (id, hash, lines, text_frames)", "ON CONFLICT DO NOTHING"], blobs).await?;
        let documents = self.documents.iter().map(|(id, blob, language)| row![id, blob, language.as_str()]);
        connection.insert(["INSERT INTO document (id, blob, language)", "ON CONFLICT DO NOTHING"], documents).await
    }

    pub(super) fn write(mut self, record: &Database, derived: &Derived) -> Result<()> {
        record.write(async |connection| {
            self.write_identities(connection).await?;
            let frames = self.blobs.drain(..).flat_map(|blob| blob.1.frames);
            let frames = frames.map(|(id, first_line, zstd)| row![id, first_line, zstd]);
            connection.insert(["INSERT OR IGNORE INTO frame (id, first_line, zstd)", ""], frames).await
        })?;
        self.facts.sort_unstable_by_key(|row| row.0);
        let facts = self.facts.into_iter().map(|(id, zstd)| row![id, zstd]);
        derived.write(async |connection| connection.insert(["INSERT OR REPLACE INTO fact (id, zstd)", ""], facts).await)
    }
}
