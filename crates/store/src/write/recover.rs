//! Puts right what a restored record or an interrupted purge has left, before a writer is used.

use roaring::RoaringBitmap;

use super::Writer;
use crate::Result;
use crate::codec::row_id;

impl Writer {
    /// `present` has the documents of the text index.
    pub(super) fn recover(&mut self, present: RoaringBitmap) -> Result<()> {
        self.drop_what_is_ahead(present)?;
        // While a purged document is indexed, the stamp of its file would publish it again.
        if self.owes_scrubbing()? {
            self.sweep()?;
        }
        Ok(())
    }

    /// The derived data is ahead of the record in a backup, or if an older record was put back. The record will give
    /// those ids to other content.
    fn drop_what_is_ahead(&mut self, mut present: RoaringBitmap) -> Result<()> {
        present.remove_range(..self.preparer.known().first_new_document);
        if !present.is_empty() {
            self.derived.write(async |facts| Ok(sqlx::query("DELETE FROM stamps").execute(facts).await?))?;
            self.drop_derived(&present)?;
        }
        let first_row = row_id(self.preparer.known().first_new_document, 0);
        let delete = sqlx::query("DELETE FROM fact WHERE id >= ?").bind(first_row);
        self.derived.write(async |facts| Ok(delete.execute(facts).await.map(drop)?))
    }
}
