//! Takes documents out of a data directory: those that no file holds, and those that a restored record does not know.

use roaring::RoaringBitmap;

use super::DirectoryWriter;
use crate::codec::{LAST_PART, row_id};
use crate::database::id_list;
use crate::generation::next_generation;
use crate::write::drop_unheld_documents;
use crate::{Result, sql};

/// Few enough that a pin does not wait long for the transaction.
const DOCUMENTS_PER_DELETE: usize = 500;

impl DirectoryWriter {
    /// `present` has the documents of the text index.
    pub(super) fn recover(&mut self, present: RoaringBitmap) -> Result<()> {
        let mut unmarked = &present - &self.indexed;
        self.drop_what_is_ahead(present)?;
        // An interrupted run may have left entries without their mark, which would be added a second time.
        unmarked.remove_range(self.preparer.known().first_new_document..);
        if !unmarked.is_empty() {
            self.take_text_writer()?.delete(&unmarked)?;
        }
        // While a purged document is indexed, the stamp of its file would publish it again.
        if self.store.unscrubbed_purges()?.is_some() {
            self.drop_unheld()?;
        }
        Ok(())
    }

    /// The derived data is ahead of the record in a backup, or if an older record was put back. The record will give
    /// those ids to other content.
    fn drop_what_is_ahead(&mut self, mut present: RoaringBitmap) -> Result<()> {
        present.remove_range(..self.preparer.known().first_new_document);
        if !present.is_empty() {
            self.derived.write(async |facts| Ok(sql::query("DELETE FROM stamps").execute(facts).await?))?;
            self.drop_derived(&present)?;
        }
        let first_row = row_id(self.preparer.known().first_new_document, 0);
        let delete = sql::query("DELETE FROM fact WHERE id >= ?").bind(first_row);
        self.derived.write(async |facts| Ok(delete.execute(facts).await.map(drop)?))
    }

    /// Removes the documents that no file holds, in the reverse of the order in which they were written.
    pub(super) fn drop_unheld(&mut self) -> Result<u64> {
        let unheld: Vec<u32> = self.store.record.run(async |connection| {
            // A writer that has stepped aside is about to publish its own, so then only what was purged goes.
            let query = "SELECT id FROM document WHERE NOT EXISTS (SELECT 1 FROM file WHERE document = document.id)
                         AND (NOT ? OR (SELECT hash FROM blob WHERE id = blob) IN (SELECT hash FROM purge))";
            sql::query_scalar(query).bind(self.turn.is_another_aside()).fetch_all(connection).await
        })?;
        let documents = RoaringBitmap::from_iter(&unheld);
        self.drop_derived(&documents)?;
        for batch in unheld.chunks(DOCUMENTS_PER_DELETE) {
            self.store.record.write(async |connection| drop_unheld_documents(connection, batch).await)?;
        }
        Ok(documents.len())
    }

    fn drop_derived(&mut self, documents: &RoaringBitmap) -> Result<()> {
        if documents.is_empty() {
            return Ok(());
        }
        self.indexed -= documents;
        self.preparer.known().remove(documents);
        self.save_marks()?;
        self.take_text_writer()?.delete(documents)?;
        self.derived.write(async |connection| {
            let query = "DELETE FROM fact WHERE id IN (SELECT fact.id FROM json_each(?)
                         JOIN fact ON fact.id BETWEEN value AND value + ?)";
            let first_rows = id_list(documents.iter().map(|document| row_id(document, 0)));
            sql::query(query).bind(first_rows).bind(LAST_PART).execute(connection).await?;
            Ok(())
        })?;
        self.store.record.write(next_generation)
    }
}
