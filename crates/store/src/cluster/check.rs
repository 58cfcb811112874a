//! Reads a cluster's content back, and says what is wrong with it.

use std::sync::Arc;

use roaring::MultiOps;

use super::Cluster;
use super::packs::packs_of;
use super::tidy::{Tidying, held_documents};
use crate::database::Database;
use crate::holdings::Home;
use crate::{Check, Result};

impl Cluster {
    /// Holds each object to its hash, each file to a pack, and OpenSearch to the packs. If that lacks entries, it is given
    /// a new index, which the workers then fill.
    pub(crate) fn check(self: &Arc<Self>, record: &Arc<Database>, check: &mut Check) -> Result<()> {
        let (index,): (i64,) = record.look_up("SELECT number FROM search_index", &[])?[0];
        let mut expected = Vec::new();
        let homes = "SELECT home, min(name) FROM snapshot JOIN project ON project.id = project GROUP BY home";
        for (home, name) in record.look_up::<(Home, String)>(homes, &[])? {
            let (held, packs) = record.read(async |connection| {
                Ok((held_documents(connection, home).await?, packs_of(connection, home).await?))
            })?;
            let missing = held.difference_len(&packs.iter().map(|pack| &pack.documents).union());
            check.record_faults.extend((missing > 0).then(|| format!("{name}: {missing} of its files are in no pack")));
            check.blobs += held.len();
            for key in packs.iter().flat_map(|pack| [&pack.rows_key, &pack.terms_key]) {
                check.note(&name, self.download(key))?;
            }
            let sent = packs.iter().filter(|pack| pack.search_index == index).map(|pack| &pack.documents).union();
            expected.push((home, name, sent.intersection_len(&held)));
        }
        if expected.iter().any(|own| own.2 > 0) {
            let has_index = self.search.has_index(index)?;
            let entries = has_index.then(|| self.search.count_by_home(index, &serde_json::json!({ "match_all": {} })));
            let entries = entries.transpose()?.unwrap_or_default();
            let short = expected.iter().find(|(home, _, count)| entries.get(home).unwrap_or(&0) < count);
            check.index_fault = short.map(|(_, name, _)| format!("OpenSearch lacks entries of {name}"));
            short.map(|_| self.replace_search_index(record, index)).transpose()?;
        }
        Ok(())
    }

    pub(crate) fn delete_orphans(self: &Arc<Self>, record: &Arc<Database>) -> Result<()> {
        Tidying { cluster: self, record, analyse: refscope_syntax::analyse }.delete_orphans()
    }
}
